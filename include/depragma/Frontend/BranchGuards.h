//===- BranchGuards.h - Errors for branches that were not read --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *serial* build is one with no family on. It ignores directives, so a branch
// that only has other directives needs no error there.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FRONTEND_BRANCHGUARDS_H
#define DEPRAGMA_FRONTEND_BRANCHGUARDS_H

#include "depragma/Basic/SourceFile.h"
#include "depragma/Options/Family.h"

namespace depragma {

/// The `#if` line of a branch that a serial build skips.
std::string ifParallel(Families Enabled);

/// The lines that stop all but a serial build, or only those that meet
/// `Condition`.
std::string parallelGuard(Families Enabled, llvm::StringRef Condition = "");

/// The same for directives that depragma may still translate, which removes the
/// guard.
std::string untranslatedGuard(Families Enabled);

/// Whether `Code` starts with `ConfigurationError`, or with such lines.
bool startsWithGuard(llvm::StringRef Code);

/// Whether `Where` is in a branch that tests the families, and that a serial
/// build skips.
bool isOnlyParallel(const SourceFile &Source, Range Where);

} // namespace depragma

#endif
