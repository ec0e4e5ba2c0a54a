//===- Prepare.h - Rewrites what is in the way ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each step turns a file into one of the same meaning, directives included,
// that is easier to translate. It touches as little as it can.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_NORMALIZE_PREPARE_H
#define DEPRAGMA_NORMALIZE_PREPARE_H

#include "depragma/Basic/Edits.h"
#include "depragma/Frontend/Construct.h"

namespace depragma {

/// Removes some of what is `InTheWay`. The file must be parsed again to find
/// what is left. Returns whether the edits do nothing but expand macros.
bool prepare(const ParsedFile &File, const Obstacles &InTheWay, Edits &Out);

/// Puts the text of the header with the real path `Path` in place of each
/// `#include` that read it. Gives the new texts of the files that have those.
std::map<clang::FileID, std::string> inlineHeader(const ParsedFile &Main,
                                                  llvm::StringRef Path);

/// Repeats, for builds without the directives, the text of each outermost
/// construct that `NeedsOne`. That test is also given the text to be repeated.
void keepSerialVersions(
    const ParsedFile &File, const ConstructTree &Tree,
    llvm::function_ref<bool(const Construct &, Range)> NeedsOne, Edits &Out);

/// Renames what the user has called by a name of the runtime's, if anything.
void renameReserved(const ParsedFile &File, Edits &Out);

// The steps of `prepare`. The last four may instead add to what is `InTheWay`.
/// Returns whether any macro had to be undefined.
bool suspendMacros(const ParsedFile &File, const Obstacles &InTheWay,
                   Edits &Out);
void expandMacros(const ParsedFile &File, const MacroUses &Uses, Edits &Out);
void resolveConditional(const ParsedFile &File, const Conditional &Group,
                        Edits &Out);
void splitDeclarations(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);
/// Writes out the numbers from `__COUNTER__`, which depend on the text's order.
void expandCounters(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);
void nameObjects(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);
void hoistLocals(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);

} // namespace depragma

#endif
