//===- Values.cpp - Expressions as polynomials and pointers ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Walker.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::dependence {

std::optional<std::pair<int64_t, int64_t>> limitsOf(QualType T,
                                                    const ASTContext &AST) {
  if (!T->isIntegralOrEnumerationType() || AST.getIntWidth(T) >= 60)
    return std::nullopt;
  int64_t Values = int64_t(1) << AST.getIntWidth(T);
  int64_t Min = T->isSignedIntegerOrEnumerationType() ? -Values / 2 : 0;
  return {{Min, Min + Values - 1}};
}

bool wraps(QualType T, const ASTContext &AST) {
  return T->isUnsignedIntegerType() ||
         AST.getLangOpts().isSignedOverflowDefined();
}

/// Whether values of the type neither have limits nor are right modulo 2^64.
static bool hasOddWidth(QualType T, const ASTContext &AST) {
  return T->isIntegralOrEnumerationType() && !limitsOf(T, AST) &&
         AST.getIntWidth(T) != 64;
}

Value Walker::varying() { return {Polynomial::symbol(Symbols.add({}))}; }

std::optional<std::vector<Polynomial>> Walker::guards() const {
  std::vector<Polynomial> Lengths;
  for (const LoopRange *L : Loops) {
    Lengths.push_back(L->High - L->Low);
    if (!Symbols.isInvariant(Lengths.back()))
      return std::nullopt;
  }
  return Certain && !InBranch ? std::optional(Lengths) : std::nullopt;
}

Value Walker::fromSymbol(Symbol S, QualType T) {
  if (hasOddWidth(T, AST))
    return varying();
  S.Limits = limitsOf(T, AST);
  SymbolId Id = Symbols.add(S);
  Value V{Polynomial::symbol(Id)};
  if (T->isPointerType())
    V.Pointee = {.Is = Place::Kind::Pointee, .Pointer = Id, .Path = {{}}};
  return V;
}

Value Walker::opaque(ArrayRef<Value> Operands, StringRef Format, bool MayTrap) {
  Symbol S{Symbol::Kind::Invariant};
  Value V;
  bool Spelt = !Format.empty();
  for (const Value &Operand : Operands) {
    if (!Symbols.isInvariant(Operand.Number))
      return varying();
    auto [Before, After] = Format.split("{}");
    Format = After;
    Code Text = Symbols.spell(Operand.Number);
    Spelt &= !Text.empty();
    if (Operand.Number.terms().size() > 1 ||
        Operand.Number.symbols().size() > 1 || Text.size() > 2U + Symbols.IsCxx)
      Text = Code{"("} + Text + Code{")"};
    S.Spelling = S.Spelling + Code{Before.str()} + Text;
    llvm::append_range(S.Parts, Operand.Number.symbols());
    llvm::append_range(V.Fits, Operand.Fits);
  }
  S.Spelling.emplace_back(Format.str());
  if (!Spelt) {
    S.Spelling.clear();
    V.Fits.clear();
  }
  if (MayTrap)
    S.Guards = guards();
  V.Number = Polynomial::symbol(Symbols.add(S));
  return V;
}

/// `V` converted to the integer type `T`.
Value Walker::fitted(Value V, QualType T) {
  if (V.Number.isLost() || hasOddWidth(T, AST))
    return varying();
  auto Limits = limitsOf(T, AST);
  if (!Limits)
    return V;
  auto [Min, Max] = *Limits;
  if (std::optional<int64_t> Constant = V.Number.asConstant()) {
    V.Number = Min + llvm::mod(*Constant - Min, Max - Min + 1);
    return V;
  }
  if (Symbols.isVarying(V.Number))
    return varying();
  V.Fits.push_back({V.Number, Min, Max, Loops});
  return V;
}

std::optional<Value> Walker::constant(const Expr *E) {
  if (const auto *Ref = dyn_cast<DeclRefExpr>(E);
      Ref && isa<NonTypeTemplateParmDecl>(Ref->getDecl()) && E->isPRValue() &&
      E->getType()->isIntegerType())
    return fromSymbol(
        {Symbol::Kind::Invariant, {Ref->getDecl()->getNameAsString()}},
        E->getType());
  StringRef Macro = E->getBeginLoc().isMacroID() && !isa<ImplicitCastExpr>(E)
                        ? macroFor(E, Around)
                        : "";
  bool IsLiteral = isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr>(E);
  const auto *Ref = dyn_cast<DeclRefExpr>(E);
  const auto *Enumerator =
      Ref ? dyn_cast<EnumConstantDecl>(Ref->getDecl()) : nullptr;
  if (Macro.empty() && !IsLiteral && !Enumerator &&
      !isa<UnaryExprOrTypeTraitExpr>(E))
    return std::nullopt;
  std::optional<llvm::APSInt> Number = constantValue(E, AST);
  if (!Number)
    return std::nullopt;
  Symbol S{.Is = Symbol::Kind::Invariant, .Value = Number->tryExtValue()};
  if (!Macro.empty()) {
    bool NamesLocal = false;
    forEachNode(E, Around.Tree, [&](const Stmt *Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(Node);
      NamesLocal |= Name && isLocal(Name->getDecl());
    });
    if (NamesLocal)
      return std::nullopt;
    S.Spelling = {("(" + Macro + ")").str()};
  } else if (IsLiteral) {
    return Number->getActiveBits() <= 32 ? Value{Number->getExtValue()}
                                         : opaque({});
  } else if (Enumerator) {
    // Like a size, it may have come from a macro.
    std::string Name;
    llvm::raw_string_ostream Text(Name);
    Ref->printPretty(Text, nullptr, AST.getPrintingPolicy());
    S.Spelling = {Name};
    if (isLocal(Enumerator))
      S.Guards.reset();
  }
  return fromSymbol(S, E->getType());
}

Value Walker::value(const Expr *E) {
  if (E->isTypeDependent())
    stop("the types in it depend on a template parameter", E->getExprLoc());
  if (!Surveys && E->getType()->isFloatingType() &&
      Around.usesFloatingEnvironment(E))
    stop("the program uses the floating-point environment, which each thread "
         "has its own of",
         E->getExprLoc());
  if (Result.Obstacle)
    return varying();
  if (std::optional<Value> Constant = constant(E))
    return *Constant;
  if (const auto *Paren = dyn_cast<ParenExpr>(E))
    return value(Paren->getSubExpr());
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return value(Full->getSubExpr());
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E))
    return value(Temporary->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E)) {
    // Its text is elsewhere, so no copy can take a variable's place in it.
    if (!Default->getExpr()->isEvaluatable(AST))
      stop("a default argument is not a constant", Default->getUsedLocation());
    return value(Default->getExpr());
  }
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return convert(Cast);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return unary(Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return binary(Binary);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return choose(Choice);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(Call);
  if (E->isGLValue())
    return read(E);
  if (isa<FloatingLiteral, ImaginaryLiteral, ImplicitValueInitExpr,
          CXXScalarValueInitExpr, CXXNullPtrLiteralExpr, GNUNullExpr>(E))
    return opaque({});
  if (isa<CXXThisExpr>(E))
    return varying();
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && E->getType()->isScalarType() && List->getNumInits() == 1)
    return value(List->getInit(0));
  const auto *Construction = dyn_cast<CXXConstructExpr>(E);
  const auto *List = dyn_cast<InitListExpr>(E);
  if (List && List->hasArrayFiller())
    value(List->getArrayFiller());
  if (List || (Construction && Construction->getConstructor()->isTrivial()))
    for (const Stmt *Child : E->children())
      walk(Child);
  else
    stopAtUnknown(E);
  return varying();
}

Value Walker::convert(const CastExpr *Cast) {
  const Expr *From = Cast->getSubExpr();
  QualType T = Cast->getType();
  if (isa<ExplicitCastExpr>(Cast) && T->isVariablyModifiedType())
    stopAtUnknown(Cast);
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
    return value(From);
  case CK_ArrayToPointerDecay: {
    Value Pointer = varying();
    Pointer.Pointee = place(From);
    if (!Pointer.Pointee.IsInexact)
      Pointer.Pointee.Path.push_back(
          {.Array = AST.getAsArrayType(From->getType())});
    return Pointer;
  }
  case CK_IntegralCast: {
    Value V = value(From);
    auto Source = limitsOf(From->getType(), AST);
    auto Target = limitsOf(T, AST);
    bool Widens = Source && Target && Target->first <= Source->first &&
                  Source->second <= Target->second;
    return Widens ? V : fitted(V, T);
  }
  case CK_IntegralToBoolean:
    return opaque(value(From), "({} != 0)");
  case CK_Dependent:
  case CK_Dynamic:
  case CK_LValueBitCast:
    stopAtUnknown(Cast);
    return varying();
  default: {
    Value V = value(From);
    Value Converted = opaque(V);
    Converted.Pointee.Name = V.Pointee.Name;
    return Converted;
  }
  }
}

Value Walker::arithmetic(BinaryOperatorKind Kind, Value Left, Value Right,
                         QualType T) {
  if (T->isPointerType() && BinaryOperator::isAdditiveOp(Kind)) {
    Value Pointer = varying();
    Pointer.Pointee = offset(Left.Pointee, Right, Kind == BO_Add ? 1 : -1);
    return Pointer;
  }
  if (!T->isIntegerType())
    return opaque({Left, Right});
  std::optional<int64_t> Constant = Right.Number.asConstant();
  if (Kind == BO_Shl && Constant && *Constant >= 0 && *Constant < 31) {
    Kind = BO_Mul;
    Right.Number = int64_t(1) << *Constant;
  }
  auto Limits = limitsOf(T, AST);
  bool Wraps = wraps(T, AST);
  if (Kind != BO_Add && Kind != BO_Sub && Kind != BO_Mul) {
    bool Divides = Kind == BO_Div || Kind == BO_Rem;
    if (!Divides && !BinaryOperator::isComparisonOp(Kind))
      return opaque({Left, Right});
    std::string Operand =
        T->isUnsignedIntegerType() && !Limits ? "(dp_count){}" : "{}";
    return opaque({Left, Right},
                  ("(" + Operand + " " + BinaryOperator::getOpcodeStr(Kind) +
                   " " + Operand + ")")
                      .str(),
                  Divides && Constant.value_or(0) <= 0);
  }
  Value V{Kind == BO_Mul   ? Left.Number * Right.Number
          : Kind == BO_Add ? Left.Number + Right.Number
                           : Left.Number - Right.Number};
  // In modular arithmetic only the final result has to fit.
  for (const Value *Operand : {&Left, &Right})
    for (const Fit &F : Operand->Fits)
      if (!Wraps || F.Value != Operand->Number ||
          std::pair(F.Min, F.Max) != Limits)
        V.Fits.push_back(F);
  return Wraps || V.Number.isLost() ? fitted(V, T) : V;
}

Value Walker::unary(const UnaryOperator *E) {
  const Expr *Operand = E->getSubExpr();
  QualType T = E->getType();
  if (E->isIncrementDecrementOp()) {
    std::optional<Value> Old;
    Value New = update(Operand, /*Reads=*/true, [&](const Value &Before) {
      Old = Before;
      return AST.isPromotableIntegerType(T)
                 ? varying()
                 : arithmetic(E->isIncrementOp() ? BO_Add : BO_Sub, Before, {1},
                              T);
    });
    return E->isPostfix() ? Old.value_or(New) : New;
  }
  switch (E->getOpcode()) {
  case UO_Deref:
    return read(E);
  case UO_AddrOf: {
    Value Pointer = varying();
    Pointer.Pointee = place(Operand);
    return Pointer;
  }
  case UO_Plus:
  case UO_Extension:
    return value(Operand);
  case UO_Minus:
    return arithmetic(BO_Sub, {0}, value(Operand), T);
  default:
    return opaque(value(Operand));
  }
}

Value Walker::binary(const BinaryOperator *E) {
  const Expr *Left = E->getLHS();
  const Expr *Right = E->getRHS();
  if (E->isPtrMemOp()) {
    stopAtUnknown(E);
    return varying();
  }
  if (E->isAssignmentOp()) {
    Value Operand = value(Right);
    const auto *Compound = dyn_cast<CompoundAssignOperator>(E);
    return update(Left, Compound != nullptr, [&](const Value &Before) {
      if (!Compound)
        return Operand;
      QualType T = Compound->getComputationResultType();
      if (!AST.hasSameUnqualifiedType(T, E->getType()))
        return varying();
      return arithmetic(
          BinaryOperator::getOpForCompoundAssignment(E->getOpcode()), Before,
          Operand, T);
    });
  }
  Value First = value(Left);
  Value Second;
  auto Evaluate = [&] { Second = value(Right); };
  if (E->getOpcode() == BO_LAnd)
    branch(Right, Left, Evaluate, [] {});
  else if (E->getOpcode() == BO_LOr)
    branch(Right, Left, [] {}, Evaluate);
  else
    Evaluate();
  if (E->isCommaOp())
    return Second;
  bool OnPointers = Right->getType()->isPointerType();
  if (OnPointers && E->getType()->isPointerType())
    std::swap(First, Second);
  else if (OnPointers || E->isLogicalOp())
    return opaque({First, Second});
  return arithmetic(E->getOpcode(), First, Second,
                    E->isComparisonOp() ? Left->getType() : E->getType());
}

Value Walker::choose(const ConditionalOperator *E) {
  Value Test = value(E->getCond());
  Value IfTrue;
  Value IfFalse;
  branch(
      E, E->getCond(), [&] { IfTrue = value(E->getTrueExpr()); },
      [&] { IfFalse = value(E->getFalseExpr()); });
  bool OnIntegers =
      E->getType()->isIntegerType() && E->getCond()->getType()->isIntegerType();
  return opaque({Test, IfTrue, IfFalse}, OnIntegers ? "({} ? {} : {})" : "");
}

Value Walker::call(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
  if (Method && Method->isTrivial() && isa<CXXOperatorCallExpr>(Call) &&
      Method->getOverloadedOperator() == OO_Equal) {
    value(Call->getArg(1));
    record(place(Call->getArg(0)), /*Writes=*/true, Call->getArg(0));
    return varying();
  }
  bool Contained = isSelfContained(Call, Around);
  if (!Contained && Surveys)
    return surveyCall(Call);
  // A pure function of the user's may read a thread's own variables.
  if (!Contained && (!Callee || !Callee->getBuiltinID() ||
                     !Callee->hasAttr<PureAttr>() || Call->isGLValue())) {
    stop(Callee ? "it calls " + quoted(Callee) + ", which may have side effects"
                : "it calls a function through a pointer",
         Call->getExprLoc());
    return varying();
  }
  if (!isa<DeclRefExpr>(Call->getCallee()->IgnoreParenImpCasts()))
    stopAtUnknown(Call);
  std::vector<Value> Arguments;
  for (const Expr *Argument : Call->arguments())
    Arguments.push_back(value(Argument));
  if (Contained)
    return opaque(Arguments);
  // A pure function may read anything that it can reach.
  record({.Name = Callee}, /*Writes=*/false, Call);
  return varying();
}

} // namespace depragma::dependence
