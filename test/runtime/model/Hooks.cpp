//===- Hooks.cpp - The runtime's accesses and system calls ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model.h"
#include <cstdio>
#include <cstring>
#include <optional>
#include <pthread.h>
#include <unistd.h>

namespace model {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
std::deque<Thread> Threads;
static thread_local Thread *Self;

uint64_t Cell::value() const {
  uint64_t Value = 0;
  memcpy(&Value, reinterpret_cast<const void *>(Address), Bytes);
  return Value;
}

static Thread &addThread() {
  Thread &New = Threads.emplace_back();
  New.Number = static_cast<int>(Threads.size()) - 1;
  sem_init(&New.Turn, 0, 0);
  return New;
}

void start() { Self = &addThread(); }

Thread &self() { return *Self; }

void fail(const char *Message) {
  fprintf(stderr, "thread %d: %s\n", Self->Number, Message);
  _exit(1);
}

void switchTo(Thread &Next) {
  if (&Next == Self)
    return;
  sem_post(&Next.Turn);
  sem_wait(&Self->Turn);
}

static void giveWay() {
  Thread *Next = chooseNext();
  if (!Next)
    fail("deadlock: every thread sleeps");
  switchTo(*Next);
}

void sleepOn(uintptr_t Address) {
  Self->Awaited = Address;
  giveWay();
}

int wake(uintptr_t Address, int Most) {
  int Woken = 0;
  for (Thread &Each : Threads)
    if (Each.Awaited == Address && Woken < Most) {
      Each.Awaited = 0;
      ++Woken;
    }
  return Woken;
}

static uintptr_t addressOf(const volatile void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

static void touch(const void *Start, size_t Bytes, bool Writes) {
  if (Self && Bytes != 0)
    plainAccess({addressOf(Start), Bytes}, Writes);
}

template <class Word> static Word load(const Word *At, int Order) {
  return Self ? atomicLoad({addressOf(At), sizeof(Word)}, Order) : *At;
}

/// `Change` gives the new value, or nothing if it fails. Returns the old one.
template <class Word, class Function>
static Word update(Word *At, Update Kind, int OrderOfFailure, Function Change) {
  const Cell Where = {addressOf(At), sizeof(Word)};
  if (Self)
    beforeUpdate(Where);
  const Word Old = *At;
  const std::optional<Word> New = Change(Old);
  *At = New.value_or(Old);
  if (Self)
    afterUpdate(Where, New ? Kind : Update{OrderOfFailure, true, false});
  return Old;
}

template <class Word>
static Word compare(Word *At, Word Expected, Word New, int Order, int Failure) {
  return update(At, {Order, true, true}, Failure, [=](Word Old) {
    return Old == Expected ? std::optional(New) : std::nullopt;
  });
}

namespace {
struct Start {
  Thread *Own;
  void *(*Run)(void *);
  void *Argument;
};
} // namespace

static void *runThread(void *Argument) {
  const Start &How = *static_cast<Start *>(Argument);
  Self = How.Own;
  sem_wait(&Self->Turn);
  How.Run(How.Argument);
  Self->HasEnded = true;
  wake(addressOf(Self), INT32_MAX);
  giveWay();
  return nullptr;
}

// The names of these functions are the compilers' and the linker's.
extern "C" {

void __tsan_init() {}
void __tsan_func_entry(void * /*Caller*/) {}
void __tsan_func_exit() {}
void __tsan_atomic_thread_fence(int /*Order*/) { fail("fences have no model"); }
void __tsan_read_range(void *At, size_t Bytes) { touch(At, Bytes, false); }
void __tsan_write_range(void *At, size_t Bytes) { touch(At, Bytes, true); }

void *__tsan_memmove(void *To, const void *From, size_t Bytes) {
  touch(From, Bytes, false);
  touch(To, Bytes, true);
  return memmove(To, From, Bytes);
}

void *__tsan_memcpy(void *To, const void *From, size_t Bytes) {
  return __tsan_memmove(To, From, Bytes);
}

void *__tsan_memset(void *To, int Byte, size_t Bytes) {
  touch(To, Bytes, true);
  return memset(To, Byte, Bytes);
}

#define PLAIN(Bytes)                                                           \
  void __tsan_read##Bytes(void *At) { touch(At, Bytes, false); }               \
  void __tsan_write##Bytes(void *At) { touch(At, Bytes, true); }               \
  void __tsan_unaligned_read##Bytes(void *At) { touch(At, Bytes, false); }     \
  void __tsan_unaligned_write##Bytes(void *At) { touch(At, Bytes, true); }
PLAIN(1)
PLAIN(2)
PLAIN(4)
PLAIN(8)
PLAIN(16)

#define UPDATE(Bits, Name, Result)                                             \
  uint##Bits##_t __tsan_atomic##Bits##_##Name(uint##Bits##_t *At,              \
                                              uint##Bits##_t By, int Order) {  \
    return update(At, {Order, true, true}, Order,                              \
                  [=]([[maybe_unused]] auto Old) { return Result; });          \
  }
#define COMPARE(Bits, Name)                                                    \
  int __tsan_atomic##Bits##_##Name(uint##Bits##_t *At,                         \
                                   uint##Bits##_t *Expected,                   \
                                   uint##Bits##_t New, int Order, int Fails) { \
    const auto Wanted = *Expected;                                             \
    return (*Expected = compare(At, Wanted, New, Order, Fails)) == Wanted;     \
  }
#define ATOMIC(Bits)                                                           \
  uint##Bits##_t __tsan_atomic##Bits##_load(uint##Bits##_t *At, int Order) {   \
    return load(At, Order);                                                    \
  }                                                                            \
  void __tsan_atomic##Bits##_store(uint##Bits##_t *At, uint##Bits##_t New,     \
                                   int Order) {                                \
    update(At, {Order, false, true}, Order, [=](auto) { return New; });        \
  }                                                                            \
  uint##Bits##_t __tsan_atomic##Bits##_compare_exchange_val(                   \
      uint##Bits##_t *At, uint##Bits##_t Expected, uint##Bits##_t New,         \
      int Order, int Fails) {                                                  \
    return compare(At, Expected, New, Order, Fails);                           \
  }                                                                            \
  COMPARE(Bits, compare_exchange_strong)                                       \
  COMPARE(Bits, compare_exchange_weak)                                         \
  UPDATE(Bits, exchange, By)                                                   \
  UPDATE(Bits, fetch_add, Old + By)                                            \
  UPDATE(Bits, fetch_sub, Old - By)                                            \
  UPDATE(Bits, fetch_and, Old &By)                                             \
  UPDATE(Bits, fetch_or, Old | By)
ATOMIC(8)
ATOMIC(32)
ATOMIC(64)

// A futex orders nothing here, though Linux's does.
void __wrap_dp_futex_wait(uint32_t *Word, uint32_t Expected) {
  beforeUpdate({addressOf(Word), sizeof *Word});
  if (*Word == Expected)
    sleepOn(addressOf(Word));
}

void __wrap_dp_futex_wake(uint32_t *Word, int Sleepers) {
  beforeUpdate({addressOf(Word), sizeof *Word});
  wake(addressOf(Word), Sleepers);
}

void __wrap_dp_yield() { yield(); }
int64_t __wrap_dp_nanoseconds() { return 0; }
void __wrap_dp_move_off(pthread_t /*Thread*/, int /*CPU*/) {}
/// Memory that was used again would seem to be raced for.
void __wrap_free(void * /*Memory*/) {}

int __wrap_dp_thread_start(pthread_t *Handle, size_t /*Stack*/,
                           void *(*Run)(void *), void *Argument) {
  static std::deque<Start> Starts;
  Start &How = Starts.emplace_back(Start{&addThread(), Run, Argument});
  order(*Self, *How.Own);
  *Handle = How.Own->Number;
  pthread_t Real;
  return pthread_create(&Real, nullptr, runThread, &How);
}

int __wrap_pthread_join(pthread_t Handle, void ** /*Result*/) {
  const Thread &Other = Threads[Handle];
  while (!Other.HasEnded)
    sleepOn(addressOf(&Other));
  order(Other, *Self);
  return 0;
}

} // extern "C"

} // namespace model
