// Copies and rebound names have the types that the program gave them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -Wno-vla

#include "Inputs/check.h"
#include <string.h>

static int which(int &) { return 1; }
static int which(const int &) { return 2; }

struct Counts {
  int size, total;
  Counts() : size(0), total(0) {}
  explicit Counts(int size) : size(size), total(0) {}
};
#pragma omp declare reduction(+ : Counts : omp_out.total += omp_in.total) \
    initializer(omp_priv = decltype(omp_orig)(omp_orig.size))

int main(int argc, char **) {
  const int fixed = 3, varying = argc;
  int per_thread[argc + 1];
  Counts counts(4);
#pragma omp parallel num_threads(2) firstprivate(fixed, varying) reduction(+ : counts)
  {
    struct Local {
      static const char *name() { return __func__; }
    };
    int zeros[fixed] = {};
    note_thread();
    CHECK(which(fixed) == 2 && which(varying) == 2);
    CHECK(!strcmp(Local::name(), "name") && !strcmp(__func__, "main"));
    per_thread[omp_get_thread_num()] = (int)sizeof per_thread + zeros[2];
    counts.total += counts.size;
  }
  CHECK_TEAM();
  CHECK_EQ(counts.total, 8);
  CHECK_EQ(per_thread[1], 2 * sizeof(int));
  int changing = 0;
  CHECK_EQ(which(changing), 1);
  return finish();
}
