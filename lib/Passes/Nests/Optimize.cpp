//===- Optimize.cpp - The loops that get an optimised version -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/PragmaState.h"
#include "clang/Sema/Sema.h"

namespace depragma {

/// A nest is worth its code only if it is this many times as fast.
static constexpr double LeastGain = 1.3;
/// A thread's share of fewer cycles than this could never pay for its checks.
static constexpr double LeastShare = 100;

/// Whether a pragma applies to the end of the file, or to all its functions.
/// The reader refuses the operators that any other pragma applies to.
static bool hasLastingPragma(const ParsedFile &File) {
  int Pushed = 0;
  for (const TokenLog::Entry &Each : File.Log.entries()) {
    const llvm::StringRef Pragma = Each.Pragma;
    if (Pragma.starts_with("clang attribute") ||
        (!File.Enabled.OpenMP && Pragma.starts_with("omp")))
      return true;
    if (!File.isHeader() || !isBlockScoped(Pragma))
      continue;
    const bool Pushes = Pragma.contains("push"), Pops = Pragma.contains("pop");
    if (!Pushes && !Pops)
      return true;
    Pushed += Pushes - Pops;
  }
  return Pushed != 0 || File.Unit.Attributes.hasOptionPragma() ||
         File.Semantics.CurFPFeatureOverrides().requiresTrailingStorage();
}

/// What keeps every loop of the file as it is, or nothing.
static llvm::StringRef obstacleInFile(const ParsedFile &File,
                                      const FileFacts &Facts) {
  const clang::LangOptions &Language = File.AST.getLangOpts();
  if (File.AST.getTargetInfo().getTriple().getArch() != llvm::Triple::x86_64)
    return "only x86-64 has optimised loops";
  if (Facts.UsesFloatingEnvironment || Language.RoundingMath)
    return "the file uses the floating-point environment";
  if (File.Unit.ChangesTypes ||
      File.AST.Idents.find("scalar_storage_order") != File.AST.Idents.end())
    return "the compiler may give its types another meaning";
  if (hasLastingPragma(File))
    return "a pragma changes how the file is compiled";
  for (const char *Word :
       {"char", "const", "double", "else", "float", "for", "if", "int", "long",
        "return", "short", "signed", "sizeof", "static", "struct", "unsigned",
        "void", "while"})
    if (const clang::IdentifierInfo &Keyword = File.AST.Idents.get(Word);
        Keyword.hadMacroDefinition() || Keyword.isPoisoned())
      return "a keyword is a macro";
  // The nests go at the end of the file, at file scope and once.
  if (File.Record.IsNested ||
      llvm::count_if(File.Unit.Files,
                     [&](const PreprocessorRecord &Each) {
                       return Each.Path == File.Record.Path &&
                              !Each.Directives.empty();
                     }) > 1 ||
      (File.isHeader() && !File.Unit.IsForCompiler))
    return "its header may be included in several ways";
  return {};
}

static llvm::StringRef obstacleInNode(const ir::Node &N,
                                      const ParsedFile &File) {
  const ir::Workshare &Share = *N.get<ir::Workshare>();
  if (!N.Loops->isRectangular() || !Share.Tile.empty() || Share.Doacross)
    return "its loops are divided in tiles, or in rows of several lengths";
  if (!File.Unit.Attributes.of(N.Function).empty() ||
      N.OuterFunction->isConstexpr() ||
      (!File.isCxx() && N.Function->isInlined() &&
       N.Function->isExternallyVisible()))
    return "its function has attributes, or may not call a static function";
  if (llvm::any_of(N.Loops->Loops,
                   [](const Loop &L) { return !L.Hints.empty(); }))
    return "it has a pragma of the compiler's";
  for (const PrivateCopy &Copy : N.Privates) {
    if (Copy.Linear || Copy.Conditional || Copy.Scans)
      return "it has a linear, conditional or scanned variable";
    if (Copy.Reduces && N.is<ir::Simd>() &&
        !typeOf(Copy.Variable)->isIntegerType())
      return "'simd' leaves the order of its reduction to the compiler";
  }
  return {};
}

/// The most iterations that a thread gets at once, if that may be few.
static std::optional<int64_t> chunkOf(const ir::Node &N,
                                      const ParsedFile &File) {
  const std::optional<ir::ThreadSchedule> &Threads =
      N.get<ir::Workshare>()->Threads;
  if (!Threads || Threads->Kind == ScheduleKind::Guided)
    return std::nullopt;
  if (!Threads->Chunk)
    return Threads->Kind == ScheduleKind::Dynamic ? std::optional<int64_t>(1)
                                                  : std::nullopt;
  const std::optional<llvm::APSInt> Size =
      constantValue(N[Threads->Chunk], File.AST);
  return Size ? Size->tryExtValue() : std::nullopt;
}

std::string nest::optimize(const Subject &From, const Optimization &How,
                           Draft &D,
                           llvm::function_ref<std::string(Draft &)> Arrange) {
  D.Truth = From.file().AST.IntTy;
  if (std::string Why = read(From, D); !Why.empty())
    return Why;
  removeUnused(D);
  if (D.Code.empty())
    return "it does nothing";
  if (!From.Regions.empty() && !fuse(D))
    return "its loops cannot be fused";
  if (std::string Why = limitRounding(D, From, How); !Why.empty())
    return Why;
  if (!From.isForClang() && mayMoveCall(D))
    return "GCC may move a call of 'sin' or 'cos', and so change 'errno'";
  if (std::string Why = Arrange(D); !Why.empty())
    return Why;
  if (std::string Why = addChecks(D, From); !Why.empty())
    return Why;
  if (const clang::ValueDecl *Variable = Visibility(From).findDisturbed(D))
    return "the compiler may take " + quoted(Variable) +
           " for a constant in other code";
  return {};
}

/// Turns `Best` into the cheapest way to run it, or says why none is worth it.
static std::string arrangeCheapest(nest::Draft &Best) {
  std::optional<nest::Draft> Swapped = nest::interchanged(Best);
  // The compiler must reload each of two sums, since they could be the same.
  const double Reloads = nest::keepInVariables(Best) > 1 ? 2 : 1;
  const double Plain = Reloads * nest::Costs(Best).plain(Best.Code.front(), {},
                                                         nest::NarrowVector);
  nest::separateInteriors(Best, Best.Code);
  nest::liftRoots(Best, Best.Code);
  nest::branchOnExtrema(Best.Code);
  nest::splitAtPivots(Best, Best.Code);
  double Cost = nest::chooseStrips(Best);
  if (Swapped) {
    nest::removeUnused(*Swapped);
    nest::keepInVariables(*Swapped);
    if (const double Other = nest::chooseStrips(*Swapped); Other < 0.8 * Cost) {
      Best = std::move(*Swapped);
      Best.IsInterchanged = true;
      Cost = Other;
    }
  }
  if (Plain < LeastGain * Cost || (Best.Chunk && Plain < LeastShare))
    return Best.LacksProof ? "its iterations are not proved independent"
                           : "it would gain too little";
  return {};
}

/// Fills in `Best`, or returns what prevents that.
static std::string optimizeShare(const nest::Subject &From,
                                 const Optimization &How, nest::Draft &Best) {
  const ParsedFile &File = From.file();
  Best.Chunk = chunkOf(From.N, File);
  Best.Depth = From.N.Loops->Loops.size() > 1 && !Best.Chunk ? 2 : 1;
  if (const Loop &L = From.N.Loops->Loops.back();
      Best.Depth == 1 && L.First && L.Bound)
    if (const auto First = constantValue(L.First.Value, File.AST),
        Bound = constantValue(L.Bound.Value, File.AST);
        First && Bound && nest::isSmall(*First) && nest::isSmall(*Bound))
      Best.Chunk =
          std::min(Best.Chunk.value_or(INT64_MAX),
                   std::abs(Bound->getExtValue() - First->getExtValue()) + 1);
  if (From.isKept())
    if (std::string Why = nest::findUnsettled(From, From.N.Body.Where);
        !Why.empty())
      return Why;
  if (std::string Why = nest::optimize(From, How, Best, arrangeCheapest);
      !Why.empty())
    return Why;
  return Best.Summary.empty() ? "no loop in it is proved independent" : "";
}

void optimizeLoops(ir::Module &M, const FileFacts &Facts,
                   const Optimization &How, InstanceLister Instances) {
  const ParsedFile &File = Facts.File;
  llvm::StringRef InFile;
  llvm::DenseSet<const ir::Node *> Free;
  std::optional<nest::VariableUses> Uses;
  for (ir::Node *N : M.Nodes) {
    if (!N->is<ir::Workshare>() || !N->Loops)
      continue;
    if (!Uses) {
      InFile = obstacleInFile(File, Facts);
      Uses.emplace(File, How.IsWholeProgram);
    }
    std::string Why =
        (InFile.empty() ? obstacleInNode(*N, File) : InFile).str();
    if (File.isHeader() && How.SharesHeaders)
      Why = "its header serves several sources in this command";
    const bool IsTemplate = N->Function->isDependentContext();
    if (IsTemplate && !File.Unit.IsForCompiler)
      Why = "a kept template may get other arguments";
    std::vector<ir::LoopInstance> All;
    if (Why.empty()) {
      Free.insert(N);
      All = IsTemplate ? Instances(*N)
                       : std::vector<ir::LoopInstance>{{N->Body.Root, {}}};
    }
    for (const ir::LoopInstance &Each : All) {
      nest::Draft Best;
      Why = optimizeShare({M, *N, Facts, *Uses, Each.Code, IsTemplate}, How,
                          Best);
      Best.Key = Each.Key;
      if (Why.empty())
        N->Nests.push_back(std::move(Best));
    }
    N->Optimization =
        !N->Nests.empty() ? "optimised: " + N->Nests.front().Summary
        : Why.empty() ? "not optimised, since no instantiation of it is known"
                      : "not optimised, since " + Why;
  }
  if (Uses && How.MayFuse && File.Unit.IsForCompiler)
    nest::fuseRegions(M, Facts, How, Free, *Uses);
}

} // namespace depragma
