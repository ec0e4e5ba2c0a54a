//===- ReadBorders.cpp - Subscripts that are clamped or wrap around -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Such a subscript gets a symbol with a known range. Away from an array's
// borders it is a plain one: `(i + 1) % n` is `i + 1` while that is less than
// n. `separateInteriors` later gives that case a branch of its own.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"

using namespace llvm;

namespace depragma::nest {

bool Draft::isClamped(const Polynomial &P) const {
  return any_of(P.symbols(), [&](SymbolId S) { return Interior.contains(S); });
}

Polynomial Draft::inInterior(const Polynomial &P,
                             std::vector<Comparison> &Tests) const {
  return P.substitute([&](SymbolId S) {
    const auto Found = Interior.find(S);
    if (Found == Interior.end())
      return Polynomial::symbol(S);
    for (const Comparison &New : Found->second.second)
      if (none_of(Tests, [&](const Comparison &Old) {
            return Old.Gap == New.Gap && Old.Relation == New.Relation;
          }))
        Tests.push_back(New);
    return Found->second.first;
  });
}

Polynomial Reader::choice(const Comparison &Test, const Polynomial &Then,
                          const Polynomial &Else) {
  if (const std::optional<int64_t> Gap = Test.Gap.asConstant())
    return (Test.Relation == ">=" ? *Gap >= 0
                                  : (*Gap == 0) == (Test.Relation == "=="))
               ? Then
               : Else;
  for (const auto [Number, Each] : enumerate(D.Symbols))
    if (Each.Is == Symbol::Kind::Choice && Each.Test == Test.Gap &&
        Each.Relation == Test.Relation && Each.Then == Then &&
        Each.Else == Else)
      return Polynomial::symbol(Number);
  return addSymbol({"limit",
                    Symbol::Kind::Choice,
                    {},
                    0,
                    0,
                    0,
                    Test.Gap,
                    Then,
                    Else,
                    Test.Relation});
}

/// The least and the greatest value that `P` can have where `Test` holds.
std::pair<Polynomial, Polynomial> Reader::rangeWhere(const Comparison &Test,
                                                     const Polynomial &P) {
  // In `v < a ? a : v > b ? b : v`, the outer test bounds the inner choice too.
  if (const std::vector<SymbolId> Named = P.symbols();
      Named.size() == 1 && P == Polynomial::symbol(Named[0]) &&
      D.Symbols[Named[0]].Is == Symbol::Kind::Clamped &&
      !names(Test.Gap, Named[0])) {
    const Symbol Inner = D.Symbols[Named[0]];
    const auto [ThenLow, ThenHigh] = rangeWhere(Test, Inner.Then);
    const auto [ElseLow, ElseHigh] = rangeWhere(Test, Inner.Else);
    return {greater(Inner.A, lesser(ThenLow, ElseLow)),
            lesser(Inner.B - 1, greater(ThenHigh, ElseHigh))};
  }
  Prover Proof(D);
  Polynomial Low = Proof.least(P), High = Proof.greatest(P);
  D.Conditions.merge(Proof.Conditions);
  for (const int64_t Sign : {1, -1}) {
    // The value of P where the gap is 0.
    const Polynomial Edge = P - Test.Gap * Sign;
    if (D.hasCounter(Edge))
      continue;
    if (Test.Relation == "==")
      return {Edge, Edge};
    if (Test.Relation == "!=")
      return {choice({Low - Edge, "=="}, Low + 1, Low),
              choice({High - Edge, "=="}, High - 1, High)};
    (Sign > 0 ? Low : High) = Edge;
  }
  return {Low, High};
}

std::optional<Form> Reader::chosen(const Value &Condition, const Value &Then,
                                   const Value &Else) {
  if (!Condition.Tested || !Then.Known || !Else.Known || failed())
    return std::nullopt;
  Comparison Test = *Condition.Tested;
  Polynomial Usual = Then.Known->Value, Other = Else.Known->Value;
  Form Result{{}, Then.Known->Wraps || Else.Known->Wraps, Test.Assumed};
  append_range(Result.Assumed, Then.Known->Assumed);
  append_range(Result.Assumed, Else.Known->Assumed);
  if (!D.hasCounter(Test.Gap)) {
    if (D.hasCounter(Usual) || D.hasCounter(Other))
      return std::nullopt;
    Result.Value = choice(Test, Usual, Other);
    return Result;
  }
  // The usual branch is the plainer one of those that move with the counters.
  const auto Rank = [&](const Polynomial &P, const Comparison &Where) {
    return std::tuple(!D.hasCounter(P),
                      Where.Relation == "==", P.symbols().size(),
                      !P.terms().empty() && P.leadingTerm().second < 0);
  };
  if (Rank(Other, Test.negated()) < Rank(Usual, Test)) {
    std::swap(Usual, Other);
    Test = Test.negated();
  }
  // A test that is the same in all lanes must make the value so too.
  if (!D.hasCounter(Usual) || Test.Relation == "==" || D.isClamped(Other) ||
      any_of(seq<SymbolId>(D.Symbols.size()), [&](SymbolId S) {
        return D.Symbols[S].Is == Symbol::Kind::Counter &&
               !names(Test.Gap, S) && (names(Usual, S) || names(Other, S));
      }))
    return std::nullopt;
  const auto [Low, High] = rangeWhere(Test, Usual);
  const auto [OtherLow, OtherHigh] = rangeWhere(Test.negated(), Other);
  const Polynomial First = lesser(Low, OtherLow);
  const Polynomial Last = greater(High, OtherHigh);
  std::vector<Comparison> Tests;
  const Polynomial Gap = D.inInterior(Test.Gap, Tests);
  Tests.push_back({Gap, Test.Relation});
  const Polynomial Inside = D.inInterior(Usual, Tests);
  if (First.isLost() || Last.isLost() || !isAffine(Gap) || !isAffine(Inside))
    return std::nullopt;
  Result.Value = addSymbol({"",
                            Symbol::Kind::Clamped,
                            {},
                            0,
                            First,
                            Last + 1,
                            Test.Gap,
                            Usual,
                            Other,
                            Test.Relation});
  D.Interior[D.Symbols.size() - 1] = {Inside, Tests};
  return Result;
}

std::optional<Form> Reader::remainder(const Form &A, const Form &B) {
  constexpr int64_t ShortestPeriod = 32;
  if (D.hasCounter(B.Value) || D.isClamped(A.Value) || B.Value.isLost() ||
      B.Value.asConstant().value_or(ShortestPeriod) < ShortestPeriod ||
      B.Value.leadingTerm().second < 0)
    return std::nullopt;
  // As in `(i - 1 + n) % n`.
  const Polynomial Fixed = A.Value.substitute(
      [&](SymbolId S) { return D.isCounter(S) ? 0 : Polynomial::symbol(S); });
  const Polynomial Usual =
      A.Value - B.Value * Fixed.divide(B.Value).first.asConstant().value_or(0);
  // The last assumption leaves alone an index that goes round many times.
  Form Result{addSymbol({"",
                         Symbol::Kind::Remainder,
                         {},
                         0,
                         0,
                         B.Value,
                         0,
                         A.Value,
                         B.Value}),
              false,
              {A.Value, B.Value - 1, B.Value * 3 - Usual * 2}};
  append_range(Result.Assumed, A.Assumed);
  append_range(Result.Assumed, B.Assumed);
  D.Interior[D.Symbols.size() - 1] = {
      Usual, {{Usual, ">="}, {B.Value - 1 - Usual, ">="}}};
  return Result;
}

/// The statement, without any braces around just that.
static const clang::Stmt *alone(const clang::Stmt *S) {
  const auto *List = dyn_cast_if_present<clang::CompoundStmt>(S);
  return List && List->size() == 1 && !List->hasStoredFPFeatures()
             ? alone(List->body_front())
             : S;
}

static bool isPlainIf(const clang::IfStmt *If) {
  return If && !If->getInit() && !If->getConditionVariable() &&
         !If->isConstexpr() && !If->isConsteval();
}

/// The variable that each branch of `S` assigns once, if it is the same one.
static const clang::Expr *adjustedBy(const clang::Stmt *S,
                                     const clang::ASTContext &AST) {
  if (const auto *Set = dyn_cast<clang::BinaryOperator>(alone(S)))
    return Set->isAssignmentOp() && isa<clang::DeclRefExpr>(Set->getLHS()) &&
                   AST.hasSameType(Set->getLHS()->getType(),
                                   Set->getRHS()->getType()) &&
                   !Set->getRHS()->HasSideEffects(AST)
               ? Set->getLHS()
               : nullptr;
  const auto *If = dyn_cast<clang::IfStmt>(alone(S));
  const clang::Expr *Then =
      isPlainIf(If) ? adjustedBy(If->getThen(), AST) : nullptr;
  const clang::Expr *Else =
      Then && If->getElse() ? adjustedBy(If->getElse(), AST) : Then;
  return Else && namedVariable(Else) == namedVariable(Then) ? Then : nullptr;
}

Value Reader::alternative(const clang::Expr *E) {
  // `?:` would convert it to the type of the other side first.
  return convert(value(E), E->getType(), /*IsWritten=*/true);
}

Value Reader::adjusted(const clang::Stmt *S, const Value &Old) {
  if (!S)
    return Old;
  if (const auto *If = dyn_cast<clang::IfStmt>(alone(S)))
    return choose(
        Old.Code->Type, condition(If->getCond()),
        [&] { return adjusted(If->getThen(), Old); },
        [&] { return adjusted(If->getElse(), Old); });
  const auto *Set = llvm::cast<clang::BinaryOperator>(alone(S));
  const Value Right = alternative(Set->getRHS());
  return Set->isCompoundAssignmentOp()
             ? arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(
                              Set->getOpcode()),
                          Old.Code->Type, Old, Right)
             : Right;
}

bool Reader::adjustment(const clang::IfStmt *If) {
  const clang::Expr *Name = adjustedBy(If, AST);
  if (!Name || !Name->getType()->isIntegerType() ||
      AST.isPromotableIntegerType(Name->getType()))
    return false;
  const QualType T = Name->getType();
  const Place P = place(Name);
  const Slot *Old =
      P.In->Is == Object::Kind::Local ? slotAt(P, T, false) : nullptr;
  if (!Old || Old->Scope != Scope || Old->Counts || !Old->Number.Known)
    return false;
  store(P, T, adjusted(If, load(P, T)));
  return true;
}

bool onlyReturns(ArrayRef<const clang::Stmt *> All) {
  if (All.empty())
    return false;
  const clang::Stmt *First = alone(All.front());
  if (const auto *Return = dyn_cast<clang::ReturnStmt>(First))
    return Return->getRetValue() != nullptr;
  const auto *If = dyn_cast<clang::IfStmt>(First);
  return isPlainIf(If) && onlyReturns(If->getThen()) &&
         (If->getElse() ? onlyReturns(If->getElse())
                        : onlyReturns(All.drop_front()));
}

Value Reader::returned(ArrayRef<const clang::Stmt *> All, QualType T) {
  const auto *If = dyn_cast<clang::IfStmt>(alone(All.front()));
  if (!If)
    return alternative(
        llvm::cast<clang::ReturnStmt>(alone(All.front()))->getRetValue());
  return choose(
      T, condition(If->getCond()), [&] { return returned(If->getThen(), T); },
      [&] {
        return If->getElse() ? returned(If->getElse(), T)
                             : returned(All.drop_front(), T);
      });
}

} // namespace depragma::nest
