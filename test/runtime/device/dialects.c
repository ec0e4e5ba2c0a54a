//===- dialects.c - Every macro, for a compiler to find no fault with -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Read as C and as C++.

#include <depragma/rt.h>
#include <omp.h>
#include <openacc.h>

struct record {
  int count, cells[4];
  double *values;
};

extern double table[];
static const volatile int setting = 1;
DP_DECLARE(declare_setting, DP_OBJECT(DP_TO, setting));

double use(unsigned long size, const double *__restrict input, void *bytes,
           struct record *record, float **rows);

double use(unsigned long size, const double *__restrict input, void *bytes,
           struct record *record, float **rows) {
  static int local = 2;
  double grid[size][size];
  DP_SCOPED dp_offload on = dp_acc_device(DP_HERE, 1, DP_SYNC);
  const dp_dimension shape[] = {DP_DIMENSION(rows[0], 0, size),
                                DP_INDIRECT(rows[0][0], 0u, size)};
  const dp_dimension strided[] = {DP_STRIDED(grid[0], 0, size / 2, 2)};
  dp_map maps[] = {DP_OBJECT(DP_TO | DP_FROM, grid),
                   DP_OBJECT(DP_TO, input),
                   DP_SECTION(DP_FROM, grid, 1, size),
                   DP_SECTION(DP_TO, bytes, 0, size),
                   DP_ATTACHED(DP_TO, input, 0, size),
                   DP_ATTACHED(DP_TO, record->values, 0, record->count),
                   DP_POINTER(DP_ATTACH, record->values),
                   DP_MEMBER(DP_TO, record, record->count),
                   DP_MEMBER_SECTION(DP_TO, record, record->cells, 1, 2),
                   DP_SHAPED(DP_TO, grid, strided),
                   DP_SHAPED_ATTACHED(DP_TO, rows, shape)};
  DP_DECLARE_STATIC(DP_OBJECT(DP_TO, local));
  dp_map_begin(&on, maps, 11);
  {
    __typeof__(grid[0]) *copy = dp_on_device(&on, grid);
    const double *first = dp_snapshot(&on, input);
    void *raw = dp_use_device(&on, bytes, DP_IF_PRESENT);
    // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion)
    acc_attach(&record->values);
    return copy[0][0] + *first + (raw != bytes) + DP_GLOBAL(table)[1] +
           DP_GLOBAL(setting) + DP_GLOBAL(local);
  }
}
