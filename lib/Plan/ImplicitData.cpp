//===- ImplicitData.cpp - Data that no clause names -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenACC 3.3, section 2.6.2, and OpenMP 5.2, section 5.8.1: scalars are
// firstprivate, except in `kernels`; arrays and structs are copied in and out;
// a pointer is changed to point to the device's data.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace depragma {

using Form = DataItem::Form;

static constexpr unsigned BothWays = MapTo | MapFrom | MapImplicit;

/// The item of `P`'s clauses that names `Variable` or a member of it. Unless it
/// must be the `Whole` variable, it may name what the variable points to.
static const DataItem *findItem(const Plan &P, const ValueDecl *Variable,
                                bool Whole) {
  for (const DataItem &Item : P.Data) {
    bool IsPart = Item.Owner && !Item.Attaches && !Item.OwnerIsPointer &&
                  namedVariable(Item.Owner) == Variable;
    bool OfPointee = Item.Is == Form::Pointee ||
                     Item.Is == Form::PointeeOrWritten ||
                     Item.Is == Form::DeclaredArray ||
                     (Item.Item && !Item.Item->Subscripts.empty() &&
                      !typeOf(Variable)->isArrayType());
    if (Item.Item &&
        (IsPart || (Item.Variable == Variable && !(Whole && OfPointee))))
      return &Item;
  }
  return nullptr;
}

/// Whether an OpenACC `data` construct or `declare` around `C` names
/// `Variable`.
static bool hasVisibleClause(const Analysis &A, const Construct &C,
                             const ValueDecl *Variable, bool Whole) {
  auto Names = [&](const Construct &Other) {
    return Other.Dir->isOpenACC() &&
           (findItem(A.Result[Other], Variable, Whole) ||
            (!Whole &&
             findListing(Other, ClauseKind::DevicePointer, Variable)));
  };
  for (const Construct *Outer = C.Parent; Outer; Outer = Outer->Parent)
    if (Names(*Outer))
      return true;
  return llvm::any_of(A.Declarations, [&](const Construct *Other) {
    return Other->Function == C.Function &&
           Other->DirectiveText.Begin < C.DirectiveText.Begin && Names(*Other);
  });
}

/// Whether `Code` gives `Variable` a value that does not come from its own.
static bool assigns(const Stmt *Code, const ValueDecl *Variable) {
  auto Names = [&](const Stmt *S) {
    return isa<Expr>(S) && namedVariable(cast<Expr>(S)) == Variable;
  };
  return anyNode(Code, [&](const Stmt *S) {
    Operation Op = asOperation(S);
    return Op.isBinary(OO_Equal) && Names(Op.Left) && !anyNode(Op.Right, Names);
  });
}

/// Whether `Code` uses `Variable` outside the loops that reduce it by a clause.
static bool usesBesideReductions(const Analysis &A, const Stmt *Code,
                                 const ValueDecl *Variable) {
  const Construct *C = A.Result.Tree.find(Code);
  if (!Code || (C && (findListing(*C, ClauseKind::Reduction, Variable) ||
                      C->Marker == C->Body)))
    return false;
  return variableAt(Code) == Variable ||
         llvm::any_of(Code->children(), [&](const Stmt *Child) {
           return usesBesideReductions(A, Child, Variable);
         });
}

/// Whether every gang runs all of `Loop`, and goes on to use its result.
static bool isReadByEachGang(const Analysis &A, const Construct &Loop,
                             const ValueDecl *Variable) {
  const Construct *Region = Loop.nearest(Leaf::Target);
  for (const Construct *Outer = &Loop; Outer != Region; Outer = Outer->Parent)
    if (Outer->sharesLoop())
      return false;
  return !Region->is(Leaf::Kernels) &&
         usesBesideReductions(A, Region->Body, Variable);
}

/// Whether a loop in `Around` reduces into `Variable` for the whole region, so
/// that the result must come out of it.
static bool isReducedByLoop(const Analysis &A, const Construct &Around,
                            const ValueDecl *Variable, bool OneGang) {
  return llvm::any_of(Around.Children, [&](const Construct *Loop) {
    const std::optional<Dependences> &Proof = A.Result[*Loop].Proof;
    bool Found =
        Proof && llvm::any_of(Proof->Scalars, [&](const ScalarRole &Role) {
          return Role.Variable == Variable &&
                 Role.Is == ScalarRole::Kind::Reduction;
        });
    if (findListing(*Loop, ClauseKind::Reduction, Variable) ||
        (Found && Loop->Marker == Loop->Body))
      return Loop->sharesLoop() || OneGang ||
             (!assigns(Loop->nearest(Leaf::Target)->Body, Variable) &&
              !isReadByEachGang(A, *Loop, Variable)) ||
             isReducedByLoop(A, *Loop, Variable, false);
    return !findListing(*Loop, ClauseKind::Private, Variable) &&
           (!Loop->sharesLoop() ||
            !usesBesideReductions(A, Loop->Body, Variable)) &&
           isReducedByLoop(A, *Loop, Variable, false);
  });
}

bool isQueued(const Construct &C) {
  return C.Dir->find(ClauseKind::Async) ||
         (C.Parent && C.Parent->Dir->isTargetTask());
}

static DefaultKind defaultOf(const Construct &C, Modifier Category) {
  if (!C.Dir->isOpenACC()) {
    for (const Clause &Each : C.Dir->clauses(ClauseKind::Defaultmap))
      if (Each.Modifiers.empty() || Each.has(Modifier::All) ||
          Each.has(Category))
        return Each.as<DefaultKind>();
    return DefaultKind::Default;
  }
  for (const Construct *Outer = &C; Outer; Outer = Outer->Parent)
    if (const Clause *Default = Outer->Dir->isOpenACC()
                                    ? Outer->Dir->find(ClauseKind::Default)
                                    : nullptr)
      return Default->is(DefaultKind::Present) && Category == Modifier::Scalar
                 ? DefaultKind::Default
                 : Default->as<DefaultKind>();
  return DefaultKind::Default;
}

/// The category of `defaultmap` that a variable of type `T` is in.
static Modifier categoryOf(QualType T) {
  return T->isPointerType() && !T->isFunctionPointerType() ? Modifier::Pointer
         : T->isScalarType() ? Modifier::Scalar
                             : Modifier::Aggregate;
}

/// The rules for `Variable`. Where only an instantiation knows its category and
/// that matters, there is one for each that the unit has.
static llvm::SmallSetVector<DefaultKind, 3>
rulesFor(const Analysis &A, const Construct &C, const ValueDecl *Variable) {
  llvm::SmallSetVector<DefaultKind, 3> Rules;
  if (isOfUnknownKind(typeOf(Variable)) && !C.Dir->isOpenACC())
    for (const Use &U : A.Facts.usesInInstances(C, Variable))
      Rules.insert(defaultOf(C, categoryOf(U.Ref->getType())));
  if (Rules.empty())
    Rules.insert(defaultOf(C, categoryOf(typeOf(Variable))));
  return Rules;
}

static Treatment byDefault(const Analysis &A, const Construct &C,
                           const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  bool IsPointer = T->isPointerType() && !T->isFunctionPointerType();
  // This is the one mixture that needs no instantiation to tell.
  if (isOfUnknownKind(T) &&
      defaultOf(C, Modifier::Scalar) == DefaultKind::Tofrom &&
      defaultOf(C, Modifier::Pointer) == DefaultKind::Default &&
      llvm::is_contained({DefaultKind::Default, DefaultKind::Tofrom},
                         defaultOf(C, Modifier::Aggregate)))
    return {Transfer::PointerOrMapped, {}};
  const auto Rules = rulesFor(A, C, Variable);
  if (Rules.size() > 1)
    return {Transfer::Mapped, {}, /*Missing=*/false, /*IsAmbiguous=*/true};
  const DefaultKind Rule = Rules.front();
  bool IsOpenACC = C.Dir->isOpenACC();
  bool Missing =
      Rule == DefaultKind::None &&
      !(IsOpenACC && hasVisibleClause(A, C, Variable, /*Whole=*/false));
  if (Rule == DefaultKind::Firstprivate)
    return {T->isScalarType() ? Transfer::Value : Transfer::Snapshot, {}};
  if (Rule == DefaultKind::Present && IsPointer)
    return {Transfer::Pointer,
            !IsOpenACC || !hasVisibleClause(A, C, Variable, /*Whole=*/false)
                ? std::optional<unsigned>(MapPresent)
                : std::nullopt};
  if (Rule == DefaultKind::Present && !isOfUnknownKind(T))
    return {Transfer::Mapped, MapPresent | MapImplicit};
  if (llvm::is_contained({DefaultKind::Alloc, DefaultKind::To,
                          DefaultKind::From, DefaultKind::Tofrom},
                         Rule))
    return {Transfer::Mapped,
            MapImplicit |
                (Rule == DefaultKind::To || Rule == DefaultKind::Tofrom ? MapTo
                                                                        : 0) |
                (Rule == DefaultKind::From || Rule == DefaultKind::Tofrom
                     ? MapFrom
                     : 0)};
  if (IsPointer)
    return {Transfer::Pointer, {}, Missing};
  bool MayBeScalar = isOfUnknownKind(T);
  if (!T->isScalarType() && !MayBeScalar)
    return {Transfer::Mapped, BothWays, Missing};
  bool OneGang =
      !A.Result[C].UsesAllCores && !C.Dir->find(ClauseKind::NumTeams);
  // A member is a part of `*this`, whatever its type.
  bool IsCopied = C.is(Leaf::Kernels) || isMember(Variable);
  if ((IsCopied && !MayBeScalar) ||
      (IsOpenACC && isReducedByLoop(A, C, Variable, OneGang)))
    return {Transfer::Mapped, BothWays, Missing};
  return {MayBeScalar ? Transfer::ByType : Transfer::Value, {}, Missing};
}

/// Whether `has_device_addr` names what `Variable` points to, and not itself.
static bool isSectioned(const Construct &C, const ValueDecl *Variable) {
  return llvm::any_of(
      findListing(C, ClauseKind::DeviceAddress, Variable)->Items,
      [&](const ListItem &Item) {
        return namedVariable(C[Item.Base]) == Variable &&
               !Item.Subscripts.empty();
      });
}

Treatment treatmentOf(const Analysis &A, const Construct &C,
                      const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  const Plan &P = A.Result[C];
  if (findListing(C, ClauseKind::DevicePointer, Variable))
    return {T->isArrayType() ? Transfer::Unchanged : Transfer::Value, {}};
  if (findListing(C, ClauseKind::DeviceAddress, Variable))
    return {T->isPointerType() && isSectioned(C, Variable)
                ? Transfer::Value
                : Transfer::Unchanged,
            {}};
  if (findItem(P, Variable, /*Whole=*/true))
    return {Transfer::Mapped, {}};
  if (A.Result.isOnDevices(Variable))
    return {Transfer::Mapped,
            T->isIncompleteType() ? std::nullopt : std::optional(BothWays)};
  if (findItem(P, Variable, /*Whole=*/false))
    return {T->isPointerType() ? Transfer::Pointer : Transfer::ByType, {}};
  // A queued region may outlive a local, and a pointer leads to other data.
  const bool StaysValid = isConstant(Variable) && !T->isPointerType() &&
                          !(isAutomatic(Variable) && isQueued(C));
  const bool IsLibraryGlobal =
      !isLocal(Variable) && !isa<FieldDecl>(Variable) &&
      A.File.SM.isInSystemHeader(Variable->getLocation());
  if (A.Result.isThreadprivate(Variable) || StaysValid || T->isFunctionType() ||
      A.ConstantTables.contains(Variable) || IsLibraryGlobal)
    return {Transfer::Unchanged, {}};
  if (T->isIncompleteType() && !T->isDependentType())
    return {Transfer::Mapped, {}};
  if (C.Dir->isOpenACC() && hasVisibleClause(A, C, Variable, /*Whole=*/true))
    return {Transfer::Mapped, BothWays};
  return byDefault(A, C, Variable);
}

static bool isAssigned(ArrayRef<Use> Uses) {
  return llvm::any_of(Uses,
                      [](const Use &U) { return U.Kind == UseKind::Write; });
}

static bool mayBeClosure(const ValueDecl *Variable) {
  const CXXRecordDecl *Class = typeOf(Variable)->getAsCXXRecordDecl();
  return Class ? Class->isLambda()
               : isOfUnknownKind(typeOf(Variable)) &&
                     !Variable->isParameterPack();
}

namespace {

class ImplicitRules {
public:
  ImplicitRules(Analysis &A, Plan &P) : A(A), P(P), C(*P.Of) {}

  bool run(ArrayRef<Use> Uses) {
    llvm::MapVector<const ValueDecl *, std::vector<Use>> ByVariable;
    for (const Use &U : Uses)
      if (isa<VarDecl, BindingDecl, FieldDecl>(U.Decl))
        ByVariable[cast<ValueDecl>(U.Decl)].push_back(U);
    for (PrivateCopy &Copy : P.Privates)
      placeOriginal(Copy,
                    llvm::any_of(ByVariable.lookup(Copy.Variable),
                                 [&](const Use &U) { return U.SetsUp == &C; }));
    NeedsThis = !P.Outline.This.empty() ||
                llvm::any_of(ByVariable.keys(), [&](const ValueDecl *Variable) {
                  QualType T = typeOf(Variable);
                  return isMember(Variable) && T->isDependentType() &&
                         !T->isPointerType() && !P.findPrivate(Variable) &&
                         !findItem(P, Variable, /*Whole=*/false);
                });
    for (auto &[Variable, Own] : ByVariable)
      if (!P.findPrivate(Variable) &&
          !llvm::all_of(Own, std::mem_fn(&Use::isPinned)) &&
          !place(Variable, Own))
        return false;
    if (NeedsThis && llvm::none_of(P.Data, [](const DataItem &Item) {
          return Item.Is == Form::This;
        }))
      P.Data.push_back(
          {Form::This, isConstMethod() ? BothWays & ~MapFrom : BothWays});
    return true;
  }

private:
  void addMap(const ValueDecl *Variable, unsigned Flags,
              const ListItem *Item = nullptr) {
    if (isReadOnly(typeOf(Variable)) && !Item)
      Flags &= ~MapFrom;
    P.Data.push_back({Form::Written, Flags, Item, Variable});
  }

  /// A reduction's original is mapped, and a firstprivate one's is copied.
  void placeOriginal(PrivateCopy &Copy, bool InSetUp) {
    QualType T = typeOf(Copy.Variable);
    const ListItem *Section = Copy.isSection() ? Copy.Item : nullptr;
    if (Copy.Reduces || Copy.Last || (InSetUp && !Copy.First)) {
      Copy.Arrives = Transfer::Mapped;
      if (!findItem(P, Copy.Variable, /*Whole=*/false))
        addMap(Copy.Variable, BothWays, Section);
    } else if (Copy.First && T->isScalarType() && !Section) {
      // In OpenACC no pointer of the host's is of any use on the device.
      Copy.Arrives = C.Dir->isOpenACC() && T->isPointerType() &&
                             !T->isFunctionPointerType()
                         ? Transfer::Pointer
                         : Transfer::Value;
    } else if (Copy.First &&
               (Section || T.isTriviallyCopyableType(A.File.AST) ||
                T->isVariableArrayType() || mayBeClosure(Copy.Variable) ||
                (C.Dir->find(ClauseKind::Async) && T->isDependentType()))) {
      Copy.Arrives = Transfer::Snapshot;
      addMap(Copy.Variable, MapSnapshot, Section);
    }
  }

  /// Whether one of the region's threads may wait for another, and so see what
  /// that has written.
  bool threadsMayMeet() {
    if (!MayMeet)
      MayMeet = C.sharesLoop() ? A.Facts.mayWaitForOthers(C) : P.MaySynchronise;
    return *MayMeet;
  }

  /// Whether it is a scalar that the region uses for more than its value. In a
  /// template, an argument may or may not go to a reference.
  bool isUsedAsObject(const ValueDecl *Variable) const {
    return llvm::any_of(A.Facts.usesInInstances(C, Variable), [](const Use &U) {
      return (U.mayWrite() || U.Kind == UseKind::Observe) &&
             U.Ref->getType()->isScalarType();
    });
  }

  /// An OpenMP `target` makes one firstprivate copy, for all the threads that
  /// it starts at once.
  Transfer shareAmongThreads(const ValueDecl *Variable, Transfer Arrives,
                             ArrayRef<Use> Uses) {
    const bool Assigns = isAssigned(Uses) || isUsedAsObject(Variable);
    if (Arrives == Transfer::Pointer && Assigns &&
        !typeOf(Variable)->isVariablyModifiedType())
      return Transfer::SharedPointer;
    if (Arrives != Transfer::Value &&
        !(Arrives == Transfer::ByType && Assigns &&
          !findItem(P, Variable, /*Whole=*/false)))
      return Arrives;
    P.Data.push_back({Form::SharedCopy,
                      Arrives == Transfer::Value ? MapTo : BothWays, nullptr,
                      Variable});
    return Transfer::SharedCopy;
  }

  bool isConstMethod() const {
    const auto *Method = dyn_cast<CXXMethodDecl>(C.OuterFunction);
    return Method && Method->isInstance() &&
           isReadOnly(Method->getFunctionObjectParameterType());
  }

  /// Whether the region means the variable itself and may change it without
  /// naming it. One that is queued takes the value at its launch.
  bool mayChangeIndirectly(const ValueDecl *Variable) {
    return (isMember(Variable) || C.is(Leaf::Kernels)) && !isQueued(C) &&
           (isa<BindingDecl>(Variable) ||
            !Variable->getType().isConstQualified()) &&
           !typeOf(Variable)->isVariablyModifiedType() &&
           A.Facts.mayStoreInto(C, Variable);
  }

  /// Whether the host must get back a pointer that the region assigns.
  bool returnsMovedPointer(const ValueDecl *Variable, bool IsScratch) const {
    auto IsLive = [&] {
      return A.Facts.isLiveAfter(C.Marker, C.Function, Variable);
    };
    // A clause for an array parameter means the pointer as well as the array.
    if (const DataItem *Item = findItem(P, Variable, /*Whole=*/false))
      return Item->Is == Form::DeclaredArray && (Item->Flags & MapFrom) &&
             IsLive();
    return isMember(Variable) ||
           (C.is(Leaf::Kernels) && (!IsScratch || IsLive()));
  }

  bool place(const ValueDecl *Variable, ArrayRef<Use> Uses) {
    Treatment How = treatmentOf(A, C, Variable);
    bool Writes = llvm::any_of(Uses, [](const Use &U) { return U.mayWrite(); });
    const bool HasThreads =
        !C.Dir->isOpenACC() && (C.is(Leaf::Teams) || C.is(Leaf::Parallel));
    bool IsScratch = Writes && A.Facts.setsBeforeUse(C, Variable) &&
                     !(HasThreads && threadsMayMeet());
    if (How.IsAmbiguous)
      return A.File.Report.unsupported(
          Uses.front().Location,
          "a 'defaultmap' that treats " + quoted(Variable) +
              " differently in each instantiation, with no clause for it,");
    if (How.Missing && !(IsScratch && C.Dir->isOpenACC()) &&
        Uses.front().Kind != UseKind::Type)
      return A.File.Report.error(
          Uses.front().Location,
          quoted(Variable) + " must be in a data clause, because of '" +
              (C.Dir->isOpenACC() ? "default(none)'" : "defaultmap(none)'"));
    // A subscript on a template's parameter is only a possible write.
    bool MayMove = (How.Arrives == Transfer::Pointer && Writes) ||
                   (How.Arrives == Transfer::ByType && isAssigned(Uses));
    if (MayMove && returnsMovedPointer(Variable, IsScratch)) {
      How = {Transfer::Mapped, BothWays};
      P.Data.push_back({Form::Written, MapMoves, nullptr, Variable});
    }
    if (How.Arrives == Transfer::Pointer && !How.Implicit &&
        !isAssigned(Uses) && mayChangeIndirectly(Variable))
      How.Arrives = Transfer::PointerInPlace;
    if (How.Arrives == Transfer::ByType &&
        (Writes || mayChangeIndirectly(Variable)) &&
        (isMember(Variable) || C.is(Leaf::Kernels)))
      How.Arrives = Transfer::PointerOrMapped;
    if (HasThreads && !IsScratch && !Variable->isParameterPack() &&
        (Writes ||
         (!typeOf(Variable).isConstQualified() && isUsedAsObject(Variable))))
      How.Arrives = shareAmongThreads(Variable, How.Arrives, Uses);
    if (How.isPrivate()) {
      PrivateCopy &Copy = P.Privates.emplace_back();
      Copy.Variable = Variable;
      Copy.First = !IsScratch;
      Copy.Arrives = How.Arrives;
      if (How.Arrives == Transfer::Snapshot)
        addMap(Variable, MapSnapshot);
      if (How.Implicit && !IsScratch)
        P.Data.push_back({Form::Pointee, *How.Implicit, nullptr, Variable});
      return true;
    }
    if (How.Arrives == Transfer::Unchanged)
      return true;
    if ((How.Arrives == Transfer::ByType ||
         How.Arrives == Transfer::PointerOrMapped) &&
        !findItem(P, Variable, /*Whole=*/false) && !isMember(Variable))
      P.Data.push_back(
          {How.Arrives == Transfer::ByType ? Form::ByType : Form::UnlessPointer,
           BothWays, nullptr, Variable});
    // Members go one by one, since some may be on the device already. A call on
    // `this` needs all of it.
    bool SomeNamed = llvm::any_of(P.Data, [](const DataItem &Item) {
      return isa_and_present<CXXThisExpr>(Item.Owner) && !Item.Attaches;
    });
    const bool IsPart =
        isMember(Variable) && !Variable->getType()->isReferenceType();
    if (How.Implicit && IsPart && NeedsThis && !SomeNamed)
      How.Implicit.reset();
    if (How.Implicit && IsPart)
      P.Data.push_back({Form::OwnMember,
                        (isConstIn(Variable, C.Function) &&
                         isReadOnly(typeOf(Variable).withConst())) ||
                                (!Writes && typeOf(Variable)->isScalarType())
                            ? *How.Implicit & ~MapFrom
                            : *How.Implicit,
                        nullptr, Variable});
    else if (How.Implicit)
      addMap(Variable, !Writes && typeOf(Variable)->isScalarType() &&
                               (*How.Implicit & MapTo)
                           ? MapTo | MapImplicit | MapReadOnly
                           : *How.Implicit);
    P.Captures.push_back({Variable, Access::Direct, false, false, How.Arrives});
    return true;
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
  bool NeedsThis = false;
  std::optional<bool> MayMeet;
};

} // namespace

bool applyImplicitRules(Analysis &A, Plan &P, ArrayRef<Use> Uses) {
  return ImplicitRules(A, P).run(Uses);
}

} // namespace depragma
