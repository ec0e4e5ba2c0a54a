//===- Transform.cpp - Loop transformations -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp reverse            for (long long dp_i_at = n - 1; dp_i_at >=
//   0; for (int i = 0; i < n; i++)  -->    dp_i_at--) { int i = dp_i_at; ... }
//
// The new loops count iterations from 0, and are in canonical form with nothing
// before them, so that another directive can apply to them.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"
#include "depragma/Analysis/Rules.h"
#include "depragma/Analysis/Structure.h"

using namespace clang;

namespace depragma::expand {

/// GCC takes no larger count.
static constexpr uint64_t MostUnrolled = 65534;
static constexpr uint64_t UsualUnrolling = 4;

namespace {

class Transformer {
public:
  Transformer(Expansion &X, const Construct &C)
      : X(X), Write(X.Write), Report(X.File.Report), C(C), D(*C.Dir) {}

  void run() {
    if (D.Name == "fuse")
      return fuse();
    const Clause *Shape = D.find(ClauseKind::Shape);
    unsigned Depth = D.Name == "unroll" || D.Name == "reverse" ? 1
                     : Shape ? Shape->Arguments.size()
                             : 2;
    if (!checkStatement(C, X.Tree, Report) || !read(C, Depth))
      return;
    if (D.Name == "unroll")
      unroll();
    else if (D.Name == "reverse")
      finish(nest({Write("for (long long $k = $trips - 1; $k >= 0; $k--)",
                         name(Loops[0], "at"), trips(Loops[0]))}));
    else if (D.Name == "interchange")
      interchange(Shape);
    else
      tile(*Shape);
  }

private:
  bool read(const Construct &Owner, unsigned Depth) {
    std::optional<LoopNest> Nest =
        analyseLoops(Owner, Depth, X.Tree, X.File, X.Finder);
    if (!Nest || !checkBranches(Owner, &*Nest, X.Tree, Report))
      return false;
    for (auto [Level, L] : llvm::enumerate(Nest->Loops)) {
      const Stmt *Body = loopBody(L.Statement);
      while (isa<CompoundStmt>(Body) && cast<CompoundStmt>(Body)->size() == 1)
        Body = cast<CompoundStmt>(Body)->body_front();
      if (L.DependsOnOuter ||
          (Level + 1 < Depth && Body != Nest->Loops[Level + 1].Statement))
        return Report.error(
            L.Statement->getBeginLoc(),
            D.quoted() +
                " needs loops that are perfectly nested and rectangular");
      if ((L.IsRangeBased || !L.First) &&
          (D.Name != "unroll" || isUnderLoopDirective(C)))
        return Report.unsupported(L.Statement->getBeginLoc(),
                                  D.quoted() + " on a loop of this form");
      if (isUnderLoopDirective(C) && isListedAsLast(L))
        return Report.unsupported(
            D.Location, "the last value of a transformed loop's counter");
    }
    llvm::append_range(Loops, Nest->Loops);
    return true;
  }

  bool isListedAsLast(const Loop &L) const {
    for (const Clause &Each : C.Parent->Dir->Clauses)
      for (const ListItem &Item : Each.Items)
        if ((Each.Kind == ClauseKind::Lastprivate ||
             Each.Kind == ClauseKind::Linear) &&
            namedVariable((*C.Parent)[Item.Base]) == L.Counter)
          return true;
    return false;
  }

  std::string name(const Loop &L, StringRef Role) const {
    return X.Free.get("dp_" + L.Counter->getName().drop_while([](char Letter) {
      return Letter == '_';
    }) + "_" + Role);
  }

  Text enclosed(const Operand &E) const {
    Text Code = X.Out.render(E.Where);
    bool IsPlain = isa<IntegerLiteral, DeclRefExpr>(asWritten(E.Value)) &&
                   E.Value->getBeginLoc().isFileID();
    return IsPlain ? Code : "(" + Code + ")";
  }

  Text step(const Loop &L) const {
    return L.LiteralStep ? Text(std::to_string(*L.LiteralStep))
                         : (L.Subtracts ? "-(long long)" : "(long long)") +
                               enclosed(L.Step);
  }

  static bool startsAtZero(const Loop &L) {
    const auto *First = dyn_cast<IntegerLiteral>(asWritten(L.First.Value));
    return First && First->getLocation().isFileID() && First->getValue() == 0;
  }

  /// The number of iterations, which may be negative for none.
  Text trips(const Loop &L) const {
    Text Distance = !typeOf(L.Counter)->isIntegerType()
                        ? Write("(long long)($bound - $first)",
                                enclosed(L.Bound), enclosed(L.First))
                    : startsAtZero(L)
                        ? "(long long)" + enclosed(L.Bound)
                        : Write("((long long)$bound - (long long)$first)",
                                enclosed(L.Bound), enclosed(L.First));
    bool Inclusive = L.Test == OO_LessEqual || L.Test == OO_GreaterEqual;
    if (L.Test == OO_ExclaimEqual || (L.LiteralStep == 1 && !Inclusive))
      return L.LiteralStep == 1
                 ? Distance
                 : Write("($distance / $step)", Distance, step(L));
    return Write("(($distance + ($step)$short) / ($step))", Distance, step(L),
                 Inclusive           ? ""
                 : L.Test == OO_Less ? " - 1"
                                     : " + 1");
  }

  Text valueAt(const Loop &L, const Text &Number) const {
    Text Value = L.LiteralStep == 1
                     ? Number
                     : Write("$number * ($step)", Number, step(L));
    QualType T = typeOf(L.Counter);
    if (!T->isIntegerType())
      return enclosed(L.First) + " + " + Value;
    if (!startsAtZero(L))
      Value = "(long long)" + enclosed(L.First) + " + " + Value;
    return Write("($type)($value)",
                 T->getContainedDeducedType()
                     ? T.getCanonicalType().getAsString()
                     : T.getAsString(),
                 Value);
  }

  /// The user's counter, for the iteration `Number`.
  Text declare(const Loop &L, const Text &Number) const {
    return Write("__attribute__((unused)) $declaration = $value;",
                 L.DeclaresCounter
                     ? X.Out.render({L.Declaration.Begin, L.DeclaratorEnd})
                     : Write("__typeof__($name) $name", L.Counter->getName()),
                 valueAt(L, Number));
  }

  /// The innermost body under `Headers`.
  Text nest(ArrayRef<Text> Headers) const {
    Text Code;
    for (const Loop &L : Loops)
      Code.addLine(declare(L, name(L, "at")));
    Code = Write(R"(
      $header {
        $counters
        $body
      })",
                 Headers.back(), Code, X.Out.render(Loops.back().Body));
    for (const Text &Header : llvm::reverse(Headers.drop_back()))
      Code = Write(R"(
        $header
          $inner)",
                   Header, Code);
    return Code;
  }

  /// A counter that is declared elsewhere ends as it would have.
  Text finalValues(ArrayRef<Loop> Some) const {
    Text Code;
    for (const Loop &L : Some)
      if (!L.DeclaresCounter && !isUnderLoopDirective(C))
        Code.addLine(
            Write("$name = $value;", L.Counter->getName(),
                  valueAt(L, Write("($trips > 0 ? $trips : 0)", trips(L)))));
    return Code;
  }

  void finish(const Text &Code) const {
    Text After = finalValues(Loops);
    X.replaceConstruct(C, After.empty()
                              ? Text(comment(D.Spelling)).addLine(Code)
                              : Write(R"(
      { $directive
        $loops
        $after
      })",
                                      comment(D.Spelling), Code, After));
  }

  Text wholeHeader(const Loop &L) const {
    return Write("for (long long $k = 0; $k < $trips; $k++)", name(L, "at"),
                 trips(L));
  }

  /// A constant from `Least` to `Most`, or else an error.
  std::optional<uint64_t> constant(const Argument &Given, uint64_t Most) const {
    std::optional<llvm::APSInt> Value =
        constantValue(C[Given.Value], X.File.AST);
    if (Value && Value->isStrictlyPositive() &&
        Value->getLimitedValue() <= Most)
      return Value->getLimitedValue();
    Report.error(Given.Value.location(),
                 "this must be a constant from 1 to " + Twine(Most));
    return std::nullopt;
  }

  void interchange(const Clause *Permutation) {
    std::vector<uint64_t> Order{2, 1};
    if (Permutation)
      Order.clear();
    for (const Argument &Each : Permutation ? ArrayRef(Permutation->Arguments)
                                            : ArrayRef<Argument>()) {
      std::optional<uint64_t> Level = constant(Each, Loops.size());
      if (!Level)
        return;
      if (llvm::is_contained(Order, *Level)) {
        Report.error(Each.Value.location(), "this loop is named twice");
        return;
      }
      Order.push_back(*Level);
    }
    std::vector<Text> Headers;
    Headers.reserve(Order.size());
    for (uint64_t Level : Order)
      Headers.push_back(wholeHeader(Loops[Level - 1]));
    finish(nest(Headers));
  }

  /// The loop over a loop's tiles, and that over one of them.
  std::pair<Text, Text> tileHeaders(const Loop &L, const Text &Size) const {
    std::string Tile = name(L, "block");
    return {Write("for (long long $tile = 0; $tile < $trips; $tile += $size)",
                  Tile, trips(L), Size),
            Write("for (long long $k = $tile; $k < ($tile + $size < $trips ? "
                  "$tile + $size : $trips); $k++)",
                  name(L, "at"), Tile, Size, trips(L))};
  }

  std::pair<Text, Text> stripeHeaders(const Loop &L, const Text &Size) const {
    std::string Offset = name(L, "offset");
    return {Write("for (long long $offset = 0; $offset < $size; $offset++)",
                  Offset, Size),
            Write("for (long long $k = $offset; $k < $trips; $k += $size)",
                  name(L, "at"), Offset, trips(L), Size)};
  }

  void tile(const Clause &Sizes) {
    std::vector<Text> Headers(2 * Loops.size());
    for (auto [Level, L] : llvm::enumerate(Loops)) {
      Text Size = "(long long)(" + X.spell(Sizes.Arguments[Level].Value) + ")";
      std::tie(Headers[Level], Headers[Loops.size() + Level]) =
          D.Name == "tile" ? tileHeaders(L, Size) : stripeHeaders(L, Size);
    }
    finish(nest(Headers));
  }

  std::optional<uint64_t> constantTrips(const Loop &L) const {
    auto Value = [&](const Operand &E) -> std::optional<int64_t> {
      std::optional<llvm::APSInt> Found =
          E ? constantValue(E.Value, X.File.AST) : std::nullopt;
      return Found ? Found->tryExtValue() : std::nullopt;
    };
    std::optional<int64_t> First = Value(L.First), Bound = Value(L.Bound);
    std::optional<int64_t> Step = L.LiteralStep ? L.LiteralStep : Value(L.Step);
    if (!First || !Bound || !Step || *Step == 0)
      return std::nullopt;
    return std::abs((*Bound - *First) / *Step) + 1;
  }

  /// The real compiler does the unrolling. Its count is only a limit.
  void unroll() {
    const Clause *Partial = D.named("partial");
    std::optional<uint64_t> Count = UsualUnrolling;
    if (Partial && !Partial->Arguments.empty())
      Count = constant(Partial->Arguments.front(), MostUnrolled);
    else if (D.named("full"))
      Count = C.Function->isDependentContext()
                  ? constantTrips(Loops[0]).value_or(MostUnrolled)
                  : constantTrips(Loops[0]);
    if (!Count && !Partial)
      Report.error(D.Location,
                   "'full' needs a loop with a constant number of iterations");
    bool IsAssociated = isUnderLoopDirective(C) && C.Parent->Body == C.Marker;
    if (IsAssociated && !Partial)
      Report.error(D.Location,
                   "without 'partial', 'omp unroll' leaves no loop for " +
                       C.Parent->Dir->quoted());
    if (Report.failed())
      return;
    std::string Number =
        std::to_string(std::min(Count.value_or(1), MostUnrolled));
    Text Request = "#pragma GCC unroll " + Number;
    if (!IsAssociated)
      return X.replaceByLines(C.DirectiveText, Request);
    auto [Outer, Inner] = tileHeaders(Loops[0], Number);
    finish(Write(R"(
      $outer {
        $request
        $inner
      })",
                 Outer, Request, nest({Inner})));
  }

  void fuse() {
    const auto *Block = dyn_cast<CompoundStmt>(C.Body);
    if (!Block || Block->size() == 0 ||
        !llvm::all_of(Block->body(), llvm::IsaPred<ForStmt>)) {
      Report.error(C.Body->getBeginLoc(),
                   D.quoted() + " must be followed by a block of 'for' loops");
      return;
    }
    ArrayRef<Stmt *> Fused(Block->body_begin(), Block->size());
    if (const Clause *Part = D.named("looprange")) {
      std::optional<uint64_t> First =
          constant(Part->Arguments.front(), Fused.size());
      std::optional<uint64_t> Count =
          First ? constant(Part->Arguments.back(), Fused.size() - *First + 1)
                : std::nullopt;
      if (!Count)
        return;
      Fused = Fused.slice(*First - 1, *Count);
    }
    for (const Stmt *Each : Fused) {
      Construct One = C;
      One.Body = Each;
      if (!read(One, 1))
        return;
    }
    std::string Number = X.Free.get("dp_fused");
    Text Longest = trips(Loops[0]);
    Text Bodies;
    for (const Loop &L : Loops) {
      if (Longest.str() != trips(L).str())
        Longest = Write("($a > $b ? $a : $b)", Longest, trips(L));
      // A `continue` must end only its own loop's part.
      Bodies.addLine(Write(R"(
        if ($k < $trips) do {
          $counter
          $body
        } while (0);)",
                           Number, trips(L), declare(L, Number),
                           X.Out.render(L.Body)));
    }
    Text Code = Write(R"(
      for (long long $k = 0; $k < $longest; $k++) {
        $bodies
      })",
                      Number, Longest, Bodies);
    if (Fused.size() == Block->size())
      return finish(Code);
    X.Out.replace({Loops.front().Header.Begin, Loops.back().Body.End},
                  Code.addLine(finalValues(Loops)));
    X.Out.replace(C.DirectiveText, comment(D.Spelling));
  }

  Expansion &X;
  const Writer &Write;
  Reporter &Report;
  const Construct &C;
  const Directive &D;
  std::vector<Loop> Loops;
};

} // namespace

static bool holdsTransformation(const Construct &C) {
  return llvm::any_of(C.Children, [](const Construct *Child) {
    return Child->is(Leaf::Transform) || holdsTransformation(*Child);
  });
}

/// The inner ones go first, since they make the outer ones' loops.
void expandTransformations(Expansion &X) {
  for (const Construct &C : X.Tree.All)
    if (C.is(Leaf::Transform) && !holdsTransformation(C) &&
        checkClauseValues(C, X.File))
      Transformer(X, C).run();
}

} // namespace depragma::expand
