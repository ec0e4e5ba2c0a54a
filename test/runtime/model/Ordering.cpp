//===- Ordering.cpp - A model checker for the runtime's memory orders -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: runtime-ordering DEPARTURES [SCENARIO [weaken-release|weaken-seq-cst]]
//
// Left alone, a thread runs until it sleeps, and a load sees the latest store.
// A departure is a switch to another thread at an atomic operation, or a load
// that sees an older store which C11 still allows it. Every execution with at
// most DEPARTURES of them is run, each in a new process. None may have a data
// race, a deadlock, or a wrong result.
//
// With `weaken-`, those orders count for less, and a fault must be found.
//
// Stores are ordered as they are run, so no load sees a later one.
//
//===----------------------------------------------------------------------===//

#include "Model.h"
#include "scenarios.h"
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <map>
#include <string_view>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unordered_map>
#include <vector>

namespace model {
namespace {

constexpr size_t MostThreads = 10, BlockBytes = 64, MostChoices = 20000;

/// For each thread, how much of what it did comes before.
using Clock = std::array<uint32_t, MostThreads>;

struct Store {
  uint64_t Value = 0;
  /// What a load acquires from it.
  Clock Released = {};
  /// When each thread first wrote or saw it; 0 if never.
  Clock Seen = {};
  bool IsSequential = false;
};

/// The latest time that a thread did one thing to some bytes of a block.
struct Access {
  int Thread;
  uint64_t Bytes;
  bool Writes, IsAtomic;
  uint32_t Time;
};

/// The choices of one execution, in memory that its parent shares. The first
/// `Given` are replayed, and 0 is taken from then on.
struct Path {
  size_t Given, Length;
  struct {
    uint8_t Taken, Options;
  } Choices[MostChoices];
};

Path *Walk;
std::string_view Weakening;
std::array<Clock, MostThreads> Clocks;
std::map<uintptr_t, std::vector<Store>> Histories;
std::unordered_map<uintptr_t, std::vector<Access>> Blocks;
/// The cell of the last atomic operation, if that was a load by this thread.
thread_local uintptr_t Polled;

} // namespace

static size_t choose(size_t Options) {
  if (Options == 1)
    return 0;
  if (Walk->Length == MostChoices)
    fail("livelock: the execution does not end");
  auto &Choice = Walk->Choices[Walk->Length];
  if (Walk->Length++ >= Walk->Given)
    Choice = {0, static_cast<uint8_t>(std::min<size_t>(Options, UINT8_MAX))};
  else if (Choice.Options != std::min<size_t>(Options, UINT8_MAX))
    fail("an execution did not repeat");
  return Choice.Taken;
}

static Clock &now() { return Clocks.at(self().Number); }
static uint32_t &ownTime() { return now()[self().Number]; }

static void join(Clock &Into, const Clock &Other) {
  for (size_t I = 0; I < MostThreads; ++I)
    Into[I] = std::max(Into[I], Other[I]);
}

void order(const Thread &Earlier, const Thread &Later) {
  join(Clocks.at(Later.Number), Clocks[Earlier.Number]);
  ++Clocks[Earlier.Number][Earlier.Number];
  ++Clocks[Later.Number][Later.Number];
}

/// Picks among those that can run, going round from the `First` after this one.
static Thread *chooseFrom(size_t First) {
  std::vector<Thread *> Ready;
  for (size_t I = First; I < First + Threads.size(); ++I)
    if (Thread &Each = Threads[(self().Number + I) % Threads.size()];
        Each.canRun())
      Ready.push_back(&Each);
  return Ready.empty() ? nullptr : Ready[choose(Ready.size())];
}

Thread *chooseNext() { return chooseFrom(1); }
void yield() { switchTo(*chooseFrom(1)); }

static void record(std::vector<Access> &Earlier, const Access &New) {
  std::erase_if(Earlier, [&](const Access &Old) {
    if (Old.Bytes & New.Bytes && (Old.Writes || New.Writes) &&
        !(Old.IsAtomic && New.IsAtomic) && Old.Time > now()[Old.Thread])
      fail("data race");
    return Old.Thread == New.Thread && Old.Bytes == New.Bytes &&
           Old.Writes == New.Writes && Old.IsAtomic == New.IsAtomic;
  });
  Earlier.push_back(New);
}

static void checkAccess(Cell Where, bool Writes, bool IsAtomic) {
  const uintptr_t End = Where.Address + Where.Bytes;
  for (uintptr_t At = Where.Address, Count = 0; At < End; At += Count) {
    Count = std::min(End - At, BlockBytes - At % BlockBytes);
    const uint64_t Bytes = UINT64_MAX >> (BlockBytes - Count)
                                             << At % BlockBytes;
    record(Blocks[At / BlockBytes],
           {self().Number, Bytes, Writes, IsAtomic, ownTime()});
  }
}

void plainAccess(Cell Where, bool Writes) {
  checkAccess(Where, Writes, /*IsAtomic=*/false);
  if (Writes)
    Histories.erase(Histories.lower_bound(Where.Address),
                    Histories.lower_bound(Where.Address + Where.Bytes));
}

static std::vector<Store> &historyOf(Cell Where) {
  std::vector<Store> &History = Histories[Where.Address];
  // GCC does not report what `memset` writes.
  if (History.empty() || History.back().Value != Where.value())
    History = {{.Value = Where.value()}};
  return History;
}

static bool isSequential(int Order) {
  return Order == __ATOMIC_SEQ_CST && Weakening != "weaken-seq-cst";
}

static bool acquires(int Order) {
  return Order != __ATOMIC_RELAXED && Order != __ATOMIC_RELEASE;
}

static bool releases(int Order) {
  return Order > __ATOMIC_RELEASE ||
         (Order == __ATOMIC_RELEASE && Weakening != "weaken-release");
}

static void see(Store &Seen, int Order) {
  if (uint32_t &First = Seen.Seen[self().Number]; First == 0)
    First = ownTime();
  if (acquires(Order))
    join(now(), Seen.Released);
}

/// Whether a load can no longer see the stores before `Each`.
static bool hidesEarlier(const Store &Each, int Order) {
  for (size_t I = 0; I < MostThreads; ++I)
    if (Each.Seen[I] != 0 && Each.Seen[I] <= now()[I])
      return true;
  return Each.IsSequential && isSequential(Order);
}

uint64_t atomicLoad(Cell Where, int Order) {
  // A switch between two looks at one cell is as good as one before the first.
  const bool IsRepeat = Polled == Where.Address;
  if (!IsRepeat)
    switchTo(*chooseFrom(0));
  Polled = Where.Address;
  checkAccess(Where, /*Writes=*/false, /*IsAtomic=*/true);
  std::vector<Store> &History = historyOf(Where);
  size_t Visible = 1;
  while (Visible < History.size() &&
         !hidesEarlier(History.rbegin()[Visible - 1], Order))
    ++Visible;
  Store &Seen = History.rbegin()[choose(Visible)];
  see(Seen, Order);
  return Seen.Value;
}

void beforeUpdate(Cell Where) {
  Polled = 0;
  switchTo(*chooseFrom(0));
  historyOf(Where);
}

void afterUpdate(Cell Where, Update Done) {
  std::vector<Store> &History = Histories[Where.Address];
  Store New = {.Value = Where.value(),
               .IsSequential = isSequential(Done.Order)};
  if (Done.Reads) {
    see(History.back(), Done.Order);
    // It goes on with the release sequence.
    New.Released = History.back().Released;
  }
  checkAccess(Where, Done.Writes, /*IsAtomic=*/true);
  if (!Done.Writes)
    return;
  New.Seen[self().Number] = ownTime();
  if (releases(Done.Order))
    join(New.Released, now());
  ++ownTime();
  History.push_back(New);
}

/// Runs one execution, and returns whether it went well.
static bool execute(const scenario &Chosen) {
  Walk->Length = 0;
  const pid_t Child = fork();
  if (Child == 0) {
    if (!Weakening.empty())
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    start();
    ownTime() = 1;
    Chosen.run();
    _exit(0);
  }
  int Status = 0;
  return waitpid(Child, &Status, 0) == Child && Status == 0;
}

/// Turns the path into the next one, depth first. Returns false after the last.
static bool advance(int MostDepartures) {
  int Departures = 0;
  for (size_t I = 0; I < Walk->Length; ++I)
    Departures += Walk->Choices[I].Taken != 0;
  for (Walk->Given = Walk->Length; Walk->Given > 0; --Walk->Given) {
    auto &Last = Walk->Choices[Walk->Given - 1];
    Departures -= Last.Taken != 0;
    if (Departures < MostDepartures && ++Last.Taken < Last.Options)
      return true;
  }
  return false;
}

/// Returns whether all executions went well.
static bool explore(const scenario &Chosen, int MostDepartures) {
  Walk->Given = 0;
  size_t Count = 0;
  do {
    ++Count;
    if (execute(Chosen))
      continue;
    printf("%s: a fault in execution %zu, with the departures", Chosen.name,
           Count);
    for (size_t I = 0; I < Walk->Length; ++I)
      if (Walk->Choices[I].Taken != 0)
        printf(" %zu:%d", I, Walk->Choices[I].Taken);
    printf("\n");
    return false;
  } while (advance(MostDepartures));
  printf("%s: %zu executions\n", Chosen.name, Count);
  return true;
}

} // namespace model

int main(int Count, char **Arguments) {
  using namespace model;
  if (Count < 2) {
    fprintf(stderr, "usage: %s DEPARTURES [SCENARIO [WEAKENING]]\n",
            Arguments[0]);
    return 2;
  }
  const int Departures = static_cast<int>(strtol(Arguments[1], nullptr, 10));
  const std::string_view Only = Count > 2 ? Arguments[2] : "";
  Weakening = Count > 3 ? Arguments[3] : "";
  setvbuf(stdout, nullptr, _IOLBF, 0);
  Walk = static_cast<Path *>(mmap(nullptr, sizeof(Path), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  // A wait that spins only repeats the loads of one that sleeps at once.
  prepare_runtime("passive");
  bool Ran = false;
  for (const scenario *Each = scenarios; Each->name; ++Each) {
    if (!Only.empty() && Only != Each->name)
      continue;
    Ran = true;
    if (explore(*Each, Departures) != Weakening.empty())
      return 1;
  }
  return Ran ? 0 : 2;
}
