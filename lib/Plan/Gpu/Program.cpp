//===- Program.cpp - Which regions and routines run on a GPU --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Legality.h"
#include "Plain.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace depragma::gpu {

static std::string shortHash(StringRef Text) {
  return llvm::utohexstr(llvm::xxh3_64bits(Text) & 0xffffffffff, true, 10);
}

/// The name of a file, as the start of an identifier.
static std::string stemOf(const PreprocessorRecord &Header) {
  std::string Stem = llvm::sys::path::stem(Header.Path).str();
  llvm::erase_if(Stem, [](char C) { return !isAsciiIdentifierContinue(C); });
  return isValidAsciiIdentifier(Stem) ? Stem : "file" + Stem;
}

namespace {

class ProgramPlanner {
public:
  ProgramPlanner(Planner &All, Program &Result)
      : All(All), File(All.File), Result(Result) {}

  void run(Offload Wanted, bool KeepsCpuVersions) {
    if (File.isCxx())
      Result.Lambdas = findKeyedLambdas(All, Wanted);
    for (const Construct &C : All.Plans.Tree.All)
      if ((C.is(Leaf::Target) &&
           !(C.Parent && C.Parent->nearest(Leaf::Target))) ||
          (Wanted == Offload::All && isPlainLoop(C)))
        tryRegion(C);
    // If one region is rewritten alone, the routines keep their directives, and
    // a later translation exports them.
    if (!All.Plans.Only)
      tryRoutines();
    Result.Hash = shortHash(Meanings);
    if (!KeepsCpuVersions)
      dropCpuVersions(Result);
    if (!File.Unit.IsForCompiler)
      findOriginals(File, Result);
  }

private:
  std::string nameOfLoop(const Construct &C) {
    const IdentifierInfo *Function = C.OuterFunction->getIdentifier();
    std::string Stem =
        (Function ? Function->getName().rtrim('_') + "_" : "").str() + "for_";
    return Stem + std::to_string(++LoopCounts[Stem]);
  }

  /// Whether another file of the unit with directives has a name like this one.
  bool hasNamesake() const {
    return llvm::any_of(File.Unit.Files, [&](const PreprocessorRecord &Other) {
      return Other.Path != File.Record.Path && !Other.Directives.empty() &&
             stemOf(Other) == stemOf(File.Record);
    });
  }

  /// Launchers are declared at file scope, where the functions of two C++ files
  /// may have one name. So a header's are named after it too.
  std::string nameOfLauncher(const Launcher &Made) {
    std::string Name = Made.Name + "_cuda";
    if (File.isCxx() && File.isHeader())
      Name = File.Unit.IsForCompiler || hasNamesake()
                 ? Name + "_" + Made.Version
                 : stemOf(File.Record) + "_" + Name;
    std::string Own = All.Plans.Free->get(Name);
    for (unsigned Number = 2; !LauncherNames.insert(Own).second; ++Number)
      Own = All.Plans.Free->get(Name + "_" + Twine(Number));
    return Own;
  }

  void tryRegion(const Construct &C) {
    Launcher &Made = Result.Launchers.emplace_back(
        &All.Plans[C], C.Dir->AppliesTo == Association::Loop);
    Made.Name = C.isOutlined() ? Made.Of->Name : nameOfLoop(C);
    for (const FunctionDecl *Function : All.instancesOf(C))
      Made.Instances.push_back({Function, Function == C.Function
                                              ? std::nullopt
                                              : keyOf(File, Function)});
    if (Made.Instances.empty())
      Made.Verdict.Reason = "its template is never instantiated";
    std::map<uint64_t, unsigned> Uses;
    for (const Region &R : Made.Instances)
      if (R.Key && Uses[R.Key->Value]++ == 0 && Made.Key.empty()) {
        Made.Key = R.Key->Code;
        Made.Values = {{HostValue::Kind::Key}};
      }
    std::string Meaning;
    for (Region &R : Made.Instances) {
      std::vector<LoopDecision> Decisions = All.planRegion(C, R);
      if (Made.Instances.size() > 1 && (!R.Key || Uses[R.Key->Value] > 1))
        R.Refused.add(C.Dir->Location,
                      "its instantiations cannot be told apart at run time");
      LegalityCheck Check(All, Result.Code, Members, R.Refused);
      if (Check.admitRegion(R, C)) {
        placeArguments(R, Made);
        if (!C.is(Leaf::Target))
          estimateWork(All, All.Plans[C], R, Made);
        Meaning += dump(R, File.AST) + Check.Meaning;
      } else {
        R.Steps.clear();
      }
      report(C, R, Decisions, Made);
    }
    if (!Made.Verdict.IsKernel)
      return;
    Made.Version = "0x" + shortHash(Meaning);
    Made.Function = nameOfLauncher(Made);
    Meanings += Made.symbol();
    if (C.is(Leaf::Target))
      return;
    Result.ManagesGlobals = globalsAllocate(File);
    std::string &Reason = Made.Verdict.Reason;
    Reason = conditions(Made) + (Reason.empty() ? "" : "; " + Reason);
  }

  /// What a loop that names no device needs at run time.
  static std::string conditions(const Launcher &Made) {
    const Launcher::Estimate &Work = Made.Work;
    return "if its pointers lead to managed or static memory, and its work "
           "repays a launch and moving that (operations an iteration: about " +
           std::to_string(Work.Operations) +
           (Work.InnerBounds.empty()
                ? ""
                : ", and " + std::to_string(Work.PerInner) +
                      " for each inner one") +
           "; DEPRAGMA_GPU_THRESHOLD sets a launch's cost)";
  }

  void report(const Construct &C, const Region &R,
              ArrayRef<LoopDecision> Decisions, Launcher &Made) {
    KernelReport &Verdict = Made.Verdict;
    std::string Which;
    if (R.Function != C.Function) {
      llvm::raw_string_ostream Out(Which);
      Out << " in '";
      R.Function->getNameForDiagnostic(Out, File.AST.getPrintingPolicy(), true);
      Out << "'";
    }
    std::vector<LoopDecision> &Said = Result.Said.Decisions;
    if (!R.Refused) {
      Verdict.IsKernel = true;
      for (const LoopDecision &Each : Decisions)
        Said.push_back({Each.Loop, Each.Outcome + Which, Each.Reason});
      if (!C.is(Leaf::Target))
        Said.back().Reason += ", " + conditions(Made);
      return;
    }
    Verdict.Reason += (Verdict.Reason.empty() ? "" : "; ") +
                      (Which.empty() ? "" : "not" + Which + ", since ") +
                      R.Refused.Why;
    if (C.is(Leaf::Target))
      warn(C.Dir->Location, "this region runs on the CPU" + Which, R.Refused);
    else
      Said.push_back({C.Body, "stays on the CPU" + Which, R.Refused.Why});
  }

  void warn(SourceLocation Where, const Twine &What, const Refusal &Refused) {
    Result.Said.Warnings.push_back(
        {Where, Refused.Where, (What + ", since " + Refused.Why).str()});
  }

  /// Another file may call any routine that it can name.
  void tryRoutines() {
    llvm::DenseSet<const FunctionDecl *> Tried;
    for (auto [Routine, Marked] : All.Plans.Routines) {
      const auto *Function = dyn_cast<FunctionDecl>(Routine);
      const FunctionDecl *Definition =
          Function ? Function->getDefinition() : nullptr;
      if (!Definition || !Definition->isExternallyVisible() ||
          Definition->isInlined() || Definition->isTemplated() ||
          Definition->isTemplateInstantiation() ||
          isa<CXXMethodDecl>(Definition) || has(*Marked, ClauseKind::Bind) ||
          !File.Log.expansionRange(Definition->getLocation()) ||
          !Tried.insert(Definition).second)
        continue;
      Refusal Refused;
      LegalityCheck Check(All, Result.Code, Members, Refused);
      if (Check.admitExport(Definition)) {
        Meanings += Check.Meaning;
        Result.Exports.push_back(Definition);
        Result.ExportsUseHeap |= Check.usesHeap();
        Result.ExportsImport |= Check.hasImports();
        Result.ExportsRecurse |=
            Check.mayRecurse() ||
            effectsOf(All, All.Plans, Definition->getBody()).All.Recurses;
      } else {
        warn(Definition->getLocation(),
             "kernels cannot call " + quoted(Definition), Refused);
      }
    }
  }

  Planner &All;
  const ParsedFile &File;
  Program &Result;
  SpecialMembers Members;
  std::string Meanings;
  llvm::StringMap<unsigned> LoopCounts;
  llvm::StringSet<> LauncherNames;
};

} // namespace

Program planKernels(const ParsedFile &File, const FilePlan &Plans,
                    Offload Wanted, bool KeepsCpuVersions) {
  Program Result;
  Result.Wanted = Wanted;
  if (Wanted == Offload::Nothing)
    return Result;
  auto All = std::make_shared<Planner>(File, Plans);
  ProgramPlanner(*All, Result).run(Wanted, KeepsCpuVersions);
  Result.Owner = std::move(All);
  assertInvariants(Result);
  return Result;
}

} // namespace depragma::gpu
