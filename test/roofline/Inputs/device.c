// Two kernels, of which the second runs across memory. See kernels.c.
enum { SIDE = 64 };

static float a[SIDE * SIDE], b[SIDE * SIDE];

int main(void) {
  for (int step = 0; step < 2; step++) {
    // counts: 2, 4 * SIDE**2, 24 * SIDE**2; fp32: 4 * SIDE**2
    // memory: 16 * SIDE**2; advice: not uncoalesced
#pragma acc parallel loop async
    for (int i = 0; i < SIDE * SIDE; i++)
      a[i] += 2 * b[i];
  }
#pragma acc wait
  // counts: 1, SIDE**2, 8 * SIDE**2; fp32: SIDE**2; advice: uncoalesced
#pragma acc parallel loop
  for (int i = 0; i < SIDE * SIDE; i++)
    a[i % SIDE * SIDE + i / SIDE] += 1;
  return a[0] == 1 ? 0 : 1;
}
