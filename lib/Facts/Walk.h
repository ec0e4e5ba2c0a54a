//===- Walk.h - Walking code that has directives in it ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_FACTS_WALK_H
#define DEPRAGMA_LIB_FACTS_WALK_H

#include "depragma/Facts/Facts.h"

namespace depragma {

using Variable = const clang::ValueDecl *;

/// The construct whose marker is `S`. A loop that analysis has given a
/// construct has no marker, and stays a plain loop here.
const Construct *directiveAt(const ConstructTree &Tree, const clang::Stmt *S);

/// Calls `Visit` for `S` and all below it, but for directives' clauses.
void forEachNode(const clang::Stmt *S, const ConstructTree &Tree,
                 llvm::function_ref<void(const clang::Stmt *)> Visit);

/// The variables that `S` assigns or steps by name.
VariableSet writtenIn(const clang::Stmt *S, const ConstructTree &Tree);

/// What `C`'s clauses of one kind list, without any subscripts.
std::vector<const clang::Expr *> itemsOf(const Construct &C, ClauseKind Kind);

/// The `for` loops that `C` applies to, outermost first.
std::vector<const clang::ForStmt *> loopsOf(const Construct &C);

/// `C`'s statement or, in a template, that of each instantiation.
std::vector<const clang::Stmt *> instanceBodies(const Construct &C,
                                                const ParsedFile &File);

/// Whether `E`, which is in `C`, is a bit-field that arithmetic promotes by its
/// width. In a template, one instantiation is enough.
bool isPromotedBitField(const clang::Expr *E, const Construct &C,
                        const ParsedFile &File);

/// Whether `Test` holds for `E`, which is in `C`, in some instantiation.
bool holdsInAnInstance(const clang::Expr *E, const Construct &C,
                       const ParsedFile &File,
                       llvm::function_ref<bool(const clang::Expr *)> Test);

} // namespace depragma

#endif
