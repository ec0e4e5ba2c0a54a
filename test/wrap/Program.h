//===- Program.h - Facts about the whole program ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_WRAP_PROGRAM_H
#define DEPRAGMA_TEST_WRAP_PROGRAM_H

#include "Effects.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

namespace depragma::wrap {

/// Functions, each named by the start of its body. So a template and its
/// instantiations are one function.
using FunctionSet = llvm::DenseSet<clang::SourceLocation>;

class Program {
public:
  explicit Program(clang::ASTContext &Context);

  /// The functions that may be given regions, as written and in the file's
  /// order.
  std::vector<const clang::FunctionDecl *> functions() const;

  /// The forms in which a written statement runs: itself, or in a template its
  /// instantiations.
  llvm::ArrayRef<const clang::Stmt *> instances(const clang::Stmt *S) const;

  /// The strongest access to the variable in the whole program.
  Access accessTo(const clang::ValueDecl *Variable) const;

  bool isPackElement(const clang::ValueDecl *Variable) const {
    return Packs.contains(Variable->getLocation());
  }

  /// The functions that the code may run.
  FunctionSet reachedFrom(const Effects &Code);

  /// True if an exception or a `longjmp` may leave the code, other than to end
  /// the program.
  bool mayUnwind(const Effects &Code);

private:
  class Indexer;

  /// Visits each function that the calls may reach through calls that `Follow`
  /// accepts. A function with no definition has no effects.
  void forEachCallee(
      const Effects &Code, llvm::function_ref<bool(const Call &)> Follow,
      llvm::function_ref<void(const clang::FunctionDecl *, const Effects *)>
          Visit);

  std::map<clang::SourceLocation, const clang::FunctionDecl *> Written;
  /// The functions that must stay as they are.
  FunctionSet Excluded;
  llvm::DenseMap<clang::SourceLocation, std::vector<const clang::Stmt *>>
      Instances;
  llvm::DenseMap<const clang::Decl *, Access> Accesses;
  llvm::DenseSet<clang::SourceLocation> Packs;
  /// The functions that a call with no known callee may run.
  std::vector<const clang::FunctionDecl *> IndirectCallees;
  std::map<const clang::FunctionDecl *, Effects> FunctionEffects;
  /// True if something other than the default may handle an exception.
  bool HasHandlers = false;
  /// True if any call of the library may unwind its thread.
  bool CancelsThreads = false;
};

} // namespace depragma::wrap

#endif
