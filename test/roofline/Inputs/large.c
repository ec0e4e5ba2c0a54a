// Kernels whose data is far beyond a cache of 1 MiB. See kernels.c.
enum { N = 500000, SIDE = 700, WIDE = 500, ROWS = 8, SOME = 20000 };

static double a[N], b[N], c[N];

int main(int count, char **words) {
  (void)words;
  // counts: 1, 2 * N, 24 * N; memory: 24 * N; advice: reuse, not refetch
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i] = b[i] + count * c[i];

  double sum = 0;
  // counts: 1, 2 * N, 16 * N; memory: 16 * N
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i] * b[i];

  // Three rows stay in the cache.
  // counts: 1, 3 * SIDE * (SIDE - 2), 40 * SIDE * (SIDE - 2)
  // memory: 16 * SIDE**2; advice: not reuse, not not-vectorised
#pragma omp parallel for simd
  for (int i = SIDE; i < SIDE * (SIDE - 1); i++)
    b[i] = a[i - 1] + a[i + 1] + a[i - SIDE] + a[i + SIDE];

  // Each row of the result reads all of `b` again.
  // counts: 1, 2 * ROWS * WIDE**2, 32 * ROWS * WIDE**2
  // memory: 8 * ROWS * WIDE**2; advice: refetch, not strided
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < ROWS; i++)
    for (int k = 0; k < WIDE; k++)
      for (int j = 0; j < WIDE; j++)
        c[i * WIDE + j] += a[i * WIDE + k] * b[k * WIDE + j];

  // One element of each line costs the whole line.
  // counts: 1, N // 8, 2 * N; memory: 8 * N; advice: strided, reuse
#pragma omp parallel for
  for (int i = 0; i < N; i += 8)
    a[i] += sum;

  // Each thread's 160 kB fit the shared cache, and not its own.
  // counts: 1, 40 * SOME, 960 * SOME; memory: 16 * SOME; advice: cache
#pragma omp parallel
  for (int again = 0; again < 40; again++)
#pragma omp for
    for (int i = 0; i < SOME; i++)
      a[i] += b[i];

  // counts: 1, 40 * SIDE, 960 * SIDE; advice: not cache
#pragma omp parallel
  for (int again = 0; again < 40; again++)
#pragma omp for
    for (int i = 0; i < SIDE; i++)
      a[i] += b[i];
  return 0;
}
