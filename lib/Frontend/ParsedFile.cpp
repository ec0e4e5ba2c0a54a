//===- ParsedFile.cpp - One parse of one file -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/ParsedFile.h"
#include "depragma/Frontend/Limits.h"
#include "depragma/Frontend/Recorder.h"
#include "depragma/Observer.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;
using llvm::function_ref;

namespace depragma {

unsigned ParsedFile::offsetOf(SourceLocation Loc) const {
  Loc = SM.getExpansionLoc(Loc);
  for (SourceLocation Up = Loc; Up.isValid();
       Up = SM.getIncludeLoc(SM.getFileID(Up)))
    if (Log.isInText(Up = SM.getExpansionLoc(Up)))
      return SM.getFileOffset(Up);
  return SM.isBeforeInTranslationUnit(Loc, location(0)) ? 0 : Source.all().End;
}

void ParsedFile::visit(const PreprocessorRecord &Other,
                       function_ref<void(const ParsedFile &)> Use) const {
  if (&Other == &Record)
    return Use(*this);
  SourceFile Written(SM.getBufferData(Other.Log.file()), AST.getLangOpts());
  Use({AST, PP, SM, Written, Other, Other.Log, Report, Enabled, Unit,
       Semantics});
}

namespace {

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance &CI, const TranslateRequest &Request,
           UnitRecord &Unit, Reporter &Report,
           function_ref<void(const ParsedFile &)> Use)
      : CI(CI), Request(Request), Unit(Unit), Report(Report), Use(Use) {}

  /// Most of a C++ parse is spent in these bodies, and only kernels need them.
  bool shouldSkipFunctionBody(Decl *D) override {
    const SourceManager &SM = CI.getSourceManager();
    SourceLocation Loc = SM.getExpansionLoc(D->getLocation());
    return (SM.isInSystemHeader(Loc) &&
            !Unit.ByID.contains(SM.getFileID(Loc))) ||
           (Request.Watcher && Request.Watcher->skipsBody(D));
  }

  void HandleTranslationUnit(ASTContext &AST) override {
    const SourceManager &SM = AST.getSourceManager();
    for (const PreprocessorRecord &Each : Unit.Files) {
      StringRef Contents = SM.getBufferData(Each.Log.file());
      if (size_t Return = Contents.find('\r'); !Each.Directives.empty() &&
                                               Return != StringRef::npos &&
                                               !Contents.contains('\n'))
        Report.error(SM.getComposedLoc(Each.Log.file(), Return),
                     "lines that end in a carriage return alone are not "
                     "supported; convert the file's line ends");
    }
    if (Report.failed() || !checkDepth(AST, Unit, Report))
      return;
    if (Request.Watcher)
      Request.Watcher->parsed(AST, Unit);
    const PreprocessorRecord &Main = Unit.Files.front();
    SourceFile Source(SM.getBufferData(Main.Log.file()), AST.getLangOpts());
    Use({AST, CI.getPreprocessor(), SM, Source, Main, Main.Log, Report,
         Request.Enabled, Unit, CI.getSema()});
  }

private:
  CompilerInstance &CI;
  const TranslateRequest &Request;
  UnitRecord &Unit;
  Reporter &Report;
  function_ref<void(const ParsedFile &)> Use;
};

/// Prints diagnostics. A syntax error in a marker would speak of code that the
/// user never wrote, so it is put in the directive's terms.
class Printer : public TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level != DiagnosticsEngine::Note)
      Muted = false;
    const Directive *D = brokenMarker(Info);
    if (!D) {
      if (!Muted)
        show(Level, Info, Info.getID() >= diag::DIAG_UPPER_LIMIT);
      return;
    }
    Muted = true;
    if (std::exchange(Explained, D) == D)
      return;
    std::string Message = D->quoted();
    if (D->Location != Info.getLocation())
      Message += D->AppliesTo == Association::StandAlone
                     ? " is no statement, so it needs braces around it here"
                     : " must be followed by a statement";
    else
      Message += D->AppliesTo == Association::Declarative
                     ? " must stand where a declaration can"
                     : " must stand in a function, where a statement can";
    DiagnosticStorage Storage;
    show(Level,
         Diagnostic(Info.getDiags(), Info.getLocation(), Info.getID(), Storage,
                    Message),
         /*IsOurs=*/true);
  }

  const UnitRecord *Unit = nullptr;
  Observer *Watcher = nullptr;

private:
  void show(DiagnosticsEngine::Level Level, const Diagnostic &Info,
            bool IsOurs) {
    TextDiagnosticPrinter::HandleDiagnostic(Level, Info);
    if (Watcher)
      Watcher->diagnosed(Level, Info, IsOurs);
  }

  const Directive *brokenMarker(const Diagnostic &Info) const {
    const PreprocessorRecord *Record = Unit ? Unit->Latest : nullptr;
    if (!Record || (Info.getID() >= diag::DIAG_START_AST &&
                    Info.getID() != diag::err_unexpected_typedef))
      return nullptr;
    for (const Directive &D : llvm::reverse(Record->Directives))
      if (D.Location == Info.getLocation())
        return &D;
    // Or what follows the latest is no statement at all.
    const Directive *Last = &Record->Directives.back();
    if (Last->AppliesTo == Association::Declarative ||
        (Info.getID() != diag::err_expected_expression &&
         Info.getID() != diag::err_expected_statement &&
         Info.getID() != diag::err_unexpected_typedef))
      return nullptr;
    ArrayRef<TokenLog::Entry> After(Record->Log.find(Last->Introducer) + 1,
                                    Record->Log.entries().end());
    return !After.empty() &&
                   After.front().Tok.getLocation() == Info.getLocation()
               ? Last
               : nullptr;
  }

  const Directive *Explained = nullptr;
  bool Muted = false;
};

class Action : public ASTFrontendAction {
public:
  Action(const TranslateRequest &Request, const HeaderTexts &Headers,
         Reporter &Report, Printer &Output,
         function_ref<void(const ParsedFile &)> Use, VersionFinder Versions)
      : Request(Request), Headers(Headers), Report(Report), Use(Use),
        Versions(Versions) {
    Output.Unit = &Unit;
    Output.Watcher = Request.Watcher;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef /*File*/) override {
    attachRecorder(CI.getPreprocessor(), Request, Headers, Unit, Report);
    if (Versions)
      keepLineNumbers(CI.getPreprocessor(), Versions);
    return std::make_unique<Consumer>(CI, Request, Unit, Report, Use);
  }

private:
  const TranslateRequest &Request;
  const HeaderTexts &Headers;
  Reporter &Report;
  function_ref<void(const ParsedFile &)> Use;
  VersionFinder Versions;
  UnitRecord Unit;
};

} // namespace

static std::shared_ptr<CompilerInvocation>
makeInvocation(const TranslateRequest &Request,
               IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
               raw_ostream &Diagnostics) {
  std::vector<const char *> Arguments{"clang", "-fsyntax-only",
                                      "-Qunused-arguments"};
  for (const std::string &Flag : Request.Flags)
    Arguments.push_back(Flag.c_str());
  Arguments.insert(Arguments.end(), {"--", Request.Path.c_str()});

  // The driver wants its input to exist, though the text is in memory.
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto Files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(Disk));
  Files->pushOverlay(Memory);
  Memory->addFile(Request.Path, 0, llvm::MemoryBuffer::getMemBuffer(""));

  DiagnosticOptions Options;
  Options.IgnoreWarnings = true;
  TextDiagnosticPrinter Output(Diagnostics, Options);
  Output.setPrefix("depragma");
  CreateInvocationOptions How;
  How.VFS = Files;
  How.Diags = CompilerInstance::createDiagnostics(*Files, Options, &Output,
                                                  /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Arguments, How);
  return How.Diags->hasErrorOccurred() ? nullptr : Invocation;
}

bool parse(const TranslateRequest &Request, StringRef Contents, bool Repeat,
           raw_ostream &Diagnostics, function_ref<void(const ParsedFile &)> Use,
           const HeaderTexts &Headers, VersionFinder Versions) {
  // Threads share the process's current folder, so each parse has its own.
  IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk =
      llvm::vfs::createPhysicalFileSystem();
  if (!Request.Directory.empty())
    std::ignore = Disk->setCurrentWorkingDirectory(Request.Directory);
  std::shared_ptr<CompilerInvocation> Invocation =
      makeInvocation(Request, Disk, Diagnostics);
  if (!Invocation)
    return false;
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getFrontendOpts().SkipFunctionBodies =
      Request.Kernels == Offload::Nothing;
  auto ReadAs = [&](StringRef Name, StringRef Bytes) {
    Invocation->getPreprocessorOpts().addRemappedFile(
        Name, llvm::MemoryBuffer::getMemBufferCopy(Bytes, Name).release());
  };
  ReadAs(Request.Path, Contents);
  for (const auto &[Name, Bytes] : Headers)
    ReadAs(Name, Bytes);
  DiagnosticOptions &Options = Invocation->getDiagnosticOpts();
  Options.ShowColors = Diagnostics.has_colors();

  // `-Werror` and the `-Wdepragma-` flags are for our warnings, not Clang's.
  DiagnosticOptions ClangOptions = Options;
  llvm::erase_if(ClangOptions.Warnings, [](StringRef Flag) {
    return !Flag.starts_with("no-") || Flag.contains("depragma-");
  });
  ClangOptions.Warnings.emplace_back("no-unknown-warning-option");
  std::swap(Options.Warnings, ClangOptions.Warnings);

  if (Request.Watcher &&
      !Request.Watcher->configure(*Invocation, Disk, Contents))
    return false;
  Printer Output(Diagnostics, Options);
  CompilerInstance CI(Invocation);
  CI.createVirtualFileSystem(Disk);
  CI.createDiagnostics(&Output, /*ShouldOwnClient=*/false);
  CI.setVerboseOutputStream(Diagnostics);
  std::swap(Options.Warnings, ClangOptions.Warnings);

  Reporter Report(CI.getDiagnostics(), Repeat);
  Action Run(Request, Headers, Report, Output, Use, Versions);
  return CI.ExecuteAction(Run) && !Report.failed();
}

} // namespace depragma
