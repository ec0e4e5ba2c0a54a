// C that means something else as C++, or nothing, keeps its meaning on a device.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc -std=gnu11 -Wno-absolute-value -lm
// DEVICES: host separate

#include "Inputs/device.h"
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdbool.h>

#define KIND(x) _Generic((x), float: 1, double: 2, default: 3)
#define TWICE(x) ((x) + (x))
#define count 3

enum colour { RED, GREEN = 5, BLUE };
typedef struct node { int class, new; struct node *this; } node;
struct float3 { unsigned low : 3, : 2, high : 5; _Bool flag; };
union bits { float real; unsigned word; };
#pragma pack(push, 1)
struct tight { char tag; int value; };
#pragma pack(pop)
struct wide { long double unused; struct { int inner; }; };

static const double weights[4] = {[2] = 0.25, [0] = 1.0 / 2};
static const struct float3 preset = {.high = 9, .low = 2};

static int template(int operator) { return operator < 2 ? 1 : operator * template(operator - 1); }
static int sum_of(const int *values, int length) {
  int total = 0;
  while (length-- > 0)
    total += *values++;
  return total;
}
static double trace(int n, double square[n][n]) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += square[i][i];
  return total + sizeof *square / sizeof **square;
}
static int jumps(int x) {
  if (x > 1)
    goto later;
  const int doubled = 2 * x;
  x = doubled;
later:
  switch (x) {
  case 0:;
    int y1 = 4;
    return y1;
  case 2 ... 3:
    x++;
    __attribute__((fallthrough));
  default:
    return x;
  }
}
static int base_number(char base, unsigned missing) {
  static const char bases[4] __attribute__((nonstring)) = "ACGT";
  const char pair[2] __attribute__((nonstring)) = "GT";
  switch (missing) {
  case -1:
    return (base == bases[2]) + (pair[1] == bases[3]);
  }
  return 0;
}
static double weighted(int i) { return weights[i] + preset.high; }

int main(void) {
  enum { CASES = 20 };
  double got[N][CASES];
  struct tight packed[2] = {{1, 2}, {3, 4}};
  struct wide wide = {1.0L, {7}};
  int n = 2 + !getenv("NO_SUCH_VARIABLE");
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < N; i++) {
    double *out = got[i];
    float two = 2;
    void *untyped = out;
    double *typed = untyped;
    enum colour colour = i % 2 ? GREEN : 6;
    struct node *node = &(struct node){.new = 2, .class = i};
    union bits bits = {.word = 0x40000000};
    struct float3 float3 = {.flag = 4, .high = 33 + i / N};
    bool yes = weights[i % 1];
    double square[n][n], (*row)[n] = square;
    double complex z = csqrt(-4.0) * I / (1 + I);
    const char *text = "a\"b";
    for (int j = 0; j < n * n; j++)
      square[j / n][j % n] = j;
    row++, colour++;
    assert(i >= 0 && "the counter is never negative");
    typed[0] = sqrt(two);
    out[1] = abs(-1.5 * two / 2);
    out[2] = sizeof 'a' + sizeof(i < 2) + sizeof(enum colour);
    out[3] = KIND(two) + 10 * KIND(two * 1.0) + 100 * KIND(i);
    out[4] = colour + i % 2;
    out[5] = node->class - i + node->new + !node->this;
    out[6] = bits.real;
    out[7] = float3.high + float3.flag + float3.low + yes;
    out[8] = template(4) - 2 + base_number('G', -1);
    out[9] = sum_of((int[]){1, 2, TWICE(count)}, count);
    out[10] = trace(n, square) + (*row)[1];
    out[11] = jumps(0) + 10 * jumps(1) + 100 * jumps(7);
    out[12] = weighted(0) + weighted(1) + weighted(2);
    out[13] = creal(z) + 10 * cimag(z) + cabs(3 + 4 * I);
    out[14] = packed[1].value + wide.inner;
    out[15] = strlen(text) + (text[1] == '"');
    out[16] = isnan(NAN * two) + !!isinf(INFINITY * two) + (fmax(two, 3) == 3);
    out[17] = ({ int inner = -i; - -inner + i; }) ?: 5;
    out[18] = __builtin_popcount(7 + i % 1) + (unsigned char)(255 + (int)two);
    out[19] = 7 / 2 + -7 % 3 + (1u > (unsigned)-i % 1);
    who[i] = thread_id();
  }
  CHECK_SPREAD();
  const double want[CASES] = {sqrt(2), 1,  12, 321, 7,  3, 2, 3, 24, 9,
                              19,      734, 27.75, 14, 11, 4, 3, 5, 4,  3};
  for (int i = 0; i < N; i++)
    CHECK_EACH(got[i], CASES, want[at]);
  return finish();
}
