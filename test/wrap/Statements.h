//===- Statements.h - The shape of statements, as written -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_WRAP_STATEMENTS_H
#define DEPRAGMA_TEST_WRAP_STATEMENTS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>

namespace depragma::wrap {

/// Consecutive statements of one block, or one statement.
using Run = llvm::ArrayRef<const clang::Stmt *>;

/// A half-open range of bytes in the main file.
struct Extent {
  unsigned Begin, End;
  bool contains(unsigned Offset) const {
    return Begin <= Offset && Offset < End;
  }
};

/// Visits, outer ones first, each longest run in a function's body that a
/// directive can precede. `EndsScope` says whether the scope ends with the run.
/// The bodies of lambdas belong to other functions.
void forEachRun(const clang::Stmt *Body,
                llvm::function_ref<void(Run, bool EndsScope)> Visit);

/// True if control enters the run only at its top and, exceptions aside, leaves
/// it only at its bottom.
bool isStructuredBlock(Run Statements, const clang::Stmt *Body);

/// True if the run makes a name or an object that lasts until its scope ends.
bool extendsScope(Run Statements);

/// False if a directive can take the run as it is.
bool needsBraces(Run Statements);

/// The text of a run, if a directive and any braces can be put around it.
std::optional<Extent> extentOf(Run Statements,
                               const clang::ASTContext &Context);

} // namespace depragma::wrap

#endif
