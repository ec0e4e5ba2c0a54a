//===- Translate.cpp - The pipeline, from a source file to text -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Translate.h"
#include "depragma/Edit/Print.h"
#include "depragma/Lower/Lower.h"
#include "depragma/Prepare/Prepare.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace clang;

namespace depragma {

/// Each round of Prepare ends one kind of obstacle, or one level of macros.
static constexpr unsigned MaxRounds = 32;

static LineMap mapLines(const ParsedFile &File) {
  LineMap Lines;
  StringRef Contents = File.Source[File.Source.all()];
  for (size_t Offset = 0; Offset != StringRef::npos;) {
    PresumedLoc Where = File.SM.getPresumedLoc(File.location(Offset));
    Lines.addLine(Offset, Where.getFilename(), Where.getLine());
    size_t Break = Contents.find('\n', Offset);
    Offset = Break == StringRef::npos ? Break : Break + 1;
  }
  return Lines;
}

static std::vector<DirectiveSite> directiveSites(const ParsedFile &File) {
  std::vector<DirectiveSite> Sites;
  for (const Directive &D : File.Record.Directives) {
    Range Where = File.Log.find(D.Introducer)->Where;
    PresumedLoc First = File.SM.getPresumedLoc(File.location(Where.Begin));
    Sites.push_back(
        {First.getFilename(), First.getLine(),
         File.SM.getPresumedLoc(File.location(Where.End)).getLine()});
  }
  return Sites;
}

static std::string explain(const FilePlan &Plans, const ParsedFile &File) {
  std::string Lines;
  llvm::raw_string_ostream Out(Lines);
  for (const LoopDecision &Each : Plans.Decisions) {
    PresumedLoc Where = File.SM.getPresumedLoc(Each.Loop->getBeginLoc());
    Out << Where.getFilename() << ':' << Where.getLine() << ':'
        << Where.getColumn() << ": remark: this loop " << Each.Outcome << ": "
        << Each.Reason << '\n';
  }
  return Lines;
}

namespace {

/// Takes a file through as many parses as it needs.
class Pipeline {
public:
  Pipeline(const TranslateRequest &Request, StringRef Original)
      : Request(Request), Original(Original), Current(Original) {}

  std::optional<Translation> run(raw_ostream &Diagnostics) {
    for (; !Finished; ++Round) {
      // So it stays if the file has nothing that a step could work on.
      Finished = true;
      if (!parse(Request, Current, Round > 0, Diagnostics,
                 [&](const ParsedFile &File) { step(File); }))
        return std::nullopt;
    }
    Result.Changed = Current != Original;
    Result.Text =
        Result.Changed ? print(Traced, Original, Lines, Mode) : Original.str();
    return std::move(Result);
  }

private:
  void step(const ParsedFile &File) {
    if (Round == 0) {
      Lines = mapLines(File);
      Result.Directives = directiveSites(File);
      Mode = Request.LineDirectives        ? LineDirectives::Full
             : File.Record.UsesLineNumbers ? LineDirectives::Numbers
                                           : LineDirectives::None;
    }
    if (!checkExpansion(File))
      return;
    Edits Changes(File.Source);
    Finished = edit(File, Changes);
    if (!Finished && !File.Report.failed() &&
        (Changes.empty() || Round == MaxRounds))
      File.Report.error(
          File.Record.Directives.front().Location,
          "cannot rewrite this file so that its directives can be translated");
    Text Edited = Changes.apply();
    if (Round > 0)
      Edited.traceThrough(Traced);
    Traced = std::move(Edited);
    Current = Traced.str();
  }

  /// Returns whether the edits are the last.
  bool edit(const ParsedFile &File, Edits &Changes) {
    if (File.isCxx() && !File.AST.getLangOpts().CPlusPlus11 &&
        !File.Record.Directives.empty())
      return File.Report.error(File.Record.Directives.front().Location,
                               "translated C++ needs C++11 or later");
    Obstacles InTheWay;
    ConstructTree Tree = findConstructs(File, InTheWay);
    FilePlan Plans(Tree, File);
    if (!File.Report.failed())
      analyse(Plans, File, InTheWay);
    if (File.Report.failed())
      return false;
    if (Round == 0)
      Result.Explanation = explain(Plans, File);
    if (InTheWay.any()) {
      prepare(File, InTheWay, Changes);
      if (!InTheWay.Macros.empty())
        ExpectedTokens = File.Log.entries().size();
      return false;
    }
    if (!Tree.All.empty())
      renameReserved(File, Changes);
    if (!Changes.empty())
      return false;
    lower(File, Plans, Changes);
    return true;
  }

  /// Expanded text is read again, which a macro that names itself cannot bear.
  bool checkExpansion(const ParsedFile &File) {
    size_t Expected = std::exchange(ExpectedTokens, 0);
    return Expected == 0 || Expected == File.Log.entries().size() ||
           File.Report.error(
               File.Record.Directives.front().Location,
               "a macro around a directive in this file changes its meaning "
               "when it is written out; expand it by hand");
  }

  const TranslateRequest &Request;
  StringRef Original;
  std::string Current;
  Text Traced;
  LineMap Lines;
  LineDirectives Mode = LineDirectives::None;
  Translation Result;
  unsigned Round = 0;
  size_t ExpectedTokens = 0;
  bool Finished = false;
};

} // namespace

std::optional<Translation> translate(const TranslateRequest &Request,
                                     raw_ostream &Diagnostics) {
  if (Request.Contents)
    return Pipeline(Request, *Request.Contents).run(Diagnostics);
  auto Buffer = llvm::MemoryBuffer::getFile(Request.Path);
  if (Buffer)
    return Pipeline(Request, (*Buffer)->getBuffer()).run(Diagnostics);
  Diagnostics << "depragma: error: cannot read '" << Request.Path
              << "': " << Buffer.getError().message() << "\n";
  return std::nullopt;
}

} // namespace depragma
