//===- MacroState.h - Keeps macros right for moved text ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_FRONTEND_MACROSTATE_H
#define DEPRAGMA_FRONTEND_MACROSTATE_H

#include "depragma/Frontend/ParsedFile.h"

namespace depragma {

/// The macro called `Name` at `Where`, unless it only stands for its own name.
const clang::MacroInfo *activeMacro(const ParsedFile &File,
                                    const clang::IdentifierInfo *Name,
                                    clang::SourceLocation Where);

/// Whether a macro has made this name of itself, so that it would be expanded
/// a second time if the expansion were written out.
bool isSelfReference(const ParsedFile &File, const clang::Token &Tok);

/// Wraps `Code`, which holds the text `From` and will stand at the offset `To`,
/// so that it sees the macros that it saw and leaves them as it found them.
Text withMacrosOf(const ParsedFile &File, Range From, unsigned To,
                  const Text &Code);

/// Puts `Code`, which is made for the text `From` and will stand outside
/// `Function`, under the conditionals that are around `From` in there.
Text underConditionsOf(const ParsedFile &File, Range From, Range Function,
                       Text Code);

/// An `#if` or `#elif` in `Where` that tests `__COUNTER__`, or null.
const HashLine *findCountingLine(const ParsedFile &File, Range Where);

/// Whether the text `Where` takes a number from `__COUNTER__`, in a file that
/// does more with those numbers than make unique names.
bool takesCounter(const ParsedFile &File, Range Where);

/// Directives with the effect on macros that the text `Moved` had.
Text macroEffects(const ParsedFile &File, Range Moved);

} // namespace depragma

#endif
