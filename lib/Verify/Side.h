//===- Side.h - One of the two parses ---------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_VERIFY_SIDE_H
#define DEPRAGMA_LIB_VERIFY_SIDE_H

#include "depragma/Verify/Verify.h"

namespace depragma::verifier {

/// Names a declaration, a type or an instantiation. Keys from the two parses
/// are equal if they name the same thing.
using Key = size_t;

/// The input or the output.
class Side {
public:
  explicit Side(const ParsedFile &Main) : Main(Main) {}

  const ParsedFile &Main;
  /// The inclusions of the edited files.
  llvm::DenseSet<clang::FileID> Edited;
  /// The input's token for each token in those files that is not generated.
  llvm::DenseMap<clang::SourceLocation, const clang::Token *> Sources;

  const clang::Token *source(clang::SourceLocation Token) const {
    return Sources.lookup(Token);
  }
  bool isInEditedFile(clang::SourceLocation Where) const {
    return Edited.contains(Main.SM.getDecomposedExpansionLoc(Where).first);
  }
  bool isGenerated(clang::SourceLocation Token) const {
    return !source(Token) && isInEditedFile(Token);
  }

  Key key(const clang::NamedDecl *D);
  /// Of the canonical type, with its qualifiers.
  Key key(clang::QualType T);
  /// Of the template arguments in force in `Context`.
  Key instantiation(const clang::DeclContext *Context);

private:
  Key computeKey(const clang::NamedDecl *D);
  Key computeKey(const clang::Type *T);
  Key key(llvm::ArrayRef<clang::TemplateArgument> Arguments);
  Key key(const clang::TemplateArgument &Argument);
  const clang::Token *firstSource(const clang::NamedDecl *D) const;

  llvm::DenseMap<const void *, Key> Keys;
  llvm::DenseMap<const clang::DeclContext *, Key> Instantiations;
};

/// The token by which a declaration is paired. A tag may gain a name, so a
/// definition goes by its brace.
clang::SourceLocation pairingToken(const clang::NamedDecl *D);

/// Where a variable or a member is declared. All its instantiations have the
/// same place.
clang::SourceLocation declaredAt(const clang::NamedDecl *D);

} // namespace depragma::verifier

#endif
