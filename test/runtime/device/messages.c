//===- messages.c - Errors, the trace and environment variables -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../child.h"
#include "offload.h"

#define SEPARATE "DEPRAGMA_DEVICE=separate"

static double values[8];

static void expect(const char *variables, void (*run)(void), bool fatal,
                   const char *text) {
  outcome result = in_child(variables, run);
  check_outcome((result.status != 0) == fatal && strstr(result.errors, text),
                variables, &result);
}

static void nothing(void *unused) { (void)unused; }

static void map_and_run(unsigned kind, int length) {
  dp_offload on = dp_acc_device("file.c:7", 1, DP_SYNC);
  MAP(dp_map_begin, &on, DP_SECTION(kind, values, 0, length));
  dp_run(&on, nothing, NULL, 0, dp_gangs(DP_ALL_CORES));
  dp_map_end(&on);
}

static void copy(void) { map_and_run(DP_TO | DP_FROM, 8); }
static void absent(void) { map_and_run(DP_PRESENT, 8); }
static void negative(void) { map_and_run(DP_TO, -1); }
static void update_absent(void) { acc_update_self(values, 8); }
static void bad_queue(void) { acc_wait(-9); }
static void bad_free(void) { acc_free(values); }
static void bad_device(void) { dp_omp_device("file.c:7", 1, 4); }
static void bad_allocation(void) { omp_target_alloc(8, 4); }
static void other_gpu(void) { acc_init(acc_device_nvidia); }

static void partly_present(void) {
  acc_create(values + 4, 16);
  copy();
}

static void use_absent(void) {
  dp_offload on = ACC(DP_SYNC);
  CHECK(dp_use_device(&on, values, DP_IF_PRESENT) == values);
  CHECK(dp_use_device(&on, values + 1, DP_PRESENT));
}

static void write_global(void *unused) {
  (void)unused;
  DP_GLOBAL(values)[0] = 1;
}

static void undeclared(void) {
  dp_offload on = OMP();
  dp_run(&on, write_global, NULL, 0, dp_teams(1, 0));
}

static void check_league(void *unused) {
  (void)unused;
  CHECK(omp_get_num_teams() == 3 && omp_get_thread_limit() == 2);
  CHECK(omp_is_initial_device());
}

static void league_on_host(void) {
  dp_offload on = OMP();
  dp_run(&on, check_league, NULL, 0, dp_teams(0, 0));
}

#define LEAGUE SEPARATE " OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=2 "

int main(void) {
  expect_quiet("", absent);
  expect(SEPARATE, absent, true,
         "file.c:7: 'values' is not present on the device: it needs [0x");
  expect(SEPARATE, partly_present, true, "(64 bytes), but [0x");
  expect(SEPARATE, negative, true, "'values' has the negative length -1");
  expect(SEPARATE, update_absent, true, "acc_update_self: 'data' is not");
  expect(SEPARATE, use_absent, true, "'values + 1' is not present");
  expect(SEPARATE, undeclared, true, "'values' is not present");
  expect("", bad_queue, true, "-9 is not the number of a queue");
  expect("", bad_free, true, "is not an allocation");
  expect("", bad_device, true, "file.c:7: there is no device 4");
  expect("", other_gpu, false, "no device of that type; staying with 'host'");
  expect("OMP_TARGET_OFFLOAD=mandatory", bad_allocation, true, "no device 4");

  expect("DEPRAGMA_DEVICE=cuda", copy, true, "no support for 'cuda'");
  expect("DEPRAGMA_DEVICE=gpu", copy, true, "expected host or separate");
  expect("ACC_DEVICE_NUM=2", copy, false, "ignoring ACC_DEVICE_NUM='2'");
  expect("ACC_DEVICE_TYPE=nvidia", copy, false, "ignoring ACC_DEVICE_TYPE");
  expect_quiet(SEPARATE " ACC_DEVICE_TYPE=HOST", absent);
  expect_quiet(LEAGUE "OMP_TARGET_OFFLOAD=disabled", league_on_host);
  expect_quiet(LEAGUE "OMP_DEFAULT_DEVICE=1", league_on_host);
  expect(SEPARATE " DEPRAGMA_TRACE=1 ACC_NUM_CORES=3", copy, false,
         "depragma: trace: file.c:7: copy 'values' (64 bytes) to the device\n"
         "depragma: trace: file.c:7: launch 3 gangs on separate\n"
         "depragma: trace: file.c:7: copy 'values' (64 bytes) to the host\n");
}
