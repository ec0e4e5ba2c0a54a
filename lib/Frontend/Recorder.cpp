//===- Recorder.cpp - Listens to the preprocessor -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Recorder.h"
#include "depragma/Directive/Parse.h"
#include "depragma/Frontend/Marker.h"
#include "clang/Lex/Pragma.h"

using namespace clang;

namespace depragma {
namespace {

/// The pragma that the preprocessor is about to read, as written.
struct WrittenPragma {
  /// From its first word on, on one line and with no comments.
  std::string Text;
  /// Past its last token, as an offset in the file that holds it.
  unsigned End = 0;
};

WrittenPragma readAhead(Preprocessor &PP, PragmaIntroducerKind Introducer) {
  WrittenPragma Result;
  // Clang has no other kind of lexer for text, and no cast to it.
  const auto *Current = static_cast<const Lexer *>(PP.getCurrentLexer());
  if (!Current || Introducer == PIK___pragma)
    return Result;
  StringRef Buffer = Current->getBuffer();
  Lexer Raw(SourceLocation(), PP.getLangOpts(), Buffer.begin(),
            Current->getBufferLocation(), Buffer.end());
  Raw.setParsingPreprocessorDirective(true);
  Token Tok;
  for (Raw.LexFromRawLexer(Tok); !Tok.isOneOf(tok::eod, tok::eof);
       Raw.LexFromRawLexer(Tok)) {
    Result.End = Raw.getCurrentBufferOffset();
    if (Tok.hasLeadingSpace() && !Result.Text.empty())
      Result.Text += ' ';
    for (const char *C = Buffer.begin() + Result.End - Tok.getLength();
         C < Buffer.begin() + Result.End;) {
      Lexer::SizedChar Next = Lexer::getCharAndSizeNoWarn(C, PP.getLangOpts());
      Result.Text += Next.Char;
      C += Next.Size;
    }
  }
  return Result;
}

class DirectiveHandler : public PragmaHandler {
public:
  DirectiveHandler(Family F, const WrittenPragma &Written,
                   PreprocessorRecord &Record, Reporter &Report)
      : PragmaHandler(sentinel(F)), F(F), Written(Written), Record(Record),
        Report(Report) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &First) override {
    const SourceManager &SM = PP.getSourceManager();
    SourceLocation Site = SM.getExpansionLoc(Introducer.Loc);
    // The C library's vector declarations are for the real compiler.
    if (SM.isInSystemHeader(Site) &&
        StringRef(Written.Text).starts_with("omp declare simd"))
      return;
    std::vector<Token> Line{First};
    while (Line.back().isNot(tok::eod))
      PP.Lex(Line.emplace_back());
    std::optional<Directive> D = parseDirective(F, Line, Report);
    if (!D)
      return;
    if (!SM.isWrittenInMainFile(Site)) {
      Report.unsupported(D->Location, D->quoted() + " in a header");
      return;
    }
    D->Introducer = Introducer.Loc;
    D->Spelling = Written.Text;
    enterMarker(PP, Record.Directives.emplace_back(std::move(*D)));
  }

private:
  Family F;
  const WrittenPragma &Written;
  PreprocessorRecord &Record;
  Reporter &Report;
};

class Recorder : public PPCallbacks {
public:
  Recorder(Preprocessor &PP, Families Enabled, PreprocessorRecord &Record,
           Reporter &Report)
      : PP(PP), SM(PP.getSourceManager()), Enabled(Enabled), Record(Record),
        Report(Report) {}

  void sawToken(const Token &Tok) {
    Record.Log.recordToken(Tok);
    if (Enabled.OpenMP)
      refuseAttribute(Tok);
  }

  void PragmaDirective(SourceLocation Loc,
                       PragmaIntroducerKind Introducer) override {
    installHandlers();
    Written = readAhead(PP, Introducer);
    std::optional<Range> Where = Record.Log.expansionRange(Loc);
    if (!Where)
      return;
    if (Introducer == PIK_HashPragma)
      Where->End = std::max(Where->End, Written.End);
    else if (auto *Current = static_cast<Lexer *>(PP.getCurrentLexer()))
      Where = Record.Log.expansionRange(Current->getFileLoc()).value_or(*Where);
    Record.Log.recordPragma(Loc, *Where, Written.Text);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Definition,
                    SourceRange /*Range*/, const MacroArgs *Args) override {
    Record.Log.recordMacroUse(Name, *Definition.getMacroInfo(), Args);
    SourceLocation Loc = Name.getLocation();
    if (Name.getIdentifierInfo()->isStr("__LINE__") &&
        SM.isWrittenInMainFile(SM.getExpansionLoc(Loc)) &&
        !SM.isInSystemHeader(SM.getSpellingLoc(Loc)))
      Record.UsesLineNumbers = true;
  }

  void MacroDefined(const Token &Name,
                    const MacroDirective * /*Definition*/) override {
    Record.IncludesRuntime |=
        Name.getIdentifierInfo()->isStr("DP_TRANSLATED_FOR");
    noteMacroChange(Name);
  }

  void MacroUndefined(const Token &Name, const MacroDefinition & /*Old*/,
                      const MacroDirective * /*Undef*/) override {
    noteMacroChange(Name);
  }

  void SourceRangeSkipped(SourceRange Skipped,
                          SourceLocation /*Endif*/) override {
    if (SM.isWrittenInMainFile(Skipped.getBegin()))
      Record.Skipped.push_back({SM.getFileOffset(Skipped.getBegin()),
                                SM.getFileOffset(Skipped.getEnd())});
  }

private:
  /// The parser registers handlers of its own that ignore these pragmas, after
  /// any of ours. So ours go in at the first pragma.
  void installHandlers() {
    if (std::exchange(Installed, true))
      return;
    for (Family F : {Family::OpenMP, Family::OpenACC}) {
      if (!Enabled.has(F))
        continue;
      // The parser removes "its" handler by name, and frees only its own.
      auto &Handler = Handlers.emplace_back(F, Written, Record, Report);
      PP.RemovePragmaHandler(&Handler);
      PP.AddPragmaHandler(&Handler);
    }
    // Clang wants a loop right after these, where a marker may be.
    for (auto [Space, Name] : {std::pair("", "unroll"),
                               {"", "nounroll"},
                               {"GCC", "unroll"},
                               {"GCC", "nounroll"},
                               {"clang", "loop"}}) {
      auto &Handler = IgnoredHints.emplace_back(Name);
      PP.RemovePragmaHandler(Space, &Handler);
      PP.AddPragmaHandler(Space, &Handler);
    }
  }

  void noteMacroChange(const Token &Name) {
    SourceLocation Loc = Name.getLocation();
    while (Loc.isValid() && !SM.isWrittenInMainFile(Loc))
      Loc = SM.getIncludeLoc(SM.getFileID(Loc));
    if (Loc.isValid())
      Record.MacroChanges.emplace_back(SM.getFileOffset(Loc),
                                       Name.getIdentifierInfo());
  }

  /// Clang would drop `[[omp::directive(...)]]` with a mere warning.
  void refuseAttribute(const Token &Tok) {
    if (Tok.is(tok::l_square) &&
        (Previous == tok::l_square || AttributeDepth > 0))
      AttributeDepth = AttributeDepth > 0 ? AttributeDepth + 1 : 2;
    else if (Tok.is(tok::r_square) && AttributeDepth > 0)
      --AttributeDepth;
    if (AttributeDepth == 2 && Sentinel.isValid() &&
        Tok.isOneOf(tok::coloncolon, tok::colon))
      Report.unsupported(
          Sentinel, "the attribute spelling '[[omp::...]]' of a directive");
    bool IsSentinel = Tok.is(tok::identifier) &&
                      llvm::is_contained({"omp", "__omp__"},
                                         Tok.getIdentifierInfo()->getName());
    Sentinel = IsSentinel ? Tok.getLocation() : SourceLocation();
    Previous = Tok.getKind();
  }

  Preprocessor &PP;
  const SourceManager &SM;
  Families Enabled;
  PreprocessorRecord &Record;
  Reporter &Report;
  WrittenPragma Written;
  bool Installed = false;
  std::deque<DirectiveHandler> Handlers;
  std::deque<EmptyPragmaHandler> IgnoredHints;
  tok::TokenKind Previous = tok::unknown;
  unsigned AttributeDepth = 0;
  SourceLocation Sentinel;
};

} // namespace

void attachRecorder(Preprocessor &PP, Families Enabled,
                    PreprocessorRecord &Record, Reporter &Report) {
  auto Listener = std::make_unique<Recorder>(PP, Enabled, Record, Report);
  PP.setTokenWatcher([Listener = Listener.get()](const Token &Tok) {
    Listener->sawToken(Tok);
  });
  PP.addPPCallbacks(std::move(Listener));
}

} // namespace depragma
