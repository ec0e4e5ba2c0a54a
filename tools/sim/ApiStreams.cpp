//===- ApiStreams.cpp - libcudart: streams and events ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Api.h"
#include <ctime>

namespace depragma::sim {
namespace {

/// One call of `cudaEventRecord`.
struct Recording {
  Progress Point;
  double Milliseconds = 0;
};

struct Event {
  bool IsTimed;
  std::shared_ptr<Recording> Last = nullptr;
};

/// The objects that the program holds. A handle is never used twice.
template <typename T> class Handles {
public:
  static Handles &get() {
    static Handles &Only = *new Handles;
    return Only;
  }

  void *add(T Object) {
    Next += 16;
    Live.emplace(Next, std::move(Object));
    return toPointer(Next);
  }
  T &find(void *Handle, const char *What) {
    const auto Found = Live.find(toAddress(Handle));
    if (Found == Live.end())
      stopHost(format("%s is used that was destroyed, or never created", What));
    return Found->second;
  }
  void remove(void *Handle, const char *What) {
    find(Handle, What);
    Live.erase(toAddress(Handle));
  }

private:
  std::map<uint64_t, T> Live;
  uint64_t Next = PageSize;
};

} // namespace

Stream &findStream(void *Handle) {
  constexpr uint64_t Legacy = 1, PerThread = 2;
  if (toAddress(Handle) == PerThread)
    stopAtUnimplemented("cudaStreamPerThread");
  return toAddress(Handle) <= Legacy
             ? defaultStream()
             : Handles<Stream>::get().find(Handle, "a stream");
}

static Event &findEvent(void *Handle) {
  return Handles<Event>::get().find(Handle, "an event");
}

extern "C" {

Status cudaStreamCreateWithFlags(void **Handle, unsigned Flags) {
  constexpr unsigned NonBlocking = 1;
  const ApiCall Call;
  *Handle =
      Handles<Stream>::get().add(createStream((Flags & NonBlocking) == 0));
  return Success;
}

Status cudaStreamCreate(void **Handle) {
  return cudaStreamCreateWithFlags(Handle, 0);
}

Status cudaStreamDestroy(void *Handle) {
  const ApiCall Call;
  Handles<Stream>::get().remove(Handle, "a stream");
  return Success;
}

Status cudaStreamSynchronize(void *Handle) {
  const ApiCall Call;
  finish(findStream(Handle));
  return Success;
}

/// A query does the work, or a loop that polls would never end.
Status cudaStreamQuery(void *Handle) { return cudaStreamSynchronize(Handle); }

Status cudaLaunchHostFunc(void *Handle, void (*Callback)(void *), void *Data) {
  const ApiCall Call;
  enqueueCall(findStream(Handle), [=] { Callback(Data); });
  return Success;
}

Status cudaEventCreateWithFlags(void **Handle, unsigned Flags) {
  constexpr unsigned DisableTiming = 2;
  const ApiCall Call;
  *Handle = Handles<Event>::get().add({(Flags & DisableTiming) == 0});
  return Success;
}

Status cudaEventCreate(void **Handle) {
  return cudaEventCreateWithFlags(Handle, 0);
}

Status cudaEventDestroy(void *Handle) {
  const ApiCall Call;
  Handles<Event>::get().remove(Handle, "an event");
  return Success;
}

Status cudaEventRecord(void *Handle, void *StreamHandle) {
  const ApiCall Call;
  Stream &S = findStream(StreamHandle);
  const auto New = findEvent(Handle).Last = std::make_shared<Recording>();
  enqueueCall(S, [New] {
    timespec Now;
    clock_gettime(CLOCK_MONOTONIC, &Now);
    New->Milliseconds = Now.tv_sec * 1e3 + Now.tv_nsec / 1e6;
  });
  New->Point = S.End;
  return Success;
}

Status cudaStreamWaitEvent(void *StreamHandle, void *Handle,
                           unsigned /*Flags*/) {
  const ApiCall Call;
  Stream &S = findStream(StreamHandle);
  if (const Recording *Last = findEvent(Handle).Last.get())
    S.End.join(Last->Point);
  return Success;
}

Status cudaEventSynchronize(void *Handle) {
  const ApiCall Call;
  if (const Recording *Last = findEvent(Handle).Last.get())
    finish(Last->Point);
  return Success;
}

Status cudaEventQuery(void *Handle) { return cudaEventSynchronize(Handle); }

/// The simulator's own time, which says nothing of a GPU's.
Status cudaEventElapsedTime(float *Milliseconds, void *From, void *To) {
  const ApiCall Call;
  const Event &Start = findEvent(From), &End = findEvent(To);
  if (!Start.Last || !End.Last || !Start.IsTimed || !End.IsTimed)
    return fail(InvalidHandle);
  if (Start.Last->Milliseconds == 0 || End.Last->Milliseconds == 0)
    return NotReady;
  *Milliseconds = End.Last->Milliseconds - Start.Last->Milliseconds;
  return Success;
}

} // extern "C"
} // namespace depragma::sim
