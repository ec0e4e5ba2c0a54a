//===- RawTokens.cpp - Tokens with no preprocessor ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/RawTokens.h"

namespace depragma {

/// Enough of every dialect to tell where tokens start and end.
static clang::LangOptions widestDialect() {
  clang::LangOptions Options;
  Options.CPlusPlus = Options.CPlusPlus11 = Options.CPlusPlus14 = true;
  Options.LineComment = Options.Digraphs = Options.RawStringLiterals = true;
  Options.DollarIdents = true;
  return Options;
}

RawTokens::RawTokens(const std::string &Text)
    : Options(widestDialect()),
      Lexer(clang::SourceLocation(), Options, Text.data(), Text.data(),
            Text.data() + Text.size()) {
  advance();
}

void RawTokens::advance() {
  Lexer.LexFromRawLexer(Current);
  CurrentText = {Lexer.getBufferLocation() - Current.getLength(),
                 Current.getLength()};
}

bool RawTokens::consume(llvm::StringRef Word) {
  if (startsLine() || CurrentText != Word)
    return false;
  advance();
  return true;
}

} // namespace depragma
