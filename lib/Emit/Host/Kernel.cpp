//===- Kernel.cpp - Trying a region's kernel first ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   const dp_host_variable dp_variables[] = {DP_VARIABLES(n, a)};
//   if (!dp_cuda_run(&dp_on, f_parallel_1_cuda, dp_variables, 2, dp_shape))
//     ... the same region on the CPU
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

/// What a loop counts as when its length cannot be known before it runs.
static constexpr StringRef UsualLength = "16.0";

static Text listed(const Context &Cx, const gpu::Launcher &Call,
                   const gpu::HostValue &Wanted, Text &Before) {
  using Kind = gpu::HostValue::Kind;
  const Node &N = *Call.Of;
  const NamedDecl *D = Wanted.Variable;
  if (Wanted.Is == Kind::Key || Wanted.Is == Kind::Extent)
    return "DP_NUMBER((" +
           (D ? measureExtents(Cx, N, D)[Wanted.Dimension] : Call.Key) + "))";
  if (Wanted.Is == Kind::Bound)
    return "DP_NUMBER(" +
           sectionBound(Cx, N, *N.Outline.SectionBounds[Wanted.Dimension]) +
           ")";
  if (!D)
    return "DP_VARIABLE(*this)";
  const auto *Variable = cast<ValueDecl>(D);
  const Capture *Shared = N.findCapture(Variable);
  std::string Lvalue = Shared && Shared->Arrives == Transfer::SharedCopy
                           ? onHost(Cx, N, *Shared)
                           : Cx.lvalue(Variable, N.Parent);
  if (Wanted.Is == Kind::Unsized)
    return "DP_UNSIZED(" + Lvalue + ")";
  // Such a variable has no address, unless the region needs one anyway.
  const auto *Automatic = dyn_cast<VarDecl>(Variable);
  const PrivateCopy *Copy = N.findPrivate(Variable);
  if (Automatic && Automatic->getStorageClass() == SC_Register &&
      (!N.IsOutlined || (Copy ? !Copy->needsOriginal()
                              : Shared && Shared->How == Access::Copy))) {
    std::string Value = Cx.nameFor(Variable, "value");
    Before.addLine(Cx.Write("const __typeof__($variable) $name = $variable;",
                            Lvalue, Value));
    Lvalue = Value;
  }
  return "DP_VARIABLE(" + Lvalue + ")";
}

/// The name that stands for `Wanted` in `DP_VARIABLES`, or nothing.
static Text nameOf(const Context &Cx, const gpu::Launcher &Call,
                   const gpu::HostValue &Wanted) {
  const auto *Variable = dyn_cast_if_present<ValueDecl>(Wanted.Variable);
  Text Unused;
  return Variable && isPlainName(Cx, *Call.Of, Variable) &&
                 listed(Cx, Call, Wanted, Unused).str() ==
                     "DP_VARIABLE(" + Variable->getName().str() + ")"
             ? Variable->getName()
             : "";
}

std::optional<std::vector<Text>> launcherNames(const Context &Cx,
                                               const Node &N) {
  const gpu::Launcher &Call = *Cx.Kernels.find(N);
  std::vector<Text> Names;
  for (const gpu::HostValue &Each : Call.variables())
    if (Names.emplace_back(nameOf(Cx, Call, Each)).empty())
      return std::nullopt;
  return Names.empty() || Names.size() > MostNamedArguments
             ? std::nullopt
             : std::optional(Names);
}

/// Declares `dp_variables`, unless the launcher takes none.
static Text listVariables(const Context &Cx, const gpu::Launcher &Call) {
  // With this many, a run of names fits on a line.
  constexpr size_t LongestRun = 48;
  Text Before;
  std::vector<Text> Entries;
  for (ArrayRef Rest = Call.Values; !Rest.empty();) {
    Text Run;
    for (; !Rest.empty() && Run.bytes().size() < LongestRun;
         Rest.consume_front()) {
      const Text Name = nameOf(Cx, Call, Rest.front());
      if (Name.empty())
        break;
      Run += (Run.empty() ? "" : ", ") + Name;
    }
    Entries.push_back(Run.empty()
                          ? listed(Cx, Call, Rest.consume_front(), Before)
                          : "DP_VARIABLES(" + Run + ")");
  }
  if (Entries.empty())
    return {};
  const Text List = join(Entries, ",\n");
  return Before.addLine(
      Cx.Write(Entries.size() == 1 && List.bytes().size() < 32
                   ? "const dp_host_variable dp_variables[] = {$list};"
                   : "const dp_host_variable dp_variables[] = {\n    $list};",
               List));
}

/// About how many iterations a loop has.
static Text length(const Context &Cx, const Node &N, const Expr *First,
                   const Expr *Bound, const Expr *Step) {
  auto Number = [&](const Expr *E) {
    return Cx.outside(N, E->IgnoreUnlessSpelledInSource());
  };
  QualType T = First->getType();
  if (T->isPointerType() || T->isRecordType() || T->isDependentType())
    return Cx.Write(
        T->isDependentType()
            ? "DP_LENGTH_OF(0, depragma::gap($bound, $first, 0), $step)"
            : "DP_LENGTH_OF(0, $bound - $first, $step)",
        parenthesised(Number(Bound)), parenthesised(Number(First)),
        Step ? Number(Step) : "1");
  return Cx.Write("DP_LENGTH_OF($first, $bound, $step)", Number(First),
                  Number(Bound), Step ? Number(Step) : "1");
}

/// About how many iterations the loop has, and how many operations each.
static Text work(const Context &Cx, const gpu::Launcher &Call) {
  const Node &N = *Call.Of;
  std::vector<Text> Factors;
  for (const Loop &L : N.Loops->Loops)
    if (L.IsRangeBased)
      Factors.push_back(Cx.Write(
          "depragma::length_of($range)",
          Cx.outside(N, L.First.Value->IgnoreUnlessSpelledInSource())));
    else
      Factors.push_back(
          L.DependsOnOuter || !L.First
              ? Text(UsualLength)
              : length(Cx, N, L.First.Value, L.Bound.Value, L.Step.Value));
  if (Call.IsAlone)
    return "DP_AT_ANY_COST(" + join(Factors, " *\n") + ")";
  Text Each = std::to_string(Call.Work.Operations) + ".0";
  if (!Call.Work.InnerBounds.empty())
    Each += " + " + std::to_string(Call.Work.PerInner) + ".0";
  for (const Expr *Bound : Call.Work.InnerBounds)
    Each += " * DP_CAST(double, " + Cx.outside(N, Bound) + ")";
  return join(Factors, " *\n") + ",\n" + Each;
}

/// The call that may run a loop that names no device.
static Text offer(const Context &Cx, const gpu::Launcher &Call,
                  const Text &List) {
  const Node &N = *Call.Of;
  if (!N.IsOutlined)
    return Cx.Write(R"(
      dp_cuda_try_shared(DP_HERE, $launcher, $list,
          $work, $varies))",
                    Call.Function, List, work(Cx, Call),
                    Call.Work.InnerBounds.empty() ? "0" : "1");
  Text Code = Cx.Write(R"(
    dp_cuda_try_loop(DP_HERE, $launcher, $list,
        $work))",
                       Call.Function, List, work(Cx, Call));
  const Expression &If = N.get<ir::Fork>()->If;
  return If ? "(" + parenthesised(Cx.clauseOutside(N, If)) + " && " + Code + ")"
            : Code;
}

Text unlessKernel(const Context &Cx, const Node &N, const Text &OnCpu) {
  if (!Cx.Kernels.isKernel(N))
    return OnCpu;
  const gpu::Launcher &Call = *Cx.Kernels.find(N);
  const Text Before = listVariables(Cx, Call);
  const Text List =
      Cx.Write(Call.Values.empty() ? "DP_NULL, $count" : "dp_variables, $count",
               std::to_string(Call.Values.size()));
  if (!N.offloads())
    return Cx.Write(R"(
      $before
      if (!$offer) {
        $cpu
      })",
                    Before, offer(Cx, Call, List), OnCpu);
  return Cx.Write(R"(
    const dp_grid dp_shape = $grid;
    $before
    if (!dp_cuda_run(&dp_on, $launcher, $list, dp_shape)) {
      $cpu
    })",
                  evaluateGrid(Cx, N), Before, Call.Function, List, OnCpu);
}

} // namespace depragma::host
