// The implicit rules, `defaultmap`, and members of structs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEVICES: host separate

#include "Inputs/device.h"

struct mesh {
  int unmapped[8], n;
  double *x, scale;
};

int main(int argc, char **argv) {
  int scalar = 1, array[2] = {1, 1}, *pointer = array, length = argc + !!argv;
  int vla[length];
#pragma omp target
  scalar = array[0] = vla[1] = 2;
  CHECK(scalar == 1 && array[0] == 2 && vla[1] == 2);
#pragma omp target defaultmap(tofrom : scalar) defaultmap(firstprivate : aggregate)
  scalar = ++array[0];
  CHECK(scalar == 3 && array[0] == 2);
#pragma omp target defaultmap(none) map(to : array) firstprivate(scalar)
  array[0] = ++scalar;
  CHECK_BY_DEVICE(array[0], 4, 2);
#pragma omp target data map(array)
  {
#pragma omp target
    *++pointer = 9;
    CHECK_BY_DEVICE(array[1], 9, 1);
  }
  CHECK(array[1] == 9 && pointer == array);

  double x[N] = {0};
  struct mesh m = {{0}, N, x, 2}, *p = &m;
#pragma omp target teams loop map(to : m.n, m.scale) map(m.x[0 : m.n])
  for (int i = 0; i < m.n; i++)
    m.x[i] += m.scale * i, who[i] = thread_id();
  CHECK_SPREAD();
#pragma omp target enter data map(to : p[0 : 1], p->x[0 : N])
  m.scale = 3;
#pragma omp target update to(p->scale)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < p->n; i++)
    p->x[i] *= p->scale;
  CHECK_BY_DEVICE(x[1], 6, 2);
#pragma omp target exit data map(from : p->x[0 : N], p[0 : 1])
  CHECK(m.x == x);
  CHECK_EACH(x, N, 6 * at);

  // Every team's copy has the values from before the region.
  int turned[8] = {0, 1, 2, 3, 4, 5, 6, 7}, *same = turned;
#pragma omp target teams distribute num_teams(8) firstprivate(turned) map(same[0 : 8])
  for (int i = 0; i < 8; i++)
    same[i] = turned[7 - i];
  CHECK_EACH(turned, 8, 7 - at);
  return finish();
}
