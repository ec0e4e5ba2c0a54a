//===- Emit.h - From plans to edits -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_EMIT_EMIT_H
#define DEPRAGMA_EMIT_EMIT_H

#include "depragma/Basic/Edits.h"
#include "depragma/IR/Kernels.h"

namespace depragma {

/// What one construct became.
struct Outcome {
  Text Code;
  /// Its kernels and their launcher, if it has any.
  Text Kernels;
};

/// One file's part of its unit's companion.
struct KernelCode {
  Text Code, StandIn;
  /// Two parts with one namespace have the same kernels.
  std::string Namespace;
  bool Relocatable = false;
  /// What the file itself must declare for that.
  Text Declarations;

  std::map<const ir::Node *, Outcome> Outcomes;
};

/// Adds the edits that replace every directive of the file by calls to the
/// runtime, and that guard the configurations in which there would be others.
KernelCode lower(const ParsedFile &File, const ir::Module &IR,
                 const gpu::Program &Kernels, bool SilencesWarnings,
                 Edits &Out);

} // namespace depragma

#endif
