//===- Conflicts.h - Judges pairs of accesses -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_REPORT_CHECK_CONFLICTS_H
#define DEPRAGMA_LIB_REPORT_CHECK_CONFLICTS_H

#include "Samples.h"

namespace depragma::check {

/// Two accesses to one variable, of which at least one writes. `A` does not
/// come after `B`, and they may be the same.
struct AccessPair {
  const FunctionAccesses &Function;
  Sampler &Samples;
  const MemoryAccess &A, &B;

  bool isIn(const MemoryAccess &Which, const Construct &C) const {
    return Function.S.Map.isWithin(Which.Lvalue, C.Body);
  }
  /// Whether a construct that `Test` accepts ends within the two orders.
  bool anyEnds(std::pair<unsigned, unsigned> Orders,
               llvm::function_ref<bool(const Construct &)> Test) const;
  /// Whether both samples are in one iteration of each loop around `Code`.
  bool agreeAround(const clang::Stmt *Code, const Sample &One,
                   const Sample &Other) const;
  /// Reports a race between two of `Who`, as in "threads". The counters of the
  /// loops in `Region` tell which iterations collide.
  Diagnosis &warn(Collision Found, llvm::StringRef Who,
                  const clang::Stmt *Region) const;
};

/// Whether the host runs the code in `C`, which may be null.
inline bool isOnHost(const Construct *C) {
  return !C || !(C->nearest(Leaf::Target) || C->nearest(Leaf::Kernels));
}

// Each of these reports what it finds, and returns whether it has.

/// TeamConflicts.cpp: two threads, teams, gangs or lanes.
bool findTeamConflict(const AccessPair &Pair);
/// TaskConflicts.cpp: a task or an `async` region, and the code after it.
bool findTaskConflict(const AccessPair &Pair);
/// StaleData.cpp: the host and a device, with no transfer in between.
bool findStaleData(const AccessPair &Pair);

} // namespace depragma::check

#endif
