//===- ReadLoops.cpp - The loops inside a nest ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A counted loop goes up by ones, whatever the user's does:
//
//   for (k = n - 1; k >= 0; k--)  -->  For k_number from 0 to n,
//                                      where k is n - 1 - k_number
//
// A short one with constant bounds is written out. Any other loop is a `While`.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace depragma::nest {

/// The most iterations that are written out to save a loop, and the most that
/// are written out to turn a local array into variables.
static constexpr int64_t ShortLoop = 5, ShortArray = 16;
static constexpr size_t ShortCode = 64;

static bool mayJump(const clang::Stmt *S, bool InInnerLoop) {
  if (!S)
    return false;
  if (isa<clang::ReturnStmt>(S) || (!InInnerLoop && isa<clang::BreakStmt>(S)))
    return true;
  InInnerLoop |= isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt,
                     clang::DoStmt>(S);
  return any_of(S->children(), [&](const clang::Stmt *Child) {
    return mayJump(Child, InInnerLoop);
  });
}

bool mayLeave(const clang::Stmt *S) { return mayJump(S, false); }

void Reader::iteration(const clang::Stmt *Body,
                       std::optional<unsigned> Looping) {
  const unsigned Continuing = newFlag("continuing");
  Frames.back().Loops.push_back({Looping, Continuing});
  statements(Body);
  Frames.back().Loops.pop_back();
  Cleared.erase(Continuing);
}

void Reader::bindCounter(const Place &Counter, QualType T,
                         const Polynomial &Count, const clang::Stmt *Loop) {
  Value Now = integer(number(T), Count);
  // A literal could let the compiler fold what the user's loop computes.
  if (Count.asConstant())
    Now = named(Now, Counter.Name);
  Counter.In->Slots[0] = {
      Now, {}, Scope, static_cast<unsigned>(Frames.size()), Loop};
}

void Reader::addFor(const clang::Stmt *Loop, const std::string &Name,
                    const Polynomial &First, const Polynomial &End,
                    function_ref<void(const Polynomial &)> Body) {
  const std::optional<int64_t> Trips = (End - First).asConstant();
  if (Trips && *Trips <= ShortArray && knows(Loop, Lesson::Unrolls)) {
    for (int64_t Number = 0; Number < *Trips; ++Number) {
      // What the body assigns must count as changing, since the bound may use
      // it.
      const SaveAndRestore Own(Scope, ++Scopes);
      Body(First + Number);
    }
    return;
  }
  const Polynomial Counter =
      addSymbol({Name, Symbol::Kind::Counter, {}, 0, First, End});
  Stmt For{.Is = Stmt::Kind::For, .Counter = Counter.symbols().front()};
  LoopOf[For.Counter] = Loop;
  Counters.push_back(For.Counter);
  For.Body = inBlock([&] { Body(Counter); });
  Counters.pop_back();
  size_t Statements = 0;
  forEachStmt(For.Body, [&](const Stmt &) { ++Statements; });
  if (Trips && *Trips <= ShortLoop && !hasLoop(For.Body) &&
      Statements * std::max<int64_t>(*Trips, 1) <= ShortCode)
    learn(Loop, Lesson::Unrolls, "it is too long");
  Out->push_back(std::move(For));
}

/// The constant that `Increment` adds to `Counter`, or 0.
static int64_t stepOf(const clang::Expr *Increment,
                      const clang::ValueDecl *Counter,
                      const clang::ASTContext &AST) {
  const Operation Does = asOperation(Increment);
  if (!Does.assigns() || namedVariable(Does.Left) != Counter)
    return 0;
  if (Does.isStep())
    return Does.Kind == clang::OO_PlusPlus ? 1 : -1;
  const auto By = constantValue(Does.Right, AST);
  if (!By || By->isNegative() || By->getActiveBits() > 24)
    return 0;
  return Does.Kind == clang::OO_PlusEqual    ? By->getExtValue()
         : Does.Kind == clang::OO_MinusEqual ? -By->getExtValue()
                                             : 0;
}

bool Reader::countedLoop(const clang::ForStmt *For) {
  const auto *Declaration =
      dyn_cast_if_present<clang::DeclStmt>(For->getInit());
  const auto *Declared =
      Declaration && Declaration->isSingleDecl()
          ? dyn_cast<clang::VarDecl>(Declaration->getSingleDecl())
          : nullptr;
  const auto *Start =
      dyn_cast_if_present<clang::BinaryOperator>(For->getInit());
  const clang::ValueDecl *Counter = Declared ? Declared : assignedCounter(For);
  const auto *Test = For->getCond()
                         ? dyn_cast<clang::BinaryOperator>(bare(For->getCond()))
                         : nullptr;
  if (!Counter || !Counter->getType()->isIntegerType() ||
      Counter->getType()->isBooleanType() ||
      (Declared ? !Declared->getInit() || Declared->hasAttrs() : !Start) ||
      !Test || !Test->isRelationalOp() ||
      !Test->getLHS()->getType()->isIntegerType() ||
      namedVariable(Test->getLHS()) != Counter || mayLeave(For->getBody()) ||
      knows(Counter, Lesson::KeepsItsScope))
    return false;
  const int64_t Step = stepOf(For->getInc(), Counter, AST);
  const bool Rises =
      Test->getOpcode() == clang::BO_LT || Test->getOpcode() == clang::BO_LE;
  if (Step == 0 || Rises != (Step > 0))
    return false;

  const QualType T = Counter->getType();
  const std::string Name = Counter->getName().str();
  const std::optional<Polynomial> First =
      exactly(value(Declared ? Declared->getInit() : Start->getRHS()));
  const Place Own =
      Declared ? newLocal(Declared, Name, T) : place(Start->getLHS());
  if (Declared)
    Frames.back().Names[Declared] = Own;
  if (Own.In->Is != Object::Kind::Local)
    store(Own, T, zero(T));
  // The counter has no value after the loop, so it may not outlive this block.
  const Slot *Old = slotAt(Own, T, /*MustExist=*/false);
  const bool IsFree = !Old || (Old->Scope == Scope && !Old->Counts);
  if (anyNode(Test->getRHS(),
              [&](const clang::Stmt *S) { return variableAt(S) == Counter; }) ||
      !IsFree || Own.In->Is != Object::Kind::Local || Own.Offset != 0 ||
      Own.Index != 0)
    learn(For, Lesson::IsNotCounted, "a loop's counter is not its own");
  const std::optional<Polynomial> Bound = exactly(value(Test->getRHS()));
  if (!First || !Bound || !isAffine(*First) || !isAffine(*Bound) ||
      (std::abs(Step) > 1 && D.hasCounter(*Bound - *First)))
    learn(For, Lesson::IsNotCounted, "a loop's bounds are not known");
  if (failed() || !First || !Bound)
    return true;

  const bool Includes =
      Test->getOpcode() == clang::BO_LE || Test->getOpcode() == clang::BO_GE;
  const int64_t Sign = Rises ? 1 : -1;
  const Polynomial End = *Bound + (Includes ? Sign : 0);
  // Neither the counter nor its conversion for the test may wrap around.
  const QualType Compared = Test->getLHS()->getType();
  for (const QualType Each : {T, Compared})
    if (Each->isUnsignedIntegerType() || AST.isPromotableIntegerType(Each) ||
        AST.getLangOpts().isSignedOverflowDefined() ||
        (std::abs(Step) > 1 && !AST.hasSameUnqualifiedType(T, Compared)))
      for (Form Reached : {Form{*First}, Form{End + (Step - Sign)}}) {
        assumeFits(Reached, Each);
        append_range(D.Assumed, Reached.Assumed);
      }

  const auto Body = [&](const Polynomial &Count) {
    bindCounter(Own, T, Count, For);
    iteration(For->getBody(), std::nullopt);
  };
  if (Step == 1)
    addFor(For, Name, *First, End, Body);
  else
    addFor(
        For, Name + "_number", 0,
        quotient((End - *First) * Sign + (std::abs(Step) - 1), std::abs(Step)),
        [&](const Polynomial &Number) { Body(*First + Number * Step); });
  Own.In->Slots.erase(0);
  return true;
}

void Reader::generalLoop(const clang::Expr *Condition, const clang::Stmt *Body,
                         const clang::Expr *Increment, bool TestsFirst) {
  const unsigned Looping = newFlag("looping");
  const SaveAndRestore Inside(Conditions, Conditions + 1);
  const auto Tested = [&](function_ref<void()> Then) {
    if (!Condition)
      return Then();
    addIf(condition(Condition).Code, Then, [&] { clearFlag(Looping); });
  };
  const auto Iteration = [&](function_ref<void()> After) {
    iteration(Body, Looping);
    if (mayLeave(Body))
      addIf(flag(Looping), After);
    else
      After();
  };
  Stmt While{Stmt::Kind::While, nullptr, flag(Looping)};
  While.Body = inBlock([&] {
    if (!TestsFirst)
      return Iteration([&] { Tested([] {}); });
    Tested([&] {
      Iteration([&] {
        if (Increment)
          effect(Increment);
      });
    });
  });
  Cleared.erase(Looping);
  Out->push_back(std::move(While));
}

void Reader::forLoop(const clang::ForStmt *For) {
  if (For->getConditionVariable())
    return (void)unknownPlace(For);
  if (!knows(For, Lesson::IsNotCounted) && countedLoop(For))
    return;
  if (For->getInit())
    statement(For->getInit());
  generalLoop(For->getCond(), For->getBody(), For->getInc(), true);
}

void Reader::rangeLoop(const clang::CXXForRangeStmt *For) {
  const clang::Expr *Source = For->getRangeInit();
  const clang::VarDecl *Item = For->getLoopVariable();
  const Place Whole = place(Source);
  const std::optional<Place> First = elementsOf(Whole, Source->getType());
  const QualType T = Item->getType().getNonReferenceType();
  const clang::Expr *Each = Item->getInit()->IgnoreUnlessSpelledInSource();
  if (!First || For->getInit() || mayLeave(For->getBody()) ||
      isa<clang::DecompositionDecl>(Item) || !T.isTriviallyCopyableType(AST) ||
      !AST.hasSameUnqualifiedType(T, Each->getType()))
    return (void)unknownPlace(For);
  const std::string Name = Item->getName().str();
  addFor(For, Name + "_number", 0, lengthOf(Whole, Source->getType()),
         [&](const Polynomial &Number) {
           Place Element = advance(*First, Number);
           if (!Item->getType()->isReferenceType())
             copy(Element = newLocal(Item, Name, T), advance(*First, Number),
                  T);
           Frames.back().Names[Item] = Element;
           iteration(For->getBody(), std::nullopt);
         });
}

} // namespace depragma::nest
