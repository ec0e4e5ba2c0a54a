//===- Recorder.cpp - Listens to the preprocessor -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Recorder.h"
#include "FileTracker.h"
#include "depragma/Directive/Parse.h"
#include "depragma/Frontend/Identity.h"
#include "depragma/Frontend/Limits.h"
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
                   bool &AwaitsStatement, FileTracker &Files, UnitRecord &Unit,
                   Reporter &Report)
      : PragmaHandler(sentinel(F)), F(F), Written(Written),
        AwaitsStatement(AwaitsStatement), Files(Files), Unit(Unit),
        Report(Report) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &First) override {
    const SourceManager &SM = PP.getSourceManager();
    SourceLocation Site = SM.getExpansionLoc(Introducer.Loc);
    if (!Files.admitDirective(Site, Written.Text))
      return;
    PreprocessorRecord &Record = *Files.current();
    std::vector<Token> Line{First};
    while (Line.back().isNot(tok::eod))
      PP.Lex(Line.emplace_back());
    Record.DirectiveTokens.emplace_back(Introducer.Loc,
                                        ArrayRef(Line).drop_back());
    std::optional<Directive> D = parseDirective(F, Line, Report, Unit.IsForGpu);
    if (!D)
      return;
    Unit.Latest = &Record;
    D->Introducer = Introducer.Loc;
    D->Spelling = Written.Text;
    if ((D->is(Leaf::Cache) || D->Name == "nothing") && AwaitsStatement)
      return keepWithoutMarker(std::move(*D), Record);
    AwaitsStatement =
        D->AppliesTo == Association::Block || D->AppliesTo == Association::Loop;
    std::vector<Directive> Parts = splitTasks(std::move(*D));
    // The last to be entered is the first to be read.
    for (const Directive &Part : llvm::reverse(Parts))
      enterMarker(PP, Part);
    llvm::move(Parts, std::back_inserter(Record.Directives));
  }

private:
  /// A marker would become the statement of the directive, the loop or the `if`
  /// before it.
  void keepWithoutMarker(Directive D, PreprocessorRecord &Record) {
    if (D.is(Leaf::Cache))
      Report.warning(D.Location, "nonstandard",
                     "'acc cache' belongs inside the braces of a loop, and has "
                     "no effect here");
    D.AppliesTo = Association::Declarative;
    D.Clauses.clear();
    Record.Directives.push_back(std::move(D));
  }

  Family F;
  const WrittenPragma &Written;
  bool &AwaitsStatement;
  FileTracker &Files;
  UnitRecord &Unit;
  Reporter &Report;
};

class Recorder : public PPCallbacks {
public:
  Recorder(Preprocessor &PP, Families Enabled, FileTracker &Files,
           UnitRecord &Unit, Reporter &Report)
      : PP(PP), SM(PP.getSourceManager()), Enabled(Enabled), Files(Files),
        Unit(Unit), Report(Report),
        Limits(Report, *PP.getDiagnostics().getClient()) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason /*Reason*/,
                        SrcMgr::CharacteristicKind /*Kind*/,
                        FileID /*Previous*/, SourceLocation /*Loc*/) override {
    Limits.checkFile(SM, File);
  }

  void sawToken(const Token &Tok) {
    Limits.count(Tok.getLocation());
    Files.sawToken(Tok);
    AwaitsStatement = Tok.isOneOf(tok::r_paren, tok::kw_else, tok::kw_do);
    Unit.Attributes.record(Tok, PP);
    if (Enabled.OpenMP)
      watchForAttribute(Tok);
  }

  void PragmaDirective(SourceLocation Loc,
                       PragmaIntroducerKind Introducer) override {
    installHandlers();
    Written = readAhead(PP, Introducer);
    Unit.Attributes.recordPragma(Written.Text, Loc);
    if (!Files.current())
      return;
    PreprocessorRecord &Record = *Files.current();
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
    Limits.count(Name.getLocation());
    if (!Files.current())
      return;
    PreprocessorRecord &Record = *Files.current();
    Record.Log.recordMacroUse(Name, *Definition.getMacroInfo(), Args);
    SourceLocation Loc = Name.getLocation();
    if (Name.getIdentifierInfo()->isStr("__LINE__") &&
        !SM.isInSystemHeader(SM.getSpellingLoc(Loc)))
      Record.UsesLineNumbers = true;
  }

  void MacroDefined(const Token &Name,
                    const MacroDirective * /*Definition*/) override {
    Unit.IncludesRuntime |=
        Name.getIdentifierInfo()->isStr("DP_TRANSLATED_FOR");
    noteMacroChange(Name);
  }

  void MacroUndefined(const Token &Name, const MacroDefinition & /*Old*/,
                      const MacroDirective * /*Undef*/) override {
    noteMacroChange(Name);
  }

  void SourceRangeSkipped(SourceRange Skipped,
                          SourceLocation /*Endif*/) override {
    if (PreprocessorRecord *Record = Files.current())
      Record->Skipped.push_back({SM.getFileOffset(Skipped.getBegin()),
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
      auto &Handler = Handlers.emplace_back(F, Written, AwaitsStatement, Files,
                                            Unit, Report);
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
    for (SourceLocation Loc = Name.getLocation(); Loc.isValid();) {
      auto [File, Offset] = SM.getDecomposedExpansionLoc(Loc);
      if (PreprocessorRecord *Record = Unit.ByID.lookup(File))
        Record->MacroChanges.emplace_back(Offset, Name.getIdentifierInfo());
      Loc = SM.getIncludeLoc(File);
    }
  }

  /// Clang would drop `[[omp::directive(...)]]` with a mere warning.
  void noteAttribute() {
    if (SM.isWrittenInMainFile(SM.getExpansionLoc(Sentinel)) ||
        Files.admitsAttributes())
      Files.current()->DirectiveAttributes.push_back(Sentinel);
    else
      Report.unsupported(Sentinel,
                         "the attribute spelling '[[omp::...]]', in a header "
                         "that stays as it is or is included between braces,");
  }

  void watchForAttribute(const Token &Tok) {
    if (Tok.is(tok::l_square) &&
        (Previous == tok::l_square || AttributeDepth > 0))
      AttributeDepth = AttributeDepth > 0 ? AttributeDepth + 1 : 2;
    else if (Tok.is(tok::r_square) && AttributeDepth > 0)
      --AttributeDepth;
    if (AttributeDepth == 2 && Sentinel.isValid() &&
        Tok.isOneOf(tok::coloncolon, tok::colon))
      noteAttribute();
    bool IsSentinel = Tok.is(tok::identifier) &&
                      llvm::is_contained({"omp", "__omp__"},
                                         Tok.getIdentifierInfo()->getName());
    Sentinel = IsSentinel ? Tok.getLocation() : SourceLocation();
    Previous = Tok.getKind();
  }

  Preprocessor &PP;
  const SourceManager &SM;
  Families Enabled;
  FileTracker &Files;
  UnitRecord &Unit;
  Reporter &Report;
  LimitWatch Limits;
  WrittenPragma Written;
  /// Whether the latest token or directive must be followed by a statement.
  bool AwaitsStatement = false;
  bool Installed = false;
  std::deque<DirectiveHandler> Handlers;
  std::deque<EmptyPragmaHandler> IgnoredHints;
  tok::TokenKind Previous = tok::unknown;
  unsigned AttributeDepth = 0;
  SourceLocation Sentinel;
};

} // namespace

void attachRecorder(Preprocessor &PP, const TranslateRequest &Request,
                    const HeaderTexts &Headers, UnitRecord &Unit,
                    Reporter &Report, Recovery &Errors) {
  Errors.begin(PP);
  Unit.IsForGpu = Request.Kernels != Offload::Nothing;
  if (Request.Compiler)
    assumeIdentity(PP, *Request.Compiler, Unit);
  auto Files = std::make_unique<FileTracker>(PP, Request, Headers, Unit);
  auto Listener =
      std::make_unique<Recorder>(PP, Request.Enabled, *Files, Unit, Report);
  PP.addPPCallbacks(std::move(Files));
  PP.setTokenWatcher([&Errors, Listener = Listener.get()](const Token &Tok) {
    Listener->sawToken(Tok);
    Errors.sawToken(Tok);
  });
  PP.addPPCallbacks(std::move(Listener));
}

} // namespace depragma
