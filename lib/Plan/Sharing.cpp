//===- Sharing.cpp - Which variables are private where --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP 5.2, sections 5.1 to 5.7. A combined construct is treated as a whole:
// its copies are made once, and its originals are the ones outside it.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma {

/// Whether a template's variable, which the compute construct `C` treats by its
/// type, is a scalar. Nothing if that is not known of every instantiation.
static std::optional<bool> isScalarInInstances(const Analysis &A,
                                               const Construct &C,
                                               const ValueDecl *Variable) {
  const ArrayRef<Use> Uses = A.Facts.usesInInstances(C, Variable);
  auto IsScalar = [](const Use &U) { return U.Ref->getType()->isScalarType(); };
  if (Uses.empty() || !A.maySeeInstances() ||
      !llvm::all_equal(llvm::map_range(Uses, IsScalar)))
    return std::nullopt;
  return IsScalar(Uses.front());
}

/// Whether each thread that meets `C` is known to have its own `Variable`.
/// Nothing if `C` is orphaned and the answer is its caller's.
static std::optional<bool> isPrivateAround(const Analysis &A,
                                           const Construct &C,
                                           const ValueDecl *Variable) {
  const auto *AsVar = dyn_cast<VarDecl>(Variable);
  bool Automatic =
      AsVar && AsVar->hasLocalStorage() && !AsVar->getType()->isReferenceType();
  for (const Construct *Outer = C.Parent; Outer; Outer = Outer->Parent) {
    if (const PrivateCopy *Copy = A.Result[*Outer].findPrivate(Variable);
        Copy && !Copy->InPlace)
      return true;
    if (A.DeclaredIn.lookup(Variable) == Outer)
      return Automatic ? std::optional(true) : std::nullopt;
    if (Outer->is(Leaf::Target)) {
      if (!Outer->Dir->isOpenACC() && Outer->Leaves.size() > 1)
        return false;
      const Treatment How = treatmentOf(A, *Outer, Variable);
      return How.Arrives == Transfer::ByType && !isMember(Variable) &&
                     !Outer->is(Leaf::Kernels)
                 ? isScalarInInstances(A, *Outer, Variable)
                 : How.isPrivate();
    }
    if (Outer->isOutlined())
      return Outer->Dir->find(ClauseKind::Default) ? std::nullopt
                                                   : std::optional(false);
  }
  if (Automatic && isInFrameOf(AsVar, C.Function))
    return true;
  return AsVar && AsVar->hasGlobalStorage() ? std::optional(false)
                                            : std::nullopt;
}

std::vector<Use> usesOfOriginalsInHeader(const Analysis &A, const Plan &P) {
  const Construct &C = *P.Of;
  std::vector<Use> Found;
  auto Add = [&](const Stmt *Part) {
    llvm::append_range(Found, collectUses(Part, A.Result.Tree).Uses);
  };
  if (P.Loops && !C.sharesLoop()) {
    for (const Loop &L : P.Loops->Loops)
      for (const Operand &Part : {L.First, L.Bound, L.Step})
        Add(Part.Value);
  } else if (C.is(Leaf::InOrder)) {
    // Such a loop may have any form, so only its start comes before the copies.
    if (const auto *For = dyn_cast<ForStmt>(C.Body))
      Add(For->getInit());
    else if (const auto *Ranged = dyn_cast<CXXForRangeStmt>(C.Body))
      Add(Ranged->getRangeInit());
  }
  llvm::SmallPtrSet<const NamedDecl *, 4> Assigned;
  for (const Use &U : Found)
    if (U.Kind == UseKind::Write)
      Assigned.insert(U.Decl);
  llvm::erase_if(Found, [&](const Use &U) {
    const PrivateCopy *Copy = P.findPrivate(U.Decl);
    return !Copy || Copy->IsCounter || U.Kind == UseKind::Type ||
           Assigned.contains(U.Decl);
  });
  return Found;
}

namespace {

class ClauseReader {
public:
  ClauseReader(Analysis &A, Plan &P)
      : A(A), P(P), C(*P.Of), Report(A.File.Report) {}

  bool run() {
    for (const Clause &Each : C.Dir->Clauses)
      for (const ListItem &Item : Each.Items)
        if (isAboutSharing(Each) && !readItem(Each, Item))
          return false;
    if (P.Loops && !llvm::all_of(P.Loops->Loops,
                                 [&](const Loop &L) { return readCounter(L); }))
      return false;
    if (C.is(Leaf::InOrder))
      readCountersInOrder();
    if (P.Proof)
      for (const ScalarRole &Role : P.Proof->Scalars)
        addRole(Role);
    for (PrivateCopy &Copy : P.Privates) {
      Copy.Among = scopeOf(Copy);
      if ((C.runsAlone() && !Copy.Scans) ||
          (Copy.Reduces && Copy.Among == ReductionScope::Thread &&
           !C.isOutlined() && !Copy.Scans && !C.is(Leaf::Taskgroup)))
        adaptToOneThread(Copy);
      if (const Clause *Owner = Listed.lookup(Copy.Variable);
          Owner && (Owner->has(Modifier::Task) || C.is(Leaf::Taskgroup)))
        P.Partials.emplace_back(Copy).OnlySection = true;
    }
    // In a taskgroup the name still means the original.
    if (C.is(Leaf::Taskgroup))
      P.Privates.clear();
    return true;
  }

private:
  bool isAboutSharing(const Clause &Each) const {
    using enum ClauseKind;
    return !namesData(Each) && !namesLocations(*C.Dir, Each) &&
           !C.is(Leaf::Cache) &&
           !llvm::is_contained({Advice, Allocate, ScanList}, Each.Kind);
  }

  bool readConditional(PrivateCopy &Copy, SourceLocation Where) {
    QualType T = typeOf(Copy.Variable);
    if (!T->isScalarType() && !T->isDependentType())
      return Report.error(Where, quoted(Copy.Variable) +
                                     " must be a scalar to be 'conditional'");
    if (C.is(Leaf::Distribute) || C.is(Leaf::Taskloop) ||
        (P.Loops && !P.Loops->isRectangular()))
      return Report.unsupported(Where, "a conditional 'lastprivate' on "
                                       "'distribute', 'taskloop' or a "
                                       "non-rectangular nest");
    Copy.Conditional = true;
    // With one thread, it starts as the original and goes back in any case.
    Copy.First |= !C.is(Leaf::For) && !C.is(Leaf::Sections);
    return true;
  }

  bool readItem(const Clause &Owner, const ListItem &Item) {
    using enum ClauseKind;
    SourceLocation Where = Item.Base.location();
    const ValueDecl *Variable = namedVariable(C[Item.Base]);
    if (!Variable && C.Dir->isOpenACC() && isa<MemberExpr>(C[Item.Base]))
      return Report.unsupported(Where,
                                "a member of a struct in '" + Owner.Name + "'");
    if (!Variable)
      return Report.error(Where,
                          "'" + Owner.Name + "' takes the names of variables");
    std::string Name = quoted(Variable);
    bool Threadprivate = A.Result.isThreadprivate(Variable);
    if (Owner.Kind == Argument || Owner.Kind == Aligned ||
        Owner.Kind == Nontemporal)
      return true;
    if (Owner.Kind == Copyin && !Threadprivate)
      return Report.error(Where,
                          Name + " must be threadprivate to be in 'copyin'");
    if (Owner.Kind == Copyprivate && !Threadprivate && C.enclosingRegion() &&
        isPrivateAround(A, C, Variable) == false)
      return Report.error(
          Where, Name + " is shared, so it cannot be in 'copyprivate'");
    if (Threadprivate && Owner.Kind != Copyin && Owner.Kind != Copyprivate)
      return Report.error(Where, Name +
                                     " is threadprivate, so it cannot be in '" +
                                     Owner.Name + "'");

    auto [Earlier, IsNew] = Listed.try_emplace(Variable, &Owner);
    auto IsFirstOrLast = [](const Clause &Each) {
      return Each.Kind == Firstprivate || Each.Kind == Lastprivate;
    };
    const Clause &Other = *Earlier->second;
    if (!IsNew && Other.Kind == Owner.Kind && Owner.Kind != Reduction &&
        Owner.Kind != Linear) {
      Report.warning(Where, "nonstandard",
                     Name + " is listed twice in '" + Owner.Name + "'");
      return true;
    }
    if (!IsNew && !(IsFirstOrLast(Other) && IsFirstOrLast(Owner)))
      return Report.error(Where, Name + " is already in a '" + Other.Name +
                                     "' clause");
    if (Owner.Kind == Copyin || Owner.Kind == Copyprivate)
      P.Broadcast.push_back(Variable);
    else if (Owner.Kind != Shared)
      return addCopy(Owner, Item, Variable);
    return true;
  }

  PrivateCopy &copyOf(const ValueDecl *Variable) {
    PrivateCopy *Copy = P.findPrivate(Variable);
    if (!Copy)
      Copy = &P.Privates.emplace_back();
    Copy->Variable = Variable;
    return *Copy;
  }

  bool addCopy(const Clause &Owner, const ListItem &Item,
               const ValueDecl *Variable) {
    SourceLocation Where = Item.Base.location();
    std::string Name = quoted(Variable);
    QualType T = typeOf(Variable);
    const CXXRecordDecl *Class =
        T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (T->isIncompleteType() && !T->isDependentType() &&
        Item.Subscripts.empty())
      return Report.error(Where,
                          Name + " has the incomplete type " + quoted(T));
    if (T.isConstant(A.File.AST) && Owner.Kind != ClauseKind::Firstprivate &&
        Item.Subscripts.empty() && !(Class && Class->hasMutableFields()))
      return Report.error(Where, Name + " is const, so it cannot be in '" +
                                     Owner.Name + "'");
    // A copy of a constant would be no constant, and only its address could
    // tell it from the original.
    if (A.File.isCxx() && Owner.Kind == ClauseKind::Firstprivate &&
        isConstant(Variable) && T->isScalarType() && !C.makesTasks() &&
        !C.is(Leaf::Target) &&
        llvm::none_of(collectUses(C, A.Result.Tree).Uses, [&](const Use &U) {
          return U.Decl == Variable && U.Kind == UseKind::Escape;
        }))
      return true;
    bool UsesOriginal = Owner.Kind != ClauseKind::Private;
    if (UsesOriginal && !C.isOutlined() &&
        (C.is(Leaf::For) || C.is(Leaf::Sections) || C.is(Leaf::Single) ||
         (C.is(Leaf::Scope) && Owner.Kind == ClauseKind::Reduction)) &&
        C.enclosingRegion() && isPrivateAround(A, C, Variable) == true &&
        !checkPrivateOriginal(Owner, Item))
      return false;

    PrivateCopy &Copy = copyOf(Variable);
    // The simplest private copy of a part of an array is one of all of it.
    bool Whole = Owner.Kind != ClauseKind::Reduction && T->isArrayType() &&
                 !T->isIncompleteType();
    Copy.Item = Whole && !Item.Subscripts.empty() ? nullptr : &Item;
    Copy.First |= Owner.Kind == ClauseKind::Firstprivate;
    Copy.Last |= Owner.Kind == ClauseKind::Lastprivate;
    Copy.Scans = Owner.has(Modifier::Inscan);
    if (Owner.has(Modifier::Conditional) && !readConditional(Copy, Where))
      return false;
    if (Owner.Kind == ClauseKind::Linear) {
      if (!P.Loops->isRectangular())
        return Report.unsupported(Where, "'linear' on a non-rectangular nest");
      if (!T->isDependentType() && !T->isIntegerType() && !T->isPointerType())
        return Report.error(
            Where, Name + " must be an integer or a pointer to be linear");
      Copy.Linear = {Owner.Value};
      Copy.Last = true;
      // A task may start after the last one has stored its value.
      Copy.First |= C.is(Leaf::Taskloop);
    }
    if (Owner.Kind != ClauseKind::Reduction && Copy.isSection() &&
        reducedType(T, Item.Subscripts.size(), A.File.AST).isNull())
      return Report.unsupported(
          Where, "a private copy of a section that is not contiguous");
    if (Owner.Kind != ClauseKind::Reduction)
      return checkSection(Item, T);
    Copy.Reduces = A.Result.Reductions.resolve(C, Owner, Item);
    return Copy.Reduces && checkSection(Item, T);
  }

  /// The threads of a worksharing construct must share the original. A pointer
  /// of their own may still lead to a shared section.
  bool checkPrivateOriginal(const Clause &Owner, const ListItem &Item) {
    const ValueDecl *Variable = namedVariable(C[Item.Base]);
    if (!Item.Subscripts.empty() && !typeOf(Variable)->isArrayType())
      return true;
    return Report.error(
        Item.Base.location(),
        quoted(Variable) +
            " is private in the region around this, so it cannot be in '" +
            Owner.Name + "'");
  }

  bool checkSection(const ListItem &Item, QualType T) {
    bool Open = !Item.Subscripts.empty() && Item.Subscripts[0].IsSection &&
                !Item.Subscripts[0].Length;
    return !Open || (!T->isPointerType() && !T->isIncompleteArrayType()) ||
           Report.error(Item.Base.location(),
                        "this section needs a length, since the size of the "
                        "array is not known");
  }

  bool readCounter(const Loop &L) {
    if (L.DeclaresCounter)
      return true;
    SourceLocation Where = L.Statement->getBeginLoc();
    if (A.Result.isThreadprivate(L.Counter))
      return Report.error(Where, "the loop's counter " + quoted(L.Counter) +
                                     " cannot be threadprivate");
    const Clause *Owner = Listed.lookup(L.Counter);
    if (Owner && Owner->Kind != ClauseKind::Private &&
        Owner->Kind != ClauseKind::Lastprivate &&
        Owner->Kind != ClauseKind::Linear)
      return Report.error(Owner->Location,
                          "the loop's counter " + quoted(L.Counter) +
                              " cannot be in '" + Owner->Name + "'");
    PrivateCopy &Copy = copyOf(L.Counter);
    Copy.IsCounter = true;
    Copy.Linear.reset();
    Copy.Last |= !Owner && !A.isDeclaredWithin(L.Counter, C) &&
                 keepsLastValue(L.Counter);
    return true;
  }

  /// A counter in no clause is linear in `simd`, and lastprivate in OpenMP's
  /// `loop`.
  bool keepsLastValue(const ValueDecl *Counter) const {
    return C.Dir->is(Leaf::Simd) ||
           (C.Dir->is(Leaf::Loop) && !C.Dir->isOpenACC() &&
            A.Facts.isLiveAfter(C.Marker, C.Function, Counter));
  }

  /// Such a loop may have any form, but its counters are still private.
  void readCountersInOrder() {
    std::vector<const Stmt *> Next{C.Body};
    for (unsigned Depth = loopDepth(C, A.File.AST);
         Depth > 0 && Next.size() == 1; --Depth) {
      const auto *For = dyn_cast<ForStmt>(Next.front());
      Operation Init = asOperation(For ? For->getInit() : nullptr);
      const ValueDecl *Counter =
          Init.isBinary(OO_Equal) ? namedVariable(Init.Left) : nullptr;
      if (Counter && !A.isDeclaredWithin(Counter, C))
        copyOf(Counter).First |=
            llvm::any_of(collectUses(Init.Right, A.Result.Tree).Uses,
                         [&](const Use &U) { return U.Decl == Counter; });
      Next = directLoops(loopBody(Next.front()));
    }
  }

  void addRole(const ScalarRole &Role) {
    if (Listed.contains(Role.Variable))
      return;
    PrivateCopy &Copy = copyOf(Role.Variable);
    // A `loop` directive makes its counter private, whatever comes after.
    Copy.Last = Role.Is == ScalarRole::Kind::LastPrivate &&
                !(Copy.IsCounter && !C.Dir->Spelling.empty());
    if (Role.Is == ScalarRole::Kind::Reduction)
      Copy.Reduces = Reducer{Role.Operator, {}};
  }

  ReductionScope scopeOf(const PrivateCopy &Copy) const {
    if (C.is(Leaf::Teams))
      return ReductionScope::AllTeams;
    if (const Clause *Owner = Listed.lookup(Copy.Variable);
        Owner && Owner->is(ReductionRole::InReduction))
      return ReductionScope::Tasks;
    if (C.is(Leaf::Parallel) || C.is(Leaf::For) || C.is(Leaf::Sections) ||
        C.is(Leaf::Scope))
      return Copy.Reduces && !Copy.Scans && maySynchroniseBeforeBarrier(A, C)
                 ? ReductionScope::AtOnce
                 : ReductionScope::Team;
    // Other gangs may be reducing into the same original.
    const Construct *Region = C.enclosingRegion();
    bool Alone =
        C.is(Leaf::Target) || C.is(Leaf::Taskgroup) ||
        (C.runsAlone() && !C.Dir->isOpenACC()) ||
        (Region && !Region->is(Leaf::Teams) && !Region->is(Leaf::Parallel));
    const std::optional<bool> IsPrivate =
        Copy.isPointee() ? false : isPrivateAround(A, C, Copy.Variable);
    // A reference may lead to a gang's own variable, which ends before the
    // launch does.
    return Alone || IsPrivate == true ? ReductionScope::Thread
           : IsPrivate                ? ReductionScope::AllTeams
                                      : ReductionScope::AtOnce;
  }

  bool isAllocatedAround(const ValueDecl *Variable) const {
    for (const Construct *Outer = C.Parent; Outer; Outer = Outer->Parent)
      if (const PrivateCopy *Copy = A.Result[*Outer].findPrivate(Variable))
        return Copy->Allocation.has_value();
    return false;
  }

  /// One thread runs all lanes, and the real compiler gives each its own copy.
  /// A copy of our own is needed only to leave the original unchanged, or to
  /// keep threads apart.
  void adaptToOneThread(PrivateCopy &Copy) {
    QualType T = typeOf(Copy.Variable);
    bool Simple = Copy.Reduces
                      ? Copy.Reduces->Declared.empty() && !Copy.isSection() &&
                            !T->isArrayType() && !T->isRecordType()
                      : Copy.Last;
    // In a loop that is not vectorised either, a built-in reduction can work on
    // the original.
    bool Serial = Copy.Reduces && Copy.Reduces->Declared.empty() &&
                  Copy.Among == ReductionScope::Thread && !C.is(Leaf::Simd);
    Copy.InPlace =
        Simple ? isPrivateAround(A, C, Copy.Variable) == true : Serial;
    // The real compiler's `simd` would give the loop's header a lane's copy,
    // and would take the name of an allocated variable for that of a pointer.
    if (C.is(Leaf::Simd) &&
        (isAllocatedAround(Copy.Variable) ||
         llvm::any_of(usesOfOriginalsInHeader(A, P),
                      [&](const Use &U) { return U.Decl == Copy.Variable; })))
      Copy.InPlace = false;
    // If the loop does not run, the value that goes back is the original's.
    Copy.First |= Copy.Last && !Copy.IsCounter && !Copy.Linear;
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
  Reporter &Report;
  llvm::DenseMap<const ValueDecl *, const Clause *> Listed;
};

} // namespace

bool readSharingClauses(Analysis &A, Plan &P) {
  return ClauseReader(A, P).run();
}

bool isPlainReduction(const Plan &P, const PrivateCopy &Copy) {
  return Copy.Reduces && Copy.Reduces->Declared.empty() && !Copy.Scans &&
         Copy.Among != ReductionScope::Tasks && P.Partials.empty();
}

void narrowReductions(const Analysis &A, Plan &P) {
  for (PrivateCopy &Copy : P.Privates)
    if (Copy.Among == ReductionScope::AllTeams && !P.Of->is(Leaf::Teams) &&
        !Copy.isPointee() && isPrivateAround(A, *P.Of, Copy.Variable) == true)
      Copy.Among = ReductionScope::Thread;
}

} // namespace depragma
