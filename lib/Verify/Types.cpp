//===- Types.cpp - Checks types, constants, layouts and alignments --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Comparison.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace depragma::verifier {

/// Whether an object of the type may alias any other, by GCC's attribute.
static bool mayAlias(QualType T) {
  if (const TagDecl *Tag = T->getAsTagDecl();
      Tag && Tag->hasAttr<MayAliasAttr>())
    return true;
  for (; const auto *Alias = T->getAs<TypedefType>(); T = Alias->desugar())
    if (Alias->getDecl()->hasAttr<MayAliasAttr>())
      return true;
  return false;
}

static bool hasLayout(QualType T) {
  const Type *Element = T->getBaseElementTypeUnsafe();
  const TagDecl *Tag = Element->getAsTagDecl();
  return !T->isIncompleteType() && T->isObjectType() &&
         !T->isPlaceholderType() && !Element->isSizelessType() &&
         !(Tag && Tag->isInvalidDecl());
}

static StringRef categoryName(const Expr *E) {
  return E->isLValue()   ? "an lvalue"
         : E->isXValue() ? "an xvalue"
                         : "a prvalue";
}

/// Whether `N` gets its value from a declaration or a type. The value of any
/// other constant expression follows from those of its operands.
static bool isConstantLeaf(const Node &N) {
  if (N.Is == Node::Kind::Name) {
    const auto *Variable = dyn_cast<VarDecl>(N.Entity);
    return isa<EnumConstantDecl>(N.Entity) ||
           (Variable && Variable->getType().isConstQualified());
  }
  // The layout of a lambda is unspecified, and follows what it captures.
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(N.Value)) {
    const CXXRecordDecl *Class =
        Size->getTypeOfArgument()->getAsCXXRecordDecl();
    return !Class || !Class->isLambda();
  }
  return isa<TypeTraitExpr, CXXNoexceptExpr, SizeOfPackExpr, OffsetOfExpr>(
      N.Value);
}

static std::optional<llvm::APSInt> constantOf(const Expr *E,
                                              const ASTContext &AST) {
  Expr::EvalResult Result;
  if (E->isValueDependent() || !E->getType()->isIntegralOrEnumerationType() ||
      !E->EvaluateAsInt(Result, AST))
    return std::nullopt;
  return Result.Val.getInt();
}

namespace {

class TypeComparer {
public:
  TypeComparer(Comparison &C, const Node &In, const Node &Out)
      : C(C), In(In), Out(Out), InAST(C.In.Main.AST), OutAST(C.Out.Main.AST) {}

  Difference run() {
    for (QualType T : {In.Type, Out.Type})
      if (!T.isNull() &&
          (T->isInstantiationDependentType() || T->isUndeducedType() ||
           T->isPlaceholderType() || T->containsErrors()))
        return {};
    Difference Found = In.Value ? compareExpressions() : compareDeclared();
    return Found.empty() ? Found : describe(C.In, In) + " would " + Found;
  }

private:
  bool isInTemplate() const {
    return In.Home->isDependentContext() || Out.Home->isDependentContext();
  }

  static std::string show(QualType T, const ASTContext &AST) {
    return "'" + T.getCanonicalType().getAsString(AST.getPrintingPolicy()) +
           "'";
  }

  Difference otherType(QualType Now) const {
    const std::string Before = show(In.Type, InAST), After = show(Now, OutAST);
    return Before == After ? "have another type that is also called " + Before
                           : "have type " + After + " in place of " + Before;
  }

  static Difference changed(StringRef What, const Twine &Before,
                            const Twine &After) {
    return ("have " + What + " " + After + " in place of " + Before).str();
  }

  static Difference compareNumbers(StringRef What, int64_t Before,
                                   int64_t After) {
    return Before == After ? Difference()
                           : changed(What, Twine(Before), Twine(After));
  }

  /// A copy may lack the `const` or the `restrict` of its original. Whatever
  /// follows from that shows in the types and the calls around it.
  bool isSameObjectType(QualType Before, QualType After) {
    Qualifiers Old, New;
    return C.In.key(InAST.getUnqualifiedArrayType(Before, Old)) ==
               C.Out.key(OutAST.getUnqualifiedArrayType(After, New)) &&
           Old.hasVolatile() == New.hasVolatile();
  }

  /// The type of what the output's expression stands for. A name in C may now
  /// be a pointer to its variable, or to its array's first element.
  std::optional<QualType> sameType() {
    if (isSameObjectType(In.Type, Out.Type))
      return Out.Type;
    if (In.Is != Node::Kind::Name || !Out.Type->isPointerType())
      return std::nullopt;
    const QualType Pointee = Out.Type->getPointeeType();
    if (Out.IsDereferenced && isSameObjectType(In.Type, Pointee))
      return Pointee;
    const ArrayType *Array = InAST.getAsArrayType(In.Type);
    if (Array && isSameObjectType(Array->getElementType(), Pointee))
      return Out.Type;
    return std::nullopt;
  }

  Difference compareExpressions() {
    // A function was compared by name, and `__func__` has its function's size.
    if (In.Type->isFunctionType() ||
        isa<PredefinedExpr>(In.Value->IgnoreParens()))
      return {};
    const std::optional<QualType> Now = sameType();
    if (!Now)
      return otherType(Out.IsDereferenced && Out.Type->isPointerType()
                           ? Out.Type->getPointeeType()
                           : Out.Type);
    if (In.Value->getValueKind() != Out.Value->getValueKind())
      return ("be " + categoryName(Out.Value) + " in place of " +
              categoryName(In.Value))
          .str();
    if (isInTemplate())
      return {};
    if (Difference Found = compareConstants(); !Found.empty())
      return Found;
    if (In.namesVariable())
      return compareCopyAlignment();
    if (!In.Value->isGLValue() || !hasLayout(In.Type) || !hasLayout(*Now))
      return {};
    if (mayAlias(In.Type) && !mayAlias(*Now))
      return "lose the attribute 'may_alias'";
    // An access may assume less than it did, and no more.
    const int64_t Assumed = InAST.getTypeAlignInChars(In.Type).getQuantity();
    return compareNumbers(
        "alignment", Assumed,
        std::max(Assumed, OutAST.getTypeAlignInChars(*Now).getQuantity()));
  }

  Difference compareConstants() const {
    const auto Before =
        isConstantLeaf(In) ? constantOf(In.Value, InAST) : std::nullopt;
    if (!Before)
      return {};
    const auto After = constantOf(Out.Value, OutAST);
    if (!After)
      return In.Is != Node::Kind::Name || mustStayConstant()
                 ? "no longer be a constant"
                 : "";
    return llvm::APSInt::isSameValue(*Before, *After)
               ? Difference()
               : changed("the value", toString(*Before, 10),
                         toString(*After, 10));
  }

  /// Whether `In` names a local whose value is a literal in every
  /// configuration,
  /// and the output has put a copy in its place. A private copy is a variable.
  bool mustStayConstant() const {
    const auto *Variable = dyn_cast<VarDecl>(In.Entity);
    // In a template, its type or its value may differ by instantiation.
    if (!Variable || !Variable->isLocalVarDecl() ||
        C.In.instantiation(In.Home) || !Variable->getInit() ||
        Variable->getType()->isEnumeralType() || Out.IsDereferenced ||
        cast<ValueDecl>(Out.Entity)->getType()->isReferenceType() ||
        Out.Entity->getName() != Variable->getName() ||
        C.Planned.isPrivate(Variable, In.Token))
      return false;
    const Expr *Value = Variable->getInit()->IgnoreParenImpCasts();
    if (!isa<IntegerLiteral>(Value) || Value->getExprLoc().isMacroID())
      return false;
    const SourceManager &SM = C.In.Main.SM;
    const StringRef Between = Lexer::getSourceText(
        CharSourceRange::getCharRange(Value->getExprLoc(),
                                      SM.getExpansionLoc(In.Token)),
        SM, InAST.getLangOpts());
    return !Between.empty() && !Between.contains("endif");
  }

  /// A private copy whose address is used has the alignment of its variable.
  Difference compareCopyAlignment() const {
    const auto *Copy = dyn_cast<VarDecl>(Out.Entity);
    if (!Copy || !In.Entity->hasAttr<AlignedAttr>() ||
        Copy->getType()->isReferenceType() || !hasLayout(In.Type) ||
        In.Type->isArrayType() != Out.Type->isArrayType() ||
        Out.IsDereferenced ||
        !(In.Type->isArrayType() || C.Planned.isExposed(In.Entity, In.Token)))
      return {};
    const int64_t Wanted = InAST.getDeclAlign(In.Entity).getQuantity();
    return compareNumbers(
        "alignment", Wanted,
        std::min(Wanted, OutAST.getDeclAlign(Copy).getQuantity()));
  }

  /// For a declaration, or the name of a type.
  Difference compareDeclared() {
    if (In.Type.isNull() != Out.Type.isNull())
      return {};
    if (In.Type.isNull())
      return compareLayouts();
    if (C.In.key(In.Type) != C.Out.key(Out.Type))
      return otherType(Out.Type);
    if (isInTemplate() || !hasLayout(In.Type) || !hasLayout(Out.Type))
      return {};
    auto Aliases = [](const Node &N) {
      return mayAlias(N.Type) ||
             (N.Entity && N.Entity->hasAttr<MayAliasAttr>());
    };
    if (Aliases(In) && !Aliases(Out))
      return "lose the attribute 'may_alias'";
    const auto *Before = dyn_cast_if_present<VarDecl>(In.Entity);
    const auto *After = dyn_cast_if_present<VarDecl>(Out.Entity);
    if (Before && After &&
        Before->hasLocalStorage() != After->hasLocalStorage())
      return "have another storage duration";
    // The `allocate` directive may give a variable more than it had.
    const int64_t Old = alignmentOf(In, InAST), New = alignmentOf(Out, OutAST);
    return compareNumbers("alignment", Old, Before ? std::min(Old, New) : New);
  }

  static int64_t alignmentOf(const Node &N, const ASTContext &AST) {
    if (const auto *Alias = dyn_cast_if_present<TypedefNameDecl>(N.Entity);
        Alias && Alias->getMaxAlignment())
      return AST.toCharUnitsFromBits(Alias->getMaxAlignment()).getQuantity();
    return (isa_and_nonnull<VarDecl>(N.Entity)
                ? AST.getDeclAlign(N.Entity, /*ForAlignof=*/true)
                : AST.getTypeAlignInChars(N.Type))
        .getQuantity();
  }

  /// A lambda's members are its captures, which outlining changes.
  Difference compareLayouts() const {
    const auto *Before = dyn_cast<RecordDecl>(In.Entity);
    const auto *After = dyn_cast<RecordDecl>(Out.Entity);
    if (!Before || !After || Before->isLambda() || isInTemplate() ||
        !Before->isCompleteDefinition() || !After->isCompleteDefinition())
      return {};
    const ASTRecordLayout &Old = InAST.getASTRecordLayout(Before);
    const ASTRecordLayout &New = OutAST.getASTRecordLayout(After);
    Difference Found = compareNumbers("size", Old.getSize().getQuantity(),
                                      New.getSize().getQuantity());
    if (Found.empty())
      Found = compareNumbers("alignment", Old.getAlignment().getQuantity(),
                             New.getAlignment().getQuantity());
    for (unsigned I = 0; Found.empty() &&
                         I < std::min(Old.getFieldCount(), New.getFieldCount());
         ++I)
      Found = compareNumbers("a member at bit", Old.getFieldOffset(I),
                             New.getFieldOffset(I));
    return Found;
  }

  Comparison &C;
  const Node &In, &Out;
  ASTContext &InAST, &OutAST;
};

} // namespace

Difference compareTypes(Comparison &C, const Node &In, const Node &Out) {
  return TypeComparer(C, In, Out).run();
}

} // namespace depragma::verifier
