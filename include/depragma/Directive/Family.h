//===- Family.h - The directive languages -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DIRECTIVE_FAMILY_H
#define DEPRAGMA_DIRECTIVE_FAMILY_H

#include "llvm/ADT/StringRef.h"

namespace depragma {

enum class Family { OpenMP, OpenACC };

/// The word after `#pragma`.
inline llvm::StringRef sentinel(Family F) {
  return F == Family::OpenMP ? "omp" : "acc";
}

/// The families that are turned on. The others' pragmas stay as they are.
struct Families {
  bool OpenMP = false;
  bool OpenACC = false;

  bool has(Family F) const { return F == Family::OpenMP ? OpenMP : OpenACC; }
  bool any() const { return OpenMP || OpenACC; }
};

} // namespace depragma

#endif
