//===- Values.cpp - An expression's value in one iteration ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Samples.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma::check {

/// `Result`, marked as depending on all that `Source` depends on.
static SampleValue dependingOn(SampleValue Result, const SampleValue &Source) {
  Result.IsAssumed |= Source.IsAssumed;
  Result.Varies |= Source.Varies;
  Result.IsOpaque |= Source.IsOpaque;
  return Result;
}

static llvm::hash_code hashOf(const SampleValue &V) {
  return llvm::hash_combine(V.Object, static_cast<uint64_t>(V.Number),
                            static_cast<uint64_t>(V.Number >> 64));
}

/// The unknown value that `Key` stands for. Those that vary are many, so they
/// are spread more widely.
static SampleValue assumed(size_t Key, bool Varies) {
  const size_t Least = size_t{1} << (Varies ? 60 : 29);
  return {Least + (Key % Least), Key, true, Varies, Varies};
}

/// The start of the array or the member `Part` that is at `Whole`.
static SampleValue inside(SampleValue Whole, const void *Part = nullptr) {
  Whole.Object = llvm::hash_combine(hashOf(Whole), Part);
  Whole.Number = 0;
  return Whole;
}

static SampleValue offset(SampleValue Base, const SampleValue &By) {
  if (__builtin_add_overflow(Base.Number, By.Number, &Base.Number))
    return inside(dependingOn(Base, By), &By);
  return dependingOn(Base, By);
}

SampleValue Evaluator::unknown(const Stmt *Place, const void *Of) const {
  llvm::hash_code Key = llvm::hash_combine(Place, Of);
  bool Varies = false;
  for (const LoopIteration &Each : Now.Loops)
    if (Map.isWithin(Place, Each.Loop)) {
      Key = llvm::hash_combine(Key, Each.Ordinal);
      Varies |= Map.isWithin(Each.Loop, View.Region);
    }
  const bool IsInTeam = View.Team && Map.isWithin(Place, View.Team->Body);
  // Each thread has made its own call of a function with an orphaned loop.
  if (IsInTeam ||
      (View.Team && View.Team->is(Leaf::For) && !startsThreads(*View.Team)))
    Key = llvm::hash_combine(Key, View.Thread);
  return assumed(Key, Varies || IsInTeam);
}

SampleValue Evaluator::object(const Expr *Ref, const ValueDecl *Variable) {
  const Stmt *Declaration = Function.declarationOf(Variable);
  if (const Construct *C = Function.copier(Ref, Variable);
      C && !Map.isWithin(Declaration, C->Body))
    return inside(unknown(C->Body, Variable), Variable);
  if (Variable->getType()->isReferenceType())
    if (const Expr *Bound = Function.definition(Ref, Variable).Value)
      return address(Bound);
  if (Function.S.Plans.Facts.isPerThread(Variable) ||
      isa<BindingDecl>(Variable))
    return unknown(Ref);
  if (const auto *AsVar = dyn_cast<VarDecl>(Variable);
      AsVar && AsVar->hasGlobalStorage())
    return assumed(llvm::hash_value(AsVar->getCanonicalDecl()), false);
  return inside(unknown(Declaration, Variable), Variable);
}

SampleValue Evaluator::address(const Expr *E) {
  E = asWritten(E);
  if (const ValueDecl *Variable = variableAt(E))
    return object(E, Variable);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return offset(value(Element->getBase()), value(Element->getIdx()));
  if (const auto *Part = dyn_cast<MemberExpr>(E);
      Part && isa<FieldDecl>(Part->getMemberDecl()) &&
      !Part->getMemberDecl()->getType()->isReferenceType())
    return inside(Part->isArrow() ? value(Part->getBase())
                                  : address(Part->getBase()),
                  Part->getMemberDecl());
  const Operation Op = asOperation(E);
  if (Op.Kind == OO_Star && isa<UnaryOperator>(E))
    return value(Op.Left);
  if (Op.isBinary(OO_Subscript) && isStandardArray(Op.Left))
    return offset(inside(address(Op.Left)), value(Op.Right));
  return unknown(E);
}

/// Memory that an access itself reads is taken to keep its value, since a
/// change would be a race too. An earlier statement may have seen another.
SampleValue Evaluator::load(const Expr *E, const SampleValue &From) const {
  return Depth > 0 ? unknown(E) : assumed(hashOf(From), From.Varies);
}

SampleValue Evaluator::named(const Expr *Ref, const ValueDecl *Variable) {
  for (const LoopIteration &Each : llvm::reverse(Now.Loops))
    if (Each.Counter == Variable && Map.isWithin(Ref, Each.Loop))
      return Each.Value;
  if (Variable->getType().isConstQualified())
    if (std::optional<llvm::APSInt> Number =
            constantValue(Ref, Function.S.File.AST);
        Number && Number->isRepresentableByInt64())
      return {Number->getExtValue()};
  const Definition Last = Function.definition(Ref, Variable);
  if (Variable->getType()->isReferenceType() ||
      (!isAutomatic(Variable) && Last.Place != Ref))
    return load(Ref, object(Ref, Variable));
  if (!Last.Value)
    return unknown(Last.Place, Variable);
  const llvm::SaveAndRestore Nested(Depth, Depth + 1);
  return value(Last.Value);
}

SampleValue Evaluator::call(const CallExpr *Call) {
  const std::string Name = calleeName(Call);
  if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Call);
      Method && Name == "size" &&
      isStandardArray(Method->getImplicitObjectArgument()))
    return load(Call, address(Method->getImplicitObjectArgument()));
  const Construct *C = Function.around(Call);
  while (C && !C->isOutlined())
    C = C->Parent;
  if (!C || C != View.Team || !startsThreads(*C))
    return unknown(Call);
  if (Name == "omp_get_num_threads" || Name == "omp_get_num_teams")
    return assumed(llvm::hash_combine(C, Name), false);
  if (Name ==
      (C->is(Leaf::Parallel) ? "omp_get_thread_num" : "omp_get_team_num"))
    return {.Number = View.Thread, .Varies = true};
  return unknown(Call);
}

/// The operations in which an unknown value's large number stays a stand-in.
static std::optional<WideInteger> ring(BinaryOperatorKind Kind, WideInteger A,
                                       WideInteger B) {
  WideInteger Result = 0;
  const bool Fails = Kind == BO_Add   ? __builtin_add_overflow(A, B, &Result)
                     : Kind == BO_Sub ? __builtin_sub_overflow(A, B, &Result)
                     : Kind == BO_Mul ? __builtin_mul_overflow(A, B, &Result)
                                      : true;
  return Fails ? std::nullopt : std::optional(Result);
}

static std::optional<WideInteger> exact(BinaryOperatorKind Kind, WideInteger A,
                                        WideInteger B) {
  constexpr int Bits = 63;
  switch (Kind) {
  case BO_Div:
  case BO_Rem:
    return B == 0 ? std::nullopt
                  : std::optional(Kind == BO_Div ? A / B : A % B);
  case BO_Shl:
  case BO_Shr:
    return B < 0 || B >= Bits ? std::nullopt
                              : std::optional(Kind == BO_Shl ? A << B : A >> B);
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_Xor:
    return A ^ B;
  default:
    return std::nullopt;
  }
}

SampleValue Evaluator::binary(const BinaryOperator *E) {
  const SampleValue Left = value(E->getLHS()), Right = value(E->getRHS());
  const BinaryOperatorKind Kind = E->getOpcode();
  std::optional<WideInteger> Number = ring(Kind, Left.Number, Right.Number);
  if (!Number && !Left.IsAssumed && !Right.IsAssumed)
    Number = exact(Kind, Left.Number, Right.Number);
  if (!Number)
    return assumed(llvm::hash_combine(Kind, hashOf(Left), hashOf(Right)),
                   Left.Varies || Right.Varies);
  const bool IsAddress = E->getType()->isPointerType();
  const SampleValue &Base =
      E->getLHS()->getType()->isIntegerType() ? Right : Left;
  return dependingOn(dependingOn({*Number, IsAddress ? Base.Object : 0}, Left),
                     Right);
}

SampleValue Evaluator::compute(const Expr *E) {
  const QualType T = E->getType();
  if (T->isArrayType())
    return inside(address(E));
  if (T.isVolatileQualified() ||
      !(T->isIntegralOrEnumerationType() || T->isPointerType()))
    return unknown(E);
  if (const auto *Literal = dyn_cast<IntegerLiteral>(E))
    return {Literal->getValue().getLimitedValue()};
  if (const ValueDecl *Variable = variableAt(E))
    return named(E, Variable);
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_IntegralCast,
                               CK_ArrayToPointerDecay},
                              Cast->getCastKind())
               ? value(Cast->getSubExpr())
               : unknown(E);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    const std::optional<bool> Test = truth(Choice->getCond());
    return Test ? value(*Test ? Choice->getTrueExpr() : Choice->getFalseExpr())
                : unknown(E);
  }
  if (E->isGLValue())
    return load(E, address(E));
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(Call);
  if (const auto *Op = dyn_cast<BinaryOperator>(E))
    return Op->isAssignmentOp() || Op->isCommaOp() ? unknown(E) : binary(Op);
  const Operation Op = asOperation(E);
  if (Op.Kind == OO_Amp)
    return address(Op.Left);
  if (Op.Kind == OO_Minus) {
    const SampleValue Operand = value(Op.Left);
    return dependingOn({-Operand.Number}, Operand);
  }
  const std::optional<llvm::APSInt> Number =
      constantValue(E, Function.S.File.AST);
  return Number && Number->isRepresentableByInt64()
             ? SampleValue{Number->getExtValue()}
             : unknown(E);
}

SampleValue Evaluator::value(const Expr *E) {
  constexpr unsigned MaxSteps = 256;
  Steps = Depth == 0 ? 0 : Steps + 1;
  E = E->IgnoreParens();
  if (Steps > MaxSteps || E->getType().isNull())
    return unknown(E);
  const SampleValue Result = compute(E);
  const QualType T = E->getType();
  if (Result.IsAssumed || !T->isIntegerType())
    return Result;
  const unsigned Bits = std::min(64U, Function.S.File.AST.getIntWidth(T));
  const bool IsSigned = T->isSignedIntegerType();
  const WideInteger Limit = WideInteger{1} << (Bits - IsSigned);
  return Result.Number < Limit && Result.Number >= (IsSigned ? -Limit : 0)
             ? Result
             : unknown(E);
}

/// A counter is taken to be below an unknown value, as in `i < n - 1`.
std::optional<bool> Evaluator::compare(const BinaryOperator *E) {
  const SampleValue Left = value(E->getLHS()), Right = value(E->getRHS());
  auto IsBound = [](const SampleValue &Bound, const SampleValue &Counter) {
    return !Bound.Varies && Counter.Varies && !Counter.IsAssumed;
  };
  if ((Left.IsAssumed && !IsBound(Left, Right)) ||
      (Right.IsAssumed && !IsBound(Right, Left)))
    return std::nullopt;
  const BinaryOperatorKind Kind = E->getOpcode();
  if (Left.Number == Right.Number)
    return Kind == BO_EQ || Kind == BO_LE || Kind == BO_GE;
  return Kind == BO_NE ||
         (Left.Number < Right.Number ? Kind == BO_LT || Kind == BO_LE
                                     : Kind == BO_GT || Kind == BO_GE);
}

std::optional<bool> Evaluator::truth(const Expr *Test) {
  Test = Test->IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Test);
      Not && Not->getOpcode() == UO_LNot) {
    const std::optional<bool> Operand = truth(Not->getSubExpr());
    return Operand ? std::optional(!*Operand) : std::nullopt;
  }
  const auto *Op = dyn_cast<BinaryOperator>(Test);
  if (Op && Op->isComparisonOp())
    return compare(Op);
  if (Op && Op->isLogicalOp()) {
    const bool Decides = Op->getOpcode() == BO_LOr;
    const std::optional<bool> Left = truth(Op->getLHS());
    const std::optional<bool> Right = truth(Op->getRHS());
    if (Left == Decides || Right == Decides)
      return Decides;
    return Left ? Right : std::nullopt;
  }
  const SampleValue Result = value(Test);
  return Result.IsAssumed ? std::nullopt : std::optional(Result.Number != 0);
}

} // namespace depragma::check
