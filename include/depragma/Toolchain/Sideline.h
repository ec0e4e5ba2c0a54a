//===- Sideline.h - Work that may run on another thread ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_SIDELINE_H
#define DEPRAGMA_TOOLCHAIN_SIDELINE_H

#include <functional>
#include <optional>
#include <pthread.h>

namespace depragma {

/// A thread for work that only saves time. Unlike LLVM's and the standard
/// library's, it is no error if the system's limits keep it from starting.
class Sideline {
public:
  explicit Sideline(std::function<void()> Work);
  /// Waits for the work, if it began.
  ~Sideline();
  Sideline(const Sideline &) = delete;
  Sideline &operator=(const Sideline &) = delete;

private:
  std::function<void()> Work;
  std::optional<pthread_t> Thread;
};

} // namespace depragma

#endif
