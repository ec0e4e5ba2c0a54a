//===- ApiDevice.cpp - libcudart: the process, errors and the device ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Api.h"
#include "Paging.h"
#include <cstring>
#include <pthread.h>
#include <unistd.h>

namespace depragma::sim {

static pthread_mutex_t Lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t Owner;
static bool HasUsedDevice, IsForked;
static thread_local Status LastError;

ApiCall::ApiCall(bool UsesDevice) {
  if (IsForked)
    stopHost("CUDA is used in a process that was forked after its first use");
  pthread_mutex_lock(&Lock);
  HasUsedDevice |= UsesDevice;
  if (Owner == 0) {
    Owner = getpid();
    pthread_atfork(nullptr, nullptr, [] {
      IsForked = HasUsedDevice;
      Owner = 0;
    });
    reportStart();
  }
}

ApiCall::~ApiCall() { pthread_mutex_unlock(&Lock); }

bool isForked() { return IsForked; }

/// Launches that nobody waited for still run, so that their faults are found.
[[gnu::destructor]] static void endProcess() {
  if (Owner != getpid())
    return;
  const ApiCall Call;
  finishAll();
  Memory::get().forEachLive([](Allocation &Block) {
    if (Block.Kind == MemoryKind::Managed)
      noticeHostTouches(Block);
  });
  reportEnd();
}

Status fail(Status Error) { return LastError = Error; }

void stopAtUnimplemented(const std::string &What) {
  stopHost(What + " is not implemented");
}

namespace {

struct Property {
  /// Its `cudaDeviceAttr`, and its offset in `cudaDeviceProp` or else 0.
  int Attribute;
  unsigned Offset;
  unsigned Value;
};

struct ErrorText {
  int Code;
  const char *Name, *Meaning;
};

} // namespace

static constexpr unsigned ThreadsPerProcessor = 2048, BlocksPerProcessor = 32;

static std::vector<Property> properties() {
  return {
      {1, 320, MaxThreadsPerBlock}, // maxThreadsPerBlock
      {2, 324, MaxThreadsPerBlock}, // maxThreadsDim
      {3, 328, MaxThreadsPerBlock},
      {4, 332, MaxBlockDepth},
      {5, 336, MaxGridWidth}, // maxGridSize
      {6, 340, MaxGridHeight},
      {7, 344, MaxGridHeight},
      {8, 296, MaxShared},              // sharedMemPerBlock
      {9, 352, 64 << 10},               // totalConstMem
      {10, 308, WarpSize},              // warpSize
      {12, 304, 64 << 10},              // regsPerBlock
      {16, 384, 4},                     // multiProcessorCount
      {18, 388, 0},                     // integrated
      {19, 392, 1},                     // canMapHostMemory
      {20, 0, 0},                       // computeMode
      {31, 560, 1},                     // concurrentKernels
      {39, 604, ThreadsPerProcessor},   // maxThreadsPerMultiProcessor
      {41, 588, 1},                     // unifiedAddressing
      {75, 360, Architecture / 10},     // major
      {76, 364, Architecture % 10},     // minor
      {81, 624, 228 << 10},             // sharedMemPerMultiprocessor
      {82, 632, 64 << 10},              // regsPerMultiprocessor
      {83, 636, 1},                     // managedMemory
      {88, 652, 0},                     // pageableMemoryAccess
      {89, 656, hasConcurrentAccess()}, // concurrentManagedAccess
      {95, 0, 0},                       // cooperativeLaunch
      {97, 672, MaxSharedOnRequest},    // sharedMemPerBlockOptin
      {100, 0, 0},                    // pageableMemoryAccessUsesHostPageTables
      {101, 0, 0},                    // directManagedMemAccessFromHost
      {106, 688, BlocksPerProcessor}, // maxBlocksPerMultiProcessor
      {115, 0, 0},                    // memoryPoolsSupported
  };
}

static ErrorText explain(int Code) {
  static constexpr ErrorText Texts[] = {
      {Success, "cudaSuccess", "no error"},
      {InvalidValue, "cudaErrorInvalidValue", "invalid argument"},
      {OutOfMemory, "cudaErrorMemoryAllocation", "out of memory"},
      {InvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
      {InvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
      {InvalidHandle, "cudaErrorInvalidResourceHandle",
       "invalid resource handle"},
      {NotReady, "cudaErrorNotReady", "device not ready"}};
  for (const ErrorText &Text : Texts)
    if (Text.Code == Code)
      return Text;
  return {Code, "unrecognized error code", "unrecognized error code"};
}

template <typename T> static Status answer(T *Into, T Value) {
  const ApiCall Call;
  if (!Into)
    return fail(InvalidValue);
  *Into = Value;
  return Success;
}

/// The sizes of a thread's stack, of printf's buffer and of the kernels' heap.
/// They are kept, and limit nothing.
static size_t &limit(int Number) {
  static size_t Limits[] = {1 << 10, 1 << 20, 8 << 20};
  if (unsigned(Number) >= std::size(Limits))
    stopAtUnimplemented(format("the limit %d", Number));
  return Limits[Number];
}

extern "C" {

Status cudaGetLastError() { return std::exchange(LastError, Success); }
Status cudaPeekAtLastError() { return LastError; }
const char *cudaGetErrorName(int Code) { return explain(Code).Name; }
const char *cudaGetErrorString(int Code) { return explain(Code).Meaning; }

Status cudaGetDeviceCount(int *Count) { return answer(Count, 1); }
Status cudaGetDevice(int *Device) { return answer(Device, 0); }
Status cudaDriverGetVersion(int *Version) { return answer(Version, 13000); }
Status cudaRuntimeGetVersion(int *Version) { return answer(Version, 13000); }

Status cudaSetDevice(int Device) {
  const ApiCall Call;
  return Device == 0 ? Success : fail(InvalidDevice);
}

Status cudaDeviceSynchronize() {
  const ApiCall Call;
  finishAll();
  return Success;
}

Status cudaDeviceReset() {
  const ApiCall Call;
  finishAll();
  Memory::get().forEachLive([](Allocation &Block) {
    if (!Block.IsVariable)
      Memory::get().release(Block);
  });
  return Success;
}

Status cudaDeviceGetLimit(size_t *Value, int Limit) {
  const ApiCall Call;
  return answer(Value, limit(Limit));
}

Status cudaDeviceSetLimit(int Limit, size_t Value) {
  const ApiCall Call;
  finishAll();
  limit(Limit) = Value;
  return Success;
}

Status cudaDeviceGetAttribute(int *Value, int Attribute, int Device) {
  if (Device != 0)
    return fail(InvalidDevice);
  for (const Property &P : properties())
    if (P.Attribute == Attribute)
      return answer(Value, int(P.Value));
  stopAtUnimplemented(format("the device attribute %d", Attribute));
}

Status cudaGetDeviceProperties(char *Into, int Device) {
  constexpr size_t Size = 1008, TotalMemoryOffset = 288;
  constexpr char Name[] = "depragma simulator";
  const ApiCall Call;
  if (!Into || Device != 0)
    return fail(Into ? InvalidDevice : InvalidValue);
  memset(Into, 0, Size);
  memcpy(Into, Name, sizeof Name);
  memcpy(Into + TotalMemoryOffset, &DeviceCapacity, sizeof DeviceCapacity);
  for (const Property &P : properties())
    if (P.Offset != 0)
      memcpy(Into + P.Offset, &P.Value, sizeof P.Value);
  return Success;
}

/// By threads and dynamic shared memory alone, since PTX has no real registers.
Status cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, const void * /*Kernel*/, int Threads, size_t Shared,
    unsigned /*Flags*/) {
  if (Threads <= 0)
    return fail(InvalidValue);
  const size_t ByThreads =
      std::min(BlocksPerProcessor, ThreadsPerProcessor / Threads);
  return answer(Blocks,
                int(std::min(ByThreads, MaxSharedOnRequest /
                                            std::max<size_t>(Shared, 1))));
}

Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks,
                                                     const void *Kernel,
                                                     int Threads,
                                                     size_t Shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Kernel, Threads, Shared, 0);
}

// These get a line in the source. Any other that is missing stops the program
// with the dynamic linker's message.
#define UNIMPLEMENTED(NAME)                                                    \
  void NAME() { stopAtUnimplemented("'" #NAME "'"); }
UNIMPLEMENTED(__cudaLaunchKernel_ptsz) // NOLINT(readability-identifier-naming)
UNIMPLEMENTED(cudaCreateTextureObject)
UNIMPLEMENTED(cudaFreeAsync)
UNIMPLEMENTED(cudaGraphCreate)
UNIMPLEMENTED(cudaHostRegister)
UNIMPLEMENTED(cudaLaunchCooperativeKernel)
UNIMPLEMENTED(cudaLaunchKernelExC)
UNIMPLEMENTED(cudaMalloc3D)
UNIMPLEMENTED(cudaMallocArray)
UNIMPLEMENTED(cudaMallocAsync)
UNIMPLEMENTED(cudaMallocPitch)
UNIMPLEMENTED(cudaMemcpy2D)
UNIMPLEMENTED(cudaMemcpy2DAsync)
UNIMPLEMENTED(cudaMemcpy3D)
UNIMPLEMENTED(cudaSetDeviceFlags)
UNIMPLEMENTED(cudaStreamAddCallback)
UNIMPLEMENTED(cudaStreamAttachMemAsync)
UNIMPLEMENTED(cudaStreamBeginCapture)
UNIMPLEMENTED(cudaStreamCreateWithPriority)
#undef UNIMPLEMENTED

} // extern "C"
} // namespace depragma::sim
