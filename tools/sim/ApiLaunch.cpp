//===- ApiLaunch.cpp - libcudart: registering and launching kernels -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names that begin with `__cuda` are called by the code that nvcc writes.
//
//===----------------------------------------------------------------------===//

#include "Api.h"
#include <cstring>

namespace depragma::sim {
namespace {

/// A kernel or variable, known by the address of its stand-in on the host.
struct Registered {
  Module *In;
  const char *Name;
};

/// What only ptxas knows, such as the number of registers, is left 0.
struct FunctionAttributes {
  size_t SharedBytes, ConstantBytes, LocalBytes;
  unsigned MaxThreads, Registers, PTXVersion, BinaryVersion, CacheMode;
  unsigned MaxDynamicShared, Others[24];
};

struct Configuration {
  Dim3 Grid, Block;
  size_t SharedBytes;
  void *Stream;
};

} // namespace

static std::map<const void *, Registered> &registry() {
  static auto &All = *new std::map<const void *, Registered>;
  return All;
}

/// A stack, since a launch's arguments may launch kernels too.
static constexpr unsigned MaxConfigurations = 16;
static thread_local Configuration Configurations[MaxConfigurations];
static thread_local unsigned ConfigurationCount;

static const Symbol *findSymbol(const void *HostAddress) {
  const auto Found = registry().find(HostAddress);
  return Found == registry().end()
             ? nullptr
             : &Found->second.In->find(Found->second.Name);
}

const Symbol *findVariable(const void *HostAddress) {
  const Symbol *Found = findSymbol(HostAddress);
  return Found && !functionAt(Found->Address) ? Found : nullptr;
}

static Function &findKernel(const void *HostAddress) {
  const Symbol *Found = findSymbol(HostAddress);
  Function *Kernel = Found ? functionAt(Found->Address) : nullptr;
  if (!Kernel || !Kernel->IsKernel || !Kernel->IsDefined)
    stopHost(format("%p is not a kernel", HostAddress));
  decode(*Kernel);
  return *Kernel;
}

static unsigned dynamicSharedLimit(const Function &Kernel) {
  return Kernel.MaxDynamicShared
             ? Kernel.MaxDynamicShared
             : MaxShared - std::min(MaxShared, Kernel.StaticShared);
}

static void checkLimits(const Launch &Work) {
  const Function &Kernel = *Work.Kernel;
  const auto Check = [&](uint64_t Value, uint64_t Least, uint64_t Most,
                         const char *What) {
    if (Value < Least || Value > Most)
      stopHost(format("the launch of '%s' is outside the limits: %lu %s, where "
                      "%lu to %lu are allowed",
                      demangle(Kernel.Name).c_str(), Value, What, Least, Most),
               placeName(Kernel.Place));
  };
  Check(Work.Block.X, 1, MaxThreadsPerBlock, "threads in x");
  Check(Work.Block.Y, 1, MaxThreadsPerBlock, "threads in y");
  Check(Work.Block.Z, 1, MaxBlockDepth, "threads in z");
  Check(Work.Block.size(), 1, std::min(MaxThreadsPerBlock, Kernel.MaxThreads),
        "threads in a block");
  Check(Work.Grid.X, 1, MaxGridWidth, "blocks in x");
  Check(Work.Grid.Y, 1, MaxGridHeight, "blocks in y");
  Check(Work.Grid.Z, 1, MaxGridHeight, "blocks in z");
  Check(Work.SharedBytes, 0, dynamicSharedLimit(Kernel),
        "bytes of dynamic shared memory");
}

extern "C" {

Module *__cudaRegisterFatBinary(const void *Fatbin) {
  return new Module(Fatbin);
}
void __cudaRegisterFatBinaryEnd(Module *) {}

/// The PTX may be about to be unmapped.
void __cudaUnregisterFatBinary(Module *Gone) {
  if (isForked())
    return;
  const ApiCall Call(/*UsesDevice=*/false);
  finishAll();
  for (auto At = registry().begin(); At != registry().end();)
    At = At->second.In == Gone ? registry().erase(At) : std::next(At);
}

void __cudaRegisterFunction(Module *In, const void *Host, char *,
                            const char *Name) {
  const ApiCall Call(/*UsesDevice=*/false);
  registry()[Host] = {In, Name};
}

void __cudaRegisterVar(Module *In, const void *Host, char *, const char *Name) {
  const ApiCall Call(/*UsesDevice=*/false);
  registry()[Host] = {In, Name};
}

void __cudaRegisterManagedVar(Module *In, void **Pointer, char *,
                              const char *Name) {
  const ApiCall Call;
  *Pointer = toPointer(In->find(Name).Address);
  registry()[*Pointer] = {In, Name};
}

char __cudaInitModule(Module *) { return 1; }

unsigned __cudaPushCallConfiguration(Dim3 Grid, Dim3 Block, size_t SharedBytes,
                                     void *Stream) {
  if (ConfigurationCount == MaxConfigurations)
    stopAtUnimplemented("so deep a nest of launches");
  Configurations[ConfigurationCount++] = {Grid, Block, SharedBytes, Stream};
  return 0;
}

Status __cudaPopCallConfiguration(Dim3 *Grid, Dim3 *Block, size_t *SharedBytes,
                                  void **Stream) {
  if (ConfigurationCount == 0)
    stopHost("a kernel is called without <<<...>>>");
  const Configuration &Top = Configurations[--ConfigurationCount];
  *Grid = Top.Grid;
  *Block = Top.Block;
  *SharedBytes = Top.SharedBytes;
  *Stream = Top.Stream;
  return Success;
}

Status __cudaGetKernel(const void **Handle, const void *Host) {
  *Handle = Host;
  return Success;
}

Status cudaLaunchKernel(const void *Host, Dim3 Grid, Dim3 Block,
                        void **Arguments, size_t SharedBytes, void *Stream) {
  const ApiCall Call;
  Function &Kernel = findKernel(Host);
  Launch Work = {&Kernel, Grid, Block, SharedBytes,
                 std::vector<char>(Kernel.ParameterBytes)};
  checkLimits(Work);
  for (const Slot Parameter : Kernel.Parameters)
    memcpy(Work.Arguments.data() + Parameter.Offset, *Arguments++,
           Parameter.Size);
  if (!Kernel.Counts)
    Kernel.Counts = &addKernel(Kernel.Name, placeName(Kernel.Place));
  enqueueKernel(findStream(Stream), std::move(Work));
  return Success;
}

Status __cudaLaunchKernel(const void *Handle, Dim3 Grid, Dim3 Block,
                          void **Arguments, size_t SharedBytes, void *Stream) {
  return cudaLaunchKernel(Handle, Grid, Block, Arguments, SharedBytes, Stream);
}

Status cudaFuncGetAttributes(FunctionAttributes *Into, const void *Host) {
  const ApiCall Call;
  const Function &Kernel = findKernel(Host);
  *Into = {};
  Into->SharedBytes = Kernel.StaticShared;
  Into->MaxThreads = std::min(MaxThreadsPerBlock, Kernel.MaxThreads);
  Into->MaxDynamicShared = dynamicSharedLimit(Kernel);
  return Success;
}

Status cudaFuncSetAttribute(const void *Host, int Attribute, int Value) {
  constexpr int MaxDynamicSharedMemorySize = 8;
  const ApiCall Call;
  if (Attribute != MaxDynamicSharedMemorySize)
    stopAtUnimplemented(format("the function attribute %d", Attribute));
  Function &Kernel = findKernel(Host);
  if (Value < 0 || Value + Kernel.StaticShared > MaxSharedOnRequest)
    return fail(InvalidValue);
  Kernel.MaxDynamicShared = Value;
  return Success;
}

} // extern "C"
} // namespace depragma::sim
