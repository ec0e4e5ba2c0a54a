//===- Preprocessed.cpp - Directives in a preprocessor's output -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Preprocessed.h"
#include "depragma/Driver/RawTokens.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Preprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
namespace tok = clang::tok;

namespace depragma {

bool SeenDirective::isSimd() const {
  return Opening == "#pragma omp simd" || Opening == "#pragma omp declare simd";
}

bool SeenDirective::isWithin(const DirectiveSite &Site) const {
  return Site.FirstLine <= Line && Line <= Site.LastLine &&
         (File == Site.File || sys::fs::equivalent(File, Site.File));
}

namespace {

class DirectiveFinder {
public:
  DirectiveFinder(const std::string &Text, StringRef File, Families Enabled)
      : Tokens(Text), Enabled(Enabled), File(File), Counted(Text.data()) {}

  std::vector<SeenDirective> run() && {
    while (!Tokens.atEnd()) {
      if (Tokens.is(tok::hash) && Tokens.startsLine())
        readHashLine();
      else
        readCode();
    }
    return std::move(Found);
  }

private:
  /// The line of the current token.
  unsigned currentLine() {
    const char *Here = Tokens.text().data();
    Line += StringRef(Counted, Here - Counted).count('\n');
    Counted = Here;
    return Line;
  }

  void readHashLine() {
    Tokens.advance();
    Tokens.consume("line");
    if (Tokens.consume("pragma"))
      readPragma();
    else if (Tokens.is(tok::numeric_constant) && !Tokens.startsLine())
      readLineMarker();
    while (!Tokens.startsLine())
      Tokens.advance();
  }

  /// `# LINE "FILE" FLAGS...` describes the line after it.
  void readLineMarker() {
    unsigned Next = 0;
    if (Tokens.text().getAsInteger(10, Next))
      return;
    Counted = Tokens.text().data();
    Line = Next - 1;
    Tokens.advance();
    if (Tokens.startsLine() || !Tokens.is(tok::string_literal))
      return;
    File = unquotePath(Tokens.text());
    IsClang |= File == "<command line>";
    InSystemHeader = false;
    for (; !Tokens.startsLine(); Tokens.advance())
      InSystemHeader |= Tokens.text() == "3";
  }

  void readPragma() {
    for (const Family F : {Family::OpenMP, Family::OpenACC}) {
      if (!Enabled.has(F) || Tokens.text() != sentinel(F) ||
          Tokens.startsLine())
        continue;
      SeenDirective Seen{File, currentLine(), ("#pragma " + sentinel(F)).str()};
      Tokens.advance();
      if (Tokens.consume("declare"))
        Seen.Opening += " declare";
      if (!Tokens.startsLine())
        Seen.Opening += (" " + Tokens.text()).str();
      if (!InSystemHeader || Seen.Opening != "#pragma omp declare simd")
        Found.push_back(std::move(Seen));
      return;
    }
  }

  /// Steps over one token or more, watching for `[[omp::name]]` and for
  /// `[[using omp: name]]`.
  void readCode() {
    const StringRef Text = Tokens.text();
    // Clang takes a raw string for one line, and makes up the rest later.
    if (IsClang && Text.contains('\n')) {
      currentLine();
      Counted = Text.end();
    }
    if (AttributeDepth == 0) {
      if (Tokens.is(tok::l_square) && AfterBracket)
        AttributeDepth = 1;
    } else if (Tokens.is(tok::l_square) || Tokens.is(tok::l_paren)) {
      ++AttributeDepth;
    } else if (Tokens.is(tok::r_square) || Tokens.is(tok::r_paren)) {
      --AttributeDepth;
    }
    AfterBracket = Tokens.is(tok::l_square);

    const bool IsColon = Tokens.is(tok::coloncolon) || Tokens.is(tok::colon);
    std::optional<SeenDirective> Before = std::exchange(Scope, {});
    if (AttributeDepth == 1 && Enabled.OpenMP &&
        (Text == "omp" || Text == "__omp__"))
      Scope = {File, currentLine(), "[[omp::"};
    Tokens.advance();
    if (Before && IsColon) {
      Before->Opening += Tokens.is(tok::hash) ? "..." : Tokens.text();
      Before->Opening += "]]";
      Found.push_back(std::move(*Before));
    }
  }

  RawTokens Tokens;
  Families Enabled;
  std::vector<SeenDirective> Found;

  std::string File;
  bool InSystemHeader = false, IsClang = false;
  /// `Line` is the line of the character at `Counted`.
  const char *Counted;
  unsigned Line = 1;

  bool AfterBracket = false;
  /// 1 directly inside `[[ ]]`, and more inside an attribute's arguments.
  unsigned AttributeDepth = 0;
  /// Set just after an attribute's `omp`. Line markers may precede its colon.
  std::optional<SeenDirective> Scope;
};

} // namespace

std::vector<SeenDirective> findDirectives(const std::string &Text,
                                          StringRef File, Families Enabled) {
  if (!mayHaveDirectives(Text))
    return {};
  return DirectiveFinder(Text, File, Enabled).run();
}

Error refuse(ArrayRef<SeenDirective> Directives, StringRef Problem,
             StringRef Advice) {
  if (Directives.empty())
    return Error::success();
  std::string Place;
  for (const SeenDirective &D : Directives) {
    Place = (D.File + ":" + Twine(D.Line) + ":1").str();
    WithColor::error(errs(), Place)
        << "'" << D.Opening << "' " << Problem << '\n';
  }
  WithColor::note(errs(), Place) << Advice << '\n';
  return fromStatus(ExitBadInput);
}

void warnOfUnseen(StringRef File, const Twine &Reason) {
  WithColor::warning(errs(), File)
      << "depragma may miss directives here, and they would be ignored: "
      << Reason << '\n';
}

bool isSureToHaveDirective(const std::string &Code, Families Enabled) {
  unsigned Depth = 0;
  for (RawTokens Tokens(Code); !Tokens.atEnd();) {
    const bool OpensLine = Tokens.is(tok::hash) && Tokens.startsLine();
    Tokens.advance();
    if (!OpensLine)
      continue;
    if (Tokens.consume("if") || Tokens.consume("ifdef") ||
        Tokens.consume("ifndef"))
      ++Depth;
    else if (Tokens.consume("endif"))
      --Depth;
    else if (Depth == 0 && Tokens.consume("pragma"))
      for (const Family F : {Family::OpenMP, Family::OpenACC})
        if (Enabled.has(F) && Tokens.consume(sentinel(F)))
          return true;
  }
  return false;
}

} // namespace depragma
