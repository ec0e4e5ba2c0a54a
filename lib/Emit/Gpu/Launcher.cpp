//===- Launcher.cpp - A region's kernels and their launcher ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc parallel loop   -->   __global__ void f_parallel_1(int n) {...}
//   for (...) ...
//                                     void f_parallel_1_cuda(
//                                         dp::stream &dp_stream, int n) {
//                                       f_parallel_1<<<...>>>(n);
//                                     }
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"

using namespace clang;

namespace depragma::cuda {

LauncherPrinter::Code LauncherPrinter::run() {
  if (!Of.Of->offloads())
    reach();
  for (const Argument &Each : R.Arguments)
    take(Each);
  for (auto [Bound, Position] : R.SectionBounds) {
    std::string Name = M.Cx.Free.get("dp_bound_" + Twine(Position));
    addParameter(
        {Name, "dp_index " + Name},
        Write("dp_index(dp_call.number($position))", std::to_string(Position)));
    addHostValue(Bound, Name, "dp_index " + Name);
  }
  if (std::string State = Write("dp_common").str(); R.NeedsState)
    Own.push_back({State, "dp_cuda_loop_state *const &" + State});
  Queued.addLine(M.sendHostValues(R));
  if (R.Count == Region::Blocks::Unlimited)
    Queued.addLine(Write("dp_stream.ask_blocks(0);"));
  if (R.Count == Region::Blocks::InnerTeams)
    Queued.addLine(R.Teams ? Write("dp_stream.ask_blocks($count);",
                                   Host.expression(R.Teams))
                           : Write("dp_stream.ask_teams();"));
  if (R.ThreadLimit)
    Queued.addLine(Write("dp_stream.limit_threads($count);",
                         Host.expression(R.ThreadLimit)));
  Queued.addLine(steps(R.Steps));

  const std::string Name = nextName(Of.Function);
  const bool Infers = infersParameters() && R.Callbacks.empty();
  std::vector<Text> Parameters{Write("dp::stream &dp_stream")}, Arguments;
  const std::vector<std::string> Used = wordsOf(Queued);
  for (const Parameter &Each : Own) {
    Parameters.push_back(
        (llvm::is_contained(Used, Each.Name) ? "" : "[[maybe_unused]] ") +
        Text(Infers ? Each.Inferred : Each.Declaration));
    Arguments.emplace_back(Each.Name);
  }
  define("static void " + Name, Parameters, Queued);
  Made.Callee = Name;
  if (Infers) {
    const unsigned First = Own.empty() ? 0 : Own.front().Position;
    const Text Rest = First != 0 ? ", " + needs() + ", " + std::to_string(First)
                      : needs().str() != "0" ? ", " + needs()
                                             : Text();
    Made.IsUsual = AtCall.empty() && Rest.empty() && Name == Of.Function;
    Made.Before = AtCall.addLine(Write("dp_call.start("));
    Made.After = Rest + ");";
  } else {
    Made.Before = AtCall.addLine(Takes)
                      .addLine(M.checkCallbacks(R))
                      .addLine(Write("dp_call.enqueue($needs,", needs())) +
                  " ";
    Made.After =
        (Arguments.empty() ? "" : ",\n    ") + Write.list(Arguments, 8) + ");";
  }
  return std::move(Made);
}

std::string LauncherPrinter::nextName(StringRef Wanted) {
  return Made.Names.emplace_back(Reused.empty() ? M.freshName(Wanted)
                                                : Reused.consume_front());
}

void LauncherPrinter::define(const Text &Head, ArrayRef<Text> Parameters,
                             const Text &Body) {
  Made.Definitions.push_back(
      templateHead(M)
          .addLine(Host.braced(Write.call(Head, Parameters, 1), Body))
          .blame(Of.Of->DirectiveText.Begin));
}

Text LauncherPrinter::needs() const {
  std::vector<Text> Needs;
  if (R.UsesHeap)
    Needs.emplace_back("DP_CUDA_HEAP");
  if (R.NeedsStack)
    Needs.emplace_back("DP_CUDA_STACK");
  if (R.MayPrint)
    Needs.emplace_back("DP_CUDA_OUTPUT");
  if (R.HasImports)
    Needs.emplace_back("DP_CUDA_IMPORTS");
  return Needs.empty() ? "0" : join(Needs, " | ");
}

Text LauncherPrinter::steps(const std::vector<Step> &All) {
  size_t Outer = Values.size();
  Text Result;
  for (const Step &Each : All) {
    if (!Each.Operands.empty()) {
      Result.addLine(fusion(Each));
    } else if (Each.Kernel) {
      bool IsAlone = All.size() == 1 && &All == &R.Steps;
      Result.addLine(IsAlone ? launch(Each) : Host.braced({}, launch(Each)));
    } else if (Each.Declares) {
      Result.addLine(Host.statement(Each.Declares));
      for (const Decl *D : Each.Declares->decls())
        addLocal(cast<VarDecl>(D));
    } else {
      Result.addLine(Each.Repeats ? repeat(Each)
                                  : Host.braced({}, steps(Each.Body)));
    }
  }
  Values.resize(Outer);
  return Result;
}

Text LauncherPrinter::fusion(const Step &Fused) {
  std::vector<Text> Operands;
  Operands.reserve(Fused.Operands.size());
  for (auto [Pointer, IsStored] : Fused.Operands)
    Operands.push_back(Write("{$pointer, $stored}", Host.expression(Pointer),
                             IsStored ? "true" : "false"));
  Text Test =
      Write("if (dp::alike_or_apart($range,\n    {$operands}))",
            Host.counted(*Fused.Launch.Trips.front()), Write.list(Operands, 8));
  Text Together = Host.braced(Test, launch(Fused));
  return Together + Host.braced(" else", steps(Fused.Body));
}

void LauncherPrinter::addLocal(const ValueDecl *Variable) {
  std::string Name = M.standInName(Variable);
  addHostValue(Variable, Name, M.mutableType(typeOf(Variable), Name));
}

Text LauncherPrinter::repeat(const Step &Loop) {
  const ForStmt *For = Loop.Repeats;
  addLocal(Loop.Counter);
  Text Head = Write("for ($init $test; $step)", Host.statement(For->getInit()),
                    For->getCond() ? Host.expression(For->getCond()) : Text(),
                    For->getInc() ? Host.expression(For->getInc()) : Text());
  Text Result = Host.braced(Head, steps(Loop.Body));
  Text Declaration = Values.back().Parameter + ";";
  Values.pop_back();
  if (Loop.StoresCounter)
    Result.addLine(Write("dp_stream.store($original, $counter);",
                         M.Cx.nameFor(Loop.Counter, "address"),
                         M.standInName(Loop.Counter)));
  return isa<DeclStmt>(For->getInit())
             ? Result
             : Host.braced({}, Declaration.addLine(Result));
}

Text LauncherPrinter::shape(const Shape &Planned, StringRef Kernel) {
  auto Product = [&](ArrayRef<const Loop *> Loops) -> Text {
    if (llvm::is_contained(Loops, nullptr))
      return "dp::many";
    std::vector<Text> Factors;
    for (const Loop *L : Loops)
      Factors.push_back(Host.trips(*L));
    return Loops.empty()
               ? Text("1")
               : (Loops.size() > 1 ? "1ull * " : "") + join(Factors, " *\n");
  };
  ArrayRef<const Loop *> Trips = Planned.Trips;
  Text Usual = std::to_string(Planned.Threads);
  if (Planned.SumsRows)
    Usual = Write("dp_stream.for_rows($rows, $usual)", Product(Trips), Usual);
  Text Threads =
      Planned.Threads == 1
          ? "1"
          : Write("dp_stream.threads($kernel, $usual)", Kernel, Usual);
  if (Planned.Grid == Shape::Layout::OneBlock)
    return "{1, " + Threads + "}";
  std::string Load = "dp::" + spelling(Planned.Limit).str() + "_load";
  if (Planned.Grid == Shape::Layout::Flat)
    return Write("dp_stream.spread<$owner>(\n    $threads, $load,\n    $trips)",
                 groupName(Planned.Owner), Threads, Load, Product(Trips));
  std::vector<Text> Lengths{Product(Trips.front())};
  for (const Loop *L : Trips.drop_front())
    Lengths.push_back(Product(L));
  if (Trips.size() > 3)
    Lengths = {Lengths.front(), Product(Trips.drop_front())};
  Lengths.insert(Lengths.begin(), Load);
  return Write("dp_stream.$function(\n    $lengths)",
               Planned.Tiles == Shape::Tiling::None ? "tiled"
               : Planned.Tiles == Shape::Tiling::March
                   ? "marched"
                   : "staged<dp::" + spelling(Planned.Tiles).str() + "_tiling>",
               Write.list(Lengths, 4));
}

/// `Wanted`, cut down so that its private arrays fit the heap.
Text LauncherPrinter::fitted(const Shape &Planned, const Text &Wanted) {
  if (Planned.Buffers.empty())
    return Wanted;
  auto Bytes = [&](bool PerThread) {
    std::vector<Text> Terms;
    for (const Shape::Buffer &Each : Planned.Buffers) {
      Text Product = std::to_string(Each.Bytes) + ".0";
      for (const Expr *Length : Each.Lengths)
        Product += " * " + parenthesised(Host.expression(Length));
      if (Each.IsPerThread == PerThread)
        Terms.push_back(Product);
    }
    return Terms.empty() ? Text("0") : join(Terms, " + ");
  };
  return Write("dp_stream.fitted($shape,\n    $thread, $block, $counts)",
               Wanted, Bytes(true), Bytes(false),
               R.AsksThread ? "true" : "false");
}

Text LauncherPrinter::launch(const Step &Planned) {
  Printer Code(M, Planned.Kernel.get());
  for (const Value &Each : Values)
    if (Each.What)
      Code.offer(Each.What, Each.InCode);
    else
      Code.This = Each.InCode;
  Text Body = Code.kernelBody(R);
  M.defineFunctions();
  std::string Name = nextName(Of.Name);
  std::vector<Text> Parameters, Arguments, AlignedParameters, AlignedArguments;
  Text Aliases;
  // A counter on the host hides the variable that it is later stored in.
  for (auto [I, Each] : llvm::enumerate(Values)) {
    bool IsHidden = llvm::any_of(
        ArrayRef(Values).drop_front(I + 1),
        [&](const Value &Later) { return Later.What == Each.What; });
    bool IsUsed = Each.What ? Code.Needed.contains(Each.What) : Code.NeedsThis;
    if (IsHidden || !IsUsed)
      continue;
    Parameters.push_back(Each.Parameter);
    Arguments.emplace_back(Each.Name);
    Aliases.addLine(Each.Alias);
    if (llvm::is_contained(Planned.Kernel->Aligned, Each.What)) {
      AlignedParameters.push_back(Each.Parameter);
      AlignedArguments.emplace_back(Each.Name);
    }
  }
  for (const auto &[Counted, Divisor] : Code.Divisors) {
    Parameters.emplace_back("dp::divisor " + Divisor);
    Arguments.push_back("dp::divisor(" + Host.trips(*Counted) + ")");
  }
  for (const Partials &Each : Code.PartialResults) {
    Parameters.emplace_back("dp::total<" + Each.Type + "> " + Each.Name);
    Arguments.push_back(
        Write("dp_stream.total<$type>($number, $original, dp_shape)", Each.Type,
              std::to_string(PartialCount++),
              M.Cx.nameFor(Each.Variable, "address")));
  }
  if (!AlignedArguments.empty())
    Body = Code.braced(Write("dp::with_alignment([&]($parameters) DP_INLINED",
                             Write.list(AlignedParameters, 28)),
                       Body) +
           ", " + join(AlignedArguments, ", ") + ");";
  const Shape &Size = Planned.Launch;
  Text Bounds = Size.MostThreads ? Write("__launch_bounds__($threads) ",
                                         std::to_string(Size.MostThreads))
                                 : Text();
  define("static __global__ void " + Bounds + Name, Parameters,
         Aliases.addLine(Body));
  if (Text &Kernel = Made.Definitions.back(); !Of.IsLoop)
    Kernel = Text(comment(Of.Of->Spelling))
                 .blame(Of.Of->DirectiveText.Begin)
                 .addLine(Kernel);
  return start(Planned, Name + templateNames(M).str(), Arguments);
}

Text LauncherPrinter::start(const Step &Planned, StringRef Kernel,
                            ArrayRef<Text> Arguments) {
  const Shape &Size = Planned.Launch;
  std::vector<Text> Teams;
  Teams.reserve(Size.TeamSizes.size());
  for (const Expr *Each : Size.TeamSizes)
    Teams.push_back(Each ? "dp::same<long long>(" + Host.expression(Each) + ")"
                         : "0");
  const Text Bytes = R.AsksThread ? "sizeof(dp::team_state)" : "0";
  Text Launch;
  if (M.Cx.File.Unit.IsForCompiler) {
    // Nobody reads this, and it saves two calls of `cudaGetLastError`.
    std::vector<Text> All{Kernel, Write("dp_shape"), Bytes};
    llvm::append_range(All, Arguments);
    Launch = Write.call(Write("dp_stream.launch"), All, 2);
  } else {
    Launch = Write.call(
        Write("$kernel<<<dp_shape.grid, dp_shape.block, $bytes, dp_stream>>>",
              Kernel, Bytes),
        Arguments, 2);
  }
  return Write(R"(
    $team
    const dp::shape dp_shape = $shape;
    $launch;)",
               Teams.empty()
                   ? Text()
                   : Write("dp_stream.ask_room({$teams}, $usual);",
                           join(Teams, ", "), std::to_string(Size.Threads)),
               fitted(Size, shape(Size, Kernel)), Launch);
}

} // namespace depragma::cuda
