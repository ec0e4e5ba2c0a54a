//===- Transform.cpp - Loop transformations -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp reverse                 const long long dp_i_trips = n;
//   for (int i = 0; i < n; i++)   -->   for (k = dp_i_trips - 1; k >= 0; k--) {
//     ...                                 int i = k; ...
//
// The new loops count iterations from 0, and are in canonical form so that
// another directive can apply to them. The values that they need are then
// declared before the outermost such directive.
//
//===----------------------------------------------------------------------===//

#include "Iterations.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/Uses.h"
#include "depragma/Frontend/MacroState.h"
#include "depragma/Plan/Rules.h"
#include "depragma/Plan/Structure.h"

using namespace clang;

namespace depragma::expand {

/// GCC takes no larger count.
static constexpr uint64_t MostUnrolled = 65534;
static constexpr uint64_t UsualUnrolling = 4;

/// The outermost of the directives that apply to the loops which `C` makes.
static const Construct &outermostOver(const Construct &C) {
  const Construct *Top = &C;
  while (Top->Parent && Top->Parent->Body == Top->Marker &&
         (Top->Parent->Dir->AppliesTo == Association::Loop ||
          Top->Parent->DirectiveText == Top->DirectiveText))
    Top = Top->Parent;
  return *Top;
}

namespace {

class Transformer {
public:
  Transformer(Expansion &X, const Construct &C)
      : X(X), Write(X.Write), Report(X.File.Report), C(C), D(*C.Dir) {}

  void run() {
    if (D.Name == "fuse")
      return fuse();
    const Clause *Shape = D.find(ClauseKind::Shape);
    if (!checkStatement(C, X.Tree, Report) ||
        !read(C, associatedLoops(C, X.File.AST)))
      return;
    if (D.Name == "unroll")
      unroll();
    else if (D.Name == "reverse")
      finish(nest({Write("for (long long $k = $trips - 1; $k >= 0; $k--)",
                         Loops[0].name("at"), Loops[0].trips())}));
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
      Innermost = L;
      if (D.Name == "unroll" && !isUnderLoopDirective(C))
        return true;
      if (isUnderLoopDirective(C) && isListedAsLast(L))
        return Report.unsupported(
            D.Location, "the last value of a transformed loop's counter");
      fixMacros(L.Header);
      bool NamesValues =
          canDeclareBefore() && !(Top.nearest(Leaf::Target) &&
                                  isUnderLoopDirective(C) && canRepeat(L));
      if (!NamesValues && !canRepeat(L))
        return Report.unsupported(
            L.Statement->getBeginLoc(),
            D.quoted() + " here, on a loop whose header has side effects or "
                         "reads its counter's earlier value,");
      Loops.emplace_back(X, L, NamesValues ? &SetUp : nullptr);
    }
    return true;
  }

  /// A header's parts are repeated before and after the loops' bodies, so its
  /// macros are expanded if they could give other tokens there.
  void fixMacros(Range Header) const {
    if (takesCounter(X.File, Header))
      X.InTheWay.Counters.insert(C.OuterFunction);
    else if (!macroEffects(X.File, Top.whole()).empty())
      for (const TokenLog::Entry &E : X.File.Log.entries(Header))
        X.InTheWay.Macros.insert_range(
            X.File.Log.macrosAround(E.Tok.getLocation()));
  }

  /// Whether `Test` holds for each directive from `C` out to `Top`.
  bool allOver(llvm::function_ref<bool(const Construct &)> Test) const {
    for (const Construct *Each = &C; Each != Top.Parent; Each = Each->Parent)
      if (!Test(*Each))
        return false;
    return true;
  }

  /// Whether variables before `Top` would have the values that the loops see,
  /// and could be used with no clause.
  bool canDeclareBefore() const {
    return !isUnderLoopDirective(Top) && allOver([](const Construct &Each) {
      return !Each.is(Leaf::Target) && !Each.is(Leaf::Teams) &&
             !Each.Dir->find(ClauseKind::Default);
    });
  }

  /// Whether the header's expressions can be evaluated again in each iteration.
  bool canRepeat(const Loop &L) const {
    return llvm::none_of(
        ArrayRef{L.First, L.Bound, L.Step}, [&](const Operand &E) {
          return E && (E.Value->HasSideEffects(
                           X.File.AST, /*IncludePossibleEffects=*/false) ||
                       llvm::any_of(
                           collectUses(E.Value, X.Tree).Uses,
                           [&](const Use &U) { return U.Decl == L.Counter; }));
        });
  }

  /// Whether one thread runs the new loops in order.
  bool isOnlyTransformed() const {
    return !isUnderLoopDirective(Top) && allOver([](const Construct &Each) {
      return Each.is(Leaf::Transform);
    });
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

  /// Gives the user's counter its value for the iteration `Number`. A new
  /// variable stands in for it, unless the body could tell them apart.
  Text setCounter(const Iterations &L, const Text &Number) const {
    const ValueDecl *Counter = L.Form.Counter;
    if (!L.Form.DeclaresCounter && isOnlyTransformed() &&
        X.Facts.of(C).isExposed(Counter))
      return Write("$counter = $value;", L.counter(), L.valueAt(Number));
    if (!L.Form.DeclaresCounter && L.counter().str() != Counter->getName())
      Report.unsupported(L.Form.Statement->getBeginLoc(),
                         "a qualified name for the counter of a transformed "
                         "loop that is shared out");
    return Write("__attribute__((__unused__)) $declaration = $value;",
                 L.declarator(Counter->getName()), L.valueAt(Number));
  }

  /// The innermost body under `Headers`.
  Text nest(ArrayRef<Text> Headers) const {
    Text Code;
    for (const Iterations &L : Loops)
      Code.addLine(setCounter(L, L.name("at")));
    Code = Write(R"(
      $header {
        $counters
        $body
      })",
                 Headers.back(), Code, X.Out.render(Innermost.Body));
    for (const Text &Header : llvm::reverse(Headers.drop_back()))
      Code = Write(R"(
        $header
          $inner)",
                   Header, Code);
    return Code;
  }

  /// A counter that is declared elsewhere ends as it would have.
  Text finalValues() const {
    Text Code;
    std::vector<Text> Reached;
    for (const Iterations &L : Loops) {
      if (!L.Form.DeclaresCounter && isOnlyTransformed())
        Code.addLine(Write(
            "$test$counter = $value;",
            Reached.empty() ? Text() : "if (" + join(Reached, " && ") + ") ",
            L.counter(),
            L.valueAt(Write("($trips > 0 ? $trips : 0)", L.trips()))));
      if (D.Name != "fuse")
        Reached.push_back(L.trips() + " > 0");
    }
    return Code;
  }

  void finish(const Text &Code) const {
    Text After = finalValues();
    bool NeedsBlock = !SetUp.empty() || !After.empty();
    if (NeedsBlock && &Top == &C)
      return X.replaceConstruct(C,
                                Write(R"(
        { $directive
          $setup
          $loops
          $after
        })",
                                      comment(D.Spelling), SetUp, Code, After));
    X.replaceConstruct(C, Text(comment(D.Spelling)).addLine(Code));
    if (NeedsBlock)
      X.enclose(Top, SetUp, After);
  }

  Text wholeHeader(const Iterations &L) const {
    return Write("for (long long $k = 0; $k < $trips; $k++)", L.name("at"),
                 L.trips());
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
  std::pair<Text, Text> tileHeaders(const Iterations &L,
                                    const Text &Size) const {
    std::string Tile = L.name("block");
    return {Write("for (long long $tile = 0; $tile < $trips; $tile += $size)",
                  Tile, L.trips(), Size),
            Write("for (long long $k = $tile; $k < ($tile + $size < $trips ? "
                  "$tile + $size : $trips); $k++)",
                  L.name("at"), Tile, Size, L.trips())};
  }

  std::pair<Text, Text> stripeHeaders(const Iterations &L,
                                      const Text &Size) const {
    std::string Offset = L.name("offset");
    return {Write("for (long long $offset = 0; $offset < $size; $offset++)",
                  Offset, Size),
            Write("for (long long $k = $offset; $k < $trips; $k += $size)",
                  L.name("at"), Offset, L.trips(), Size)};
  }

  void tile(const Clause &Sizes) {
    std::vector<Text> Headers(2 * Loops.size());
    for (auto [Level, L] : llvm::enumerate(Loops)) {
      const Expression &Given = Sizes.Arguments[Level].Value;
      Text Size = "(long long)(" + X.spell(Given) + ")";
      if (!constantValue(C[Given], X.File.AST) && canDeclareBefore()) {
        std::string Name = X.Free.fresh(L.name("size"));
        SetUp.addLine(Write("const long long $name = $size;", Name, Size));
        Size = Name;
      }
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
    const Clause *Partial = D.find(ShapeKind::Partial);
    std::optional<uint64_t> Count = UsualUnrolling;
    if (Partial && !Partial->Arguments.empty())
      Count = constant(Partial->Arguments.front(), MostUnrolled);
    else if (D.find(ShapeKind::Full))
      Count = C.Function->isDependentContext()
                  ? constantTrips(Innermost).value_or(MostUnrolled)
                  : constantTrips(Innermost);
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
    if (const Clause *Part = D.find(ShapeKind::Looprange)) {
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
    Text Longest = Loops[0].trips();
    Text Bodies;
    for (const Iterations &L : Loops) {
      if (Longest.str() != L.trips().str())
        Longest = Write("($a > $b ? $a : $b)", Longest, L.trips());
      // A `continue` must end only its own loop's part.
      Bodies.addLine(Write(R"(
        if ($k < $trips) do {
          $counter
          $body
        } while (0);)",
                           Number, L.trips(), setCounter(L, Number),
                           X.Out.render(L.Form.Body)));
    }
    Text Code = Write(R"(
      for (long long $k = 0; $k < $longest; $k++) {
        $bodies
      })",
                      Number, Longest, Bodies);
    if (Fused.size() == Block->size())
      return finish(Code);
    X.Out.replace({Loops.front().Form.Header.Begin, Innermost.Body.End},
                  SetUp.addLine(Code).addLine(finalValues()));
    X.Out.replace(C.DirectiveText, comment(D.Spelling));
  }

  Expansion &X;
  const Writer &Write;
  Reporter &Report;
  const Construct &C;
  const Directive &D;
  const Construct &Top = outermostOver(C);
  std::vector<Iterations> Loops;
  /// The last loop that was read.
  Loop Innermost;
  /// Declares the values that the new loops use.
  Text SetUp;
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
