//===- Main.cpp - Puts a serial program's statements into regions ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   depragma-wrap --kinds=task --seed=3 sum.c -o wrapped.c -- -std=c11
//
//                       #pragma omp task if(0) default(shared) firstprivate(n)
//   sum += n;    -->    sum += n;
//
// No region can change what the program does. So if the program checks itself,
// and fails after translation, then the translator is at fault.
//
//===----------------------------------------------------------------------===//

#include "Regions.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace clang;
using namespace depragma::wrap;
namespace cl = llvm::cl;

namespace {

/// Keeps at most `Most` regions, evenly spread over the file.
void thinOut(std::vector<Region> &Regions, size_t Most) {
  size_t Count = Regions.size();
  if (Count <= Most)
    return;
  for (size_t I = 0; I < Most; ++I)
    Regions[I] = Region(Regions[I * Count / Most]);
  Regions.resize(Most);
}

std::string withRegions(StringRef Source, ArrayRef<Region> Regions) {
  // `_Pragma` moves no line, which matters if the program can see its lines.
  bool KeepsLines =
      Source.contains("_LINE") || Source.contains("source_location");
  struct Edit {
    std::string Inserted;
    size_t Removed = 0;
  };
  std::map<unsigned, Edit> Edits;
  for (const Region &R : Regions) {
    std::string Pragma = KeepsLines ? "_Pragma(\"" + R.Directive + "\") "
                                    : "\n#pragma " + R.Directive + "\n";
    Edit &Before = Edits[R.Text.Begin];
    if (R.ResultType.empty()) {
      Before.Inserted += Pragma + (R.NeedsBraces ? "{ " : "");
    } else {
      Before.Inserted += llvm::formatv("{{ {0} {1}; {2}{1} = (", R.ResultType,
                                       ResultName, Pragma);
      Before.Removed = StringRef("return").size();
      Edits[R.Text.End - 1].Inserted += ("); return " + ResultName).str();
    }
    if (R.NeedsBraces)
      Edits[R.Text.End].Inserted.insert(0, " }");
  }
  std::string Result;
  size_t Done = 0;
  for (const auto &[Offset, Change] : Edits) {
    Result += Source.slice(Done, Offset);
    Result += Change.Inserted;
    Done = Offset + Change.Removed;
  }
  return Result + Source.substr(Done).str();
}

int fail(const Twine &Message) {
  llvm::errs() << "depragma-wrap: error: " << Message << '\n';
  return 1;
}

} // namespace

int main(int Argc, const char **Argv) {
  cl::OptionCategory Own("Options");
  cl::opt<std::string> Input(cl::Positional, cl::Required, cl::cat(Own),
                             cl::desc("<source> [-- <compiler flags>]"));
  cl::opt<std::string> Output("o", cl::init("-"), cl::cat(Own),
                              cl::desc("The file to write"));
  cl::list<RegionKind> Kinds(
      "kinds", cl::CommaSeparated, cl::cat(Own),
      cl::desc("The kinds of region to mix; all of them by default"),
      cl::values(clEnumValN(RegionKind::Parallel, "parallel", "One thread"),
                 clEnumValN(RegionKind::Task, "task", "An undeferred task"),
                 clEnumValN(RegionKind::Target, "target", "All is mapped"),
                 clEnumValN(RegionKind::Serial, "serial", "OpenACC")),
      cl::list_init<RegionKind>({RegionKind::Parallel, RegionKind::Task,
                                 RegionKind::Target, RegionKind::Serial}));
  cl::opt<unsigned> Seed("seed", cl::cat(Own),
                         cl::desc("Picks the statements, kinds and clauses"));
  cl::opt<unsigned> Most("most", cl::init(-1U), cl::cat(Own),
                         cl::desc("The greatest number of regions"));

  std::string Error;
  auto Flags =
      tooling::FixedCompilationDatabase::loadFromCommandLine(Argc, Argv, Error);
  if (!Error.empty())
    return fail(Error);
  if (!Flags)
    Flags = std::make_unique<tooling::FixedCompilationDatabase>(
        ".", ArrayRef<std::string>());
  cl::HideUnrelatedOptions(Own);
  cl::ParseCommandLineOptions(Argc, Argv);

  tooling::ClangTool Parser(*Flags, {Input});
  Parser.appendArgumentsAdjuster(tooling::getInsertArgumentAdjuster(
      "-resource-dir=" DEPRAGMA_CLANG_RESOURCE_DIR));
  std::vector<std::unique_ptr<ASTUnit>> Units;
  if (Parser.buildASTs(Units) != 0 || Units.size() != 1 ||
      Units[0]->getDiagnostics().hasErrorOccurred())
    return fail("cannot parse '" + Input + "'");

  std::vector<Region> Regions =
      chooseRegions(Units[0]->getASTContext(), Kinds, Seed);
  thinOut(Regions, Most);
  std::error_code Failure;
  llvm::raw_fd_ostream File(Output, Failure);
  if (Failure)
    return fail("cannot write '" + Output + "': " + Failure.message());
  const SourceManager &Sources = Units[0]->getSourceManager();
  File << withRegions(Sources.getBufferData(Sources.getMainFileID()), Regions);
  return 0;
}
