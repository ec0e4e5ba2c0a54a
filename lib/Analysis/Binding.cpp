//===- Binding.cpp - Which copy each use of a name means ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A use goes outwards from construct to construct until one has a private copy
// for it, or declares the name.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"

using namespace clang;

namespace depragma {

static bool isListed(const Construct &C, ClauseKind Kind, const NamedDecl *D) {
  return llvm::any_of(C.Dir->clauses(Kind), [&](const Clause &Each) {
    return llvm::any_of(Each.Items, [&](const ListItem &Item) {
      return namedVariable(C[Item.Base]) == D;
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
    if (!applyDefault())
      return false;
    for (const Use &U : Inside)
      bind(U);
    for (PrivateCopy &Copy : P.Privates)
      finish(Copy);
    for (const ValueDecl *Variable : P.Broadcast)
      exposeGenerated(Variable, UseKind::Write);
    for (Use U : P.Shared) {
      U.Outlined |= C.isOutlined();
      P.Exposed.push_back(U);
    }
    findMentions();
    return true;
  }

private:
  void gatherStatement() {
    CodeUses Own = collectUses(C.Body, A.Result.Tree);
    llvm::SmallPtrSet<const Expr *, 8> InBounds;
    if (P.Loops)
      for (auto [Level, L] : llvm::enumerate(P.Loops->Loops))
        for (const Operand &Part : {L.First, L.Bound, L.Step})
          for (const Use &U : collectUses(Part.Value, A.Result.Tree).Uses)
            if (U.Ref && !C.isOnlySimd() && !L.DependsOnOuter)
              InBounds.insert(U.Ref);
    for (Use &U : Own.Uses)
      U.SetsUp = InBounds.contains(U.Ref) ? &C : nullptr;
    Inside = std::move(Own.Uses);
    P.FunctionNames = std::move(Own.FunctionNames);
    P.MaySynchronise = Own.Calls;

    unsigned From = C.Statement.Begin;
    for (const Construct *Child : C.Children) {
      const Plan &Inner = A.Result[*Child];
      llvm::append_range(Inside, Inner.Exposed);
      // A C region has a function of its own, outside any other's.
      if (Child->Function == C.Function &&
          (A.File.isCxx() || !Child->isOutlined()))
        llvm::append_range(P.FunctionNames, Inner.FunctionNames);
      P.MaySynchronise |= !Child->isOnlySimd() || Inner.MaySynchronise;
      // A `_Pragma` macro's arguments are not code.
      gatherUnseen(From, Child->DirectiveText);
      gatherUnseen(From, Child->Statement);
    }
    gatherUnseen(From, {C.Statement.End, C.Statement.End});
  }

  /// Takes the unseen uses from `From` up to `Skip`, and moves past that.
  void gatherUnseen(unsigned &From, Range Skip) {
    if (From < Skip.Begin)
      llvm::append_range(Inside, A.facts(C).unseenUses({From, Skip.Begin}));
    From = std::max(From, Skip.End);
  }

  void gatherClauses() {
    forEachExpression(*C.Dir, [&](const Clause &Owner, const Expression &E) {
      bool IsItem = llvm::any_of(
          Owner.Items, [&](const ListItem &Item) { return &Item.Base == &E; });
      if (IsItem || Owner.Kind == ClauseKind::Hint ||
          Owner.Kind == ClauseKind::Collapse)
        return;
      bool IsCondition = Owner.Kind == ClauseKind::If;
      bool Outside = Owner.Kind == ClauseKind::NumThreads ||
                     (IsCondition && C.isOutlined() &&
                      &Owner == C.Dir->condition("parallel"));
      bool Within =
          !Outside || (C.is(Leaf::Simd) && &Owner == C.Dir->condition("simd"));
      for (Use U : collectUses(C[E], A.Result.Tree).Uses) {
        U.Site = UseSite::Clause;
        // The marker's cast hides the conversion of a bare name.
        if (U.Ref == C[E])
          U.Kind = UseKind::Read;
        if (Outside)
          P.Exposed.push_back(U);
        U.SetsUp = &C;
        if (Within)
          Inside.push_back(U);
      }
    });
  }

  bool applyDefault() {
    const Clause *Default = C.Dir->find(ClauseKind::Default);
    if (!Default || Default->Word == "shared")
      return true;
    for (const Use &U : Inside) {
      const auto *Variable = dyn_cast<ValueDecl>(U.Decl);
      if (!isa<VarDecl, BindingDecl>(U.Decl) || P.findPrivate(Variable) ||
          isListed(C, ClauseKind::Shared, Variable) ||
          A.Result.isThreadprivate(Variable))
        continue;
      // These are shared whatever the default, or harmless to share.
      if (Variable->isCXXClassMember() ||
          typeOf(Variable).isConstant(A.File.AST) ||
          A.File.SM.isInSystemHeader(Variable->getLocation()) ||
          (U.Kind == UseKind::Type && Default->Word == "none"))
        continue;
      if (Default->Word == "none") {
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
      Copy.First = Default->Word == "firstprivate";
    }
    return true;
  }

  void bind(Use U) {
    PrivateCopy *Copy = P.findPrivate(U.Decl);
    bool InSetUp = Copy && U.SetsUp == &C && !canPassByValue(*Copy);
    if (!Copy || Copy->InPlace || InSetUp) {
      if (InSetUp)
        Copy->InSetUp = true;
      if (InSetUp && C.isOutlined() && U.Site == UseSite::Code)
        A.Result.Rewrites.push_back(
            {U, Rewrite::To::Original, A.Finder.expression(U.Ref)});
      if (InSetUp && C.isOutlined())
        return;
      U.SetsUp = nullptr;
      P.Shared.push_back(U);
      return;
    }
    Copy->IsUsed = true;
    bool Seen = U.Site != UseSite::Unseen && U.Site != UseSite::UnseenAndFixed;
    Copy->IsRead |=
        Seen && U.Kind != UseKind::Write && U.Kind != UseKind::Decay;
    if (U.Kind != UseKind::Decay)
      NeedsWholeArray.insert(U.Decl);
    unqualify(U);
  }

  /// The copy has the variable's name, and no scope or object before it.
  void unqualify(const Use &U) {
    if (!U.Ref || U.Ref->getBeginLoc() == U.Location)
      return;
    if (U.Site == UseSite::Clause)
      A.File.Report.unsupported(
          U.Location, "a qualified name for a private variable in a clause");
    else
      A.Result.Rewrites.push_back(
          {U, Rewrite::To::Unqualified, A.Finder.expression(U.Ref)});
  }

  bool canPassByValue(const PrivateCopy &Copy) const {
    QualType T = Copy.Variable->getType();
    return C.isOutlined() && Copy.First && !Copy.Last &&
           isa<VarDecl>(Copy.Variable) && isLocal(Copy.Variable) &&
           T->isScalarType() && !T.isVolatileQualified() &&
           !T->isVariablyModifiedType() && !isConstant(Copy.Variable);
  }

  void exposeGenerated(const ValueDecl *Variable, UseKind Kind) {
    P.Exposed.push_back({Variable, Kind, UseSite::Generated, C.Dir->Location});
  }

  void finish(PrivateCopy &Copy) {
    QualType T = typeOf(Copy.Variable);
    Copy.ByValue = canPassByValue(Copy);
    Copy.OnlySection =
        Copy.isSection() && (!T->isArrayType() || T->isIncompleteArrayType() ||
                             !NeedsWholeArray.contains(Copy.Variable));
    P.NeedsStartBarrier |= Copy.Last &&
                           (Copy.First || Copy.Linear || Copy.InSetUp) &&
                           !C.isOnlySimd();
    P.MaySynchronise |= P.NeedsStartBarrier;
    if (Copy.InPlace)
      return;
    bool ChangesVariable =
        Copy.Last ||
        (Copy.Reduces && !(Copy.isSection() && T->isPointerType()));
    if (Copy.needsOriginal() || (Copy.ByValue && Copy.IsUsed))
      exposeGenerated(Copy.Variable,
                      ChangesVariable ? UseKind::Write : UseKind::Read);
    else if (Copy.IsUsed && T->isVariablyModifiedType())
      exposeGenerated(Copy.Variable, UseKind::Type);
  }

  void findMentions() {
    std::vector<const ValueDecl *> Candidates;
    for (const Clause &Each : C.Dir->Clauses)
      for (const ListItem &Item : Each.Items)
        Candidates.push_back(namedVariable(C[Item.Base]));
    for (const PrivateCopy &Copy : P.Privates)
      Candidates.push_back(Copy.Variable);
    // A mention goes up to where its variable is declared.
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
      if (!StillUsed && isa<VarDecl>(Variable) &&
          !Variable->isExternallyVisible() &&
          !A.facts(C).isReadOutside(Variable) &&
          !llvm::is_contained(P.Mentions, Variable))
        P.Mentions.push_back(Variable);
    }
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
  std::vector<Use> Inside;
  llvm::SmallPtrSet<const NamedDecl *, 8> NeedsWholeArray;
};

} // namespace

bool bindUses(Analysis &A, Plan &P) { return UseBinder(A, P).run(); }

} // namespace depragma
