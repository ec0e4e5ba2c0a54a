//===- TokenStream.cpp - Every token that the parser read -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TokenStream.h"

using namespace clang;

namespace depragma {

void TokenStream::add(const Token &Tok) {
  Entries.push_back(
      {Tok.getLocation(), Tok.getKind(),
       Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr});
}

size_t TokenStream::find(SourceLocation Where) const {
  if (Where.isInvalid())
    return size() - 1;
  const auto First = std::partition_point(
      Entries.begin(), std::prev(Entries.end()), [&](const Entry &Each) {
        return SM.isBeforeInTranslationUnit(Each.Where, Where);
      });
  return First - Entries.begin();
}

TokenSpan TokenStream::clauseAt(size_t Position) const {
  const auto IsLimit = [&](size_t At) {
    return llvm::is_contained({tok::l_brace, tok::r_brace, tok::semi},
                              Entries[At].Kind);
  };
  TokenSpan Span{Position, Position};
  while (Span.Begin != 0 && !IsLimit(Span.Begin - 1))
    --Span.Begin;
  while (Span.End != size() && !IsLimit(Span.End))
    ++Span.End;
  return Span;
}

/// Whether a declaration goes on with a token of this kind after a `}`.
static bool continuesDeclaration(tok::TokenKind Kind) {
  return Kind == tok::kw_catch ||
         (tok::getPunctuatorSpelling(Kind) &&
          !llvm::is_contained({tok::l_square, tok::coloncolon, tok::r_brace},
                              Kind));
}

void TokenStream::findDeclarations() const {
  Starts = {0};
  unsigned Depth = 0;
  // What the next `{` at depth 0 opens. Declarators follow a class's body, and
  // a namespace's braces belong to no declaration.
  enum class Opens : uint8_t { Other, Class, Namespace } Next = Opens::Other;
  for (size_t At = 0; At + 1 < size(); ++At) {
    const tok::TokenKind Kind = Entries[At].Kind;
    const tok::TokenKind Before = At == 0 ? tok::eof : Entries[At - 1].Kind;
    bool Ends = false;
    if (Kind == tok::l_brace) {
      Ends = Depth == 0 &&
             (Next == Opens::Namespace || Before == tok::string_literal);
      Depth += !Ends;
    } else if (Kind == tok::r_brace) {
      Ends = Depth == 0 || (Depth == 1 && Next != Opens::Class &&
                            !continuesDeclaration(Entries[At + 1].Kind));
      Depth -= Depth != 0;
    } else if (Depth != 0) {
      continue;
    } else if (Kind == tok::kw_namespace) {
      Next = Opens::Namespace;
    } else if (llvm::is_contained(
                   {tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum},
                   Kind)) {
      Next = Opens::Class;
    } else if (Kind == tok::r_paren && Next == Opens::Class) {
      // After the parentheses of a class's attribute comes its name.
      if (Before != tok::r_paren && Entries[At + 1].Kind != tok::identifier)
        Next = Opens::Other;
    } else {
      Ends = Kind == tok::semi;
    }
    if (Ends) {
      Starts.push_back(At + 1);
      Next = Opens::Other;
    }
  }
  Starts.push_back(size());
}

TokenSpan TokenStream::declarationAt(size_t Position) const {
  if (Starts.empty())
    findDeclarations();
  const auto After = llvm::upper_bound(Starts, Position);
  return {*std::prev(After), *After};
}

bool TokenStream::deducesTypes(TokenSpan Span) const {
  return std::any_of(Entries.begin() + static_cast<ptrdiff_t>(Span.Begin),
                     Entries.begin() + static_cast<ptrdiff_t>(Span.End),
                     [](const Entry &Each) {
                       return llvm::is_contained(
                           {tok::kw___auto_type, tok::kw_auto, tok::kw_typeof,
                            tok::kw_typeof_unqual, tok::kw__Generic},
                           Each.Kind);
                     });
}

} // namespace depragma
