//===- Races.cpp - Shared scalars that threads write at once --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   sum += a[i];             needs    reduction(+ : sum)
//   t = a[i]; b[i] = t;      needs    private(t)
//   for (j = 0; ...)         needs    private(j)
//
//===----------------------------------------------------------------------===//

#include "Mistakes.h"
#include "depragma/Facts/Expressions.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace depragma::check {

/// Whether the first use of `Variable` after `C` is of its value.
static bool isReadAfter(const Search &S, const Construct &C,
                        const ValueDecl *Variable) {
  for (const Use &U : S.Plans.Facts.of(C.Function).usesOf(Variable))
    if (!U.isUnseen() && U.Kind != UseKind::Type &&
        S.File.offsetOf(U.Location) >= C.Statement.End)
      return U.Kind != UseKind::Write || U.Updates;
  return false;
}

namespace {

/// Judges one variable that a team shares.
class RaceFinder {
public:
  RaceFinder(const Search &S, const Construct &Team, const ValueDecl *Variable,
             ArrayRef<const Use *> Uses)
      : S(S), Team(Team), Variable(Variable), Uses(Uses) {}

  void run() {
    llvm::MapVector<const Construct *, SmallVector<const Use *>> ByLoop;
    for (const Use *U : Uses)
      if (const Expr *Store = S.Map.storeTo(U->Ref);
          Store && !S.isDeferred(Store, Team) && teamOf(Store) == &Team &&
          !mayBeExclusive(S, Store, Team))
        ByLoop[loopOf(Store)].push_back(U);
    const size_t Before = S.Found.size();
    for (const auto &[Scope, Writes] : ByLoop)
      judge(*Scope, Writes);
    if (S.Found.size() > Before)
      S.Reported.insert(Search::subject(Team, Variable));
  }

private:
  const Construct *teamOf(const Stmt *Store) const {
    const Construct *C = S.constructAround(Store);
    while (C && !isTeam(*C))
      C = C->Parent;
    return C;
  }

  /// The shared loop that `Store` is in, or else the team.
  const Construct *loopOf(const Stmt *Store) const {
    const Construct *C = S.constructAround(Store);
    while (C != &Team && !C->sharesLoop())
      C = C->Parent;
    return C;
  }

  /// The first of `Writes` that is in the first clause of a `for` loop.
  const Use *findCounting(ArrayRef<const Use *> Writes) const {
    for (const Use *U : Writes) {
      const Stmt *Part = S.Map.storeTo(U->Ref);
      while (asOperation(S.Map.parent(Part)).Kind == OO_Comma)
        Part = S.Map.parent(Part);
      if (const auto *For = dyn_cast<ForStmt>(S.Map.parent(Part));
          For && For->getInit() == Part)
        return U;
    }
    return nullptr;
  }

  bool isUpdate(const Use &U) const {
    Operation Op = asOperation(S.Map.storeTo(U.Ref));
    return Op.Kind != OO_Equal || llvm::any_of(Uses, [&](const Use *Other) {
             return S.Map.isWithin(Other->Ref, Op.Right);
           });
  }

  bool isReadIn(const Construct &Scope) const {
    return llvm::any_of(Uses, [&](const Use *U) {
      return U->Kind != UseKind::Type && !S.Map.storeTo(U->Ref) &&
             S.Map.isWithin(U->Ref, Scope.Body);
    });
  }

  bool isConditional(const Stmt *Store, const Construct &Scope) const {
    for (; Store && Store != Scope.Body; Store = S.Map.parent(Store))
      if (isa<IfStmt, SwitchStmt, AbstractConditionalOperator>(Store) &&
          !S.Plans.Tree.find(Store))
        return true;
    return S.Map.maySkipPart(Scope.Body);
  }

  /// Whether the order of the plain stores `Writes` cannot matter: all store
  /// one value, or each is a search's result that only later code reads.
  bool isHarmless(const Construct &Scope, ArrayRef<const Use *> Writes) const {
    auto ValueOf = [&](const Use *U) {
      return asOperation(S.Map.storeTo(U->Ref)).Right;
    };
    bool IsRead = isReadIn(Scope);
    return llvm::all_of(Writes, [&](const Use *U) {
      if (!IsRead && isConditional(U->Ref, Scope))
        return true;
      return isUniform(S, ValueOf(U), Team) &&
             (!IsRead ||
              areSameExpression(ValueOf(U), ValueOf(Writes[0]), S.File.AST));
    });
  }

  void judge(const Construct &Scope, ArrayRef<const Use *> Writes) {
    const std::string Name = quoted(Variable);
    const std::string Sharers = sharersOf(Team);
    if (const Use *Counts = findCounting(Writes))
      return offerCopy(S.warn(Counts->Location, "shared-counter",
                              "the " + Sharers + " share " + Name +
                                  ", the counter of this loop"),
                       Scope, "private");
    const auto *Update =
        llvm::find_if(Writes, [&](const Use *U) { return isUpdate(*U); });
    if (Update == Writes.end() && isHarmless(Scope, Writes))
      return;
    StringRef Operator = S.Plans.Facts.fold(Scope.Body, Variable).Operator;
    Diagnosis &D = S.warn(Writes[0]->Location, "race",
                          "the " + Sharers + " share " + Name + ", and " +
                              (Operator.empty() ? "write" : "update") +
                              " it here with no protection");
    if (!Operator.empty())
      offerReduction(D, Scope, Operator);
    else
      offerCopy(D, Scope,
                Scope.is(Leaf::For) && isReadAfter(S, Scope, Variable)
                    ? "lastprivate"
                    : "private");
    if (D.Fixes.empty() && Writes.size() == 1 && !isReadIn(Scope))
      offerAtomic(S, D, S.Map.storeTo(Writes[0]->Ref), Team.Dir->Language);
    if (D.Fixes.empty())
      D.Notes.push_back({spotOf(Team.Dir->Location, S.File.SM),
                         Name + " is shared in this " + Team.Dir->quoted()});
  }

  /// Each team that shares the variable must combine its members' parts.
  void offerReduction(Diagnosis &D, const Construct &Scope,
                      StringRef Operator) const {
    SmallVector<const Construct *> Holders{
        Scope.is(Leaf::Distribute) && !Scope.Dir->isOpenACC() ? &Team : &Scope};
    for (const Construct *Outer = Team.Parent; Outer; Outer = Outer->Parent) {
      const Plan &P = S.Plans[*Outer];
      if (P.findPrivate(Variable) || llvm::none_of(P.Shared, [&](const Use &U) {
            return U.Decl == Variable;
          }))
        break;
      if (startsThreads(*Outer) && !mayBeExclusive(S, Team.Marker, *Outer))
        Holders.insert(Holders.begin(), Outer);
    }
    if (llvm::all_of(Holders, [&](const Construct *C) {
          return S.Plans.Facts.fold(C->Body, Variable).Operator == Operator;
        }))
      offerClause(S, D, Holders, Variable, "reduction", Operator);
  }

  void offerCopy(Diagnosis &D, const Construct &Scope, StringRef Name) const {
    // A function that is called would still see the original.
    if ((isLocal(Variable) || !S.Plans[Scope].MaySynchronise) &&
        S.Plans.Facts.setsBeforeUse(Scope.Body, Variable))
      offerClause(S, D, &Scope, Variable, Name);
  }

  const Search &S;
  const Construct &Team;
  const ValueDecl *Variable;
  ArrayRef<const Use *> Uses;
};

} // namespace

/// Whether all that run `C` mean one object by `Variable`, given that `C` makes
/// no copy. For an orphaned loop only a static is sure to be one.
static bool isOneObject(const Search &S, const Construct &C,
                        const ValueDecl *Variable) {
  const auto *AsVar = dyn_cast<VarDecl>(Variable);
  return !S.Plans.isThreadprivate(Variable) &&
         (C.isOutlined() || (AsVar && AsVar->hasGlobalStorage()));
}

void findRaces(const Search &S, const Construct &C) {
  if (!isTeam(C))
    return;
  llvm::MapVector<const ValueDecl *, SmallVector<const Use *>> ByVariable;
  for (const Use &U : S.Plans[C].Shared)
    if (U.Site == UseSite::Code && U.Ref && S.Map.order(U.Ref) != 0)
      ByVariable[cast<ValueDecl>(U.Decl)].push_back(&U);
  for (auto &[Variable, Uses] : ByVariable) {
    if (!isPlainScalar(typeOf(Variable)) || !isOneObject(S, C, Variable))
      continue;
    llvm::sort(Uses, [&](const Use *A, const Use *B) {
      return S.Map.order(A->Ref) < S.Map.order(B->Ref);
    });
    RaceFinder(S, C, Variable, Uses).run();
  }
}

void findLostUpdates(const Search &S, const Construct &C) {
  if (!C.is(Leaf::Target) && !C.is(Leaf::Taskloop))
    return;
  for (const PrivateCopy &Copy : S.Plans[C].Privates) {
    if (Copy.Item || !Copy.First || Copy.Last || Copy.Reduces)
      continue;
    StringRef Operator = S.Plans.Facts.fold(C.Body, Copy.Variable).Operator;
    if (Operator.empty() || !isReadAfter(S, C, Copy.Variable))
      continue;
    const ArrayRef<Use> Uses = S.Plans.Facts.of(C).usesOf(Copy.Variable);
    const Use *Update = llvm::find_if(Uses, [&](const Use &U) {
      return S.Map.isWithin(U.Ref, C.Body) && S.Map.storeTo(U.Ref);
    });
    if (Update == Uses.end())
      continue;
    Diagnosis &D = S.warn(Update->Location, "lost-update",
                          "this updates a copy of " + quoted(Copy.Variable) +
                              ", which " + C.Dir->quoted() + " throws away");
    if (C.sharesLoop())
      offerClause(S, D, &C, Copy.Variable, "reduction", Operator);
    else if (!C.Dir->isOpenACC())
      offerClause(S, D, &C, Copy.Variable, "map", "tofrom");
  }
}

} // namespace depragma::check
