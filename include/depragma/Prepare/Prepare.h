//===- Prepare.h - Rewrites what is in the way ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each step turns a file into one of the same meaning, directives included,
// that is easier to translate. It touches as little as it can.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_PREPARE_PREPARE_H
#define DEPRAGMA_PREPARE_PREPARE_H

#include "depragma/Edit/Edits.h"
#include "depragma/Frontend/Construct.h"

namespace depragma {

struct FilePlan;

/// Removes some of what is `InTheWay`. The file must be parsed again to find
/// what is left.
void prepare(const ParsedFile &File, const Obstacles &InTheWay, Edits &Out);

/// Puts the text of the header with the real path `Path` in place of each
/// `#include` that read it. Gives the new texts of the files that have those.
std::map<clang::FileID, std::string> inlineHeader(const ParsedFile &Main,
                                                  llvm::StringRef Path);

/// The text of the outermost region on the line that is `Line`, from the start
/// of its own first line. Reports an error if there is only a declaration.
std::optional<Range> findRegion(const ParsedFile &File,
                                const ConstructTree &Tree, Range Line);
/// Leaves in `Tree` and `InTheWay` what it takes to rewrite `Only`. If the unit
/// has no other directive, that is the same as rewriting the file.
void narrowTo(Range Only, const ParsedFile &File, ConstructTree &Tree,
              Obstacles &InTheWay);
/// Marks for lowering the declared reductions that the one region uses. Their
/// directives stay as well. Returns whether they are all in this file.
bool keepReductions(const ParsedFile &File, FilePlan &Plans);

/// Renames what the user has called by a name of the runtime's, if anything.
void renameReserved(const ParsedFile &File, Edits &Out);

/// Puts `ConfigurationError` in each skipped branch of `Group`. Returns what
/// must come before the `#endif` for the case that no branch is taken.
Text guardOtherBranches(const ParsedFile &File, const Conditional &Group,
                        llvm::function_ref<void(unsigned)> GuardBranch);

// The steps of `prepare`. The last two may instead add to what is `InTheWay`.
void expandMacros(const ParsedFile &File, const MacroUses &Uses, Edits &Out);
void resolveConditional(const ParsedFile &File, const Conditional &Group,
                        Edits &Out);
void splitDeclarations(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);
void hoistLocals(const ParsedFile &File, Obstacles &InTheWay, Edits &Out);

} // namespace depragma

#endif
