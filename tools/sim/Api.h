//===- Api.h - What the functions of libcudart have in common ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The simulator builds without the CUDA Toolkit, so CUDA 13's types and numbers
// are restated where they are used. The tests compile against the real ones.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_SIM_API_H
#define DEPRAGMA_SIM_API_H

#include "Streams.h"

namespace depragma::sim {

enum Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidSymbol = 13,
  InvalidDevice = 101,
  InvalidHandle = 400,
  NotReady = 600
};

constexpr unsigned MaxThreadsPerBlock = 1024, MaxBlockDepth = 64;
constexpr unsigned MaxGridWidth = 0x7FFFFFFF, MaxGridHeight = 65535;
constexpr unsigned MaxShared = 48 << 10, MaxSharedOnRequest = 227 << 10;

/// Every function of the API holds one of these. It lets one thread in at a
/// time.
class ApiCall {
public:
  /// Calls that come before and after `main` by themselves are no use of it.
  explicit ApiCall(bool UsesDevice = true);
  ~ApiCall();
  ApiCall(const ApiCall &) = delete;
  ApiCall &operator=(const ApiCall &) = delete;
};

/// Whether this process was forked from one that had used the device. It may
/// not use CUDA, but still runs the handlers for exit.
bool isForked();

/// Keeps an error for `cudaGetLastError`, and returns it.
Status fail(Status Error);

[[noreturn]] void stopAtUnimplemented(const std::string &What);

/// Stops the program if `Handle` is not a stream's.
Stream &findStream(void *Handle);

/// The variable that the host knows by this address, or null.
const Symbol *findVariable(const void *HostAddress);

} // namespace depragma::sim

#endif
