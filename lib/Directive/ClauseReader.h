//===- ClauseReader.h - The parts that clauses are made of ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_DIRECTIVE_CLAUSEREADER_H
#define DEPRAGMA_LIB_DIRECTIVE_CLAUSEREADER_H

#include "depragma/Directive/Reporter.h"
#include "depragma/Directive/Vocabulary.h"

namespace depragma::syntax {

/// A run of tokens. There is always a token before it and one after it.
using Tokens = llvm::ArrayRef<clang::Token>;

/// The spelling of a name or keyword, else nothing.
llvm::StringRef word(const clang::Token &T);
/// `Words` has spaces between them.
bool listed(llvm::StringRef Words, llvm::StringRef Word);
/// The index of the first `Wanted` outside brackets and conditional operators,
/// and with `InType` outside angle brackets. `Run.size()` if there is none.
size_t findOutermost(Tokens Run, clang::tok::TokenKind Wanted,
                     bool InType = false);
std::vector<Tokens> splitAt(Tokens Run, clang::tok::TokenKind Separator,
                            bool InType = false);
/// Takes `name(...)` down to what is in the parentheses.
bool unwrap(Tokens &Run, llvm::StringRef Name);
Expression expression(Tokens Run);
/// Where `Run` begins, or would.
clang::SourceLocation start(Tokens Run);

/// Each function reports what is wrong, and returns whether all is well.
class ClauseReader {
protected:
  ClauseReader(Directive &D, Reporter &Report) : D(D), Report(Report) {}

  /// An error, which offers `Nearest` for `T` if there is one.
  bool misspelt(const clang::Token &T, const llvm::Twine &Message,
                llvm::StringRef Nearest);
  /// The same for what should have been one of `Words`.
  bool notAmong(llvm::StringRef Words, Tokens Run, const llvm::Twine &Message);

  bool parseValue(Expression &E, Tokens Run);
  bool parseKeyword(Clause &C, const ClauseForm &Form, Tokens Run);
  bool parseList(Clause &C, Tokens Run);
  bool parseItem(ListItem &Item, Tokens Run);

  // SpecialClauses.cpp
  bool parseSpecial(Clause &C, Tokens Inside);
  bool parseIterators(Clause &C, Tokens Run);
  bool parseMapperName(Clause &C, Tokens Run);
  /// What `declare mapper` and `declare variant` have in parentheses.
  bool parseDeclaredName(Clause &C, Tokens Inside);
  /// For the directives whose clauses decide what they apply to.
  void settleAssociation();

  Directive &D;
  Reporter &Report;

private:
  bool parseDepend(Clause &C, Tokens Before, Tokens After);
  bool parseDoacross(Clause &C, Tokens Before, Tokens After);
  bool parseAllocate(Clause &C, Tokens Before, Tokens After);
  bool parseUsesAllocators(Clause &C, Tokens Before, Tokens After);
  bool parseSelector(Clause &C, Tokens Run);
  bool parseTrait(Trait &New, Tokens Run);
};

} // namespace depragma::syntax

#endif
