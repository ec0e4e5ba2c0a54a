//===- Streams.cpp - Work that waits until the host asks for it -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Streams.h"
#include "Paging.h"

namespace depragma::sim {

/// A real queue is finite too.
static constexpr size_t MaxWaiting = 1024;

void Progress::advance(unsigned Stream) {
  Counts.resize(std::max<size_t>(Counts.size(), Stream + 1));
  ++Counts[Stream];
}

void Progress::join(const Progress &Other) {
  Counts.resize(std::max(Counts.size(), Other.Counts.size()));
  for (size_t I = 0; I < Other.Counts.size(); ++I)
    Counts[I] = std::max(Counts[I], Other.Counts[I]);
}

namespace {

struct PastLaunch {
  unsigned InStream;
  uint64_t Number;
  TimeSpan Ran;
};

struct Queue {
  Stream Default = {0, true};
  unsigned StreamCount = 1;
  /// What the host has waited for, and what the default stream must wait for.
  Progress Host, Blocking;
  std::vector<std::unique_ptr<Task>> Waiting;
  unsigned WaitingKernels = 0;
  /// Those that a task might still not come after.
  std::vector<PastLaunch> Past;
};

class KernelTask : public Task {
public:
  explicit KernelTask(Launch Work) : Work(std::move(Work)) { IsKernel = true; }
  void run() override;

private:
  Launch Work;
};

} // namespace

static Queue &queue() {
  static Queue &Only = *new Queue;
  return Only;
}

void KernelTask::run() {
  std::vector<TimeSpan> Concurrent;
  for (const PastLaunch &Earlier : queue().Past)
    if (After.of(Earlier.InStream) < Earlier.Number)
      Concurrent.push_back(Earlier.Ran);
  const uint64_t Begin = Ordering::now() + 1;
  Machine(Work, std::move(Concurrent)).run();
  std::vector<PastLaunch> &Past = queue().Past;
  if (Past.size() == MaxWaiting)
    Past.erase(Past.begin());
  Past.push_back({InStream, After.of(InStream), {Begin, Ordering::now() + 1}});
}

Stream &defaultStream() { return queue().Default; }

Stream createStream(bool IsBlocking) {
  return {queue().StreamCount++, IsBlocking};
}

static void guardManagedMemory() {
  if (!hasConcurrentAccess())
    Memory::get().setManagedAccess(queue().WaitingKernels == 0);
}

static void runTask(size_t Index) {
  Queue &Q = queue();
  const std::unique_ptr<Task> Work = std::move(Q.Waiting[Index]);
  Q.Waiting.erase(Q.Waiting.begin() + Index);
  // While a host function runs, the kernels after it have not begun.
  if (!Work->IsKernel && !hasConcurrentAccess())
    Memory::get().setManagedAccess(true);
  Work->run();
  Q.WaitingKernels -= Work->IsKernel ? 1 : 0;
  guardManagedMemory();
}

/// Adds the order that is implied by using `S` now.
static void catchUp(Stream &S) {
  const Queue &Q = queue();
  S.End.join(Q.Host);
  if (&S == &Q.Default)
    S.End.join(Q.Blocking);
  else if (S.IsBlocking)
    S.End.join(Q.Default.End);
}

void enqueue(Stream &S, std::unique_ptr<Task> Work) {
  Queue &Q = queue();
  if (Q.Waiting.size() == MaxWaiting)
    runTask(0);
  catchUp(S);
  S.End.advance(S.Number);
  if (S.IsBlocking)
    Q.Blocking.join(S.End);
  Work->InStream = S.Number;
  Work->After = S.End;
  Q.WaitingKernels += Work->IsKernel ? 1 : 0;
  Q.Waiting.push_back(std::move(Work));
  guardManagedMemory();
}

void enqueueKernel(Stream &S, Launch Work) {
  enqueue(S, std::make_unique<KernelTask>(std::move(Work)));
}

void finish(const Progress &Point) {
  Queue &Q = queue();
  Q.Host.join(Point);
  for (size_t Index = 0; Index < Q.Waiting.size();) {
    const Task &Work = *Q.Waiting[Index];
    if (Work.After.of(Work.InStream) <= Q.Host.of(Work.InStream))
      runTask(Index);
    else
      ++Index;
  }
}

void finish(Stream &S) {
  catchUp(S);
  finish(S.End);
}

void finishAll() {
  Queue &Q = queue();
  Progress All;
  for (const std::unique_ptr<Task> &Work : Q.Waiting)
    All.join(Work->After);
  finish(All);
  Q.Past.clear();
}

} // namespace depragma::sim
