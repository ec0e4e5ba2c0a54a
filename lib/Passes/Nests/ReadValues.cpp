//===- ReadValues.cpp - Arithmetic ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An expression keeps its operators, types and shape. An integer may also have
// a polynomial, which stands for it in subscripts, bounds and comparisons. Sums
// and products agree with their polynomials modulo the type's range, so a check
// is needed only where a value that may have wrapped around is widened.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"

using namespace llvm;

namespace depragma::nest {

ExprRef make(Expr E) { return std::make_shared<const Expr>(std::move(E)); }

ExprRef operation(clang::QualType T, StringRef Operator,
                  std::vector<ExprRef> Operands) {
  return make({Expr::Kind::Operator, T, Operator.str(), std::move(Operands)});
}

const clang::Expr *bare(const clang::Expr *E) {
  E = E->IgnoreParens();
  if (const auto *Full = dyn_cast<clang::FullExpr>(E))
    return bare(Full->getSubExpr());
  if (const auto *Argument = dyn_cast<clang::CXXDefaultArgExpr>(E))
    return bare(Argument->getExpr());
  if (const auto *Member = dyn_cast<clang::CXXDefaultInitExpr>(E))
    return bare(Member->getExpr());
  if (const auto *Given = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(E))
    return bare(Given->getReplacement());
  return E;
}

clang::QualType Reader::number(QualType T) {
  checkAccess(T);
  using Builtin = clang::BuiltinType;
  const auto *Basic = T->getAs<Builtin>();
  const Builtin::Kind Is = Basic ? Basic->getKind() : Builtin::Void;
  if (is_contained({Builtin::Float, Builtin::Double}, Is) && !isFloatN(T))
    D.HasFloats = true;
  else if (!Basic || !Basic->isInteger() || AST.getIntWidth(T) > 64 ||
           is_contained({Builtin::WChar_S, Builtin::WChar_U, Builtin::Char8,
                         Builtin::Char16, Builtin::Char32},
                        Is))
    fail("it computes with " + quoted(T));
  return failed() ? AST.IntTy : T.getCanonicalType().getUnqualifiedType();
}

static std::string unshadowed(std::string Name, const ParsedFile &File) {
  const auto IsTaken = [&] {
    const auto Known = File.AST.Idents.find(Name);
    return Known != File.AST.Idents.end() &&
           (Known->second->hadMacroDefinition() ||
            Known->second->isPoisoned() ||
            Known->second->isKeyword(File.AST.getLangOpts()));
  };
  if (Name.empty() || StringRef(Name).starts_with_insensitive("dp_"))
    Name.insert(0, "value");
  while (IsTaken())
    Name += "_";
  return Name;
}

std::string Reader::fresh(const std::string &Wanted) {
  std::string Name = D.fresh(unshadowed(Wanted, File));
  while (unshadowed(Name, File) != Name)
    Name = D.fresh(Name.append("_"));
  return Name;
}

Polynomial Reader::addSymbol(Symbol New) {
  if (!New.Name.empty())
    New.Name = fresh(New.Name);
  D.Symbols.push_back(std::move(New));
  return Polynomial::symbol(D.Symbols.size() - 1);
}

unsigned Reader::addVariable(const std::string &Name, QualType T) {
  D.Variables.push_back({fresh(Name), T});
  return D.Variables.size() - 1;
}

bool Reader::isAffine(const Polynomial &P) const {
  return !P.isLost() && all_of(P.terms(), [&](const auto &Term) {
    return count_if(Term.first, [&](SymbolId S) { return D.isCounter(S); }) < 2;
  });
}

void Reader::assumeFits(Form &F, QualType T) const {
  const unsigned Bits = AST.getIntWidth(T);
  const bool IsSigned = T->isSignedIntegerType();
  // The checks keep every polynomial far below 2^63.
  const int64_t Limit = Bits < 64 ? int64_t(1) << (Bits - IsSigned) : 0;
  if (Limit != 0 || !IsSigned)
    F.Assumed.push_back(F.Value + (IsSigned ? Limit : 0));
  if (Limit != 0)
    F.Assumed.push_back(Limit - 1 - F.Value);
  F.Wraps = false;
}

std::optional<Polynomial> Reader::exactly(const Value &V, bool IsSubscript) {
  if (!V.Known || V.Known->Value.isLost() ||
      (!IsSubscript && D.isClamped(V.Known->Value)))
    return std::nullopt;
  Form F = *V.Known;
  // An address wraps around as a 64-bit integer does.
  if (F.Wraps && (!IsSubscript || AST.getIntWidth(V.Code->Type) < 64))
    assumeFits(F, V.Code->Type);
  append_range(D.Assumed, F.Assumed);
  return F.Value;
}

Value Reader::convert(Value V, QualType To, bool IsWritten) {
  To = number(To);
  const QualType Source = V.Code->Type;
  // In `T{x}`, the braces hold a conversion that nothing else would imply.
  if (Source == To && IsWritten && V.Code->Is == Expr::Kind::Cast)
    V.Code = make({Expr::Kind::Cast, To, "()", V.Code->Operands});
  if (Source == To)
    return V;
  V.Code = make({Expr::Kind::Cast, To, IsWritten ? "()" : "", {V.Code}});
  if (!To->isIntegerType() || To->isBooleanType())
    V.Known.reset();
  if (!V.Known)
    return V;
  const unsigned Old = AST.getIntWidth(Source), New = AST.getIntWidth(To);
  if (const std::optional<int64_t> Constant = V.Known->Value.asConstant();
      Constant && !V.Known->Wraps &&
      AST.MakeIntValue(*Constant, To) == *Constant)
    return V;
  if (New > Old && V.Known->Wraps)
    assumeFits(*V.Known, Source);
  V.Known->Wraps |=
      New < Old ||
      (Source->isSignedIntegerType() != To->isSignedIntegerType() &&
       (New == Old || Source->isSignedIntegerType()));
  return V;
}

Value Reader::cast(const clang::CastExpr *E) {
  const clang::Expr *Operand = E->getSubExpr();
  switch (E->getCastKind()) {
  case clang::CK_LValueToRValue:
    return valueAt(Operand);
  case clang::CK_PointerToBoolean:
    return convert(isSet(Operand), E->getType());
  case clang::CK_NoOp:
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToBoolean:
  case clang::CK_IntegralToFloating:
  case clang::CK_FloatingToIntegral:
  case clang::CK_FloatingToBoolean:
  case clang::CK_FloatingCast:
    if (const auto Number = Operand->getType()->isEnumeralType() &&
                                    E->getType()->isIntegerType() &&
                                    !From.isKept()
                                ? constantValue(E, AST)
                                : std::nullopt)
      return literal(number(E->getType()), clang::APValue(*Number));
    return convert(
        value(Operand), E->getType(),
        !isa<clang::ImplicitCastExpr>(E) ||
            llvm::cast<clang::ImplicitCastExpr>(E)->isPartOfExplicitCast());
  default:
    return unknownValue(E);
  }
}

Value Reader::unary(const clang::UnaryOperator *E) {
  const clang::UnaryOperatorKind Kind = E->getOpcode();
  if (!E->isArithmeticOp() || E->hasStoredFPFeatures())
    return unknownValue(E);
  const QualType T = number(E->getType());
  Value V = Kind == clang::UO_LNot ? condition(E->getSubExpr())
                                   : value(E->getSubExpr());
  if (Kind == clang::UO_Minus && V.Known)
    V.Known = arithmetic(clang::BO_Sub, T, zero(T), V).Known;
  else if (Kind != clang::UO_Plus)
    V.Known.reset();
  V.Tested.reset();
  V.Code = operation(T, clang::UnaryOperator::getOpcodeStr(Kind), {V.Code});
  return V;
}

Polynomial Reader::quotient(const Polynomial &A, const Polynomial &B) {
  if (B == 1)
    return A;
  const std::optional<int64_t> Top = A.asConstant(), Bottom = B.asConstant();
  if (Top && Bottom && *Bottom > 0)
    return *Top / *Bottom;
  for (const auto [Number, Each] : enumerate(D.Symbols))
    if (Each.Is == Symbol::Kind::Quotient && Each.A == A && Each.B == B)
      return Polynomial::symbol(Number);
  return addSymbol({"quotient", Symbol::Kind::Quotient, {}, 0, A, B});
}

Value Reader::arithmetic(clang::BinaryOperatorKind Kind, QualType T,
                         const Value &A, const Value &B) {
  T = number(T);
  Value Result{operation(T, clang::BinaryOperator::getOpcodeStr(Kind),
                         {A.Code, B.Code})};
  D.Multiplies |= T->isRealFloatingType() &&
                  (Kind == clang::BO_Mul || Kind == clang::BO_Div);
  if (!A.Known || !B.Known)
    return Result;
  Form Left = *A.Known, Right = *B.Known;
  const bool IsInvariant =
      !D.hasCounter(Left.Value) && !D.hasCounter(Right.Value);
  const bool Compares = clang::BinaryOperator::isComparisonOp(Kind);
  const bool Divides =
      (Kind == clang::BO_Div || Kind == clang::BO_Rem) && IsInvariant;
  const std::optional<int64_t> Shift = Right.Value.asConstant();
  if (Compares || Divides || Kind == clang::BO_Rem)
    for (Form *Each : {&Left, &Right})
      if (Each->Wraps)
        assumeFits(*Each, A.Code->Type);
  Form Both{{},
            Left.Wraps || Right.Wraps || T->isUnsignedIntegerType() ||
                AST.getLangOpts().isSignedOverflowDefined(),
            Left.Assumed};
  append_range(Both.Assumed, Right.Assumed);

  if (const Polynomial Gap = Left.Value - Right.Value;
      Compares && isAffine(Gap)) {
    const Comparison Test{Kind == clang::BO_LT   ? Gap * -1 - 1
                          : Kind == clang::BO_LE ? Gap * -1
                          : Kind == clang::BO_GT ? Gap - 1
                                                 : Gap,
                          Kind == clang::BO_EQ   ? "=="
                          : Kind == clang::BO_NE ? "!="
                                                 : ">=",
                          Both.Assumed};
    Result.Tested = Test;
    if (D.hasCounter(Gap) && !D.isClamped(Gap)) {
      append_range(D.Assumed, Both.Assumed);
      Result.Code = make({Expr::Kind::Test, T, Test.Relation, {}, Test.Gap});
    }
    return Result;
  }
  if (Kind == clang::BO_Add) {
    Both.Value = Left.Value + Right.Value;
  } else if (Kind == clang::BO_Sub) {
    Both.Value = Left.Value - Right.Value;
  } else if (Kind == clang::BO_Mul) {
    Both.Value = Left.Value * Right.Value;
  } else if (Kind == clang::BO_Shl && Shift && !Right.Wraps && *Shift >= 0 &&
             *Shift < 31) {
    Both.Value = Left.Value * (int64_t(1) << *Shift);
    Both.Wraps = true;
  } else if (Divides) {
    Both.Assumed.push_back(Right.Value - 1);
    Both.Value = quotient(Left.Value, Right.Value);
    if (Kind == clang::BO_Rem)
      Both.Value = Left.Value - Both.Value * Right.Value;
  } else {
    if (Kind == clang::BO_Rem)
      Result.Known = remainder(Left, Right);
    return Result;
  }
  if (isAffine(Both.Value))
    Result.Known = std::move(Both);
  return Result;
}

Value Reader::named(const Value &V, StringRef Name) {
  if (V.Code->Is == Expr::Kind::Integer)
    return V;
  const QualType T = V.Code->Type;
  const ExprRef Own = make({.Is = Expr::Kind::Variable,
                            .Type = T,
                            .Variable = addVariable(Name.str(), T)});
  Out->push_back({Stmt::Kind::Assign, Own, V.Code, true});
  return {Own, V.Known};
}

Value Reader::choose(QualType T, const Value &Condition,
                     function_ref<Value()> Then, function_ref<Value()> Else) {
  T = number(T);
  Value First, Second;
  addIf(
      Condition.Code, [&] { First = convert(Then(), T); },
      [&] { Second = convert(Else(), T); });
  Stmt If = std::move(Out->back());
  Out->pop_back();
  if (If.Body.empty() && If.Else.empty())
    return {operation(T, "?", {Condition.Code, First.Code, Second.Code}),
            chosen(Condition, First, Second)};
  const ExprRef Chosen = named(zero(T), "chosen").Code;
  D.Unset.insert(Chosen->Variable);
  If.Body.push_back({Stmt::Kind::Assign, Chosen, First.Code});
  If.Else.push_back({Stmt::Kind::Assign, Chosen, Second.Code});
  Out->push_back(std::move(If));
  return {Chosen, chosen(Condition, First, Second)};
}

Value Reader::condition(const clang::Expr *E) {
  return E->getType()->isPointerType() ? isSet(E) : value(E);
}

Value Reader::binary(const clang::BinaryOperator *E) {
  const clang::Expr *Left = E->getLHS(), *Right = E->getRHS();
  if (E->isAssignmentOp() || E->isCommaOp() || E->hasStoredFPFeatures())
    return unknownValue(E);
  const QualType T = number(E->getType());
  if (E->isEqualityOp() && Left->getType()->isPointerType() &&
      Right->IgnoreParenImpCasts()->isNullPointerConstant(
          AST, clang::Expr::NPC_NeverValueDependent))
    return arithmetic(E->getOpcode(), T, isSet(Left), zero(AST.IntTy));
  if (!E->isLogicalOp()) {
    const Value First = value(Left), Second = value(Right);
    Value Result = arithmetic(E->getOpcode(), T, First, Second);
    if (T->isRealFloatingType() && E->isEvaluatable(AST))
      forEachExpr(Result.Code, [&](const Expr &Part) {
        D.HasFoldedParts |=
            Part.Operands.empty() && Part.Is != Expr::Kind::Constant;
      });
    return Result;
  }
  const bool IsAnd = E->getOpcode() == clang::BO_LAnd;
  const Value First = condition(Left);
  Value Second;
  const auto Rest = [&] {
    Second = condition(Right);
    return Value{operation(T, "!", {operation(T, "!", {Second.Code})})};
  };
  const auto Decided = [&] { return integer(T, IsAnd ? 0 : 1); };
  Value Result =
      IsAnd ? choose(T, First, Rest, Decided) : choose(T, First, Decided, Rest);
  if (Result.Code->Is == Expr::Kind::Operator)
    Result.Code = operation(T, E->getOpcodeStr(), {First.Code, Second.Code});
  return Result;
}

Value Reader::valueAt(const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (failed())
    return unknownValue(E);
  if (const auto *Same = dyn_cast<clang::ImplicitCastExpr>(E);
      Same && Same->getCastKind() == clang::CK_NoOp)
    return valueAt(Same->getSubExpr());
  if (const auto *Temporary = dyn_cast<clang::MaterializeTemporaryExpr>(E))
    return value(Temporary->getSubExpr());
  const auto *Choice = dyn_cast<clang::ConditionalOperator>(E);
  D.HasFoldedParts |= Choice && Choice->getCond()->isEvaluatable(AST);
  if (Choice)
    return choose(
        E->getType(), condition(Choice->getCond()),
        [&] { return value(Choice->getTrueExpr()); },
        [&] { return value(Choice->getFalseExpr()); });
  if (std::optional<Value> Fixed = constant(E))
    return *Fixed;
  const auto *Call = dyn_cast<clang::CallExpr>(E);
  if (!Call)
    return load(place(E), E->getType());
  if (std::optional<Value> Known = libraryValue(Call))
    return *Known;
  return load(call(Call), E->getType());
}

Value Reader::value(const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (failed())
    return unknownValue(E);
  if (E->isGLValue() || isa<clang::CallExpr, clang::ConditionalOperator>(E))
    return valueAt(E);
  if (std::optional<Value> Fixed = constant(E))
    return *Fixed;
  if (const auto *Cast = dyn_cast<clang::CastExpr>(E))
    return cast(Cast);
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(E))
    return unary(Unary);
  if (const auto *Binary = dyn_cast<clang::BinaryOperator>(E))
    return binary(Binary);
  if (const auto *List = dyn_cast<clang::InitListExpr>(E))
    return List->getNumInits() == 0 ? zero(E->getType())
                                    : convert(value(List->getInit(0)),
                                              E->getType(), /*IsWritten=*/true);
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(E))
    return zero(E->getType());
  if (isa<clang::MemberExpr>(E))
    return load(place(E), E->getType());
  return unknownValue(E);
}

} // namespace depragma::nest
