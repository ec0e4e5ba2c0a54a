//===- Variables.h - Where variables are written, exposed and live *- C++
//-*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_ANALYSIS_DEPENDENCE_VARIABLES_H
#define DEPRAGMA_ANALYSIS_DEPENDENCE_VARIABLES_H

#include "Iteration.h"
#include "llvm/ADT/DenseSet.h"

namespace depragma::dependence {

using VariableSet = llvm::DenseSet<Variable>;

/// Calls `Visit` for `S` and all below it, but for directives' clauses.
void forEachNode(const clang::Stmt *S, const ConstructTree &Tree,
                 llvm::function_ref<void(const clang::Stmt *)> Visit);

/// The variable that just this node names, with nothing around it.
Variable variableAt(const clang::Stmt *S);

/// The variables that `S` assigns or steps by name.
VariableSet writtenIn(const clang::Stmt *S, const ConstructTree &Tree);

/// The variables that `C`'s `private` clauses name.
std::vector<Variable> privatisedBy(const Construct &C);

/// Whether the preprocessor skipped some of `S`. Another build may not.
bool hasSkippedText(const clang::Stmt *S, const ParsedFile &File);

/// What the rest of a function does with a loop's variables.
class Surroundings {
public:
  Surroundings(const clang::Stmt *Loop, const clang::FunctionDecl *Function,
               const ConstructTree &Tree, const ParsedFile &File);

  /// Whether a pointer or a reference may lead to `V`.
  bool isExposed(Variable V) const;
  /// Whether `V` is a parameter that keeps the value it was given.
  bool isFixedParameter(Variable V) const;
  /// Whether the value that the loop leaves in `V` may be read.
  bool isLiveAfter(Variable V) const;
  /// Whether `V` is declared before the loop.
  bool isVisible(Variable V) const;
  bool isPerThread(Variable V) const;

  const clang::Stmt *const Loop;
  const clang::FunctionDecl *const Function;
  const ConstructTree &Tree;
  const ParsedFile &File;

private:
  void findExposed(const clang::Stmt *S);
  void findExposedInRead(const clang::Expr *E);
  void findExposedInAccess(const clang::Expr *E);

  VariableSet Exposed, Written;
  /// Named in text that was never parsed.
  llvm::DenseSet<const clang::NamedDecl *> Unseen;
};

} // namespace depragma::dependence

#endif
