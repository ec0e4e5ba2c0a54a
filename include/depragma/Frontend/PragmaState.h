//===- PragmaState.h - Keeps pragmas in force for moved text ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Two kinds of pragma change what the text after them means. Those for floating
// point hold to the end of their block. Those for the layout of structs hold
// until the next one, whatever the blocks.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FRONTEND_PRAGMASTATE_H
#define DEPRAGMA_FRONTEND_PRAGMASTATE_H

#include "depragma/Frontend/ParsedFile.h"

namespace depragma {

/// Whether a pragma, given from its first word on, is of the first kind.
bool isBlockScoped(llvm::StringRef Pragma);

/// The pragmas of the blocks in `Function` that are open at `Offset`.
Text blockPragmas(const ParsedFile &File, Range Function, unsigned Offset);

/// Wraps `Code`, which holds the text `From` and will stand at the offset `To`,
/// so that its structs are laid out as before, and later ones too.
Text withLayoutOf(const ParsedFile &File, Range From, unsigned To,
                  const Text &Code);

/// Pragmas with the effect on later structs that the text `Moved` had.
Text layoutEffects(const ParsedFile &File, Range Moved);

} // namespace depragma

#endif
