//===- Context.h - What every lowering needs --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_EMIT_CONTEXT_H
#define DEPRAGMA_LIB_EMIT_CONTEXT_H

#include "depragma/Basic/Edits.h"
#include "depragma/Basic/Writer.h"
#include "depragma/Emit/Declarations.h"
#include "depragma/IR/Kernels.h"

namespace depragma {

using ir::Node;

class Context {
public:
  Context(const ParsedFile &File, const ir::Module &IR,
          const gpu::Program &Kernels, Edits &Out);

  const ParsedFile &File;
  const ir::Module &IR;
  const gpu::Program &Kernels;
  Edits &Out;
  const Names &Free;
  Writer Write;
  TypePrinter Types;

  bool SilencesWarnings = false;
  /// Each `#pragma GCC diagnostic` and its kin, in order.
  std::vector<const TokenLog::Entry *> DiagnosticPragmas;

  /// Whether a function with a directive declares anything by this name.
  bool isDeclaredLocally(const clang::IdentifierInfo *Name) const {
    return LocalNames.contains(Name);
  }

  bool isCxx() const { return File.isCxx(); }

  /// The name of a construct's copy of the variable, or its reference to it.
  llvm::StringRef name(const clang::NamedDecl *Variable) const {
    return IR.nameOf(Variable);
  }
  /// The generated name for one `Role` of a variable, as in `dp_i_first`.
  std::string nameFor(const clang::NamedDecl *Variable,
                      llvm::StringRef Role) const;
  /// The name of a declared reduction's code.
  const std::string &nameOf(const DeclaredReduction &R) const {
    return IR.ReductionNames.at(&R);
  }

  /// `Variable`, and its address, for code directly in `Inside` (null if none).
  std::string lvalue(const clang::ValueDecl *Variable,
                     const Node *Inside) const;
  std::string address(const clang::ValueDecl *Variable,
                      const Node *Inside) const;
  /// The object that `Variable` is just outside `N`. For a declared global in a
  /// routine, that is the copy of the device which runs the code.
  std::string outer(const Node &N, const clang::ValueDecl *Variable) const;
  bool isDeviceGlobal(const Node &N, const clang::ValueDecl *Variable) const {
    return N.InRoutine && IR.OnDevices.contains(Variable) &&
           !Variable->getType().isConstQualified();
  }
  /// `decltype` of that lvalue's name.
  std::string declaredType(const clang::ValueDecl *Variable,
                           const Node *Inside) const;
  /// The original of what `N` makes private, for code in `N`.
  std::string original(const Node &N, const clang::ValueDecl *Variable) const;

  /// A clause's expression, to be evaluated where `N` sets itself up. Like the
  /// next two, it is fit to be a macro's argument.
  Text clause(const Node &N, const Expression &E) const {
    return spell(N, E, N[E], /*InSetUp=*/true);
  }
  /// The same, to be evaluated before `N` begins.
  Text clauseOutside(const Node &N, const Expression &E) const {
    return spell(N, E, N[E], false);
  }

  /// An expression in the code, to be evaluated before `N` begins.
  Text outside(const Node &N, const clang::Expr *E) const;

  /// The user's code with the edits made so far.
  Text text(Range Where) const { return Out.render(Where); }
  /// An expression, fit to be a macro's argument.
  Text argument(const Operand &E) const;
  /// The statement `Where`, as statements to go in a block of ours. Its braces
  /// stay only if it declares a name that `Taken` says is ours, or an object
  /// that must be gone before our next statement. With `EndsBlock` there is
  /// none.
  Text statements(const clang::Stmt *S, Range Where,
                  llvm::function_ref<bool(llvm::StringRef)> Taken = nullptr,
                  bool EndsBlock = false) const;
  /// The same for `N`'s statement, in a block with `N`'s variables.
  Text body(const Node &N, bool EndsBlock = false) const;

  /// `Code`, which is made from `N`, without the warnings that it cannot avoid.
  Text silenced(const Node &N, const Text &Code) const;
  /// A number as a number of another type, in the language's own form of cast.
  Text cast(llvm::StringRef Type, const Text &Value) const;
  Text asIndex(const Text &Value) const { return cast("dp_index", Value); }
  /// `Pointer` as a pointer of another type.
  Text pointerCast(const Text &Type, const Text &Pointer) const;
  llvm::StringRef null() const { return isCxx() ? "nullptr" : "0"; }

  /// `Code` in braces, headed by `N`'s directive as a comment.
  Text block(const Node &N, const Text &Code) const;

private:
  Text spell(const Node &N, const Expression &E, const clang::Expr *Resolved,
             bool InSetUp) const;
  std::string spellName(const clang::ValueDecl *Variable,
                        const Node *Inside) const;

  llvm::DenseSet<const clang::IdentifierInfo *> LocalNames;
};

/// Puts `Code` in the place of a directive that has no statement, indented like
/// the code around it.
void replaceDirective(const Context &Cx, const Node &N, const Text &Code);

/// Puts `Code` at the end of the file, and inside its include guard.
void appendToFile(const Context &Cx, const Text &Code);

/// `E` in parentheses, unless it is one word or already in them.
Text parenthesised(const Text &E);

/// `*Pointer` and `&Lvalue`, which undo each other.
std::string dereferenced(llvm::StringRef Pointer);
std::string addressOf(llvm::StringRef Lvalue);

} // namespace depragma

#endif
