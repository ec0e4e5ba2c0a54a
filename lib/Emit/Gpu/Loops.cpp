//===- Loops.cpp - The loops that threads share in a kernel ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc loop vector
//   for (long j = 0; j < n; j++)
//   -->   for (long j = threadIdx.x; j < n; j += blockDim.x)
//
//   for (int j = first; j <= last; j++)
//   -->   for (int j : dp::share(dp::block_threads(),
//             dp::count<int>(first, dp::up_to, last)))
//
//===----------------------------------------------------------------------===//

#include "Printer.h"
#include "depragma/Emit/OverlapCheck.h"

using namespace clang;

namespace depragma::cuda {

QualType counterType(const Loop &L) {
  return typeOf(iteratorOf(L)).getUnqualifiedType();
}

/// The arguments of `dp::count`, or the two of `dp::range`.
std::vector<Text> Printer::rangeParts(const Loop &L) {
  QualType Counter = counterType(L);
  std::string Type = M.type(countedType(Counter));
  auto Counting = [&](const Text &Value) {
    return Counter->isRecordType() ? Write("dp::as<$type>($value)", Type, Value)
                                   : Value;
  };
  if (const auto *Ranged = dyn_cast<CXXForRangeStmt>(L.Statement))
    return {Counting(variable(iteratorOf(L))),
            Counting(variable(
                cast<VarDecl>(Ranged->getEndStmt()->getSingleDecl())))};
  std::vector<Text> Parts{
      Counting(expression(L.First.Value)),
      operatorName(getOperatorSpelling(L.Test)),
      Counting(L.Bound.promoted(expression(L.Bound.Value)))};
  if (L.LiteralStep == 1 && L.Test == OO_Less)
    return {Parts.front(), Parts.back()};
  if (L.LiteralStep && L.LiteralStep != 1)
    Parts.emplace_back(std::to_string(*L.LiteralStep));
  else if (!L.LiteralStep)
    Parts.push_back(L.Subtracts
                        ? "-" + castTo(AST.LongLongTy, expression(L.Step.Value))
                        : expression(L.Step.Value));
  return Parts;
}

Text Printer::counted(const Loop &L) {
  std::vector<Text> Parts = rangeParts(L);
  return Write("dp::$function<$type>($parts)",
               Parts.size() == 2 ? "range" : "count",
               M.type(countedType(counterType(L))), join(Parts, ", "));
}

Text Printer::trips(const Loop &L) {
  std::vector<Text> Parts = rangeParts(L);
  return Parts.size() == 2
             ? Write("dp::trips<$type>($parts)",
                     M.type(countedType(counterType(L))), join(Parts, ", "))
             : counted(L) + ".trips";
}

std::string Printer::loopName(const Loop &L) {
  return M.Cx.nameFor(L.Counter, "loop");
}

/// Whether the loops' ranges need variables, because they are used twice or
/// must be evaluated before private copies hide a name.
bool Printer::namesLoops(const Mapping &S) const {
  const auto *Product = std::get_if<ProductTiles>(&S.Tiles);
  const bool HasOneForm = S.Tiles.index() == 0 || (Product && Product->IsExact);
  const bool IsAlone = S.Loops.size() <= 1 && S.Privates.empty();
  return !HasOneForm || S.flattened() || S.Choice || !S.Gathered.empty() ||
         llvm::any_of(S.Privates, std::mem_fn(&Private::Last)) ||
         llvm::any_of(S.Loops, [&](const ParallelLoop &Each) {
           return Each.KeepsCounter || Each.Form.IsRangeBased ||
                  !(IsAlone || Each.HasFixedRange);
         });
}

Text Printer::check(const RunTimeCheck &Check) {
  std::vector<Text> Terms;
  for (const std::string &Term :
       printCheck(Check, [&](const ValueDecl *Variable) {
         return variable(Variable).str();
       }))
    Terms.emplace_back(Term);
  return join(Terms, " &&\n");
}

static std::string participants(Level From, Level To, unsigned Axis) {
  return std::string(From == Level::Grid    ? "dp::grid_"
                     : From == Level::Block ? "dp::block_"
                                            : "dp::warp_") +
         (To == Level::Block  ? "blocks("
          : To == Level::Warp ? "warps("
                              : "threads(") +
         (Axis == 0   ? ""
          : Axis == 1 ? "dp::y"
                      : "dp::z") +
         ")";
}

/// The rank and the size of the party that `participants` names, by CUDA's own
/// variables. Both are empty if it has warps or lanes.
static std::pair<std::string, std::string> indices(const Mapping &S,
                                                   const ParallelLoop &Which) {
  const char Axis = "xyz"[S.OnAxes ? Which.Axis : S.Axis];
  auto Along = [&](const char *Name) { return std::string(Name) + '.' + Axis; };
  if (S.HasTeam || S.BlockChunk || S.ThreadChunk ||
      llvm::any_of(S.Loops, [&](const ParallelLoop &Around) {
        return &Around <= &Which && !Around.Check.empty();
      }))
    return {};
  if (S.From == Level::Grid && S.To == Level::Block)
    return {Along("blockIdx"), Along("gridDim")};
  if (S.From == Level::Grid && S.To == Level::Thread)
    return {Along("blockIdx") + " * " + Along("blockDim") + " + " +
                Along("threadIdx"),
            Along("gridDim") + " * " + Along("blockDim")};
  if (S.From == Level::Block && S.To == Level::Thread)
    return {"threadIdx.x", "blockDim.x"};
  return {};
}

/// The head of a loop that declares `Counter`, and in which a thread runs its
/// own iterations of `Which`. `Shared` is the arguments for `dp::share`.
Text Printer::ownHead(const Mapping &S, const ParallelLoop &Which,
                      const Text &Counter, const Text &Shared) {
  const Loop &L = Which.Form;
  const auto [Rank, Size] = indices(S, Which);
  if (!Which.StepsItself || Rank.empty() || namesLoops(S))
    return Write("for ($counter : dp::share($arguments))", Counter, Shared);
  const Text First = expression(L.First.Value);
  const Text Start =
      Counter + " = " +
      (First.str() == "0" ? Text() : parenthesised(First) + " + ") + Rank;
  const Text Test = Write(AST.getTypeSize(counterType(L)) < 64
                              ? "dp::before($counter, $bound)"
                              : "$counter < $bound",
                          variable(L.Counter), expression(L.Bound.Value));
  const Text Step = variable(L.Counter) + " += " + Size;
  return Write((Start + Test + Step).bytes().size() < 64
                   ? "for ($start; $test; $step)"
                   : "for ($start;\n    $test; $step)",
               Start, Test, Step);
}

/// Who shares `Which`, and in what chunks.
Text Printer::sharers(const Mapping &S, const ParallelLoop &Which) {
  auto Size = [&](std::optional<const Expr *> Chunk, StringRef Otherwise) {
    return !Chunk ? Text(Otherwise) : *Chunk ? expression(*Chunk) : "0";
  };
  Text Threads = S.HasTeam ? team() + ".threads()" : "dp::block_threads()";
  Text Among = S.From == Level::Block && S.HasTeam
                   ? Threads
                   : participants(S.From, S.To, S.OnAxes ? Which.Axis : S.Axis);
  for (const ParallelLoop &Around : S.Loops)
    if (&Around <= &Which && !Around.Check.empty())
      Among +=
          Write(".only_if($test)", M.Cx.nameFor(Around.Form.Counter, "apart"));
  Text Outer = Size(S.BlockChunk, "0"), Inner = Size(S.ThreadChunk, "1");
  bool HasChunks = S.BlockChunk || S.ThreadChunk;
  if (S.From == Level::Grid && S.To == Level::Thread && !S.OnAxes &&
      (S.BlockChunk || S.HasTeam))
    Among = Write("{dp::grid_blocks(), $outer}, {$threads, $inner}", Outer,
                  Threads, Inner);
  else if (HasChunks)
    Among =
        Write("dp::chunks{$among, $size}", Among, S.BlockChunk ? Outer : Inner);
  return Among;
}

Text Printer::rangeOf(const Mapping &S, const Loop &L) {
  return namesLoops(S) ? Text(loopName(L)) : counted(L);
}

/// Declares the counter, or the place that stands for an iterator.
std::string Printer::counterDeclaration(const Loop &L, Text &Start) {
  QualType Counter = counterType(L);
  std::string Name = bind(iteratorOf(L));
  if (!Counter->isRecordType() && !L.IsRangeBased)
    return M.type(countedType(Counter), Name);
  std::string Place = M.Cx.nameFor(L.Counter, "place");
  Start.addLine(Write("$declaration = dp::as<$type>($place);",
                      M.type(Counter, Name), M.type(Counter), Place));
  if (const auto *Ranged = dyn_cast<CXXForRangeStmt>(L.Statement))
    Start.addLine(declaration(Ranged->getLoopVarStmt()));
  return M.type(countedType(Counter), Place);
}

/// The head of one loop over all of `Loops`. `Start` gets their counters.
Text Printer::flatHead(const Mapping &S, ArrayRef<const ParallelLoop *> Loops,
                       Text &Start) {
  std::vector<Text> Ranges, Lengths;
  for (const ParallelLoop *Each : Loops)
    Ranges.push_back(rangeOf(S, Each->Form));
  Text Flat = "dp::collapse(" + join(Ranges, ", ") + ")";
  for (const ParallelLoop *Each : Loops.drop_front()) {
    std::string Name = M.Cx.nameFor(Each->Form.Counter, "divisor");
    if (Each->HasDivisor)
      Divisors.emplace_back(&Each->Form, Name);
    Lengths.emplace_back(Each->HasDivisor
                             ? Name
                             : "dp::plain_divisor{" + loopName(Each->Form) +
                                   ".trips}");
  }
  Text Head = Write("for (auto dp_k : dp::share($arguments))",
                    Write.list({sharers(S, *Loops.front()), Flat}, 28));
  Start = Write(R"(
    const auto dp_at = dp::unflatten(dp_k, $flat.trips,
        {$lengths});)",
                Flat, Write.list(Lengths, 12));
  for (auto [I, Each] : llvm::enumerate(Loops)) {
    Text After;
    std::string Declaration = counterDeclaration(Each->Form, After);
    Start
        .addLine(Write("$declaration = $loop[dp_at.steps[$index]];",
                       Declaration, Ranges[I], std::to_string(I)))
        .addLine(After);
  }
  if (S.FlatIndices.empty())
    return Head;
  // An inner nest has a `dp_k` of its own.
  std::string Number = M.Cx.nameFor(Loops.front()->Form.Counter, "flat");
  Start.addLine(Write("const auto $number = dp_k;", Number));
  for (const Expr *Each : S.FlatIndices)
    StagedNames[Each] = parenthesised(castTo(Each->getType(), Number)).str();
  return Head;
}

/// The body, after `Start` and the test for the last iteration.
Text Printer::iteration(const Mapping &S, Text Start, const Text &Marks) {
  std::vector<Text> IsLast;
  for (const ParallelLoop &Each :
       Marks.empty() ? ArrayRef<ParallelLoop>() : ArrayRef(S.Loops)) {
    const Loop &L = Each.Form;
    bool IsWrapped = counterType(L)->isRecordType() || L.IsRangeBased;
    IsLast.push_back(Write("$place == $loop.last()",
                           IsWrapped ? M.Cx.nameFor(L.Counter, "place")
                                     : M.localName(iteratorOf(L)),
                           rangeOf(S, L)));
  }
  Start.addLine(noteIteration(S));
  if (!Marks.empty())
    Start.addLine(Write("$last = $test;", Marks, join(IsLast, " && ")));
  if (S.Fused.empty())
    return Start.addLine(contents(S.Body));
  Start.addLine(statement(S.Body));
  std::string Counter = M.localName(S.Loops.front().Form.Counter);
  for (const Loop &Each : S.Fused) {
    std::string Own = bind(Each.Counter);
    const Stmt *Body = loopBody(Each.Statement);
    Start.addLine(
        Own == Counter
            ? statement(Body)
            : braced({}, Write("const auto $own = $counter;", Own, Counter)
                             .addLine(contents(Body))));
  }
  return Start;
}

/// The loops from `Rest` on, which is the end of `Mapping::nesting`.
Text Printer::nest(const Mapping &S, ArrayRef<const ParallelLoop *> Rest,
                   const Text &Marks) {
  const ParallelLoop &Own = *Rest.front();
  if (const auto *Product = std::get_if<ProductTiles>(&S.Tiles);
      Product && Product->IsExact && Rest.size() == 2)
    return product(S, *Product);
  Text Test = Own.Check.empty() ? Text()
                                : Write(R"(
                      const bool $name =
                          $test;)",
                                        M.Cx.nameFor(Own.Form.Counter, "apart"),
                                        check(Own.Check));
  size_t Taken = Rest.size() == S.Loops.size() ? S.flattened() : 0;
  Text Start, Head;
  if (Taken) {
    Head = flatHead(S, Rest.take_front(Taken), Start);
  } else if (const auto *Kept = std::get_if<March>(&S.Tiles);
             Kept && Rest.size() == 1) {
    return march(S, *Kept);
  } else {
    // The range is printed before the counter hides a namesake.
    const auto [Rank, Size] = indices(S, Own);
    const bool Unrolls = S.Run && Rest.size() == 1;
    Text Among = Unrolls && !Rank.empty() ? Text("{" + Rank + ", " + Size + "}")
                                          : sharers(S, Own);
    Text Arguments = Write.list({Among, rangeOf(S, Own.Form)}, 24);
    std::string Counter = counterDeclaration(Own.Form, Start);
    bool IsInner = S.OnAxes || S.From != Level::Grid;
    if (Unrolls)
      return Test.addLine(
          braced(Write("dp::each<$run$inner>($arguments, [&]($counter)",
                       std::to_string(S.Run), IsInner ? ", true" : "",
                       Arguments, Counter),
                 iteration(S, Start, Marks)) +
          ");");
    Head = ownHead(S, Own, Counter, Arguments);
  }
  ArrayRef<const ParallelLoop *> Inner = Rest.drop_front(Taken ? Taken : 1);
  Text Code = !Inner.empty()
                  ? braced(Head, Start.addLine(nest(S, Inner, Marks)))
              : Start.empty() && Marks.empty()
                  ? headed(Head, S.Body)
                  : braced(Head, iteration(S, Start, Marks));
  // Unrolling a loop that mostly runs once would only cost registers.
  bool StaysRolled =
      S.From == Level::Grid ||
      (Own.StepsItself && AST.getTypeSize(counterType(Own.Form)) == 64);
  Code = Test.addLine(StaysRolled ? "#pragma unroll 1" : "").addLine(Code);
  return Rest.size() == std::min<size_t>(S.Loops.size(), 2) ? tilesOr(S, Code)
                                                            : Code;
}

} // namespace depragma::cuda
