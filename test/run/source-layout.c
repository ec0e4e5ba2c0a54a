// Continued lines, comments and odd spacing around directives.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Inputs/check.h"
#include <string.h>

static int one_line(void) { int n = 0; _Pragma("omp parallel num_threads(2) reduction(+:n)") n++; return n; } static int after = 1;

int main(void) {
  int sum = 0, i;
  const char *text = "";
  #  pragma   omp /* between words */ parallel \
       for num_threads(2) /* a comment
       over two lines */ reduc\
tion(+ : sum) // and one with */ in it
  // A comment before the loop.

  for (i = 0 /* first */;
       i < 4; // bound
       i++) /* body */ note_thread(), sum += i; // trailing
  CHECK_TEAM();
  CHECK_EQ(sum, 6);

#pragma omp parallel num_threads(sizeof "*/" - 1)
#pragma omp single
  text = "a\
  b } \" #pragma omp barrier";
  CHECK(strcmp(text, "a  b } \" #pragma omp barrier") == 0);

%:pragma omp parallel num_threads(2) reduction(+ : sum)
  <% sum++; %>
#pragma omp parallel
  ;
#pragma omp parallel for
  for (i = 0; i < 3; i++)
    ;
#pragma omp parallel for reduction(+ : sum)
  for (i = 0; i < 2; i++)
#pragma GCC unroll 2
    for (int j = 0; j < 2; j++)
      sum++;
  CHECK_EQ(sum, 12);
  CHECK_EQ(one_line() + after, 3);
  return finish();
}
