//===- Constructs.cpp - A construct in a kernel, around its work ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

Text Printer::lastCounters(const Mapping &S) {
  Text Result;
  std::vector<Text> Tests{groupName(S.Outside) + "::leader()"};
  if (S.From == Level::Grid)
    Tests.emplace_back("dp::block::number() == 0");
  if (S.InTeam == Mapping::Role::Member)
    Tests = {team() + ".runs(0)"};
  if (S.Choice)
    Tests.push_back(Write("dp_divided"));
  for (const ParallelLoop &Each : S.Loops) {
    std::string Name = loopName(Each.Form);
    if (Each.KeepsCounter)
      Result.addLine(Write(R"(
        if ($test)
          $counter = dp::as<$type>($loop.past());)",
                           join(Tests, " && "), variable(Each.Form.Counter),
                           M.type(counterType(Each.Form)), Name));
    Tests.emplace_back(Name + ".trips > 0");
  }
  return Result;
}

/// `Marks` is the flag to set in the last iteration or section, if one is
/// needed.
Text Printer::work(const Mapping &S, const Text &Marks) {
  if (!S.Loops.empty())
    return nest(S, S.nesting(), Marks);
  if (S.Of->Language == Family::OpenMP)
    return teamWork(S, Marks);
  llvm::SaveAndRestore Inside(Entered, S.Body);
  return S.IsLoop ? statement(S.Body) : S.Body ? contents(S.Body) : Text();
}

Text Printer::construct(const Mapping &S) {
  const Node &N = *S.Of;
  Text Directive = N.Spelling.empty() ? "" : comment(N.Spelling);
  if (const auto *Atomic = N.get<ir::Atomic>())
    return atomic(*Atomic).blame(N.Body.Where.Begin);
  const Execution *Own = executionOf(N.Site);
  Text Before = Own && Own->WaitsFirst ? barrier(Group) : Text();
  Text Start = openTeam(S);
  if (S.Choice)
    Start.addLine(Write(R"(
      const bool dp_divided =
          $test;)",
                        check(*S.Choice)));
  if (S.Choice && S.Loops.empty())
    Start.addLine(Write(R"(
      if (dp_divided)
        return;)"));
  for (const ParallelLoop &Each :
       namesLoops(S) ? S.Loops : std::vector<ParallelLoop>()) {
    if (const auto *Ranged = dyn_cast<CXXForRangeStmt>(Each.Form.Statement))
      Start.addLine(statements({Ranged->getRangeStmt(), Ranged->getBeginStmt(),
                                Ranged->getEndStmt()}));
    Text Range = counted(Each.Form);
    if (S.Choice)
      Range = Write("dp_divided ? $range : dp::counted<$type>{}", Range,
                    M.type(countedType(counterType(Each.Form))));
    Start.addLine(
        Write("const auto $name = $range;", loopName(Each.Form), Range));
  }
  Text Counters = lastCounters(S);
  Text Code;
  {
    llvm::SaveAndRestore Scope(Bound);
    llvm::SaveAndRestore Narrowed(Group, S.Inside);
    PrivateCode Setup =
        privatise(S.Privates, S.Outside, S.InTeam == Mapping::Role::Member);
    gather(S, Setup);
    bool FindsLast = !Setup.LastValues.empty() &&
                     (!S.Loops.empty() || (N.is<ir::Sections>() && S.HasTeam));
    Text Marks = FindsLast ? Write("dp_last") : Text();
    Start.addLine(Setup.Originals).addLine(Setup.Declarations);
    // Every thread takes its first value before one stores the last.
    if (llvm::any_of(S.Privates, [](const Private &Copy) {
          return Copy.First && Copy.Last;
        }))
      Start.addLine(S.InTeam == Mapping::Role::Member ? team() + ".barrier();"
                                                      : barrier(S.Outside));
    Start.addLine(FindsLast ? Write("bool dp_last = false;") : Text());
    Code = work(S, Marks);
    Code.addLine(FindsLast ? braced("if (" + Marks + ")", Setup.LastValues)
                           : Setup.LastValues)
        .addLine(Setup.Finish);
  }
  using Barrier = Mapping::Barrier;
  Text After = S.Exit == Barrier::TeamEnd ? "dp::team::publish(0);"
               : S.Exit == Barrier::Team  ? team() + ".barrier();"
               : S.Exit == Barrier::Group ? barrier(S.Outside)
                                          : Text();
  bool NeedsBlock = !Start.empty() ||
                    (!S.Loops.empty() && !S.Loops.front().Check.empty()) ||
                    (S.Body && !S.IsLoop);
  // The kernel's own block will do, unless a copy hides one of its parameters.
  if (S.IsWhole && !S.Choice && S.Gathered.empty() &&
      llvm::none_of(S.Privates, [&](const Private &Copy) {
        return Needed.contains(Copy.Variable);
      }))
    NeedsBlock = false;
  Code = Start.addLine(Code).addLine(Counters);
  Text Result = NeedsBlock ? braced({}, Directive.addLine(Code))
                           : Directive.addLine(Code);
  return Before.addLine(Result).addLine(After).blame(N.DirectiveText.Begin);
}

Text Printer::kernelBody(const Region &R) {
  const DeviceFunction &K = *Code;
  HasJumps = !M.Cx.isCxx() && llvm::any_of(K.Statements, [](const Stmt *S) {
    return anyNode(S, llvm::IsaPred<GotoStmt>);
  });
  auto CountTotals = [](ArrayRef<Private> Copies) {
    return llvm::count(llvm::map_range(Copies, std::mem_fn(&Private::Into)),
                       Private::Merge::Partials);
  };
  HasOneTotal =
      !K.Constructs.empty() && K.Constructs.front().IsWhole &&
      CountTotals(K.Constructs.front().Privates) == 1 &&
      llvm::none_of(llvm::drop_begin(K.Constructs), [&](const Mapping &Inner) {
        return CountTotals(Inner.Privates) > 0;
      });
  PrivateCode Setup = privatise(K.Privates, K.Group, false);
  Text Work = K.Statements.size() == 1 ? contents(K.Statements.front())
                                       : statements(K.Statements);
  Text Start = R.AsksThread ? "dp::team::start_kernel();" : "";
  Start.addLine(literalStorage());
  bool Hides = !K.Privates.empty() ||
               llvm::any_of(K.Statements, llvm::IsaPred<DeclStmt>);
  Work = Setup.Originals.addLine(Setup.Declarations)
             .addLine(K.Privates.empty() || K.Statements.size() == 1
                          ? Work
                          : braced({}, Work))
             .addLine(Setup.Finish);
  Start.addLine(Hides ? braced({}, Work) : Work);
  if (HasOneTotal || PartialResults.empty())
    return Start;
  std::vector<Text> Operators, Totals;
  for (const Partials &Each : PartialResults) {
    Operators.emplace_back(Each.Operator);
    Totals.emplace_back(Each.Name);
  }
  return Start.addLine(
      Write.call("dp::combine_totals<" + join(Operators, ", ") + ">", Totals,
                 2) +
      ";");
}

} // namespace depragma::cuda
