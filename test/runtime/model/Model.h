//===- Model.h - A machine for the real runtime to run on -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The runtime, compiled for ThreadSanitizer, calls out at every access to
// memory. Hooks.cpp takes those calls in the sanitizer's place, along with the
// runtime's calls on the system, and lets one thread run at a time. A model
// decides which, and what each load sees:
//
//   Ordering.cpp   tries the schedules and stale values that C11 allows
//   Traffic.cpp    counts the cache lines that move between cores
//
//===----------------------------------------------------------------------===//

#ifndef MODEL_H
#define MODEL_H

#include <cstddef>
#include <cstdint>
#include <deque>
#include <semaphore.h>

namespace model {

struct Cell {
  uintptr_t Address;
  size_t Bytes;

  uint64_t value() const;
};

/// An atomic operation that has just changed, or failed to change, its cell.
struct Update {
  /// One of the `__ATOMIC_` constants.
  int Order;
  bool Reads;
  bool Writes;
};

struct Thread {
  int Number = 0;
  /// What it sleeps on; 0 if it can run.
  uintptr_t Awaited = 0;
  bool HasEnded = false;
  sem_t Turn = {};

  bool canRun() const { return !Awaited && !HasEnded; }
};

//--- Hooks.cpp ---------------------------------------------------------------

extern std::deque<Thread> Threads;

/// Makes the caller thread 0. Until then the hooks only do what is asked.
void start();
Thread &self();
/// Lets `Next` run, and returns when the caller's turn has come again.
void switchTo(Thread &Next);
void sleepOn(uintptr_t Address);
/// Returns how many woke.
int wake(uintptr_t Address, int Most);
[[noreturn]] void fail(const char *Message);

//--- Each model --------------------------------------------------------------

/// The thread to run when the caller cannot; null if there is none.
Thread *chooseNext();
void plainAccess(Cell Where, bool Writes);
/// Other threads may run during these two.
uint64_t atomicLoad(Cell Where, int Order);
void beforeUpdate(Cell Where);
void afterUpdate(Cell Where, Update Done);
/// All that `Earlier` has done comes before what `Later` will do.
void order(const Thread &Earlier, const Thread &Later);
void yield();

} // namespace model

#endif
