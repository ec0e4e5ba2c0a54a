//===- Effects.h - What a piece of code calls and uses ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_WRAP_EFFECTS_H
#define DEPRAGMA_TEST_WRAP_EFFECTS_H

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include <vector>

namespace depragma::wrap {

/// What a use does with a variable. Each value includes those before it.
enum class Access {
  Read,
  Write,
  /// The address is taken, or a reference is bound.
  Escape,
};

struct Use {
  /// A variable or a structured binding.
  const clang::ValueDecl *Variable;
  Access How;
  /// True if the variable's plain name is written at this use.
  bool ByName;
};

struct Call {
  /// Null for an indirect call, a virtual call or a run of destructors.
  const clang::FunctionDecl *Callee;
  /// True if a `catch (...)` in the same code guards the call.
  bool Guarded;
};

/// The direct effects of code that depends on no template parameter.
struct Effects {
  std::vector<Use> Uses;
  std::vector<Call> Calls;
  /// The functions that are named other than in a call.
  std::vector<const clang::FunctionDecl *> AddressesTaken;
  /// True if the code itself can raise an exception that it does not catch.
  bool Throws = false;
  /// True if the code means something else in another function's frame.
  bool NeedsFrame = false;
};

/// `OfResult` is what happens to the value of `S`, if `S` is an expression.
Effects effectsOf(const clang::Stmt *S, Access OfResult = Access::Read);

/// The effects of a function's body and of its member initialisers.
Effects effectsOf(const clang::FunctionDecl *Definition);

} // namespace depragma::wrap

#endif
