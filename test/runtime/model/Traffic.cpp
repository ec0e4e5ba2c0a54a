//===- Traffic.cpp - Cache lines that move, on the critical path ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each thread has a core whose cache never fills. Time passes only while a core
// fetches a line that another has, which takes one unit. A core fetches one
// line at a time, prefetches do nothing, and a line serves one core at a time,
// so contention queues. The time of an operation is then the number of
// transfers on its critical path.
//
// Prints that for teams of 2 to 256, and fails unless it grows as a logarithm.
//
//===----------------------------------------------------------------------===//

#include "Model.h"
#include "scenarios.h"
#include <algorithm>
#include <array>
#include <bitset>
#include <cstdio>
#include <unistd.h>
#include <unordered_map>

namespace model {
namespace {

constexpr int MostThreads = 256, LineBytes = 64, Repeats = 8;

struct Line {
  std::bitset<MostThreads> Holders;
  /// When its last transfer ends.
  uint64_t FreeAt = 0;
};

struct Core {
  uint64_t Time = 0;
  /// Whether it has lost a line since it last yielded.
  bool HasNews = false;
};

std::unordered_map<uintptr_t, Line> Lines;
std::array<Core, MostThreads> Cores;

} // namespace

static Core &own() { return Cores[self().Number]; }
static uintptr_t bellOf(const Core &Idle) {
  return reinterpret_cast<uintptr_t>(&Idle);
}

Thread *chooseNext() {
  Thread *Earliest = nullptr;
  for (Thread &Each : Threads)
    if (Each.canRun() &&
        (!Earliest || Cores[Each.Number].Time < Cores[Earliest->Number].Time))
      Earliest = &Each;
  return Earliest;
}

void order(const Thread &Earlier, const Thread &Later) {
  uint64_t &Time = Cores.at(Later.Number).Time;
  Time = std::max(Time, Cores[Earlier.Number].Time);
}

/// A thread that spins can learn nothing until it loses a line.
void yield() {
  if (!own().HasNews)
    sleepOn(bellOf(own()));
  own().HasNews = false;
}

static void fetch(Line &Wanted, bool Writes) {
  const int Number = self().Number;
  if (Wanted.Holders.none())
    Wanted.Holders.set(Number);
  if (Wanted.Holders[Number] && (!Writes || Wanted.Holders.count() == 1))
    return;
  switchTo(*chooseNext());
  Wanted.FreeAt = own().Time = std::max(own().Time, Wanted.FreeAt) + 1;
  for (int Other = 0; Writes && Other < MostThreads; ++Other) {
    if (Other == Number || !Wanted.Holders[Other])
      continue;
    Wanted.Holders.reset(Other);
    Cores[Other].HasNews = true;
    if (wake(bellOf(Cores[Other]), 1))
      order(self(), Threads[Other]);
  }
  Wanted.Holders.set(Number);
}

void plainAccess(Cell Where, bool Writes) {
  for (uintptr_t Index = Where.Address / LineBytes;
       Index * LineBytes < Where.Address + Where.Bytes; ++Index)
    fetch(Lines[Index], Writes);
}

uint64_t atomicLoad(Cell Where, int /*Order*/) {
  plainAccess(Where, /*Writes=*/false);
  return Where.value();
}

void beforeUpdate(Cell Where) { plainAccess(Where, /*Writes=*/true); }
void afterUpdate(Cell /*Where*/, Update /*Done*/) {}

static uint64_t timeOf(const operation &Chosen, int Size, int Count) {
  const uint64_t Before = own().Time;
  Chosen.run(Size, Count);
  return own().Time - Before;
}

/// What each further one costs, once the team is made.
static double transfers(const operation &Chosen, int Size) {
  timeOf(Chosen, Size, 2);
  const uint64_t Few = timeOf(Chosen, Size, 2);
  return static_cast<double>(timeOf(Chosen, Size, 2 + Repeats) - Few) / Repeats;
}

/// Returns whether the last five doublings add no more than a logarithm would,
/// by the measure of the first three.
static bool report(const operation &Chosen) {
  double AtEight = 0, Latest = 0;
  printf("%-24s", Chosen.name);
  for (int Size = 2; Size <= MostThreads; Size *= 2) {
    Latest = transfers(Chosen, Size);
    AtEight = Size == 8 ? Latest : AtEight;
    printf("%7.1f", Latest);
  }
  printf("\n");
  return Latest > AtEight && Latest <= AtEight * 3;
}

} // namespace model

int main() {
  using namespace model;
  prepare_runtime("active");
  start();
  printf("%-24s", "Threads");
  for (int Size = 2; Size <= MostThreads; Size *= 2)
    printf("%7d", Size);
  printf("\n");
  bool AsExpected = true;
  for (const operation *Each = operations; Each->name; ++Each)
    AsExpected &= report(*Each) != Each->is_linear;
  fflush(stdout);
  _exit(AsExpected ? 0 : 1);
}
