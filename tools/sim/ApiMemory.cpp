//===- ApiMemory.cpp - libcudart: allocating, copying and prefetching -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Api.h"
#include "Paging.h"
#include <cstring>

namespace depragma::sim {
namespace {

enum CopyKind : int {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Inferred
};

struct Location {
  enum : int { Device = 1, Host };
  int Kind, Number;
};

struct PointerAttributes {
  int Kind, Device;
  const void *OnDevice, *OnHost;
  long Reserved[8];
};

/// A range that has been checked.
struct Range {
  char *Bytes;
  /// Null for ordinary memory of the host.
  Allocation *Block;

  bool is(MemoryKind Kind) const { return Block && Block->Kind == Kind; }
};

} // namespace

static Range findRange(const void *Pointer, size_t Size,
                       const std::string &Use) {
  const uint64_t Address = toAddress(Pointer);
  Allocation *Block = Memory::get().near(Address);
  if (Block ? !Block->holds(Address, Size) : !Pointer)
    stopHost(format("%s %zu bytes: %s", Use.c_str(), Size,
                    Memory::get().describe(Address, Size).c_str()));
  return {Block ? Block->bytesAt(Address)
                : static_cast<char *>(toPointer(Address)),
          Block};
}

static Status allocate(void **Pointer, size_t Size, MemoryKind Kind) {
  const ApiCall Call;
  if (!Pointer)
    return fail(InvalidValue);
  *Pointer = nullptr;
  if (Size == 0)
    return Kind == MemoryKind::Managed ? fail(InvalidValue) : Success;
  const Allocation *Block = Memory::get().allocate(Size, Kind);
  if (!Block)
    return fail(OutOfMemory);
  *Pointer = toPointer(Block->Address);
  return Success;
}

static Status release(const char *Name, void *Pointer, bool IsPinned) {
  const ApiCall Call;
  if (!Pointer)
    return Success;
  finishAll();
  const uint64_t Address = toAddress(Pointer);
  Allocation *Block = Memory::get().near(Address);
  if (!Block || !Block->canFree(Address) ||
      (Block->Kind == MemoryKind::Pinned) != IsPinned)
    stopHost(format("%s is given %s", Name,
                    Memory::get().describe(Address, 1).c_str()));
  Memory::get().release(*Block);
  return Success;
}

static void checkSide(const Range &R, bool IsSaidOnDevice, const char *End) {
  if (IsSaidOnDevice ? !R.Block : R.is(MemoryKind::Device))
    stopHost(
        format("a copy's %s is %s memory, against the direction that is given",
               End, R.Block ? "device" : "host"));
}

static Status copy(void *To, const void *From, size_t Size, CopyKind Kind,
                   void *StreamHandle, bool IsAsync) {
  const ApiCall Call;
  Stream &S = findStream(StreamHandle);
  if (unsigned(Kind) > Inferred)
    return fail(InvalidValue);
  if (Size == 0)
    return Success;
  const Range Target = findRange(To, Size, "a copy writes");
  const Range Source = findRange(From, Size, "a copy reads");
  if (Kind != Inferred) {
    checkSide(Target, Kind == HostToDevice || Kind == DeviceToDevice,
              "destination");
    checkSide(Source, Kind == DeviceToHost || Kind == DeviceToDevice, "source");
  }
  const auto IsOnHost = [](const Range &R) {
    return !R.Block || R.is(MemoryKind::Pinned);
  };
  if (IsOnHost(Source) != IsOnHost(Target))
    (IsOnHost(Source) ? Totals.CopiedToDevice : Totals.CopiedToHost) += Size;

  // Pageable memory is read or written before the call returns.
  const bool Waits =
      !Target.Block || (!IsAsync && !(Source.is(MemoryKind::Device) &&
                                      Target.is(MemoryKind::Device)));
  std::vector<char> Staged;
  if (!Source.Block && !Waits)
    Staged.assign(Source.Bytes, Source.Bytes + Size);
  enqueueCall(S, [=, Staged = std::move(Staged)] {
    memmove(Target.Bytes, Staged.empty() ? Source.Bytes : Staged.data(), Size);
  });
  if (Waits)
    finish(S);
  return Success;
}

static Status fill(void *Pointer, int Value, size_t Size, void *StreamHandle,
                   bool IsAsync) {
  const ApiCall Call;
  if (Size == 0)
    return Success;
  const Range Target = findRange(Pointer, Size, "cudaMemset writes");
  if (!Target.Block)
    stopHost("cudaMemset is given host memory");
  Stream &S = findStream(StreamHandle);
  enqueueCall(S, [=] { memset(Target.Bytes, Value, Size); });
  if (!IsAsync && !Target.is(MemoryKind::Device))
    finish(S);
  return Success;
}

/// Null if `Host` stands for no variable.
static char *addressOfVariable(const void *Host, size_t Offset = 0) {
  const ApiCall Call;
  const Symbol *Variable = findVariable(Host);
  return Variable ? static_cast<char *>(toPointer(Variable->Address + Offset))
                  : nullptr;
}

static Status copyToSymbol(const void *Host, const void *From, size_t Size,
                           size_t Offset, CopyKind Kind, void *Stream,
                           bool IsAsync) {
  char *To = addressOfVariable(Host, Offset);
  return To ? copy(To, From, Size, Kind, Stream, IsAsync) : fail(InvalidSymbol);
}

static Status copyFromSymbol(void *To, const void *Host, size_t Size,
                             size_t Offset, CopyKind Kind, void *Stream,
                             bool IsAsync) {
  const char *From = addressOfVariable(Host, Offset);
  return From ? copy(To, From, Size, Kind, Stream, IsAsync)
              : fail(InvalidSymbol);
}

extern "C" {

Status cudaMalloc(void **Pointer, size_t Size) {
  return allocate(Pointer, Size, MemoryKind::Device);
}
Status cudaMallocHost(void **Pointer, size_t Size) {
  return allocate(Pointer, Size, MemoryKind::Pinned);
}
Status cudaHostAlloc(void **Pointer, size_t Size, unsigned /*Flags*/) {
  return allocate(Pointer, Size, MemoryKind::Pinned);
}

Status cudaMallocManaged(void **Pointer, size_t Size, unsigned Flags) {
  constexpr unsigned AttachGlobal = 1;
  if (Flags != AttachGlobal)
    stopAtUnimplemented("cudaMallocManaged without cudaMemAttachGlobal");
  return allocate(Pointer, Size, MemoryKind::Managed);
}

Status cudaFree(void *Pointer) { return release("cudaFree", Pointer, false); }
Status cudaFreeHost(void *Pointer) {
  return release("cudaFreeHost", Pointer, true);
}

Status cudaMemcpy(void *To, const void *From, size_t Size, CopyKind Kind) {
  return copy(To, From, Size, Kind, nullptr, false);
}
Status cudaMemcpyAsync(void *To, const void *From, size_t Size, CopyKind Kind,
                       void *Stream) {
  return copy(To, From, Size, Kind, Stream, true);
}
Status cudaMemcpyToSymbol(const void *Host, const void *From, size_t Size,
                          size_t Offset, CopyKind Kind) {
  return copyToSymbol(Host, From, Size, Offset, Kind, nullptr, false);
}
Status cudaMemcpyToSymbolAsync(const void *Host, const void *From, size_t Size,
                               size_t Offset, CopyKind Kind, void *Stream) {
  return copyToSymbol(Host, From, Size, Offset, Kind, Stream, true);
}
Status cudaMemcpyFromSymbol(void *To, const void *Host, size_t Size,
                            size_t Offset, CopyKind Kind) {
  return copyFromSymbol(To, Host, Size, Offset, Kind, nullptr, false);
}
Status cudaMemcpyFromSymbolAsync(void *To, const void *Host, size_t Size,
                                 size_t Offset, CopyKind Kind, void *Stream) {
  return copyFromSymbol(To, Host, Size, Offset, Kind, Stream, true);
}
Status cudaMemset(void *Pointer, int Value, size_t Size) {
  return fill(Pointer, Value, Size, nullptr, false);
}
Status cudaMemsetAsync(void *Pointer, int Value, size_t Size, void *Stream) {
  return fill(Pointer, Value, Size, Stream, true);
}

Status cudaGetSymbolAddress(void **Pointer, const void *Host) {
  *Pointer = addressOfVariable(Host);
  return *Pointer ? Success : fail(InvalidSymbol);
}

Status cudaGetSymbolSize(size_t *Size, const void *Host) {
  const ApiCall Call;
  const Symbol *Variable = findVariable(Host);
  if (!Variable)
    return fail(InvalidSymbol);
  *Size = Variable->Size;
  return Success;
}

Status cudaHostGetDevicePointer(void **OnDevice, void *OnHost,
                                unsigned /*Flags*/) {
  const ApiCall Call;
  if (!findRange(OnHost, 1, "cudaHostGetDevicePointer is given")
           .is(MemoryKind::Pinned))
    return fail(InvalidValue);
  *OnDevice = OnHost;
  return Success;
}

Status cudaMemGetInfo(size_t *Free, size_t *Total) {
  const ApiCall Call;
  *Free = DeviceCapacity - Memory::get().deviceBytesUsed();
  *Total = DeviceCapacity;
  return Success;
}

Status cudaPointerGetAttributes(PointerAttributes *Into, const void *Pointer) {
  enum { Unregistered, Host, Device, Managed, NoDevice = -2 };
  const ApiCall Call;
  const Allocation *Block = Memory::get().near(toAddress(Pointer));
  if (!Block || !Block->holds(toAddress(Pointer), 1))
    *Into = {Unregistered, NoDevice, nullptr, Pointer, {}};
  else if (Block->Kind == MemoryKind::Device)
    *Into = {Device, 0, Pointer, nullptr, {}};
  else
    *Into = {Block->Kind == MemoryKind::Managed ? Managed : Host,
             0,
             Pointer,
             Pointer,
             {}};
  return Success;
}

Status cudaMemPrefetchAsync(const void *Pointer, size_t Size, Location To,
                            unsigned Flags, void *Stream) {
  const ApiCall Call;
  if (Size == 0 || Flags != 0 || To.Kind < Location::Device)
    return fail(InvalidValue);
  const Range R = findRange(Pointer, Size, "a prefetch moves");
  if (!R.is(MemoryKind::Managed))
    return fail(InvalidValue);
  if (!hasConcurrentAccess() || (To.Kind == Location::Device && To.Number != 0))
    return fail(InvalidDevice);
  enqueueCall(findStream(Stream), [=] {
    prefetch(*R.Block, toAddress(Pointer), Size,
             To.Kind == Location::Device ? Side::Device : Side::Host);
  });
  return Success;
}

/// Advice changes no result, and the model of migration does not follow it.
Status cudaMemAdvise(const void *Pointer, size_t Size, int /*Advice*/,
                     Location) {
  const ApiCall Call;
  return findRange(Pointer, Size, "cudaMemAdvise is given")
                 .is(MemoryKind::Managed)
             ? Success
             : fail(InvalidValue);
}

} // extern "C"
} // namespace depragma::sim
