enum { N = 4096 };
static double a[N];

int main(void) {
  double sum = 0;
#pragma acc parallel loop copyin(a[0 : N]) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i] + 1;
  return sum != N;
}
