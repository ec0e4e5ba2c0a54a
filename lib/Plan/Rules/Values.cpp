//===- Values.cpp - The types and constants that clauses take -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Probe.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Plan/Rules.h"

using namespace clang;

namespace depragma {

static bool isCondition(const Clause &Owner) {
  using enum ClauseKind;
  return llvm::is_contained({If, Self, Final, Nowait}, Owner.Kind) ||
         llvm::is_contained({"graph_reset", "holds", "no_openmp_constructs"},
                            Owner.Name);
}

namespace {

class ValueChecker {
public:
  ValueChecker(const Construct &C, const ParsedFile &File)
      : C(C), File(File), AST(File.AST), Report(File.Report) {}

  bool run() const {
    return checkSimdLength() && checkPlaceDependence() &&
           llvm::all_of(C.Dir->Clauses,
                        [&](const Clause &Each) { return check(Each); });
  }

private:
  std::optional<llvm::APSInt> constant(const Expression &E) const {
    return E ? constantValue(C[E], AST) : std::nullopt;
  }

  bool check(const Clause &Owner) const {
    for (const Iterator &Each : Owner.Iterators)
      if (!checkIterator(Each))
        return false;
    for (const ListItem &Item : Owner.Items)
      if (!checkBounds(Item) || !checkItem(Owner, Item))
        return false;
    for (const Argument &One : Owner.Arguments)
      if (One.Value && !checkArgument(Owner, One))
        return false;
    return !Owner.Value || checkValue(Owner, Owner.Value);
  }

  /// A clause's expression is printed again, perhaps twice or in another
  /// function, so its value may not depend on where it stands.
  bool checkPlaceDependence() const {
    SourceLocation Where;
    forEachExpression(*C.Dir, [&](const Clause &, const Expression &E) {
      if (llvm::any_of(
              E.Tokens,
              [&](const Token &Tok) { return File.Log.isCounted(Tok); }) ||
          ((C.isOutlined() || C.enclosingRegion()) &&
           anyNode(C[E], llvm::IsaPred<PredefinedExpr>)))
        Where = E.location();
    });
    return Where.isInvalid() ||
           Report.unsupported(Where, "'__COUNTER__' in a clause, or '__func__' "
                                     "in a clause of a region,");
  }

  bool checkSimdLength() const {
    const Clause *Safe = C.Dir->find(ClauseKind::Safelen);
    const Clause *Preferred = C.Dir->find(ClauseKind::Simdlen);
    if (!Safe || !Preferred)
      return true;
    std::optional<llvm::APSInt> Limit = constant(Safe->Value);
    std::optional<llvm::APSInt> Length = constant(Preferred->Value);
    return !Limit || !Length ||
           llvm::APSInt::compareValues(*Length, *Limit) <= 0 ||
           Report.error(Preferred->Location,
                        "'simdlen' cannot be more than 'safelen'");
  }

  /// Reports a class that `E` may be of, and that converts to none of `Wanted`.
  bool checkConversion(const Expression &E, ArrayRef<QualType> Wanted,
                       const Twine &Demand) const {
    Probe Try(File, C.Function, E.location());
    for (QualType T : typesOf(C, E))
      if (isKnownClass(T) && llvm::none_of(Wanted, [&](QualType To) {
            return Try.converts(T, To);
          }))
        return Report.error(E.location(), Demand + ", and " + quoted(T) +
                                              " does not convert to one");
    return true;
  }

  bool isLeftToConversion(const Expression &E) const {
    return C[E]->isTypeDependent() || isKnownClass(C[E]->getType());
  }

  bool refuseType(const Expression &E, const Twine &Demand) const {
    return Report.error(E.location(), Demand + ", and this has type " +
                                          quoted(C[E]->getType()));
  }

  bool checkCondition(const Clause &Owner, const Expression &E) const {
    QualType T = C[E]->getType();
    if (isLeftToConversion(E))
      return checkConversion(E, QualType(AST.BoolTy),
                             "'" + Owner.Name + "' needs a truth value");
    return (T->isScalarType() && !T->isScopedEnumeralType()) ||
           T->isArrayType() ||
           Report.error(E.location(), "the condition has type " + quoted(T) +
                                          (T->isScopedEnumeralType()
                                               ? ", which needs a cast"
                                               : ", which is no scalar"));
  }

  bool checkMessage(const Expression &E) const {
    StringRef Demand = "'message' needs a string";
    // Only an `error` evaluates it.
    if (isLeftToConversion(E))
      return !C.is(Leaf::Error) ||
             checkConversion(E, AST.getPointerType(AST.CharTy.withConst()),
                             Demand);
    QualType T = C[E]->getType();
    return ((T->isPointerType() || T->isArrayType()) &&
            T->getPointeeOrArrayElementType()->isCharType()) ||
           refuseType(E, Demand);
  }

  bool checkValue(const Clause &Owner, const Expression &E) const {
    using enum ClauseKind;
    if (isCondition(Owner))
      return checkCondition(Owner, E);
    if (Owner.Kind == Message)
      return checkMessage(E);
    const Expr *Value = C[E];
    if (Value->isValueDependent() && Owner.Kind == Collapse)
      return Report.unsupported(
          E.location(), "a 'collapse' that depends on a template parameter");
    std::string Needs = "'" + Owner.Name + "' needs ";
    bool IsConstant = llvm::is_contained(
        {Collapse, Safelen, Simdlen, Aligned, Hint}, Owner.Kind);
    if (Value->isTypeDependent() || (isLeftToConversion(E) && !IsConstant))
      return checkConversion(E, {AST.LongLongTy, AST.IntTy},
                             Needs + "an integer");
    if (!Value->getType()->isIntegralOrUnscopedEnumerationType() &&
        !(Owner.Kind == Advice && Value->getType()->isEnumeralType()))
      return refuseType(E, Needs + "an integer");
    std::optional<llvm::APSInt> Constant = constant(E);
    if (!Constant)
      return !IsConstant || Value->isValueDependent() ||
             Report.error(E.location(), Needs + "a constant");
    if (Owner.is(AdviceKind::Priority) && Constant->isNegative())
      Report.warning(E.location(), "nonstandard",
                     "a 'priority' should not be negative");
    return Constant->isStrictlyPositive() ||
           llvm::is_contained({Linear, Filter, Hint, Async, Wait, Device,
                               DefaultAsync, Allocate, Doacross, Advice},
                              Owner.Kind) ||
           Report.error(E.location(), Needs + "a positive number");
  }

  bool checkArgument(const Clause &Owner, const Argument &One) const {
    if (Owner.Kind == ClauseKind::UsesAllocators)
      return C[One.Value]->isTypeDependent() || checkAllocator(One);
    if (!checkValue(Owner, One.Value))
      return false;
    std::optional<llvm::APSInt> Alignment = constant(One.Value);
    return Owner.Kind != ClauseKind::Allocate || !Alignment ||
           (Alignment->isStrictlyPositive() && Alignment->isPowerOf2()) ||
           Report.error(One.Value.location(), "'align' needs a power of two");
  }

  bool checkAllocator(const Argument &One) const {
    QualType T = C[One.Value]->getType();
    if (One.Label == ArgumentLabel::Traits)
      return (T->isArrayType() && AST.getBaseElementType(T)->isRecordType()) ||
             refuseType(One.Value,
                        "'traits' needs an array of 'omp_alloctrait_t'");
    // A handle that is made holds an address.
    return (T->isIntegralOrEnumerationType() &&
            (One.Label != ArgumentLabel::UserDefined ||
             AST.getTypeSize(T) >= AST.getTypeSize(AST.VoidPtrTy))) ||
           refuseType(One.Value, "'uses_allocators' needs a handle");
  }

  /// The marker declares it again for each expression of its clause.
  QualType typeOfIterator(const Iterator &Each) const {
    QualType Found = AST.IntTy;
    anyNode(cast<IfStmt>(C.Marker)->getCond(), [&](const Stmt *S) {
      const auto *Declaration = dyn_cast<DeclStmt>(S);
      if (!Declaration)
        return false;
      const auto *Last = dyn_cast<VarDecl>(*std::prev(Declaration->decl_end()));
      if (!Last || Last->getLocation() != Each.Name.getLocation())
        return false;
      Found = Last->getType();
      return true;
    });
    return Found;
  }

  bool checkIterator(const Iterator &Each) const {
    QualType T = typeOfIterator(Each);
    if (T->isDependentType())
      return true;
    if ((!T->isIntegerType() && !T->isPointerType()) || T.isConstQualified())
      return Report.error(Each.Name.getLocation(),
                          "an iterator must be an integer or a pointer that "
                          "can change, and this has type " +
                              quoted(T));
    std::string Demand =
        "this iterator's bounds must each be of type " + quoted(T);
    for (const Expression *Bound : {&Each.Begin, &Each.End}) {
      QualType Given = C[*Bound]->getType();
      bool Fits = T->isPointerType()
                      ? Given->isPointerType() || Given->isArrayType()
                      : Given->isRealType();
      if (isLeftToConversion(*Bound) ? !checkConversion(*Bound, T, Demand)
                                     : !Fits && !refuseType(*Bound, Demand))
        return false;
    }
    if (!Each.Step)
      return true;
    Demand = "an iterator's step must be an integer";
    if (isLeftToConversion(Each.Step))
      return checkConversion(Each.Step, QualType(AST.LongLongTy), Demand);
    if (!C[Each.Step]->getType()->isIntegerType())
      return refuseType(Each.Step, Demand);
    std::optional<llvm::APSInt> Step = constant(Each.Step);
    return !Step || !Step->isZero() ||
           Report.error(Each.Step.location(), "the iterator's step is zero");
  }

  bool checkBounds(const ListItem &Item) const {
    for (const Subscript &S : Item.Subscripts) {
      for (const Expression *Bound : {&S.Lower, &S.Length, &S.Stride})
        if (*Bound && !C[*Bound]->isTypeDependent() &&
            !C[*Bound]->getType()->isIntegralOrUnscopedEnumerationType())
          return Report.error(
              Bound->location(),
              "the bounds of an array section must be integers");
      if (std::optional<llvm::APSInt> Length = constant(S.Length);
          Length && Length->isNegative())
        return Report.error(
            S.Length.location(),
            "the length of an array section cannot be negative");
    }
    return true;
  }

  /// A reduction writes every element of its section.
  bool checkExtents(const ListItem &Item) const {
    QualType T = C[Item.Base]->getType();
    for (const Subscript &S : Item.Subscripts) {
      if (!T->isPointerType() && !T->isArrayType())
        break;
      auto Known = [&](const Expression &E) -> int64_t {
        std::optional<llvm::APSInt> Value = constant(E);
        return Value && Value->isRepresentableByInt64()
                   ? std::clamp(Value->getExtValue(), -INT64_C(1),
                                INT64_MAX / 2)
                   : 0;
      };
      int64_t End = Known(S.Lower) + (S.IsSection ? Known(S.Length) : 1);
      if (const ConstantArrayType *Array = AST.getAsConstantArrayType(T);
          Array && (Known(S.Lower) < 0 || End > Array->getSExtSize()))
        return Report.error(Item.Base.location(),
                            "this section reaches outside an array of " +
                                Twine(Array->getSExtSize()) + " elements");
      T = QualType(T->isPointerType()
                       ? T->getPointeeType()
                       : AST.getAsArrayType(T)->getElementType());
    }
    return true;
  }

  bool checkItem(const Clause &Owner, const ListItem &Item) const {
    const Expr *Base = C[Item.Base];
    QualType T = Base->getType();
    if (Base->isTypeDependent())
      return true;
    bool IsIndexed = T->isPointerType() || T->isArrayType();
    SourceLocation Where = Item.Base.location();
    if (Owner.Kind == ClauseKind::Reduction)
      return checkExtents(Item);
    if (Owner.Kind == ClauseKind::Aligned)
      return IsIndexed ||
             refuseType(Item.Base, "'aligned' needs a pointer or an array");
    if (Owner.Kind == ClauseKind::Linear && T->isPointerType() &&
        T->getPointeeType()->isIncompleteType() &&
        !T->getPointeeType()->getAsCXXRecordDecl() &&
        (File.isCxx() || !T->isVoidPointerType()))
      return refuseType(Item.Base,
                        "'linear' needs a pointer to a complete type");
    if (Owner.Kind == ClauseKind::Copyprivate ||
        Owner.Kind == ClauseKind::Copyin)
      return (!T->isIncompleteType() && !T.isConstant(AST)) ||
             isKnownClass(T) ||
             refuseType(Item.Base,
                        "'" + Owner.Name +
                            "' needs what can be assigned as a whole");
    if (Owner.is(AdviceKind::Affinity) || C.is(Leaf::Cache))
      return Base->isLValue() || IsIndexed || isKnownClass(T) ||
             Report.error(Where,
                          "'" + Owner.Name + "' takes what has an address");
    return true;
  }

  const Construct &C;
  const ParsedFile &File;
  ASTContext &AST;
  Reporter &Report;
};

} // namespace

bool checkClauseValues(const Construct &C, const ParsedFile &File) {
  return ValueChecker(C, File).run();
}

} // namespace depragma
