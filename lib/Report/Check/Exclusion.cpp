//===- Exclusion.cpp - Signs that one thread writes at a time -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Directives are not the only protection. Programs also take locks, and pick a
// thread by its number or an iteration by its counter.
//
//===----------------------------------------------------------------------===//

#include "Mistakes.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace depragma::check {

static bool asksForTeamSize(StringRef Function) {
  return Function.starts_with("omp_get_num_") ||
         Function.starts_with("omp_get_max_") ||
         Function.starts_with("omp_in_") || Function.ends_with("_limit") ||
         Function.ends_with("_level") || Function == "omp_is_initial_device";
}

bool looksLikeLock(const Stmt *Node) {
  static const llvm::Regex Locking(
      "(^|[^bc])lock|mutex|acquire|sem_(try)?wait|exchange|test_and_set|"
      "compare_and_swap|call_once",
      llvm::Regex::IgnoreCase);
  if (const auto *Group = dyn_cast<DeclStmt>(Node))
    return llvm::any_of(Group->decls(), [&](const Decl *D) {
      const auto *Guard = dyn_cast<VarDecl>(D);
      return Guard && !Guard->getType()->isScalarType() &&
             Locking.match(Guard->getType().getAsString());
    });
  return isa<AtomicExpr>(Node) ||
         (isa<CallExpr>(Node) && Locking.match(calleeName(Node)));
}

static TeamFacts &factsOf(const Search &S, const Construct &Team) {
  auto [Known, IsNew] = S.Teams.try_emplace(&Team);
  TeamFacts &Found = Known->second;
  if (!IsNew)
    return Found;
  anyNode(Team.Body, [&](const Stmt *Node) {
    if (const Construct *C = S.Plans.Tree.find(Node);
        C ? pollsMemory(*C) : looksLikeLock(Node))
      Found.FirstLock = std::min(Found.FirstLock, S.Map.order(Node));
    return false;
  });
  llvm::DenseSet<const NamedDecl *> Written;
  for (const Use &U : S.Plans[Team].Shared)
    if (U.Ref && S.Map.storeTo(U.Ref))
      Written.insert(U.Decl);
  for (const Use &U : S.Plans[Team].Shared)
    if (!Written.contains(U.Decl) && !S.Plans.isThreadprivate(U.Decl))
      Found.SteadyUses.insert(U.Ref);
  return Found;
}

bool isUniform(const Search &S, const Expr *E, const Construct &Team) {
  return !anyNode(E, [&](const Stmt *Node) {
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return !asksForTeamSize(calleeName(Call)) &&
             Call->getBuiltinCallee() == 0;
    const ValueDecl *Variable = variableAt(Node);
    if (!Variable || factsOf(S, Team).SteadyUses.contains(Node))
      return false;
    const PrivateCopy *Copy = S.Plans[Team].findPrivate(Variable);
    return !Copy || !Copy->First || Copy->IsCounter;
  });
}

bool hasOneThread(const Search &S, const Construct &Team) {
  auto Is = [&](const Expression &E, int64_t Value) {
    std::optional<llvm::APSInt> Known =
        E ? constantValue(Team[E], S.File.AST) : std::nullopt;
    return Known && *Known == Value;
  };
  auto IsOne = [&](ClauseKind Kind) {
    const Clause *Count = Team.Dir->find(Kind);
    return Count && Is(Count->Arguments.empty() ? Count->Value
                                                : Count->Arguments.back().Value,
                       1);
  };
  const Clause *If =
      Team.Dir->find(Team.is(Leaf::Taskloop) ? Leaf::Taskloop : Leaf::Parallel,
                     ClauseKind::If);
  if (Team.is(Leaf::Taskloop))
    return (If && Is(If->Value, 0)) ||
           (Team.Dir->find(GrainKind::NumTasks) && IsOne(ClauseKind::Grain));
  return (!Team.is(Leaf::Teams) || IsOne(ClauseKind::NumTeams)) &&
         (Team.is(Leaf::Parallel)
              ? IsOne(ClauseKind::NumThreads) || (If && Is(If->Value, 0))
              : Team.is(Leaf::Teams));
}

namespace {

class ExclusionFinder {
public:
  ExclusionFinder(const Search &S, const Stmt *Store, const Construct &Team)
      : S(S), Store(Store), Team(Team) {}

  bool run() {
    if (hasOneThread(S, Team) ||
        factsOf(S, Team).FirstLock <= S.Map.order(Store))
      return true;
    bool IsSharedOut = false;
    for (const Construct *C = S.constructAround(Store); C && C != Team.Parent;
         C = C->Parent) {
      // One thread may make the tasks that many then run.
      if (C->is(Leaf::Taskloop) && C == &Team)
        break;
      if (llvm::any_of(C->Leaves, excludes) || C->is(Leaf::Task))
        return true;
      IsSharedOut |= C->sharesLoop();
      if (const std::optional<LoopNest> &Nest = S.Plans[*C].Loops;
          Nest && C->sharesLoop())
        for (const Loop &L : Nest->Loops)
          Counters.push_back(L.Counter);
      // Doacross loops order their iterations by stand-alone directives.
      if (S.Plans[*C].Doacross)
        return true;
    }
    // How many gangs there are is open until a loop is shared among them.
    if (!Team.is(Leaf::Parallel) && Team.is(Leaf::Teams) && !IsSharedOut)
      return true;
    for (const Stmt *Node = Store; Node != Team.Body && S.Map.parent(Node);
         Node = S.Map.parent(Node))
      if (picks(S.Map.parent(Node), Node))
        return true;
    return false;
  }

private:
  static bool excludes(Leaf L) {
    using enum Leaf;
    return llvm::is_contained(
        {Atomic, Critical, Masked, Ordered, Sections, Single, Taskloop}, L);
  }

  /// Whether `E` may be computed from the thread's number or the team's size.
  /// An array's element is not, even if that number is its subscript.
  bool isThreadNumber(const Stmt *E, unsigned Depth = 0) const {
    static constexpr unsigned MaxDepth = 3;
    static const llvm::Regex Asking(
        "thread|team|master|rank|tid|self|in_parallel",
        llvm::Regex::IgnoreCase);
    if (!E || isa<ArraySubscriptExpr>(E) || asOperation(E).Kind == OO_Subscript)
      return false;
    if (isa<CallExpr>(E) && !isa<CXXOperatorCallExpr>(E))
      return Asking.match(calleeName(E));
    const ValueDecl *Variable =
        isa<DeclRefExpr>(E) ? namedVariable(cast<Expr>(E)) : nullptr;
    if (!Variable)
      return llvm::any_of(E->children(), [&](const Stmt *Child) {
        return isThreadNumber(Child, Depth);
      });
    if (S.Plans.isThreadprivate(Variable))
      return true;
    const auto *Declared = dyn_cast<VarDecl>(Variable);
    const FunctionFacts &Function = S.Plans.Facts.of(Team.Function);
    return Depth < MaxDepth &&
           ((Declared && isThreadNumber(Declared->getInit(), Depth + 1)) ||
            llvm::any_of(
                Function.usesOf(Variable),
                [&](const Use &U) {
                  const Operation Set = asOperation(
                      U.Ref && U.mayWrite()
                          ? Function.parents().getParentIgnoreParens(U.Ref)
                          : nullptr);
                  return Set.Kind == OO_Equal && asWritten(Set.Left) == U.Ref &&
                         isThreadNumber(Set.Right, Depth + 1);
                }));
  }

  /// Whether `E` is a counter, give or take what all iterations agree on.
  bool isCounter(const Expr *E) const {
    if (Operation Op = asOperation(E);
        Op.isBinary(OO_Plus) || Op.isBinary(OO_Minus))
      return (isCounter(Op.Left) && isUniform(S, Op.Right, Team)) ||
             (isCounter(Op.Right) && isUniform(S, Op.Left, Team));
    return llvm::is_contained(Counters, namedVariable(E));
  }

  /// Whether `Test` comes out as `Outcome` in just one iteration.
  bool picksIteration(const Expr *Test, bool Outcome) const {
    Operation Op = asOperation(Test);
    if (Op.Kind == OO_Exclaim)
      return picksIteration(Op.Left, !Outcome);
    if (Op.isBinary(Outcome ? OO_AmpAmp : OO_PipePipe))
      return picksIteration(Op.Left, Outcome) ||
             picksIteration(Op.Right, Outcome);
    if (Op.isBinary(Outcome ? OO_EqualEqual : OO_ExclaimEqual))
      return (isCounter(Op.Left) && isUniform(S, Op.Right, Team)) ||
             (isCounter(Op.Right) && isUniform(S, Op.Left, Team));
    return !Outcome && isCounter(Test);
  }

  bool picks(const Expr *Test, bool Outcome) const {
    return Test && (picksIteration(Test, Outcome) || isThreadNumber(Test));
  }

  /// Whether `Outer` runs its part `Inner` in one thread or iteration.
  bool picks(const Stmt *Outer, const Stmt *Inner) const {
    if (const auto *If = dyn_cast<IfStmt>(Outer))
      return !S.Plans.Tree.find(If) && Inner != If->getCond() &&
             picks(If->getCond(), Inner == If->getThen());
    if (const auto *Switch = dyn_cast<SwitchStmt>(Outer))
      return isThreadNumber(Switch->getCond()) || isCounter(Switch->getCond());
    if (!isa<CompoundStmt>(Outer))
      return false;
    auto [First, IsNew] = factsOf(S, Team).FirstFilter.try_emplace(Outer, ~0U);
    if (IsNew)
      for (const Stmt *Each : Outer->children())
        if (const auto *If = dyn_cast<IfStmt>(Each);
            If &&
            anyNode(If->getThen(),
                    llvm::IsaPred<ContinueStmt, BreakStmt, GotoStmt>) &&
            picks(If->getCond(), false))
          First->second = std::min(First->second, S.Map.order(If));
    return First->second < S.Map.order(Inner);
  }

  const Search &S;
  const Stmt *Store;
  const Construct &Team;
  /// The counters of the worksharing loops around the store.
  SmallVector<const ValueDecl *> Counters;
};

} // namespace

bool mayBeExclusive(const Search &S, const Stmt *Store, const Construct &Team) {
  return ExclusionFinder(S, Store, Team).run();
}

} // namespace depragma::check
