//===- TokenStream.h - Every token that the parser read ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_FRONTEND_TOKENSTREAM_H
#define DEPRAGMA_LIB_FRONTEND_TOKENSTREAM_H

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Token.h"
#include <deque>

namespace depragma {

/// The positions from `Begin` up to, but not including, `End`.
struct TokenSpan {
  size_t Begin = 0, End = 0;

  bool contains(size_t Position) const {
    return Begin <= Position && Position < End;
  }
  auto operator<=>(const TokenSpan &) const = default;
};

/// The tokens of a translation unit after expansion, without the markers.
/// Unlike the AST, it still has the code that Clang could not parse. A token
/// has the same position in every parse of the same text.
class TokenStream {
public:
  struct Entry {
    clang::SourceLocation Where;
    clang::tok::TokenKind Kind;
    /// Null for anything but an identifier.
    const clang::IdentifierInfo *Name;
  };

  explicit TokenStream(const clang::SourceManager &SM) : SM(SM) {}

  void add(const clang::Token &Tok);
  size_t size() const { return Entries.size(); }
  const Entry &operator[](size_t Position) const { return Entries[Position]; }

  /// The position of the first token that is not before `Where`.
  size_t find(clang::SourceLocation Where) const;
  TokenSpan find(clang::SourceRange Range) const {
    return {find(Range.getBegin()), find(Range.getEnd()) + 1};
  }
  /// The tokens around `Position`, out to the nearest braces and semicolons.
  TokenSpan clauseAt(size_t Position) const;
  /// The declaration at namespace scope that holds `Position`. Where tokens
  /// alone leave doubt, this may be two declarations together.
  TokenSpan declarationAt(size_t Position) const;
  /// Whether C code in `Span` may take a type from an expression.
  bool deducesTypes(TokenSpan Span) const;

private:
  void findDeclarations() const;

  const clang::SourceManager &SM;
  std::deque<Entry> Entries;
  /// Where each declaration at namespace scope starts, once that is asked.
  mutable std::vector<size_t> Starts;
};

} // namespace depragma

#endif
