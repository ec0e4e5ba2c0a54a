//===- SourceFile.h - A file as written -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What can be known of a file without running the preprocessor: its lines,
// tokens, directives and layout. Inactive branches are text like any other.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_BASIC_SOURCEFILE_H
#define DEPRAGMA_BASIC_SOURCEFILE_H

#include "depragma/Basic/Text.h"
#include "depragma/Options/Family.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Basic/TokenKinds.h"
#include <optional>

namespace depragma {

/// A token as written. Keywords are `raw_identifier`s.
struct RawToken {
  Range Where;
  clang::tok::TokenKind Kind;
  bool InDirective;
};

/// A preprocessor directive, from `#` to its last token.
struct HashLine {
  Range Where;
  /// The offset of the next line, past any comment and the line's end.
  unsigned Next = 0;
  /// Its tokens after `#`.
  std::vector<llvm::StringRef> Words;

  llvm::StringRef word(size_t I) const {
    return I < Words.size() ? Words[I] : "";
  }
  /// Whether it tests nothing but the families that are on, which a translated
  /// file checks anyway.
  bool testsOnlyFamilies() const;
  /// Whether it is a `#pragma` of one of the families.
  bool isDirectiveOf(Families Enabled) const {
    return word(0) == "pragma" &&
           ((Enabled.OpenMP && word(1) == sentinel(Family::OpenMP)) ||
            (Enabled.OpenACC && word(1) == sentinel(Family::OpenACC)));
  }
};

/// The directives from `#if` to `#endif`. Branch I follows `Lines[I]`.
struct Conditional {
  std::vector<const HashLine *> Lines;

  size_t branches() const { return Lines.size() - 1; }
  Range branch(size_t I) const {
    return {Lines[I]->Next, Lines[I + 1]->Where.Begin};
  }
  Range where() const {
    return {Lines.front()->Where.Begin, Lines.back()->Where.End};
  }
  /// Whether `R` holds some of the directives and not all.
  bool straddles(Range R) const;
};

/// The elements of `All`, which is sorted by `Where`, that begin in `R`.
template <class T>
llvm::ArrayRef<T> beginningIn(const std::vector<T> &All, Range R) {
  auto From = [&](unsigned Offset) {
    return llvm::partition_point(llvm::ArrayRef(All), [&](const T &E) {
      return E.Where.Begin < Offset;
    });
  };
  return {From(R.Begin), From(std::max(R.Begin, R.End))};
}

/// Enough of every dialect to tell where tokens start and end.
clang::LangOptions widestDialect();

class SourceFile {
public:
  /// `Contents` must outlive this, and be followed by a null byte.
  SourceFile(llvm::StringRef Contents, const clang::LangOptions &Language);
  SourceFile(const SourceFile &) = delete;
  SourceFile &operator=(const SourceFile &) = delete;

  Range all() const { return {0, static_cast<unsigned>(Contents.size())}; }
  llvm::StringRef operator[](Range R) const {
    return Contents.slice(R.Begin, R.End);
  }
  Text text(Range R) const;

  llvm::ArrayRef<RawToken> tokens() const { return Tokens; }
  /// The tokens that begin in `R`.
  llvm::ArrayRef<RawToken> tokens(Range R) const;
  llvm::ArrayRef<HashLine> hashLines(Range R) const;
  /// Those that are a `#pragma pop_macro`.
  llvm::ArrayRef<HashLine> macroPops(Range R) const {
    return beginningIn(MacroPops, R);
  }
  llvm::ArrayRef<Conditional> conditionals() const { return Conditionals; }
  /// The conditionals that hold `Offset`, innermost first.
  std::vector<const Conditional *> around(unsigned Offset) const;
  /// The conditionals that `R` enters or leaves.
  std::vector<const Conditional *> straddling(Range R) const;

  unsigned lineStart(unsigned Offset) const;
  /// Whether only blanks come before `Offset` on its line.
  bool startsLine(unsigned Offset) const;
  /// The blanks that begin the line of `Offset`.
  llvm::StringRef indentAt(unsigned Offset) const;
  /// `R` with its whole lines, if nothing else is on them.
  Range withOwnLines(Range R) const;
  /// The end of a comment that follows `Offset` on its line, else `Offset`.
  unsigned pastComment(unsigned Offset) const;
  /// The start of the comment lines directly above `Offset`, else `Offset`.
  unsigned aboveComments(unsigned Offset) const;

  /// Where the file's own text begins: after its opening comments, and after
  /// its include guard or `#pragma once`.
  unsigned contentStart() const;

  /// One level of indentation, as this file has it.
  llvm::StringRef indentUnit() const { return IndentUnit; }

private:
  void lex(const clang::LangOptions &Language);
  void groupConditionals();
  void findIndentUnit();

  llvm::StringRef Contents;
  std::vector<RawToken> Tokens;
  std::vector<Range> Comments;
  std::vector<HashLine> HashLines, MacroPops;
  std::vector<Conditional> Conditionals;
  /// For each of `HashLines`, the index of its conditional, if it is in one.
  std::vector<std::optional<size_t>> ConditionalOf;
  /// For each of `HashLines`, that of the innermost `#if` that is open before
  /// it.
  std::vector<std::optional<size_t>> OpenBefore;
  std::string IndentUnit = "  ";
};

} // namespace depragma

#endif
