//===- StaleCompanions.h - Companions that nothing needs --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_STALECOMPANIONS_H
#define DEPRAGMA_COMPILE_STALECOMPANIONS_H

#include "depragma/Compile/TreeTranslation.h"

namespace depragma {

/// Makes `Files` remove each companion of an earlier run that the translated
/// tree no longer needs, and returns the paths of those. `Destination` gives
/// the path that a file goes to.
llvm::Expected<Words> removeStaleCompanions(
    const SourceTree &Tree, const TreeTranslation &Result,
    const TextStore &Texts,
    llvm::function_ref<std::string(const TreeEntry &)> Destination,
    std::vector<OutputFile> &Files);

} // namespace depragma

#endif
