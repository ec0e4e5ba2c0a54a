// Has other regions, on other lines, under -DEDITED. The text </pre><b> in them
// must stay text on a page.
static double a[4096];

int main(void) {
#ifndef EDITED
#pragma omp parallel for
  for (int i = 0; i < 4096; i++)
    a[i] = a[i] * 2 + 1;
#else
#pragma omp parallel for
  for (int i = 0; i < 4096; i++)
    for (int k = 0; k < 100; k++)
      a[i] = a[i] * 0.5 + 1;
#endif
#pragma omp parallel for
  for (int i = 0; i < 4096; i++) // </pre><b>
    a[i] -= 1;
  return 0;
}
