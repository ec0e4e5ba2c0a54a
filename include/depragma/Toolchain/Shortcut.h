//===- Shortcut.h - Compiles that need no translation -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most of a build's commands have no directive to translate. The drop-in
// compilers see those through by themselves, since loading a parser would be
// most of what they add. Whatever is unusual is left to `depragma`.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_TOOLCHAIN_SHORTCUT_H
#define DEPRAGMA_TOOLCHAIN_SHORTCUT_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace depragma {

/// Turns this process into the real compiler, if that is all that the drop-in
/// compiler `Role` has to do. Otherwise gives an exit status, or nothing if
/// `depragma` must take over.
std::optional<int> tryShortcut(llvm::StringRef Role, int Argc, char **Argv);

} // namespace depragma

#endif
