//===- Binding.cpp - Which copy each use of a name means ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A use goes outwards from construct to construct until one has a private copy
// for it, or declares the name.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma {

/// Whether a clause's expressions are evaluated before the construct begins.
static bool isEvaluatedOutside(const Construct &C, const Clause &Owner) {
  using enum ClauseKind;
  if (Owner.Kind == If)
    return !(Owner.NamesLeaf && Owner.appliesTo(Leaf::Simd)) &&
           (C.isOutlined() || !C.is(Leaf::Simd));
  return namesData(Owner) || namesLocations(*C.Dir, Owner) ||
         llvm::is_contained({NumThreads, NumTeams, ThreadLimit, Width, Async,
                             Wait, Self, Device, DefaultAsync, Final, Grain,
                             Nowait, Message, Doacross},
                            Owner.Kind);
}

/// Whether a clause's expressions are never evaluated at run time.
static bool isNeverEvaluated(const Construct &C, const Clause &Owner) {
  using enum ClauseKind;
  return C.is(Leaf::Cache) ||
         llvm::is_contained({Hint, Collapse, Worker, Vector, Advice, Ordered},
                            Owner.Kind) ||
         (Owner.Kind == If && C.is(Leaf::Taskgroup)) ||
         (Owner.Kind == Message && !C.is(Leaf::Error)) ||
         ((Owner.Kind == Gang || Owner.Kind == Tile) && !C.sharesLoop());
}

/// Whether a const variable may stay shared under a `default` clause that would
/// copy it. A local may end before a task does, a reference may lead to what
/// others change, and a class may have mutable members or count its copies.
static bool staysSharedAsConst(const ValueDecl *Variable, const Clause &Default,
                               const ASTContext &AST) {
  const QualType T = typeOf(Variable);
  if (Default.is(DefaultKind::Private))
    return T.isConstant(AST) && (isReadOnly(T) || T->isDependentType());
  if (!Default.is(DefaultKind::Firstprivate))
    return T.isConstant(AST);
  return isReadOnly(T) && isa<VarDecl>(Variable) && !isAutomatic(Variable) &&
         !Variable->getType()->isReferenceType() &&
         (T->isIncompleteType() || T.isTriviallyCopyableType(AST));
}

/// Whether `Whole` may stand for the same object as its operand `Part`, or for
/// a half of a complex one.
static bool designates(const Stmt *Whole, const Stmt *Part) {
  if (const auto *Unary = dyn_cast_if_present<UnaryOperator>(Whole))
    return llvm::is_contained({UO_Real, UO_Imag, UO_Extension},
                              Unary->getOpcode());
  if (const auto *Pair = dyn_cast_if_present<BinaryOperator>(Whole))
    return Pair->isCommaOp() && Pair->getRHS() == Part;
  if (const auto *Choice = dyn_cast_if_present<ConditionalOperator>(Whole))
    return Choice->getCond() != Part;
  return isa_and_present<ParenExpr, CastExpr, GenericSelectionExpr, ChooseExpr>(
      Whole);
}

/// Whether an initialiser of the reduction's copies names `omp_orig`.
static bool startsFromOriginal(const Reducer &How) {
  return llvm::any_of(How.Declared, [](const DeclaredReduction *R) {
    return R->Initializer &&
           llvm::any_of(R->Initializer->Tokens, [](const Token &Tok) {
             return Tok.is(tok::identifier) &&
                    Tok.getIdentifierInfo()->isStr("omp_orig");
           });
  });
}

namespace {

class UseBinder {
public:
  UseBinder(Analysis &A, Plan &P) : A(A), P(P), C(*P.Of) {}

  bool run() {
    gatherStatement();
    gatherClauses();
    llvm::erase_if(Inside,
                   [&](const Use &U) { return A.isDeclaredWithin(U.Decl, C); });
    readNestedFunctions();
    if (C.is(Leaf::Target))
      routeThroughThis();
    bool HasDefault = C.is(Leaf::Parallel) || C.makesTasks() ||
                      (C.is(Leaf::Teams) && !C.Dir->isOpenACC());
    if ((HasDefault && !applyDefault()) ||
        (C.is(Leaf::Target) && !applyImplicitRules(A, P, Inside)))
      return false;
    if (C.is(Leaf::Target))
      planTouchedRanges(A, P, Inside);
    if (C.makesTasks())
      applyTaskRules(A, P, Inside);
    if (P.Proof && C.is(Leaf::Parallel) && C.Dir->find(ClauseKind::Independent))
      privatiseScratch(A, P, Inside);
    for (const Use &U : Inside)
      bind(U);
    for (PrivateCopy &Copy : P.Privates)
      finish(Copy);
    for (const PrivateCopy &Partial : P.Partials)
      exposeGenerated(Partial.Variable,
                      Partial.isPointee() ? UseKind::Read : UseKind::Write);
    for (const ValueDecl *Variable : P.Broadcast)
      exposeGenerated(Variable, UseKind::Write);
    for (Use U : P.Shared) {
      bool Rebinds = findListing(C, ClauseKind::UseDevice, U.Decl) ||
                     (C.is(Leaf::Target) && P.findCapture(U.Decl));
      U.Outlined |= C.isOutlined() || Rebinds;
      U.InAtomic |= C.is(Leaf::Atomic);
      P.Exposed.push_back(U);
    }
    // The device knows a variable by its address, so no copy can stand in.
    for (const Capture &Shared : P.Captures)
      exposeGenerated(Shared.Variable, Shared.Arrives == Transfer::Pointer
                                           ? UseKind::Read
                                           : UseKind::Write);
    if (P.Proof)
      for (const ValueDecl *Variable : P.Proof->Check.variables())
        exposeGenerated(Variable, typeOf(Variable)->isArrayType()
                                      ? UseKind::Decay
                                      : UseKind::Read);
    findMentions();
    return checkLateBounds() && checkPrivateBounds();
  }

private:
  /// A loop's bounds mean the originals of its private variables. The inner
  /// bounds of a non-rectangular nest can see only the copies, and no barrier
  /// keeps one team's last value from another team's bounds.
  bool checkPrivateBounds() const {
    for (const Use &U : InInnerBounds)
      if (const PrivateCopy *Copy = P.findPrivate(U.Decl);
          Copy && !Copy->InPlace && !Copy->IsCounter &&
          (!Copy->First || llvm::any_of(Copy->Uses, [](const Use &Each) {
            return Each.Kind == UseKind::Write;
          })))
        return A.File.Report.unsupported(
            U.Location, "the private variable " + quoted(U.Decl) +
                            " in an inner bound of a non-rectangular nest");
    for (const PrivateCopy &Copy : P.Privates)
      if (Copy.Last && Copy.InSetUp && C.is(Leaf::Distribute))
        return A.File.Report.unsupported(
            C.Dir->Location, "the 'lastprivate' variable " +
                                 quoted(Copy.Variable) +
                                 " in the bounds of a loop that teams share");
    return true;
  }

  /// Tasks evaluate a non-rectangular nest's inner bounds. If their creator
  /// does not wait for them, those may use only what the tasks have copied.
  bool checkLateBounds() const {
    if (!C.is(Leaf::Taskloop) || !C.Dir->find(ClauseKind::Nogroup))
      return true;
    auto MayChange = [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      if (!E || constantValue(E, A.File.AST))
        return false;
      if (const ValueDecl *Variable =
              isa<DeclRefExpr, MemberExpr>(E) ? namedVariable(E) : nullptr)
        return !P.findPrivate(Variable) && !P.Loops->hasCounter(Variable) &&
               (!typeOf(Variable).isConstQualified() ||
                Variable->getType()->isReferenceType());
      const auto *Unary = dyn_cast<UnaryOperator>(E);
      return isa<CallExpr, MemberExpr, ArraySubscriptExpr>(E) ||
             (Unary && Unary->getOpcode() == UO_Deref);
    };
    for (const Loop &L : P.Loops->Loops)
      for (const Operand &Part : {L.First, L.Bound, L.Step})
        if (L.DependsOnOuter && anyNode(Part.Value, MayChange))
          return A.File.Report.unsupported(
              Part.Value->getBeginLoc(),
              "with 'nogroup', a bound of a non-rectangular nest that reads "
              "shared data");
    return true;
  }

  void gatherStatement() {
    CodeUses Own = collectUses(C, A.Result.Tree);
    llvm::DenseMap<const Expr *, const Loop *> InBounds;
    if (P.Loops && C.sharesLoop())
      for (const Loop &L : (P.Doacross ? P.Doacross : P.Loops)->Loops)
        for (const Operand &Part : {L.First, L.Bound, L.Step})
          for (const Use &U : collectUses(Part.Value, A.Result.Tree).Uses)
            if (U.Ref && !(L.DependsOnOuter && P.Loops->hasCounter(U.Decl)))
              InBounds[U.Ref] = &L;
    llvm::SmallPtrSet<const Expr *, 4> InHeader;
    for (const Use &U : usesOfOriginalsInHeader(A, P))
      InHeader.insert(U.Ref);
    for (Use &U : Own.Uses) {
      const Loop *L = InBounds.lookup(U.Ref);
      const bool IsTaskloop = C.is(Leaf::Taskloop);
      if (L ? IsTaskloop || !L->DependsOnOuter : InHeader.contains(U.Ref))
        U.SetsUp = &C;
      if (L && L->DependsOnOuter && U.Kind != UseKind::Type && !U.isPinned())
        InInnerBounds.push_back(U);
      // A taskloop's creator evaluates the bounds that it can.
      if (!L || !IsTaskloop || L->DependsOnOuter) {
        Inside.push_back(U);
      } else if (!A.isDeclaredWithin(U.Decl, C)) {
        U.SetsUp = nullptr;
        P.Exposed.push_back(U);
      }
    }
    P.Outline.FunctionNames = std::move(Own.FunctionNames);
    P.Outline.NeedsConstantName = Own.NeedsConstantName;
    P.MaySynchronise = Own.Calls || Own.OrdersMemory;
    P.Outline.This = std::move(Own.This);
    P.HasOtherFunctionNames = Own.HasOtherFunctionNames;

    unsigned From = C.Statement.Begin;
    for (const Construct *Child : C.Children) {
      const Plan &Inner = A.Result[*Child];
      auto Adopt = [&](std::vector<Use> &To, ArrayRef<Use> Uses) {
        for (Use U : Uses) {
          if (!U.Within && Child->Function != C.Function)
            U.Within = Child->Function;
          To.push_back(U);
        }
      };
      Adopt(Inside, Inner.Exposed);
      if (Child->Function == C.Function)
        llvm::append_range(P.Outline.FunctionNames,
                           Inner.Outline.FunctionNames);
      P.Outline.NeedsConstantName |= Inner.Outline.NeedsConstantName;
      Adopt(P.Outline.This, Inner.Outline.This);
      P.HasOtherFunctionNames |= Inner.HasOtherFunctionNames;
      P.MaySynchronise |= !Child->runsAlone() || Inner.MaySynchronise;
      // A `_Pragma` macro's arguments are not code.
      gatherUnseen(From, Child->DirectiveText);
      gatherUnseen(From, Child->Statement);
    }
    gatherUnseen(From, {C.Statement.End, C.Statement.End});
  }

  /// A local class has a `this` of its own. It sees a global or a static as a
  /// function that the construct calls would, and so does a lambda that
  /// captures nothing.
  void readNestedFunctions() {
    llvm::erase_if(P.Outline.This,
                   [&](const Use &U) { return !sharesThis(U.Within, C); });
    for (Use &U : Inside) {
      const auto *Variable = dyn_cast<VarDecl>(U.Decl);
      if (!U.isPinned() &&
          (Variable ? !isAutomatic(Variable) && !canCapture(U.Within, C)
                    : isMember(U.Decl) && !sharesThis(U.Within, C)))
        U.Pinned = Pin::OtherFunction;
    }
  }

  /// Turns each use of a member that cannot go to a device by itself into a use
  /// of `this`.
  void routeThroughThis() {
    llvm::erase_if(Inside, [&](Use U) {
      if (!isMember(U.Decl) || U.isPinned() || P.findPrivate(U.Decl) ||
          isSeparable(A, cast<FieldDecl>(U.Decl), C))
        return false;
      if (U.Site != UseSite::Code)
        return true;
      anyNode(U.Ref, [&](const Stmt *S) {
        const auto *This = dyn_cast<CXXThisExpr>(S);
        return This && !This->isImplicit() && (U.Ref = This);
      });
      U.Decl = nullptr;
      U.Kind = UseKind::Read;
      P.Outline.This.push_back(U);
      return true;
    });
  }

  /// Adds the uses in skipped text between `From` and `Skip`, and moves `From`
  /// past `Skip`.
  void gatherUnseen(unsigned &From, Range Skip) {
    if (From < Skip.Begin)
      llvm::append_range(Inside, A.Facts.of(C).unseenUses({From, Skip.Begin}));
    From = std::max(From, Skip.End);
  }

  void gatherClauses() {
    forEachExpression(*C.Dir, [&](const Clause &Owner, const Expression &E) {
      bool IsItem = llvm::any_of(
          Owner.Items, [&](const ListItem &Item) { return &Item.Base == &E; });
      bool IsMade = llvm::any_of(Owner.Arguments, [&](const Argument &One) {
        return &One.Value == &E && One.Label == ArgumentLabel::UserDefined;
      });
      if ((IsItem && !namesData(Owner) && !namesLocations(*C.Dir, Owner)) ||
          IsMade || Owner.Kind == ClauseKind::DevicePointer)
        return;
      std::vector<Use> Uses = collectUses(C[E], A.Result.Tree).Uses;
      llvm::erase_if(Uses, [&](const Use &U) {
        return llvm::any_of(Owner.Iterators, [&](const Iterator &Each) {
          return Each.Name.getLocation() == U.Decl->getLocation();
        });
      });
      if (isNeverEvaluated(C, Owner)) {
        for (const Use &U : Uses)
          Unevaluated.push_back(dyn_cast<ValueDecl>(U.Decl));
        return;
      }
      // A device's reduction is also a map of its section.
      bool Outside = isEvaluatedOutside(C, Owner) ||
                     (C.is(Leaf::Target) && !Owner.Items.empty());
      bool Within =
          !isEvaluatedOutside(C, Owner) ||
          (Owner.Kind == ClauseKind::If && Owner.appliesTo(Leaf::Simd));
      for (Use U : Uses) {
        U.Site = UseSite::Clause;
        // The marker's cast hides the conversion of a bare name.
        if (U.Ref == C[E])
          U.Kind = IsItem && !isPointerSection(Owner, E) ? UseKind::Write
                   : C[E]->getType()->isArrayType()      ? UseKind::Decay
                                                         : UseKind::Read;
        if (Outside)
          P.Exposed.push_back(U);
        U.SetsUp = &C;
        if (Within)
          Inside.push_back(U);
      }
    });
  }

  bool isPointerSection(const Clause &Owner, const Expression &Base) const {
    return C[Base]->getType()->isPointerType() &&
           llvm::any_of(Owner.Items, [&](const ListItem &Item) {
             return &Item.Base == &Base && !Item.Subscripts.empty();
           });
  }

  bool applyDefault() {
    const Clause *Default = C.Dir->find(ClauseKind::Default);
    if (!Default || Default->is(DefaultKind::Shared))
      return true;
    for (const Use &U : Inside) {
      const auto *Variable = dyn_cast<ValueDecl>(U.Decl);
      if (!isa<VarDecl, BindingDecl>(U.Decl) || U.isPinned() ||
          P.findPrivate(Variable) ||
          findListing(C, ClauseKind::Shared, Variable) ||
          findListing(C, ClauseKind::Detach, Variable) ||
          A.Result.isThreadprivate(Variable))
        continue;
      // These are shared whatever the default, or harmless to share.
      if (Variable->isCXXClassMember() ||
          findListing(C, ClauseKind::Firstprivate, Variable) ||
          staysSharedAsConst(Variable, *Default, A.File.AST) ||
          A.File.SM.isInSystemHeader(Variable->getLocation()) ||
          (U.Kind == UseKind::Type && Default->is(DefaultKind::None)))
        continue;
      if (Default->is(DefaultKind::None)) {
        if (U.Site == UseSite::Unseen || U.Site == UseSite::UnseenAndFixed)
          continue;
        A.File.Report.error(
            U.Location, quoted(Variable) + " must be in a data-sharing clause, "
                                           "because of 'default(none)'");
        A.File.Report.note(Default->Location, "the clause is here");
        return false;
      }
      PrivateCopy &Copy = P.Privates.emplace_back();
      Copy.Variable = Variable;
      Copy.First = Default->is(DefaultKind::Firstprivate);
    }
    return true;
  }

  void bind(Use U) {
    PrivateCopy *Copy = U.isPinned() ? nullptr : P.findPrivate(U.Decl);
    bool InSetUp = Copy && U.SetsUp == &C && !canPassByValue(*Copy);
    if (!Copy || Copy->InPlace || InSetUp) {
      if (InSetUp)
        Copy->InSetUp = true;
      // Otherwise the use is evaluated before the copy hides the name.
      const bool IsHidden =
          InSetUp && !Copy->InPlace &&
          (C.isOutlined() || (U.Site == UseSite::Code && !C.sharesLoop()));
      if (IsHidden && U.Site == UseSite::Code)
        A.Result.Rewrites.push_back(
            {U, Rewrite::To::Original, A.Finder.expression(U.Ref), &P});
      if (IsHidden)
        return;
      U.SetsUp = nullptr;
      P.Shared.push_back(U);
      return;
    }
    Copy->IsUsed = true;
    // A lambda reaches the copy of a member or a global by reference.
    Copy->Escapes |= U.escapes() || (U.Within && !isLocal(U.Decl));
    Copy->IsRead =
        Copy->IsRead || (U.Kind != UseKind::Write && U.Kind != UseKind::Decay &&
                         A.isAlwaysCompiled(U, C));
    if (U.Kind != UseKind::Decay ||
        (isAutomatic(Copy->Variable) && maySeeCopies(U.Within, C)))
      NeedsWholeArray.insert(U.Decl);
    if (Copy->Conditional && (C.is(Leaf::For) || C.is(Leaf::Sections)) &&
        U.Site == UseSite::Code && !U.Outlined && isAssignment(U))
      A.Result.Rewrites.push_back(
          {U, Rewrite::To::Assigned, A.Finder.expression(U.Ref)});
    Copy->Uses.push_back(U);
  }

  /// Whether the use is assigned to, perhaps by way of a larger expression. In
  /// a template, a use counts as an escape if an overload of its `+=` is
  /// visible.
  bool isAssignment(const Use &U) const {
    if (U.Kind != UseKind::Escape || !U.Ref)
      return U.Kind == UseKind::Write;
    const ParentMap &Parents = A.Facts.of(C).parents();
    const Stmt *Target = U.Ref;
    while (designates(Parents.getParent(Target), Target))
      Target = Parents.getParent(Target);
    const Operation Op = asOperation(Parents.getParent(Target));
    return Op.assigns() && Op.Left == Target;
  }

  bool canPassByValue(const PrivateCopy &Copy) const {
    if (Copy.Variable->isParameterPack())
      return !C.makesTasks();
    if (Copy.Allocation || isOveraligned(Copy.Variable))
      return false;
    if (C.is(Leaf::Target) || C.makesTasks())
      return Copy.First && !Copy.Last && !Copy.isSection() &&
             typeOf(Copy.Variable)->isScalarType();
    QualType T = typeOf(Copy.Variable);
    return C.isOutlined() && Copy.First && !Copy.Last &&
           isa<VarDecl>(Copy.Variable) && isLocal(Copy.Variable) &&
           !Copy.Variable->getType()->isReferenceType() && T->isScalarType() &&
           !T.isVolatileQualified() && !T->isVariablyModifiedType() &&
           !isConstant(Copy.Variable);
  }

  void exposeGenerated(const ValueDecl *Variable, UseKind Kind) {
    P.Exposed.push_back({Variable, Kind, UseSite::Generated, C.Dir->Location});
  }

  void finish(PrivateCopy &Copy) {
    QualType T = typeOf(Copy.Variable);
    Copy.ByValue = canPassByValue(Copy);
    Copy.IsSaved = C.makesTasks() && Copy.First && !Copy.ByValue;
    Copy.OnlySection = Copy.isSection() && !Copy.InPlace &&
                       (!T->isArrayType() || T->isIncompleteArrayType() ||
                        (!NeedsWholeArray.contains(Copy.Variable) &&
                         !isOveraligned(Copy.Variable)));
    // A thread could store its result before another has read the original.
    const bool Races =
        Copy.Reduces ? Copy.Among == ReductionScope::AtOnce &&
                           startsFromOriginal(*Copy.Reduces)
                     : Copy.Last && (Copy.First || Copy.Linear || Copy.InSetUp);
    if (Races &&
        (C.is(Leaf::For) || C.is(Leaf::Sections) || C.is(Leaf::Scope))) {
      P.AfterCopies.emplace();
      P.MaySynchronise = true;
    }
    if (Copy.InPlace)
      return;
    bool ChangesVariable = Copy.Last || (Copy.Reduces && !Copy.isPointee());
    if (Copy.needsOriginal() || Copy.IsSaved || (Copy.ByValue && Copy.IsUsed))
      exposeGenerated(Copy.Variable,
                      ChangesVariable ? UseKind::Write : UseKind::Read);
    else if (Copy.IsUsed && T->isVariablyModifiedType())
      exposeGenerated(Copy.Variable, UseKind::Type);
  }

  void findMentions() {
    std::vector<const ValueDecl *> Candidates = Unevaluated;
    for (const Clause &Each : C.Dir->Clauses)
      for (const ListItem &Item : Each.Items)
        Candidates.push_back(namedVariable(C[Item.Base]));
    for (const PrivateCopy &Copy : P.Privates)
      if (!A.isDeclaredWithin(Copy.Variable, C))
        Candidates.push_back(Copy.Variable);
    // A variable that needs a `(void)x` gets it in the construct that declares
    // it.
    for (const Construct *Child : C.Children)
      llvm::erase_if(A.Result[*Child].Mentions, [&](const ValueDecl *Variable) {
        if (A.DeclaredIn.lookup(Variable) == &C)
          return false;
        Candidates.push_back(Variable);
        return true;
      });
    for (const ValueDecl *Variable : Candidates) {
      bool StillUsed = llvm::any_of(P.Exposed, [&](const Use &U) {
        return U.Decl == Variable &&
               (U.Site == UseSite::Generated ||
                (U.Site == UseSite::Code && U.Kind == UseKind::Read));
      });
      if (!StillUsed && isa_and_present<VarDecl>(Variable) &&
          !Variable->isExternallyVisible() &&
          !A.Facts.of(C).isReadOutside(Variable) &&
          !llvm::is_contained(P.Mentions, Variable))
        P.Mentions.push_back(Variable);
    }
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
  std::vector<Use> Inside;
  /// The uses in those bounds of a nest that depend on an outer counter.
  std::vector<Use> InInnerBounds;
  std::vector<const ValueDecl *> Unevaluated;
  llvm::SmallPtrSet<const NamedDecl *, 8> NeedsWholeArray;
};

} // namespace

bool bindUses(Analysis &A, Plan &P) { return UseBinder(A, P).run(); }

} // namespace depragma
