//===- Sideline.cpp - Work that may run on another thread -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Sideline.h"

namespace depragma {

/// The default follows `ulimit -s`, which may be more than there is memory.
static constexpr size_t SidelineStackBytes = 1 << 20;

Sideline::Sideline(std::function<void()> Work) : Work(std::move(Work)) {
  const auto Run = [](void *Self) -> void * {
    static_cast<Sideline *>(Self)->Work();
    return nullptr;
  };
  pthread_attr_t Attributes;
  if (pthread_attr_init(&Attributes) != 0)
    return;
  pthread_attr_setstacksize(&Attributes, SidelineStackBytes);
  if (pthread_t New; pthread_create(&New, &Attributes, Run, this) == 0)
    Thread = New;
  pthread_attr_destroy(&Attributes);
}

Sideline::~Sideline() {
  if (Thread)
    pthread_join(*Thread, nullptr);
}

} // namespace depragma
