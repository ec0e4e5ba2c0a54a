//===- Translate.cpp - The pipeline, from a source file to text -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A translation unit goes through these steps. Together they are one round.
//
//   1. Parse                                    Pipeline::run
//      For each inclusion of each file:         Pipeline::runRound
//   2.   Find its constructs                      Round::editFile
//   3.   Normalize it                             Round::editFile
//   4.   Plan, 5. Run passes, 6. Emit             Round::planAndEmit
//   7. Verify the edits                         Pipeline::runRound
//   8. Report                                   Round::report
//
// If any file was normalized, only those edits are kept and a new round parses
// them. So all files are translated together, in the last round.
//
//===----------------------------------------------------------------------===//

#include "depragma/Pipeline/Translate.h"
#include "CompanionText.h"
#include "KernelVerdicts.h"
#include "WorkingFiles.h"
#include "depragma/Facts/DeviceReach.h"
#include "depragma/Frontend/Limits.h"
#include "depragma/Frontend/Observer.h"
#include "depragma/Normalize/Expand.h"
#include "depragma/Normalize/Prepare.h"
#include "depragma/Passes/Passes.h"
#include "depragma/Plan/Kernels.h"
#include "depragma/Report/Explain.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include <cstring>

using namespace clang;

namespace depragma {

/// Each round removes one kind of obstacle, or one level of macros.
static constexpr unsigned MaxRounds = 32;
/// Each inlined header costs a parse or two, and one may include itself.
static constexpr size_t MaxInlined = 64;

static void addSites(const ParsedFile &File,
                     std::vector<DirectiveSite> &Sites) {
  std::vector<Range> All = findDirectiveAttributes(File);
  for (const Directive &D : File.Record.Directives)
    All.push_back(File.Log.find(D.Introducer)->Where);
  for (Range Where : All) {
    PresumedLoc First = File.SM.getPresumedLoc(File.location(Where.Begin));
    Sites.push_back(
        {First.getFilename(), First.getLine(),
         File.SM.getPresumedLoc(File.location(Where.End)).getLine()});
  }
}

static std::vector<Inclusion> listInclusions(const ParsedFile &File) {
  const SourceManager &SM = File.SM;
  FileManager &Files = SM.getFileManager();
  std::vector<Inclusion> Result;
  for (const IncludeRecord &Each : File.Unit.Includes) {
    OptionalFileEntryRef From =
        SM.getFileEntryRefForID(SM.getFileID(Each.Hash));
    Result.push_back({From ? Files.getCanonicalName(*From).str() : "",
                      Lexer::getSourceText(SM.getExpansionRange(Each.Name), SM,
                                           File.AST.getLangOpts())
                          .str(),
                      Files.getCanonicalName(Each.File).str(),
                      Each.File.getName().str()});
  }
  return Result;
}

/// Whether `Record` is an inclusion of the file that `Only` names.
static bool isChosen(const RegionChoice &Only, const ParsedFile &Main,
                     const PreprocessorRecord &Record) {
  return Only.Path.empty() ? &Record == &Main.Record : Record.Path == Only.Path;
}

namespace {

/// The steps that each file of one parse goes through. A step that returns
/// `std::nullopt` has reported an error.
class Round {
public:
  Round(const TranslateRequest &Request, const ParsedFile &Main,
        const Origins &From)
      : Request(Request), Main(Main), From(From),
        LambdaEnds(gpu::findLambdaEnds(Main, Request.Only ? Offload::Nothing
                                                          : Request.Kernels)) {
    for (const PreprocessorRecord &Record : Main.Unit.Files) {
      HasImports |= llvm::any_of(Record.Directives, bearsOnOtherFiles);
      HasAttributes = HasAttributes || hasAttributes(Record);
    }
  }

  /// False for an inclusion that is sure to need no edits.
  bool mayChange(const PreprocessorRecord &Record) const {
    if (Request.Only)
      return isChosen(*Request.Only, Main, Record);
    const bool MayNeedGuards = Request.OwnsHeader && !Record.Skipped.empty();
    const bool HasLambda = llvm::any_of(LambdaEnds, [&](SourceLocation End) {
      return Record.Log.expansionRange(End).has_value();
    });
    const bool HasCaptures =
        Main.isCxx() &&
        llvm::any_of(reachOfUnit(Main).Closures, [&](const Decl *Closure) {
          return Record.Log.expansionRange(Closure->getLocation()).has_value();
        });
    return &Record == &Main.Record || !Record.Directives.empty() || HasLambda ||
           HasCaptures || MayNeedGuards ||
           (HasAttributes && hasAttributes(Record)) ||
           (HasImports && !Main.SM.isInSystemHeader(
                              Main.SM.getLocForStartOfFile(Record.Log.file())));
  }

  /// Adds to `Changes` the edits for one inclusion of a file.
  std::optional<EditKind> editFile(const ParsedFile &File, WorkingFile &Work,
                                   Edits &Changes) {
    if (File.isCxx() && !File.AST.getLangOpts().CPlusPlus11 &&
        !File.Record.Directives.empty()) {
      File.Report.error(File.Record.Directives.front().Location,
                        "translated C++ needs C++11 or later");
      return std::nullopt;
    }
    // Another file's attributes may declare what this one needs, so it waits
    // until those have become pragmas.
    if (HasAttributes && !Request.Only && !hasDirectiveAttributes(File.Log))
      return EditKind::Translation;

    Obstacles InTheWay;
    ConstructTree Tree = findConstructs(File, InTheWay);
    if (File.Report.failed())
      return std::nullopt;
    const bool HasRegion = selectRegions(File, Work, Tree, InTheWay);
    if (File.Report.failed())
      return std::nullopt;
    if (!HasRegion)
      return EditKind::Translation;

    const bool Expands = expandDirectives(File, Tree, InTheWay, Changes);
    if (File.Report.failed())
      return std::nullopt;
    if (!Changes.empty())
      return EditKind::Normalization;
    if (Expands)
      return removeObstacles(File, Tree, InTheWay, Changes);
    return planAndEmit(File, Work, Tree, InTheWay, Changes);
  }

  const PlannedCopies &plannedCopies() const { return Planned; }

  /// Adds the explanations and the kernels to `Result`.
  void report(const WorkingFiles &Files, Translation &Result) {
    Result.Explanation = std::move(Explanation);
    Result.PlanDumps = std::move(PlanDumps);
    Result.Regions = std::move(Regions);
    Result.Loops = std::move(Loops);
    writeCompanion(Request, Main, Kernels, From, Result);
    if (!Request.IsForCompiler && !Result.Kernels.Text.empty())
      noteOriginals(Main, Kernels, Files.printPending(), Result.Kernels.Text);
  }

private:
  /// Whether the text is to build without the directives' flags too.
  bool servesSerialBuilds() const {
    return !Request.IsForCompiler && !Request.Only;
  }

  EditKind removeObstacles(const ParsedFile &File, const ConstructTree &Tree,
                           const Obstacles &InTheWay, Edits &Changes) const {
    // A conditional that is in the way loses its other branches.
    const auto IsEntangled = [&](const Construct &, Range Span) {
      return llvm::any_of(InTheWay.Conditionals, [&](const Conditional *Group) {
        return Span.contains(Group->where());
      });
    };
    if (servesSerialBuilds() && InTheWay.Macros.empty())
      keepSerialVersions(File, Tree, IsEntangled, Changes);
    return Changes.empty() && prepare(File, InTheWay, Changes)
               ? EditKind::MacroExpansion
               : EditKind::Normalization;
  }

  std::optional<EditKind> planAndEmit(const ParsedFile &File, WorkingFile &Work,
                                      ConstructTree &Tree, Obstacles &InTheWay,
                                      Edits &Changes) {
    FilePlan Plans(Tree, File);
    analyse(Plans, File, InTheWay);
    if (File.Report.failed())
      return std::nullopt;
    if (Request.Watcher)
      Request.Watcher->analysed(File, Plans);

    for (const SourceLocation End : LambdaEnds)
      if (File.Log.expansionRange(End))
        InTheWay.Macros.insert_range(File.Log.macrosAround(End));

    // Some of the need to normalize shows only in the plans.
    if (InTheWay.any())
      return removeObstacles(File, Tree, InTheWay, Changes);
    if (Tree.Only && !keepReductions(File, Plans))
      return std::nullopt;
    Tree.setImportsAside();
    if (servesSerialBuilds())
      keepSerialVersions(
          File, Tree,
          [&](const Construct &C, Range) {
            return needsSerialVersion(C, Plans, File);
          },
          Changes);
    if (!Tree.All.empty() && Changes.empty())
      renameReserved(File, Changes);
    if (!Changes.empty())
      return EditKind::Normalization;

    if (Request.Verify)
      Planned.add(File, Plans);
    buildNodes(Plans, File);
    runPasses(Plans, File);
    // An optimised loop is printed as C99.
    if (Request.Optimizes && (File.isCxx() || File.AST.getLangOpts().C99))
      optimizeLoops(Plans, Plans.Facts, *Request.Optimizes,
                    gpu::LoopInstances(File, Plans));
    finishModule(Plans, File);
    if (File.Report.failed())
      return std::nullopt;
    const gpu::Program OnGpu = gpu::planKernels(File, Plans, Request.Kernels,
                                                Request.KeepsCpuVersions);
    KernelCode Lowered =
        lower(File, Plans, OnGpu, Request.SilencesWarnings, Changes);
    explain(File, Work, Plans, OnGpu, Lowered);
    keepKernels(File, Work, std::move(Lowered), OnGpu.Said);
    return EditKind::Translation;
  }

  bool hasAttributes(const PreprocessorRecord &Record) const {
    return Main.Enabled.OpenMP && hasDirectiveAttributes(Record.Log);
  }

  /// Narrows `Tree` to the region that was asked for, if one was, and lists the
  /// regions to explain. Returns false if that region is not there.
  bool selectRegions(const ParsedFile &File, WorkingFile &Work,
                     ConstructTree &Tree, Obstacles &InTheWay) {
    const bool Explains = Request.Explains != Detail::Nothing;
    if (!Request.Only && !Explains)
      return true;
    // Directives that are spelt as attributes are written as pragmas first.
    if (File.Enabled.OpenMP && !findDirectiveAttributes(File).empty())
      return true;
    if (Request.Only &&
        !Work.Chosen.narrow(Request.Only->Line, File, From, Tree, InTheWay))
      return false;
    if (Explains && !Work.Regions)
      Work.Regions = listRegions(File, Tree, From);
    return true;
  }

  void explain(const ParsedFile &File, const WorkingFile &Work,
               const FilePlan &Plans, const gpu::Program &OnGpu,
               const KernelCode &Lowered) {
    if (Request.DumpsPlan && !Plans.Nodes.empty())
      PlanDumps.push_back("File " + From.place(File.location(0)).File + "\n" +
                          dump(Plans, File) + dump(OnGpu, File.AST));
    Explanation += explainLoops(Plans.Decisions, From);
    for (const ir::Node &N : Plans.nodes())
      if (const SourcePlace Start = From.place(N.Location);
          !N.Optimization.empty())
        Loops.push_back({Start.File, Start.Line,
                         From.place(File.location(N.Body.Where.End)).Line,
                         !N.Nests.empty(), N.Optimization});
    // A header that is included twice is explained once.
    if (!Work.Regions || llvm::any_of(Regions, [&](const RegionReport &Each) {
          return Each.Path == File.Record.Path;
        }))
      return;
    std::vector<RegionReport> Own = *Work.Regions;
    explainRegions(Own, File, Plans, OnGpu, Lowered, From);
    llvm::move(Own, std::back_inserter(Regions));
  }

  void keepKernels(const ParsedFile &File, const WorkingFile &Work,
                   KernelCode Part, const gpu::Remarks &Said) {
    if (!Part.Code.empty())
      Part.Code = Work.printDerived(
          File, std::move(Part.Code),
          Request.LineDirectives ? LineDirectives::Full : LineDirectives::None);
    Kernels.emplace_back(std::move(Part), Said);
  }

  const TranslateRequest &Request;
  const ParsedFile &Main;
  const Origins &From;
  const std::vector<SourceLocation> LambdaEnds;
  /// Whether some file has a directive that bears on other files.
  bool HasImports = false;
  /// Whether some file has a directive that is spelt as an attribute.
  bool HasAttributes = false;

  PlannedCopies Planned;
  std::vector<CompanionPart> Kernels;
  std::string Explanation;
  std::vector<std::string> PlanDumps;
  std::vector<RegionReport> Regions;
  std::vector<LoopNote> Loops;
};

/// What the next parse is for.
struct NextParse {
  enum { None, ForRound, ForInlining } Purpose;
  /// The real path of the header to inline.
  std::string Header = {};
};

/// Takes a translation unit through as many rounds as it needs.
class Pipeline {
public:
  Pipeline(const TranslateRequest &Request, StringRef Contents)
      : Request(Request), Files(Contents) {}

  std::optional<Translation> run(raw_ostream &Diagnostics) {
    NextParse Next{NextParse::ForRound};
    const auto Use = [&](const ParsedFile &Main) {
      From.reset(Main);
      Main.Report.follow(From);
      Next = Next.Purpose == NextParse::ForRound
                 ? runRound(Main)
                 : pasteHeader(Main, Next.Header);
    };
    // Only kernels are printed with the values that the parse has found.
    const auto Versions = [&](StringRef Path) {
      return Request.Kernels == Offload::Nothing ? nullptr
                                                 : Files.findVersion(Path);
    };
    while (Next.Purpose != NextParse::None)
      if (!parse(Request, Files.mainText(), /*Repeat=*/Files.rounds() > 0,
                 Diagnostics, Use, Files.headerTexts(), Versions))
        return std::nullopt;
    Files.finish(Request, Result);
    return std::move(Result);
  }

private:
  NextParse runRound(const ParsedFile &Main) {
    if (!Main.Unit.Missed.empty())
      return recordMissedHeaders(Main);
    if (Files.rounds() == 0) {
      if (const PreprocessorRecord *Header = findHeaderInFunction(Main))
        return pasteHeader(Main, Header->Path);
      if (Main.Report.failed())
        return {NextParse::None};
      Result.Outside = Main.Unit.Outside;
      Result.Directives.clear();
    }

    Files.beginRound(Request, Main, From);
    Round Steps(Request, Main, From);
    for (const PreprocessorRecord &Record : Main.Unit.Files) {
      const SourceLocation Conflict = editInclusion(Steps, Main, Record);
      if (Conflict.isValid() &&
          mayInline(Main, Record, Conflict,
                    "this header is included more than once, and needs a "
                    "different translation here each time")) {
        Files.restart();
        return {NextParse::ForInlining, Record.Path};
      }
      if (Main.Report.failed())
        return {NextParse::None};
    }

    if (Request.Verify)
      if (const std::vector<EditedFile> Edited = Files.printPending();
          !Edited.empty() && !verify(Request, Main, Files.headerTexts(), Edited,
                                     Steps.plannedCopies()))
        return {NextParse::None};

    const bool IsLast = Files.isLastRound();
    // Its places are in this round's text, which the next step replaces.
    if (IsLast)
      Steps.report(Files, Result);
    Files.endRound(Request.Watcher);
    if (!IsLast)
      return {NextParse::ForRound};
    if (!Request.OwnsHeader && changesIncludedFile(Main))
      Result.Inclusions = listInclusions(Main);
    return {NextParse::None};
  }

  /// Adds one inclusion's edits to its file. Returns the place where they
  /// conflict with another inclusion's, or else an invalid location.
  SourceLocation editInclusion(Round &Steps, const ParsedFile &Main,
                               const PreprocessorRecord &Record) {
    WorkingFile &Work = Files[Record];
    if (!Steps.mayChange(Record))
      return Work.addUnchanged(Main.SM, Record);
    SourceLocation Conflict;
    Main.visit(Record, [&](const ParsedFile &File) {
      if (Files.rounds() == 0)
        addSites(File, Result.Directives);
      if (Work.isBeingNormalized())
        return;
      Edits Changes(File.Source);
      const std::optional<EditKind> Kind = Steps.editFile(File, Work, Changes);
      if (!Kind || File.Report.failed())
        return;
      if (Kind != EditKind::Translation &&
          (Changes.empty() || Files.rounds() == MaxRounds))
        File.Report.error(Record.Directives.empty()
                              ? File.location(0)
                              : Record.Directives.front().Location,
                          "cannot rewrite this file so that its directives can "
                          "be translated");
      else
        Conflict = Work.addEdits(File, *Kind, Changes);
    });
    return Conflict;
  }

  /// A macro has made a directive in headers whose tokens were not logged. The
  /// parse logs every header whose text it is given.
  NextParse recordMissedHeaders(const ParsedFile &Main) {
    for (FileEntryRef Header : Main.Unit.Missed)
      Files.setHeaderText(Header,
                          Main.SM.getBufferData(Main.SM.translateFile(Header)));
    return {NextParse::ForRound};
  }

  bool changesIncludedFile(const ParsedFile &Main) const {
    return !Files.headerTexts().empty() ||
           llvm::any_of(Main.Unit.Includes, [&](const IncludeRecord &Each) {
             return Each.File == Main.SM.getFileEntryRefForID(Main.Log.file());
           });
  }

  /// Finds a header that must be inlined because it is included inside a
  /// function, and has a construct that needs the rest of that function.
  const PreprocessorRecord *findHeaderInFunction(const ParsedFile &Main) {
    for (const PreprocessorRecord &Record : Main.Unit.Files) {
      bool Inlines = false;
      if (Record.IsNested && !Record.Directives.empty() &&
          (!Request.Only || isChosen(*Request.Only, Main, Record)))
        Main.visit(Record, [&](const ParsedFile &File) {
          Obstacles InTheWay;
          findConstructs(File, InTheWay);
          if (const Directive *D = InTheWay.Stranded)
            Inlines =
                mayInline(File, Record, D->Location,
                          "this header is included inside a function, so " +
                              D->quoted() + " cannot be translated in it");
        });
      if (Inlines)
        return &Record;
    }
    return nullptr;
  }

  /// Records that `Header` is to be inlined. Where that is not allowed, reports
  /// the `Problem` that it would have solved, and returns false.
  bool mayInline(const ParsedFile &Any, const PreprocessorRecord &Header,
                 SourceLocation Where, const Twine &Problem) {
    const bool MustStay = Request.OwnsHeader || Request.Only;
    if (MustStay || Result.Inlined.size() == MaxInlined) {
      Any.Report.error(Where, Problem);
      if (MustStay)
        Any.Report.note(Where, "depragma-cc and depragma-c++ can compile this");
      return false;
    }
    Result.Inlined.emplace_back(
        Any.SM.getFileEntryRefForID(Header.Log.file())->getName());
    return true;
  }

  /// Puts the text of the header at `Path` in place of its `#include` lines.
  NextParse pasteHeader(const ParsedFile &Main, StringRef Path) {
    for (const auto &[File, Code] : inlineHeader(Main, Path))
      if (File == Main.Log.file())
        Files.setMainText(Code);
      else
        Files.setHeaderText(*Main.SM.getFileEntryRefForID(File), Code);
    if (Request.Watcher)
      Request.Watcher->inlined();
    return {NextParse::ForRound};
  }

  const TranslateRequest &Request;
  WorkingFiles Files;
  Origins From;
  Translation Result;
};

} // namespace

static void reportCrash(const TranslateRequest &Request, int Signal,
                        raw_ostream &Out) {
  Out << Request.Path << ": error: the parser crashed on this file ("
      << strsignal(Signal) << ")\n"
      << Request.Path << ": note: to reproduce that, run";
  if (!Request.Directory.empty())
    Out << " in '" << Request.Directory << "'";
  std::vector<StringRef> Words = {"depragma", "check", Request.Path};
  if (Request.Enabled.OpenMP)
    Words.emplace_back("--openmp");
  if (Request.Enabled.OpenACC)
    Words.emplace_back("--openacc");
  if (Request.Kernels != Offload::Nothing)
    Words.emplace_back("--target=cuda");
  Words.emplace_back("--");
  llvm::append_range(Words, Request.Flags);
  Out << ":";
  for (StringRef Word : Words)
    llvm::sys::printArg(Out << ' ', Word,
                        Word.find_first_of("'&;|<>()*?#") != StringRef::npos);
  Out << '\n';
}

static std::optional<Translation> translateText(TranslateRequest Request,
                                                StringRef Contents,
                                                raw_ostream &Diagnostics) {
  if (const std::string Problem = refusalOf(Contents); !Problem.empty()) {
    Diagnostics << Request.Path << ":1:1: error: " << Problem << '\n';
    return std::nullopt;
  }
  // The declarations in every header bear on the one region.
  if (Request.Only)
    Request.OwnsHeader = nullptr;
  std::optional<Translation> Result;
  if (const int Signal = runContained(
          [&] { Result = Pipeline(Request, Contents).run(Diagnostics); }))
    reportCrash(Request, Signal, Diagnostics);
  // Nothing is kept of the translation that gives the verdicts.
  Request.Verify = false;
  if (Result && !Result->Regions.empty() &&
      Request.Explains == Detail::DecisionsAndKernels &&
      Request.Kernels == Offload::Nothing)
    addKernelVerdicts(std::move(Request), Contents, Result->Regions);
  return Result;
}

std::optional<Translation> translate(const TranslateRequest &Request,
                                     raw_ostream &Diagnostics) {
  if (Request.Contents)
    return translateText(Request, *Request.Contents, Diagnostics);
  auto Buffer = llvm::MemoryBuffer::getFile(Request.Path);
  if (Buffer)
    return translateText(Request, (*Buffer)->getBuffer(), Diagnostics);
  Diagnostics << "depragma: error: cannot read '" << Request.Path
              << "': " << Buffer.getError().message() << "\n";
  return std::nullopt;
}

} // namespace depragma
