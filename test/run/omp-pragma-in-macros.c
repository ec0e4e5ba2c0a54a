// Checks directives produced by _Pragma macros, macros inside clauses, and macros that hide a use of a shared variable.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <omp.h>
#include <stdio.h>
#define DIRECTIVE(...) _Pragma(#__VA_ARGS__)
#define CREW (1 + 2)
#define SUMMED(v) reduction(+ : v)
#define EACH(i, n, ...) \
  DIRECTIVE(omp parallel for num_threads(CREW) __VA_ARGS__) for (int i = 0; i < (n); i++)
#define BUMP(x) do { _Pragma("omp atomic") x += step; } while (0)
#define NOTE_TEAM() (team = omp_get_num_threads())
int main(void) {
  int team = 0, hits = 0, step = 2, bad = 0;
  long squares = 0;
  double halves = 0;
  EACH(a, 10, reduction(+ : squares)) { squares += a * a; if (a == 0) NOTE_TEAM(); }
  if (team < 2) { puts("macro-made region had one thread"); bad = 1; }
  team = 0;
  EACH(b, 15, schedule(dynamic, 2)) BUMP(hits);
#pragma omp parallel for num_threads(CREW) SUMMED(halves)
  for (int c = 0; c < 8; c++) { halves += c / 2.0; if (c == 0) NOTE_TEAM(); }
  if (team < 2) { puts("region with macro clauses had one thread"); bad = 1; }
  if (squares != 285 || hits != 30 || halves != 14) {
    printf("squares %ld (285), hits %d (30), halves %g (14)\n", squares, hits, halves);
    bad = 1;
  }
  return bad;
}
