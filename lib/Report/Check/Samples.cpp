//===- Samples.cpp - The iterations that reach an access ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Samples.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

const LoopIteration *Sample::find(const Stmt *Loop) const {
  const auto *Found = llvm::find_if(
      Loops, [&](const LoopIteration &Each) { return Each.Loop == Loop; });
  return Found == Loops.end() ? nullptr : Found;
}

namespace {

/// `for (Counter = First; Counter Test Bound; Counter += Sign * Step)`
struct CountedLoop {
  const ValueDecl *Counter = nullptr;
  const Expr *First = nullptr, *Bound = nullptr, *Step = nullptr;
  OverloadedOperatorKind Test = OO_None;
  int Sign = 1;
};

/// A loop or a test on the way to an access.
struct Gate {
  const Stmt *Statement = nullptr;
  /// Null for a loop, and where no one test decides.
  const Expr *Test = nullptr;
  bool Outcome = true;
  bool Repeats = false;
  std::optional<CountedLoop> Header = std::nullopt;
};

class Enumerator {
public:
  using Visitor = llvm::function_ref<void(const SampleValue &, const Sample &)>;

  Enumerator(const FunctionAccesses &Function, const Viewpoint &View,
             const Expr *Lvalue, Visitor Visit)
      : Function(Function), Map(Function.S.Map), View(View), Lvalue(Lvalue),
        Visit(Visit), Values(Function, View) {}

  void run() {
    for (const Stmt *Inner = Lvalue; const Stmt *Outer = Map.parent(Inner);
         Inner = Outer)
      addGates(Outer, Inner);
    static constexpr int64_t ByDepth[] = {1, 256, 12, 4, 3};
    const size_t Depth = llvm::count_if(Gates, [&](const Gate &G) {
      return G.Repeats && Map.isWithin(G.Statement, View.Region);
    });
    PerLoop = Depth < std::size(ByDepth) ? ByDepth[Depth] : 2;
    pass(Gates);
  }

private:
  void addGates(const Stmt *Outer, const Stmt *Inner) {
    if (const Construct *C = Function.S.Plans.Tree.find(Outer);
        C && C->Body != Outer)
      return;
    if (const auto *For = dyn_cast<ForStmt>(Outer)) {
      if (Inner == For->getBody() || Inner == For->getInc())
        Gates.push_back(
            {.Statement = For, .Repeats = true, .Header = readHeader(For)});
    } else if (isLoop(Outer)) {
      Gates.push_back({.Statement = Outer, .Repeats = true});
    } else if (const auto *If = dyn_cast<IfStmt>(Outer)) {
      if (Inner == If->getThen() || Inner == If->getElse())
        Gates.push_back({If, If->getCond(), Inner == If->getThen()});
    } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Outer)) {
      if (Inner != Choice->getCond())
        Gates.push_back(
            {Choice, Choice->getCond(), Inner == Choice->getTrueExpr()});
    } else if (const auto *Op = dyn_cast<BinaryOperator>(Outer)) {
      if (Op->isLogicalOp() && Inner == Op->getRHS())
        Gates.push_back({Op, Op->getLHS(), Op->getOpcode() == BO_LAnd});
    } else if (isa<SwitchStmt, BinaryConditionalOperator, CXXCatchStmt>(
                   Outer)) {
      Gates.push_back({Outer});
    } else if (isa<CompoundStmt>(Outer)) {
      addExits(Outer, Inner);
    }
  }

  /// Adds the jumps that `Block` has before its statement `Inner`.
  void addExits(const Stmt *Block, const Stmt *Inner) {
    for (const Stmt *Earlier : Block->children()) {
      if (Earlier == Inner)
        return;
      if (!Map.mayLeave(Earlier))
        continue;
      const auto *If = dyn_cast<IfStmt>(Earlier);
      const bool HasTest =
          If && !If->getElse() && !Function.S.Plans.Tree.find(If);
      Gates.push_back({Earlier, HasTest ? If->getCond() : nullptr, false});
    }
  }

  /// `Rest` has the outermost gate last.
  void pass(ArrayRef<Gate> Rest) {
    if (Budget == 0)
      return;
    --Budget;
    if (Rest.empty())
      return Visit(Values.address(Lvalue), Values.Now);
    const Gate &G = Rest.back();
    if (G.Repeats)
      return repeat(G, Rest.drop_back());
    const std::optional<bool> Outcome =
        G.Test ? Values.truth(G.Test) : std::nullopt;
    if (Outcome ? *Outcome == G.Outcome
                : !Map.isWithin(G.Statement, View.Region) ||
                      Map.order(G.Statement) < View.Start)
      pass(Rest.drop_back());
  }

  std::optional<CountedLoop> readHeader(const ForStmt *For) const {
    if (!For->getCond() || !For->getInc())
      return std::nullopt;
    const Operation Next = asOperation(For->getInc());
    const Operation Test = asOperation(For->getCond()->IgnoreParenImpCasts());
    if (!Test.Right || !(Next.isStep() || Next.Kind == OO_PlusEqual ||
                         Next.Kind == OO_MinusEqual))
      return std::nullopt;
    CountedLoop Header{
        .Counter = namedVariable(Next.Left),
        .Bound = Test.Right,
        .Step = Next.isStep() ? nullptr : Next.Right,
        .Test = Test.Kind,
        .Sign = Next.Kind == OO_PlusPlus || Next.Kind == OO_PlusEqual ? 1 : -1};
    if (!Header.Counter || namedVariable(Test.Left) != Header.Counter ||
        !Header.Counter->getType()->isIntegerType() ||
        Function.changes(For->getBody(), Header.Counter))
      return std::nullopt;
    if (assignedCounter(For) == Header.Counter)
      Header.First = asOperation(For->getInit()).Right;
    else if (For->getInit() &&
             Function.declarationOf(Header.Counter) == For->getInit())
      Header.First = cast<VarDecl>(Header.Counter)->getInit();
    return Header.First ? std::optional(Header) : std::nullopt;
  }

  void iterate(const LoopIteration &Which, ArrayRef<Gate> Rest) {
    Values.Now.Loops.push_back(Which);
    pass(Rest);
    Values.Now.Loops.pop_back();
  }

  void repeat(const Gate &G, ArrayRef<Gate> Rest) {
    const Stmt *Loop = G.Statement;
    const bool IsGranted = Map.isWithin(View.Running, Loop);
    const auto *Do = dyn_cast<DoStmt>(Loop);
    const bool MayRunOnce =
        Map.mayEndEarly(Loop) || (Do && Values.truth(Do->getCond()) == false);
    if (G.Header)
      return count(Loop, *G.Header, MayRunOnce, Rest);
    if (IsGranted || Do)
      iterate({Loop, 0}, Rest);
    if (IsGranted && !MayRunOnce)
      iterate({Loop, 1}, Rest);
  }

  void count(const Stmt *Loop, const CountedLoop &Header, bool MayRunOnce,
             ArrayRef<Gate> Rest) {
    const SampleValue First = Values.value(Header.First);
    const SampleValue Bound = Values.value(Header.Bound);
    const SampleValue Step =
        Header.Step ? Values.value(Header.Step) : SampleValue{1};
    const WideInteger Stride = Step.Number * Header.Sign;
    const bool Ascends = Stride > 0;
    const bool IsInclusive =
        Header.Test == (Ascends ? OO_LessEqual : OO_GreaterEqual);
    if (Stride == 0 || Step.IsOpaque ||
        !(IsInclusive || Header.Test == (Ascends ? OO_Less : OO_Greater) ||
          Header.Test == OO_ExclaimEqual) ||
        ((First.IsOpaque || Bound.IsOpaque) &&
         !Map.isWithin(View.Running, Loop)))
      return;
    const int Direction = Ascends ? 1 : -1;
    const WideInteger Span =
        ((Bound.Number - First.Number) * Direction) + IsInclusive;
    WideInteger Trips = Span <= 0 ? 0 : ((Span - 1) / (Stride * Direction)) + 1;
    // A loop of unknown length is taken to have just a few iterations.
    constexpr int64_t Near = 1 << 12;
    if ((First.IsAssumed || Bound.IsAssumed) &&
        (Span > Near || (Span < -Near && First.IsAssumed && Bound.IsAssumed))) {
      const Construct *Owner = Function.ownerOf(Loop);
      Trips = Owner && Owner->Body == Loop ? 4 : 2;
    }
    const bool IsInside = Map.isWithin(Loop, View.Region);
    const int64_t Most = MayRunOnce ? 1 : IsInside ? PerLoop : 2;
    for (int64_t Index = 0; Index < Most && Index < Trips; ++Index) {
      // The last quarter of the samples are the loop's last iterations.
      const WideInteger Ordinal = Trips > Most && Index >= Most - (Most / 4)
                                      ? Trips - (Most - Index)
                                      : Index;
      iterate({Loop,
               static_cast<int64_t>(Ordinal),
               Header.Counter,
               {First.Number + (Ordinal * Stride), 0,
                First.IsAssumed || (Step.IsAssumed && Ordinal != 0),
                IsInside || First.Varies, First.IsOpaque}},
              Rest);
    }
  }

  const FunctionAccesses &Function;
  const CodeMap &Map;
  const Viewpoint &View;
  const Expr *Lvalue;
  Visitor Visit;
  Evaluator Values;
  /// From the innermost.
  SmallVector<Gate> Gates;
  int64_t PerLoop = 1;
  unsigned Budget = 2048;
};

} // namespace

const Sampler::Samples &Sampler::samplesOf(const MemoryAccess &A,
                                           const Viewpoint &View) {
  // More executions for one element would rarely tell anything new.
  constexpr size_t PerElement = 24;
  auto [Entry, IsNew] = Known.try_emplace({A.Lvalue, View});
  Samples &Found = Entry->second;
  if (IsNew)
    Enumerator(Function, View, A.Lvalue,
               [&](const SampleValue &Address, const Sample &When) {
                 auto &Same = Found[{Address.Object, Address.Number}];
                 if (Same.size() < PerElement)
                   Same.push_back(When);
                 else
                   Same.back() = When;
               })
        .run();
  return Found;
}

Collision Sampler::collide(const MemoryAccess &A, const MemoryAccess &B,
                           Viewpoint View, Filter Accepts) {
  const Samples &Firsts = samplesOf(A, View);
  if (Firsts.empty())
    return {};
  View.Thread = View.Team ? 1 - View.Thread : 0;
  const Samples &Seconds = samplesOf(B, View);
  for (const auto &[Element, Ones] : Firsts)
    if (const auto Others = Seconds.find(Element); Others != Seconds.end())
      for (const Sample &One : Ones)
        for (const Sample &Other : Others->second)
          if (Accepts(One, Other))
            return {&One, &Other};
  return {};
}

} // namespace depragma::check
