// Atomic read, write and every form of capture.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c99 -Wpedantic

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"

#define CAPTURE _Pragma("omp atomic capture")
#define GIVES(captured, left) CHECK(v == (captured) && x == (left))

static void forms(void) {
  int x = 5;
  double v;
  v = DP_ATOMIC_FETCH_OP(x, +, 1, DP_RELAXED);               GIVES(5, 6);
  v = DP_ATOMIC_OP_FETCH(x, -, 1, DP_RELAXED);               GIVES(5, 5);
  v = DP_ATOMIC_OP_FETCH(x, *, 3, DP_RELAXED);            GIVES(15, 15);
  v = DP_ATOMIC_OP_FETCH(x, -, 1, DP_RELAXED);         GIVES(14, 14);
  v = DP_ATOMIC_OP_FETCH_REVERSED(x, -, 20, DP_RELAXED);        GIVES(6, 6);
  v = DP_ATOMIC_FETCH_OP(x, +, 2, DP_RELAXED);     GIVES(6, 8);
  v = DP_ATOMIC_OP_FETCH(x, /, 2, DP_RELAXED);     GIVES(4, 4);
  v = DP_ATOMIC_FETCH_OP(x, <<, 1, DP_RELAXED); GIVES(4, 8);
  v = DP_ATOMIC_FETCH_OP_REVERSED(x, -, 9, DP_RELAXED);  GIVES(8, 1);
  v = DP_ATOMIC_OP_FETCH_REVERSED(x, -, 3, DP_RELAXED);  GIVES(2, 2);
  v = DP_ATOMIC_SWAP(x, 40, DP_RELAXED);     GIVES(2, 40);
  v = DP_ATOMIC_FETCH_OP(x, +, 1, DP_RELAXED);        GIVES(40, 41);
  v = DP_ATOMIC_OP_FETCH(x, -, 1, DP_RELAXED);        GIVES(40, 40);
}

#line 32
struct main_struct { unsigned bits : 10; };

struct main_parallel_1_data {
  int *next;
  int *taken;
  int *token;
  long double *wide;
  double *halves;
  struct main_struct *field;
  int *tokens;
};
static void main_parallel_1(void *dp_arg);

#line 28
int main(void) {
  int next = 0, taken[400] = {0}, token = 0, tokens = 0;
  long double wide = 0;
  double halves = 0;
  struct main_struct field = {0};
  { /* omp parallel for num_threads(4) reduction(+ : tokens) */
    struct main_parallel_1_data dp_data = {&next, taken, &token, &wide,
        &halves, &field, &tokens};
    dp_parallel(main_parallel_1, &dp_data,
        dp_threads(4) | DP_BY_VALUE(dp_data));
  }
#line 59
  CHECK_TEAM();
  for (int i = 0; i < 400; i++)
    CHECK_EQ(taken[i], 1);
  CHECK(tokens + token == 80200 && wide == 800 && field.bits == 400);
  forms();
  return finish();
}

static void main_parallel_1(void *dp_arg) {
  const struct main_parallel_1_data *dp_data = dp_arg;
  int *next = dp_data->next;
  int *taken = dp_data->taken;
  int *token = dp_data->token;
  long double *wide = dp_data->wide;
  double *halves = dp_data->halves;
  struct main_struct *field = dp_data->field;
  int tokens = 0;
#line 34
  dp_range dp_mine = dp_static_range(1, (dp_index)400 + 1);
#line 34
  for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++) {
    int mine;
    long double seen;
    note_thread();
#line 39
    mine = DP_ATOMIC_FETCH_OP((*next), +, 1, DP_ACQ_REL);
    taken[mine]++;
#line 43
    mine = DP_ATOMIC_SWAP(*token, i, DP_SEQ_CST);
#line 46
    tokens += mine;
#line 48
    DP_ATOMIC_WRITE(*halves, i + 0.5, DP_RELEASE);
#line 50
    seen = DP_ATOMIC_READ(*halves, DP_ACQUIRE);
    CHECK_EQ(seen - (int)seen, 0.5);
#line 53
    seen = DP_ATOMIC_OP_FETCH(*wide, +, 2, DP_RELAXED);
    CHECK(seen >= 2 && seen <= 800);
    { /* omp atomic capture */
      dp_atomic_lock();
#line 56
      mine = ++field->bits;
      dp_atomic_unlock();
    }
#line 57
    CHECK(mine >= 1 && mine <= 400);
  }
  dp_reduce(DP_ADD, dp_data->tokens, tokens);
}
