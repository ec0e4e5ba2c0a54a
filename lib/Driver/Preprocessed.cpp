//===- Preprocessed.cpp - Directives in a preprocessor's output -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Preprocessed.h"
#include "depragma/Driver/RawTokens.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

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

/// The path in a line marker's string literal.
static std::string unquotePath(StringRef Literal) {
  std::string Path;
  for (StringRef Rest = Literal.drop_front().drop_back(); !Rest.empty();) {
    const bool Escaped = Rest.size() > 1 && Rest.consume_front("\\");
    unsigned char Octal = 0;
    if (Escaped && Rest.size() >= 3 &&
        !Rest.take_front(3).getAsInteger(8, Octal)) {
      Path += static_cast<char>(Octal);
      Rest = Rest.drop_front(3);
      continue;
    }
    const char Next = Rest.front();
    if (Escaped && (Next == 'n' || Next == 't'))
      Path += Next == 'n' ? '\n' : '\t';
    else
      Path += Next;
    Rest = Rest.drop_front();
  }
  return Path;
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

    const bool IsScope = AttributeDepth == 1 && Enabled.OpenMP &&
                         (Text == "omp" || Text == "__omp__");
    const unsigned ScopeLine = IsScope ? currentLine() : 0;
    Tokens.advance();
    if (IsScope && (Tokens.is(tok::coloncolon) || Tokens.is(tok::colon))) {
      Tokens.advance();
      Found.push_back(
          {File, ScopeLine, ("[[omp::" + Tokens.text() + "]]").str()});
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
};

} // namespace

/// Whether the word `omp` or `__omp__` comes before a colon anywhere.
static bool mentionsScope(StringRef Text) {
  for (size_t At = 0; (At = Text.find("omp", At + 1)) != StringRef::npos;)
    if (!isAlnum(Text[At - 1]) &&
        Text.substr(At + strlen("omp")).ltrim("_ \n").starts_with(":"))
      return true;
  return false;
}

std::vector<SeenDirective> findDirectives(const std::string &Text,
                                          StringRef File, Families Enabled) {
  // Most sources have none, and a search is far quicker than the lexer.
  if (!mentionsDirective(Text) && !mentionsScope(Text))
    return {};
  return DirectiveFinder(Text, File, Enabled).run();
}

std::vector<EnteredFile> findEnteredFiles(StringRef Text) {
  std::vector<EnteredFile> Files;
  std::vector<std::string> Open = {""};
  bool OnCommandLine = false;
  for (StringRef Line : split(Text, '\n')) {
    if (!Line.consume_front("# "))
      continue;
    const size_t End = Line.rfind('"') + 1;
    const StringRef Literal = Line.slice(Line.find('"'), End);
    const StringRef Flags = Line.substr(End);
    if (Literal.size() < 2)
      continue;
    const std::string Name = unquotePath(Literal);
    if (Flags.starts_with(" 1")) {
      Files.push_back({Name, Open.back(), OnCommandLine, Flags.contains('3')});
      Open.push_back(Name);
    } else if (Flags.starts_with(" 2") && Open.size() > 1) {
      Open.pop_back();
    }
    OnCommandLine = Name.starts_with('<') && Name != "<stdin>";
  }
  return Files;
}

} // namespace depragma
