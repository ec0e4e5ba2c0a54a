//===- Folding.cpp - The values that a compiler could know ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A compiler may find a constant in the user's loop and not in the nest, or the
// other way round. So a value counts as known, unless it comes from a hidden
// input by steps that cannot lose that input, and no test can tell it:
//
//   - any floating-point arithmetic, since the input could be a NaN;
//   - for whole numbers, only adding a term that has other sources.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

namespace depragma::nest {

bool isLiteral(const ExprRef &E) {
  return E->Is == Expr::Kind::Constant ||
         ((E->Is == Expr::Kind::Operator || E->Is == Expr::Kind::Cast) &&
          llvm::all_of(E->Operands, isLiteral));
}

static bool isOrder(const Expr &E) {
  return llvm::is_contained({"<", ">", "<=", ">="}, E.Text);
}

static bool isComparison(const Expr &E) {
  return isOrder(E) || E.Text == "==" || E.Text == "!=";
}

static bool isLogical(const Expr &E) {
  return llvm::is_contained({"!", "&&", "||"}, E.Text);
}

static bool isZero(const Expr &E) {
  if (E.Is == Expr::Kind::Cast)
    return isZero(*E.Operands[0]);
  return E.Is == Expr::Kind::Constant &&
         (E.Text.ends_with(")0") ||
          llvm::is_contained({"0", "0.0", "0.0f"}, E.Text));
}

static bool isNotZero(const ExprRef &E) {
  if (E->Is == Expr::Kind::Constant)
    return !isZero(*E);
  return E->Type->isRealFloatingType() && isLiteral(E) &&
         (E->Operands.size() == 1 || E->Text == "*" || E->Text == "/") &&
         llvm::all_of(E->Operands, isNotZero);
}

static bool isFraction(const ExprRef &E) {
  const llvm::StringRef Text = E->Text;
  return E->Type->isRealFloatingType() && isLiteral(E) &&
         (Text == "/" ||
          (E->Is == Expr::Kind::Constant && !Text.rtrim('f').ends_with(".0")));
}

/// Whether an iteration overwrites a value that it got from the one before.
static bool resetsVariable(const Stmt &Loop) {
  const VariableUse All(Loop.Body);
  bool Result = false;
  forEachStmt(Loop.Body, [&](const Stmt &S) {
    Result |= S.Target && S.Target->Is == Expr::Kind::Variable &&
              !All.Declared.contains(S.Target->Variable) &&
              !VariableUse(S).Read.contains(S.Target->Variable);
  });
  return Result;
}

Folding::Folding(const Draft &D, const Subject &From)
    : D(D), AST(From.file().AST), Given(From), Elements(accessesIn(D.Code)) {
  forEachStmt(D.Code, [&](const Stmt &S) {
    if (S.Target)
      (S.Target->Is == Expr::Kind::Load ? Stores[S.Target->Element.Array]
                                        : Values[S.Target->Variable])
          .push_back(S.Value.get());
    if (S.Is == Stmt::Kind::For && resetsVariable(S))
      Peeled.insert(S.Counter);
  });
  forEachExpr(D.Code, [&](const Expr &E, bool) {
    if (E.Is == Expr::Kind::Operator && isOrder(E) &&
        E.Operands[0]->Type->isRealFloatingType())
      Orders.push_back(&E);
    // GCC bounds a loop by the lengths of its arrays, and then unrolls it.
    if (E.Is == Expr::Kind::Call && !isExactFunction(E.Text) &&
        !From.isForClang())
      llvm::copy(llvm::seq<SymbolId>(D.Symbols.size()),
                 std::inserter(Peeled, Peeled.end()));
  });
  for (bool Learnt = true; Learnt;) {
    Held.settle(D, [&](const Expr &E) { return of(E); });
    const std::pair Before(Tested, Revealed);
    forEachExpr(D.Code, [&](const Expr &E, bool) { noteTests(E); });
    forEachStmt(D.Code, [&](const Stmt &S) {
      if (S.Is == Stmt::Kind::If)
        noteEqual(*S.Value, Known::AsZero);
    });
    Learnt = Before != std::pair(Tested, Revealed);
  }
}

/// Looks through the variables that get just one value.
const Expr *Folding::defined(const Expr *E) const {
  while (isAssigned(*E) && Values.at(E->Variable).size() == 1 &&
         !D.Variables[E->Variable].IsReturned)
    E = Values.at(E->Variable).front();
  return E;
}

/// Whether a compiler may find that the two are the same value.
bool Folding::areAlike(const Expr &A, const Expr &B) const {
  const Expr &X = *defined(&A), &Y = *defined(&B);
  if (&X == &Y)
    return true;
  if (X.Is != Y.Is || X.Text != Y.Text || X.Variable != Y.Variable ||
      X.Element.Array != Y.Element.Array || X.Value != Y.Value)
    return false;
  return std::ranges::is_permutation(
      X.Operands, Y.Operands,
      [&](const ExprRef &P, const ExprRef &Q) { return areAlike(*P, *Q); });
}

/// Under `if (k == 3)`, a compiler knows `k`, and what `k` was computed from.
void Folding::noteEqual(const Expr &E, Known Other) {
  if (Other < Known::AsZero || isComparison(E) || isLogical(E) ||
      E.Is == Expr::Kind::Constant)
    return;
  const bool IsWhole =
      E.Type->isIntegerType() || untested(E) == Known::IfCancelled;
  const Known Value = IsWhole ? Known::AsAnything : Other;
  if (Known &Old = Tested[&E];
      std::exchange(Old, std::max(Old, Value)) >= Value)
    return;
  llvm::copy(E.Value.symbols(), std::inserter(Revealed, Revealed.end()));
  if (isAssigned(E))
    for (const Expr *Each : Values[E.Variable])
      noteEqual(*Each, Value);
  if (E.Is == Expr::Kind::Load && isFollowed(E.Element))
    for (const Expr *Each : Stores[E.Element.Array])
      noteEqual(*Each, Value);
  for (const ExprRef &Operand : E.Operands)
    if (E.Type->isIntegerType()
            ? Operand->Type->isIntegerType()
            : IsWhole || E.Operands.size() != 2 || E.Text.starts_with("fm"))
      noteEqual(*Operand, Value);
}

void Folding::noteTests(const Expr &E) {
  if (E.Is == Expr::Kind::Test)
    llvm::copy(E.Value.symbols(), std::inserter(Revealed, Revealed.end()));
  // Two bounds leave one floating-point number only if they are the same.
  const auto Encloses = [&](const Expr &Operand, const ExprRef &Bound) {
    return llvm::any_of(Orders, [&](const Expr *Other) {
      return Other != &E && llvm::any_of(llvm::seq(2), [&](int Side) {
               const ExprRef &Second = Other->Operands[1 - Side];
               return areAlike(Operand, *Other->Operands[Side]) &&
                      (E.Text.size() > 1 || Other->Text.size() > 1) &&
                      !(isNotZero(Bound) && isZero(*Second)) &&
                      !(isZero(*Bound) && isNotZero(Second));
             });
    });
  };
  for (const auto [Side, Operand] : llvm::enumerate(E.Operands)) {
    if (isLogical(E) || (E.Text == "?" && Side == 0) ||
        (E.Is == Expr::Kind::Cast && E.Type->isBooleanType()))
      noteEqual(*Operand, Known::AsZero);
    if (!isComparison(E))
      continue;
    const ExprRef &Other = E.Operands[1 - Side];
    if (Operand->Type->isIntegerType() || of(*Operand) == Known::IfCancelled)
      noteEqual(*Operand, Known::AsAnything);
    else if (!isOrder(E) || Encloses(*Operand, Other))
      noteEqual(*Operand, of(*Other));
  }
}

/// Whether a compiler cannot unroll the loop of `Counter` completely.
bool Folding::isLong(SymbolId Counter) const {
  constexpr int64_t NeverUnrolled = 1024;
  const Polynomial Trips = D.trips(Counter);
  // As for `n % 4`.
  const bool MayBeBounded = llvm::any_of(Trips.symbols(), [&](SymbolId S) {
    return D.Symbols[S].isDerived() && Trips != Polynomial::symbol(S);
  });
  return (!MayBeBounded && isHidden(Trips, /*InEachIteration=*/false)) ||
         Trips.asConstant().value_or(0) >= NeverUnrolled;
}

bool Folding::isHidden(const Polynomial &P, bool InEachIteration) const {
  const auto Is = [&](const Polynomial &Part) {
    return isHidden(Part, InEachIteration);
  };
  return llvm::any_of(P.symbols(), [&](SymbolId S) {
    const Symbol &Each = D.Symbols[S];
    if (InEachIteration && Revealed.contains(S))
      return false;
    switch (Each.Is) {
    case Symbol::Kind::Input:
      return !D.Flags.contains(S) && Given.isHidden(Each.Value);
    case Symbol::Kind::Begin:
    case Symbol::Kind::End:
      return true;
    case Symbol::Kind::Quotient:
      return Is(Each.A) || Is(Each.B);
    case Symbol::Kind::Choice:
    case Symbol::Kind::Clamped:
      return Is(Each.Then) && Is(Each.Else);
    case Symbol::Kind::Remainder:
      return Is(Each.Then);
    case Symbol::Kind::Counter:
      return Is(Each.A) ||
             (isLong(S) && !(InEachIteration &&
                             (Peeled.contains(S) ||
                              (!D.trips(S).asConstant() && !Is(D.trips(S))))));
    default:
      return false;
    }
  });
}

/// Whether a compiler can trace the element to a store. It cannot from one long
/// loop to another.
bool Folding::isFollowed(const Access &A) const {
  return llvm::any_of(Elements, [&](const auto &Each) {
    const auto &[Stored, IsWritten] = Each;
    return IsWritten && Stored.Array == A.Array &&
           llvm::none_of((Stored.Index - A.Index).symbols(), [&](SymbolId S) {
             return D.isCounter(S) && isLong(S) && !Revealed.contains(S);
           });
  });
}

void Folding::addSources(const Expr &E, std::set<const Expr *> &All) const {
  const Expr &Value = *defined(&E);
  if (!All.insert(&Value).second)
    return;
  for (const ExprRef &Operand : Value.Operands)
    addSources(*Operand, All);
  if (isAssigned(Value))
    for (const Expr *Each : Values.at(Value.Variable))
      addSources(*Each, All);
}

/// The symbols in `P`, and those that they are computed from.
static void addSymbols(const Polynomial &P, const Nest &Of,
                       std::set<SymbolId> &All) {
  for (const SymbolId S : P.symbols())
    if (All.insert(S).second)
      for (const Polynomial *Part : Of.Symbols[S].operands())
        if (Part != &Of.Symbols[S].B || !Of.isCounter(S))
          addSymbols(*Part, Of, All);
}

/// Whether the two operands of `E` may have a source in common.
bool Folding::mayCancel(const Expr &E) const {
  if (E.Operands.size() != 2 || llvm::any_of(E.Operands, isLiteral))
    return false;
  std::set<const Expr *> Sources[2];
  std::set<SymbolId> Symbols[2];
  bool IsCarried = false;
  for (const int Side : {0, 1}) {
    addSources(*E.Operands[Side], Sources[Side]);
    for (const Expr *Each : Sources[Side]) {
      // A compiler relates an integer that counts to the bounds of its loop.
      if (Each->Is == Expr::Kind::Load
              ? isFollowed(Each->Element)
              : isAssigned(*Each) && Each->Type->isIntegerType())
        return true;
      IsCarried |= isAssigned(*Each);
      addSymbols(Each->Value, D, Symbols[Side]);
    }
  }
  const auto MayBeOne = [&](const Expr *A, const Expr *B) {
    return A->Is == Expr::Kind::Load && B->Is == A->Is &&
           A->Element.Array == B->Element.Array &&
           (IsCarried ||
            (A->Element.Index - B->Element.Index).asConstant().value_or(0) ==
                0);
  };
  return std::ranges::find_first_of(Symbols[0], Symbols[1]) !=
             Symbols[0].end() ||
         std::ranges::find_first_of(Sources[0], Sources[1], MayBeOne) !=
             Sources[0].end();
}

/// For an operator whose least known operand is a whole number.
Known Folding::ofWhole(const Expr &E, llvm::ArrayRef<Known> Parts) const {
  const bool Adds = E.Text == "+" || E.Text == "-";
  if (E.Type->isIntegerType()) {
    const clang::QualType Source = E.Operands[0]->Type;
    const bool Widens = E.Is == Expr::Kind::Cast && Source->isIntegerType() &&
                        AST.getIntWidth(E.Type) >= AST.getIntWidth(Source);
    return Widens || (Adds && !mayCancel(E)) ? Known::IfCancelled
                                             : Known::AsAnything;
  }
  if (E.Text != "*" && mayCancel(E))
    return Known::AsAnything;
  for (const auto [Side, Part] : llvm::enumerate(Parts))
    if ((E.Text == "*" || (E.Text == "/" && Side == 0)) &&
        Part >= Known::AsZero && !isNotZero(E.Operands[Side]))
      return Known::AsZero;
  return E.Text == "/" || llvm::any_of(E.Operands, isFraction)
             ? Known::Never
             : Known::IfCancelled;
}

Known Folding::ofOperator(const Expr &E) const {
  const llvm::StringRef Name = E.Text;
  // A compiler may take the two outcomes of a test apart.
  if (isComparison(E) || isLogical(E))
    return Known::AsAnything;
  llvm::SmallVector<Known, 3> Parts;
  for (const ExprRef &Operand : llvm::drop_begin(E.Operands, Name == "?"))
    Parts.push_back(of(*Operand));
  const auto [Least, Most] = std::ranges::minmax(Parts);
  if (Name == "?" || Name.starts_with("fm"))
    return Most;
  if (Name.starts_with("copysign"))
    return Parts[0];
  if (Least == Known::IfCancelled)
    return ofWhole(E, Parts);
  if (E.Type->isIntegerType() &&
      (Least == Known::Never ||
       (E.Is != Expr::Kind::Cast && Name != "+" && Name != "-" && Name != "*")))
    return Known::AsAnything;
  if (Least != Known::AsZero)
    return Least;
  const bool KeepsZero = E.Is != Expr::Kind::Call || isExactFunction(Name);
  return Name == "*" || (Name == "/" && Parts[0] == Known::AsZero) ? Least
         : KeepsZero ? Most
                     : Known::AsAnything;
}

Known Folding::untested(const Expr &E) const {
  if (E.Is == Expr::Kind::Constant)
    return isZero(E) ? Known::AsZero : Known::AsAnything;
  if (E.Type->isBooleanType())
    return Known::AsAnything;
  const Known Unknown =
      E.Type->isIntegerType() ? Known::IfCancelled : Known::Never;
  switch (E.Is) {
  case Expr::Kind::Integer:
    return isHidden(E.Value, /*InEachIteration=*/true) ? Unknown
                                                       : Known::AsAnything;
  case Expr::Kind::Test:
  case Expr::Kind::Every:
    return Known::AsAnything;
  case Expr::Kind::Variable: {
    const SiteCode &Input = D.Variables[E.Variable].Value;
    return Input.empty() || Given.isHidden(Input)
               ? std::max(Held.of(E), Unknown)
               : Known::AsAnything;
  }
  case Expr::Kind::Load: {
    const Access &A = E.Element;
    return std::max(
        {Unknown, isFollowed(A) ? Held.of(E) : Known::Never,
         Given.ofElement(D.Arrays[A.Array],
                         isHidden(A.Index, /*InEachIteration=*/false) ||
                             isHidden(A.Row, /*InEachIteration=*/false))});
  }
  default:
    return ofOperator(E);
  }
}

Known Folding::of(const Expr &E) const {
  Known Most = untested(E);
  for (const auto &[Other, As] : Tested)
    if (As > Most && areAlike(E, *Other))
      Most = As;
  return Most;
}

} // namespace depragma::nest
