//===- reduce.c - Reductions of scalars, arrays and objects ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "check.h"

#include <stdint.h>

/// Reduces VALUE(thread) over the team, as a scalar and as an array, and checks
/// both against a serial loop of `a = RESULT`.
#define TRY(type, op, start, value, result)                                    \
  do {                                                                         \
    static type scalar, array[3];                                              \
    if (dp_single())                                                           \
      scalar = array[0] = array[1] = array[2] = (type)(start);                 \
    dp_barrier();                                                              \
    type a = (type)(start), own = DP_IDENTITY(op, own), copy[3];               \
    dp_fill_identity(op, copy, 3);                                             \
    for (int t = 0; t < dp_team_size(); t++) {                                 \
      int n = (value);                                                         \
      type b = (type)n;                                                        \
      if (t == dp_thread_num())                                                \
        own = copy[1] = b;                                                     \
      a = (type)(result);                                                      \
    }                                                                          \
    dp_reduce(op, &scalar, own);                                               \
    dp_reduce(op, &scalar, DP_IDENTITY(op, own));                              \
    dp_reduce_array(op, array, copy, 3);                                       \
    dp_barrier();                                                              \
    CHECK(scalar == a && array[1] == a);                                       \
    CHECK(array[0] == (type)(start) && array[2] == (type)(start));             \
    dp_barrier();                                                              \
  } while (0)

#define NUMBER(type)                                                           \
  TRY(type, DP_ADD, 5, t % 3, a + b);                                          \
  TRY(type, DP_MUL, 3, t < 3 ? 2 : 1, (a) * (b) + 0);                          \
  TRY(type, DP_AND, 1, t != 2, a != 0 && b != 0);                              \
  TRY(type, DP_OR, 0, t == 2, a != 0 || b != 0)
#define REAL(type)                                                             \
  NUMBER(type);                                                                \
  TRY(type, DP_MIN, 100, 1 - t, b < a ? b : a);                                \
  TRY(type, DP_MAX, -100, t - 2, b > a ? b : a)
#define INTEGER(type)                                                          \
  REAL(type);                                                                  \
  TRY(type, DP_BIT_AND, -1, ~(1 << t % 6), (a) & (b));                         \
  TRY(type, DP_BIT_OR, 64, 1 << t % 6, a | b);                                 \
  TRY(type, DP_BIT_XOR, 9, t * 5, a ^ b)

#define TEST(name, type, cases)                                                \
  __extension__ typedef type name##_type;                                      \
  static void name(void *unused) {                                             \
    (void)unused;                                                              \
    cases(name##_type);                                                        \
  }

enum colour { RED = -1000, GREEN = 1000 };

TEST(test_bool, bool, INTEGER)
TEST(test_char, char, INTEGER)
TEST(test_uchar, unsigned char, INTEGER)
TEST(test_short, short, INTEGER)
TEST(test_ushort, unsigned short, INTEGER)
TEST(test_int, int, INTEGER)
TEST(test_unsigned, unsigned, INTEGER)
TEST(test_long, long, INTEGER)
TEST(test_ullong, unsigned long long, INTEGER)
TEST(test_enum, enum colour, INTEGER)
TEST(test_float, float, REAL)
TEST(test_double, double, REAL)
TEST(test_long_double, long double, REAL)
TEST(test_complex_float, _Complex float, NUMBER)
TEST(test_complex_double, _Complex double, NUMBER)
TEST(test_complex_long_double, _Complex long double, NUMBER)
#ifdef __SIZEOF_INT128__
TEST(test_int128, __int128, INTEGER)
TEST(test_uint128, unsigned __int128, INTEGER)
#endif
#ifdef __FLT16_MAX__
TEST(test_float16, _Float16, REAL)
#endif
#ifdef __SIZEOF_FLOAT128__
TEST(test_float128, __float128, REAL)
#endif

static void (*const typed_tests[])(void *) = {
#ifdef __SIZEOF_INT128__
    test_int128,         test_uint128,
#endif
#ifdef __FLT16_MAX__
    test_float16,
#endif
#ifdef __SIZEOF_FLOAT128__
    test_float128,
#endif
    test_bool,           test_char,
    test_uchar,          test_short,
    test_ushort,         test_int,
    test_unsigned,       test_long,
    test_ullong,         test_enum,
    test_float,          test_double,
    test_long_double,    test_complex_float,
    test_complex_double, test_complex_long_double};

enum { TARGETS = 300 };
typedef struct tallies {
  int used;
  atomic_int finished;
  long counts[TARGETS];
} tallies;

/// Thread 0 starts only when the others are done, so none may wait for it.
static void deposit_many(void *argument) {
  tallies *state = argument;
  if (dp_thread_num() == 0)
    await_count(&state->finished, dp_team_size() - 1);
  for (int round = 0; round < 5; round++)
    for (int i = 0; i < state->used; i++)
      dp_reduce(DP_ADD, &state->counts[i], i + 1);
  state->finished++;
}

static void at_the_join(int size) {
  static const int lengths[] = {1, 2, 3, TARGETS, 9, 1};
  for (int n = 0; n < LENGTH(lengths); n++) {
    tallies state = {.used = lengths[n]};
    in_team(size, deposit_many, &state);
    for (int i = 0; i < TARGETS; i++)
      CHECK(state.counts[i] == (i < state.used ? 5L * size * (i + 1) : 0));
  }
}

/// Barriers with and without deposits take different paths; mix them tightly.
static void alternate(void *argument) {
  long *sums = argument, expected[2] = {0, 0};
  int size = dp_team_size();
  for (int round = 0; round < 2 * repeats(size); round++) {
    if (round % 3 != 0) {
      dp_reduce(DP_ADD, &sums[round % 2], round);
      expected[round % 2] += (long)round * size;
    }
    dp_barrier();
    CHECK(sums[round % 2] == expected[round % 2]);
  }
}

static void at_barriers(int size) {
  long sums[2] = {0, 0};
  in_team(size, alternate, sums);
}

static void add_inexactly(void *sum) {
  nap(rand_r(&(unsigned){(unsigned)(omp_get_wtime() * 1e3)}) % 100);
  dp_reduce(DP_ADD, (float *)sum, 1.0F / (float)(dp_thread_num() + 3));
}

static void repeatable(int size) {
  float first = 0;
  in_team(size, add_inexactly, &first);
  for (int round = 0; round < 5; round++) {
    float again = 0;
    in_team(size, add_inexactly, &again);
    CHECK(again == first);
  }
}

/// A run of thread numbers, which only its right neighbour may join.
typedef struct run {
  int first, end;
} run;

static void join_runs(void *out, void *in) {
  run *left = out, *right = in;
  CHECK(left->end == right->first);
  left->end = right->end;
}

static void merge_runs(void *original) {
  run *mine = dp_private_alloc(2 * sizeof *mine);
  CHECK((uintptr_t)mine % 64 == 0);
  mine[0] = mine[1] = (run){dp_thread_num(), dp_thread_num() + 1};
  dp_reduce_with(join_runs, (run *)original, mine, 0);
  dp_reduce_with(join_runs, (run *)original, mine, 2);
  dp_private_free(mine);
}

static void user_defined(int size) {
  run runs[2] = {{0, 0}, {0, 0}};
  in_team(size, merge_runs, runs);
  CHECK(runs[0].end == size && runs[1].end == size);
}

int main(void) {
  for (int i = 0; i < LENGTH(typed_tests); i++) {
    typed_tests[i](NULL);
    in_team(3, typed_tests[i], NULL);
  }
  in_team(MOST_THREADS, test_complex_long_double, NULL);
  for_each_size(at_the_join);
  for_each_size(at_barriers);
  for_each_size(repeatable);
  for_each_size(user_defined);

  int into[2] = {1, 9}, from[2] = {5, 5};
  dp_combine_array(DP_MAX, into, from, 2);
  CHECK(into[0] == 5 && into[1] == 9);
  CHECK(DP_IDENTITY(DP_MAX, 1.0) == -__builtin_inf());
  CHECK(DP_IDENTITY(DP_MAX, (int64_t)0) == INT64_MIN);
  CHECK(DP_IDENTITY(DP_MIN, (uint16_t)0) == UINT16_MAX);
}
