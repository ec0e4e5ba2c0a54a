//===- queue.c - Asynchronous queues --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "offload.h"

#include <dirent.h>

static atomic_int gate;

static void wait_at_gate(void *argument) {
  await_count(&gate, *(int *)argument);
}

/// Holds up a queue until the next call of open_gate().
static void block(int queue) {
  int next = gate + 1;
  dp_offload on = ACC(queue);
  dp_run(&on, wait_at_gate, &next, sizeof next, dp_gangs(1));
}

static void open_gate(void) { gate++; }

typedef struct step {
  int *number;
  const int *digit;
} step;

static void append_digit(void *argument) {
  const step *data = argument;
  if (dp_gang_range(0, 1).last)
    *data->number = *data->number * 10 + *data->digit;
}

static void append(int queue, int *number, const int *digit, unsigned kind) {
  dp_offload on = ACC(queue);
  MAP(dp_map_begin, &on, DP_OBJECT(DP_TO | DP_FROM, *number),
      DP_OBJECT(kind, *digit));
  step data = {dp_on_device(&on, number), kind == DP_FIRSTPRIVATE
                                              ? dp_snapshot(&on, digit)
                                              : dp_on_device(&on, digit)};
  dp_run(&on, append_digit, &data, sizeof data, dp_gangs(DP_ALL_CORES));
  dp_map_end(&on);
}

static void test_order(void) {
  int number = 0, copy = 0, other = 0, digit;
  block(1);
  for (digit = 1; digit <= 4; digit++)
    append(1, &number, &digit,
           digit % 2 ? DP_FIRSTPRIVATE : DP_TO | DP_READ_ONLY);
  // A scalar that queued work has yet to write must be read in its turn.
  append(1, &copy, &number, DP_TO | DP_READ_ONLY);
  acc_wait_async(1, 2);
  append(2, &number, &digit, DP_FIRSTPRIVATE);
  append(3, &other, &digit, DP_FIRSTPRIVATE);
  CHECK(acc_wait_any(4, (int[]){1, acc_async_sync, 2, 3}) == 3);
  CHECK(other == 5 && number == 0 && acc_async_test(3));
  CHECK(!acc_async_test(1) && !acc_async_test(2) && !acc_async_test_all());
  open_gate();
  acc_wait(2);
  CHECK(number == 12345 && copy == 1234 && acc_async_test_all());
  CHECK(acc_wait_any(1, (int[]){acc_async_sync}) == -1);
}

static void test_default_queue(void) {
  int initial = acc_get_default_async();
  acc_set_default_async(7);
  block(DP_DEFAULT_QUEUE);
  CHECK(!acc_async_test(7) && acc_async_test(initial));
  dp_offload never = dp_acc_device(DP_HERE, 0, DP_SYNC), on = ACC(8);
  dp_acc_wait_all(&never);
  dp_acc_wait_all(&on);
  CHECK(!acc_async_test(8));
  open_gate();
  acc_wait(8);
  CHECK(acc_async_test(7));
  acc_set_default_async(acc_async_default);
  CHECK(acc_get_default_async() == initial);
}

static void dawdle(void *unused) {
  (void)unused;
  nap(5000);
}

static void test_end_of_data_region(void) {
  int number = 1, digit = 2;
  dp_offload data = ACC(DP_SYNC), on = ACC(1);
  MAP(dp_map_begin, &data, DP_OBJECT(DP_TO | DP_FROM, number));
  dp_run(&on, dawdle, NULL, 0, dp_gangs(1));
  append(1, &number, &digit, DP_FIRSTPRIVATE);
  dp_map_end(&data);
  CHECK(number == 12);
}

static int thread_count(void) {
  DIR *tasks = opendir("/proc/self/task");
  CHECK(tasks);
  int count = 0;
  while (readdir(tasks))
    count++;
  closedir(tasks);
  return count;
}

static void test_many_queues(void) {
  enum { QUEUES = 500 };
  static int numbers[QUEUES];
  for (int i = 0; i < QUEUES; i++) {
    block(i);
    append(i, &numbers[i], &i, DP_FIRSTPRIVATE);
  }
  CHECK(thread_count() < 100);
  open_gate();
  acc_wait_all();
  for (int i = 0; i < QUEUES; i++)
    CHECK(numbers[i] == i);
}

static atomic_int finished;

static void finish(void *unused) {
  (void)unused;
  if (finished == 0)
    nap(100000);
  finished++;
}

static void test_backlog(void) {
  enum { LAUNCHES = 20000, LIMIT = 16384 };
  for (int i = 0; i < LAUNCHES; i++) {
    dp_offload on = ACC(1);
    dp_run(&on, finish, NULL, 0, dp_gangs(1));
    CHECK(i - finished <= LIMIT);
  }
  acc_wait(1);
  CHECK(finished == LAUNCHES);
}

static int last_word;

static void check_at_exit(void) { CHECK(last_word == 3); }

int main(void) {
  CHECK(atexit(check_at_exit) == 0);
  test_order();
  test_default_queue();
  test_end_of_data_region();
  test_many_queues();
  test_backlog();
  dp_offload on = ACC(1);
  dp_run(&on, dawdle, NULL, 0, dp_gangs(1));
  append(1, &last_word, &(int){3}, DP_FIRSTPRIVATE);
}
