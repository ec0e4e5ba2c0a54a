//===- TeamConflicts.cpp - Races between two threads of a team ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp for                    #pragma omp for nowait
//   for (i = 0; i < n; i++)            for (i = 0; i < n; i++) a[i] = f(i);
//     a[i] = a[i + 1];                 first = a[0];
//
// Each access is in a share of the team's work, such as a loop or a section, or
// else all threads run it. Two accesses race if different threads may have
// their shares, and no barrier comes between them.
//
//===----------------------------------------------------------------------===//

#include "Conflicts.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

static std::optional<int64_t> constantOf(const Search &S, const Construct &C,
                                         const Expression &E) {
  const std::optional<llvm::APSInt> Known =
      E ? constantValue(C[E], S.File.AST) : std::nullopt;
  return Known ? Known->tryExtValue() : std::nullopt;
}

/// Whether both have just the counter as the same subscript, as `a[i][j]` and
/// `a[i][j - 1]` do. That common case needs no samples.
static bool areInOwnRow(const Expr *A, const Expr *B,
                        const ValueDecl *Counter) {
  const auto *One = dyn_cast<ArraySubscriptExpr>(asWritten(A));
  const auto *Other = dyn_cast<ArraySubscriptExpr>(asWritten(B));
  return One && Other &&
         ((namedVariable(One->getIdx()) == Counter &&
           namedVariable(Other->getIdx()) == Counter) ||
          areInOwnRow(One->getBase(), Other->getBase(), Counter));
}

/// Whether the dependence analysis leaves nothing to find among the iterations
/// of `C`. The translation itself warns of an OpenACC loop's dependence.
static bool isSettled(const AccessPair &Pair, const Construct &C) {
  using Verdict = Dependences::Verdict;
  const Search &S = Pair.Function.S;
  const Plan &P = S.Plans[C];
  const bool IsScalar = variableAt(Pair.A.Lvalue) != nullptr;
  if (!P.Loops || P.Proof || P.Doacross || (IsScalar && C.Dir->isOpenACC()))
    return true;
  if (P.Loops->Loops.size() == 1 && Pair.A.Name == Pair.B.Name &&
      areInOwnRow(Pair.A.Lvalue, Pair.B.Lvalue, P.Loops->Loops[0].Counter))
    return true;
  auto [Known, IsNew] = S.Verdicts.try_emplace(&C);
  if (IsNew)
    Known->second = S.Plans.Facts.dependences(C.Body, C.Function, {}).Is;
  return Known->second == Verdict::Dependent
             ? C.Dir->isOpenACC()
             : Known->second == Verdict::Independent && !IsScalar &&
                   P.Loops->Loops.size() == 1;
}

namespace {

class TeamJudge {
public:
  /// With a `Repeat`, `A` is taken from that loop's iteration after `B`'s.
  TeamJudge(const AccessPair &Pair, const Construct &Team,
            const Stmt *Repeat = nullptr)
      : Pair(Pair), S(Pair.Function.S), A(Pair.A), B(Pair.B), Team(Team),
        Repeat(Repeat), OfA(shareOf(A)), OfB(shareOf(B)) {}

  bool run() const {
    if (hasOneThread(S, Team) || !mayHaveTwoThreads() || mayBeOrdered() ||
        storeSameValue())
      return false;
    const Stmt *Both = OfA && OfA == OfB ? OfA->Body
                       : OfA || OfB ? Pair.Function.common(A.Lvalue, B.Lvalue)
                                    : Team.Body;
    for (const int Thread : {0, 1}) {
      if (isPrimaryOnly(Thread == 0 ? OfB : OfA) ||
          (Thread == 1 && OfA && OfA == OfB))
        continue;
      if (const Collision Found =
              Pair.Samples.collide(A, B, {Team.Body, Both, &Team, Thread},
                                   [&](const Sample &One, const Sample &Other) {
                                     return areApart(One, Other);
                                   })) {
        report(Found);
        return true;
      }
    }
    return false;
  }

private:
  /// The construct that picks the team's thread for the access, if any.
  const Construct *shareOf(const MemoryAccess &Which) const {
    using enum Leaf;
    if (Team.sharesLoop() && !Team.is(Masked))
      return &Team;
    const Construct *Share = nullptr;
    for (const Construct *C = Which.In; C != Team.Parent; C = C->Parent) {
      if (!Team.is(Parallel))
        Share = C->is(Distribute) ? C : Share;
      else if (C != &Team && (startsThreads(*C) || C->is(Target)))
        Share = nullptr;
      else if (C->is(Sections))
        Share = sectionOf(Which, *C);
      else if (C->is(For) || C->is(Single) || C->is(Masked))
        Share = C;
    }
    return Share;
  }

  /// A first section with no directive has `Sections` itself stand for it.
  const Construct *sectionOf(const MemoryAccess &Which,
                             const Construct &Sections) const {
    const Construct *Found = &Sections;
    for (const Construct *C : Sections.Children)
      if (C->is(Leaf::Section) && S.Map.first(C->Marker) <= Which.Order)
        Found = C;
    return Found;
  }

  static bool isPrimaryOnly(const Construct *Share) {
    return Share && Share->is(Leaf::Masked);
  }

  bool mayHaveTwoThreads() const {
    for (const Construct *Share : {OfA, OfB})
      if (Share && (Share->Dir->find(ClauseKind::Filter) ||
                    S.Plans[*Share].Proof || S.Plans[*Share].Doacross))
        return false;
    if (OfA && OfA == OfB)
      return !Repeat && OfA->sharesLoop() && !isSettled(Pair, *OfA);
    // How many teams there are is open until a clause says.
    return Team.is(Leaf::Parallel) || (OfA && OfB) ||
           Team.Dir->find(ClauseKind::NumTeams);
  }

  bool mayBeOrdered() const {
    auto IsBarrier = [&](const Construct &C) {
      return endsInBarrier(C) && !startsThreads(C) &&
             C.nearest(Leaf::Parallel) == &Team;
    };
    const auto Between = Pair.Function.between(A.Lvalue, B.Lvalue);
    if (const auto Back = Pair.Function.between(B.Lvalue, A.Lvalue); Repeat)
      return !(OfA || OfB) ||
             Pair.anyEnds({Back.first, S.Map.order(Repeat)}, IsBarrier) ||
             Pair.anyEnds({S.Map.first(Repeat), Back.second}, IsBarrier) ||
             Pair.Function.mayWaitIn(S.Map.first(Team.Body),
                                     S.Map.order(Repeat));
    if (Pair.anyEnds(Between, IsBarrier))
      return true;
    unsigned Start = S.Map.first(Team.Body);
    for (const Construct *C : Pair.Function.Constructs)
      if (S.Map.order(C->Marker) < Between.first && IsBarrier(*C))
        Start = std::max(Start, S.Map.order(C->Marker));
    return Pair.Function.mayWaitIn(Start, std::max(Between.second, B.Order));
  }

  bool storeSameValue() const {
    if (A.Reads || B.Reads || !A.Store || !B.Store)
      return false;
    const Expr *Value = asOperation(A.Store).Right;
    return isUniform(S, Value, Team) &&
           areSameExpression(Value, asOperation(B.Store).Right, S.File.AST);
  }

  /// Which chunk of its loop a sample is in, if that is known. The primary
  /// thread has the first.
  std::optional<int64_t> chunkOf(const Construct &Share,
                                 const Sample &When) const {
    if (!Share.sharesLoop() || isPrimaryOnly(&Share))
      return 0;
    int64_t Size = 1;
    for (const Clause &Each : Share.Dir->Clauses)
      if (Each.Value &&
          (Each.Kind == ClauseKind::Schedule || Each.is(GrainKind::Grainsize) ||
           (Each.Kind == ClauseKind::DistSchedule && !Share.is(Leaf::For))))
        Size = constantOf(S, Share, Each.Value).value_or(0);
    const std::optional<LoopNest> &Nest = S.Plans[Share].Loops;
    if (!Nest || Size <= 0 || (Size > 1 && Nest->Loops.size() > 1))
      return std::nullopt;
    llvm::hash_code Key = 0;
    for (const Loop &L : Nest->Loops) {
      const LoopIteration *Own = When.find(L.Statement);
      if (!Own)
        return std::nullopt;
      if (Own->Ordinal >= Size)
        Key = llvm::hash_combine(Key, &L - Nest->Loops.data(),
                                 Own->Ordinal / Size);
    }
    return static_cast<int64_t>(static_cast<size_t>(Key));
  }

  /// Whether the same chunks always go to the same threads.
  static bool isDealtStatically(const Construct *Share) {
    return Share && (Share->sharesLoop() || isPrimaryOnly(Share)) &&
           !Share->Dir->find(ScheduleKind::Dynamic) &&
           !Share->Dir->find(ScheduleKind::Guided);
  }

  bool follows(const Sample &Later, const Sample &Earlier) const {
    const LoopIteration *To = Later.find(Repeat), *From = Earlier.find(Repeat);
    return To && From && To->Ordinal == From->Ordinal + 1;
  }

  bool areApart(const Sample &One, const Sample &Other) const {
    const bool IsOneLoop = OfA && OfA == OfB;
    const Stmt *Both = Pair.Function.common(A.Lvalue, B.Lvalue);
    // Outside a shared loop, the threads are in the same iteration.
    if (!Pair.agreeAround(Repeat      ? Repeat
                          : IsOneLoop ? OfA->Body
                                      : Both,
                          One, Other) ||
        (Repeat && !follows(One, Other)))
      return false;
    if (!IsOneLoop && !(isDealtStatically(OfA) && isDealtStatically(OfB)))
      return true;
    const std::optional<int64_t> First = chunkOf(*OfA, One);
    const std::optional<int64_t> Second = chunkOf(*OfB, Other);
    return First && Second && First != Second;
  }

  void report(Collision Found) const {
    Diagnosis &D = Pair.warn(Found, sharersOf(Team), Team.Body);
    if (&A == &B && A.Store)
      offerAtomic(S, D, A.Store, Team.Dir->Language);
    const Construct *Share = Repeat      ? OfB
                             : A.Reduces ? S.constructAround(A.Lvalue)
                                         : OfA;
    if (Share && Share->is(Leaf::Section))
      Share = Share->Parent;
    if (Share && !Pair.isIn(Repeat ? A : B, *Share))
      offerBarrier(S, D, *Share);
  }

  const AccessPair &Pair;
  const Search &S;
  const MemoryAccess &A, &B;
  const Construct &Team;
  const Stmt *Repeat;
  const Construct *const OfA, *const OfB;
};

} // namespace

/// The lanes of a vector keep the order of the loop's text. So a value is lost
/// only if a later iteration reads it no later in the text than it is written.
static bool findLaneConflict(const AccessPair &Pair, const Construct &C) {
  const Search &S = Pair.Function.S;
  const MemoryAccess &Read = Pair.A, &Write = Pair.B;
  const std::optional<LoopNest> &Nest = S.Plans[C].Loops;
  const Clause *Safe = C.Dir->find(ClauseKind::Safelen);
  const int64_t Lanes =
      Safe ? constantOf(S, C, Safe->Value).value_or(0) : INT64_MAX;
  if (!Read.Reads || !Write.Writes || !Nest || isSettled(Pair, C) ||
      C.Dir->find(ClauseKind::If) || (Safe && Nest->Loops.size() > 1) ||
      Pair.Function.mayWaitIn(S.Map.first(C.Body), Write.Order) ||
      (variableAt(Read.Lvalue) &&
       S.Plans.Facts.setsBeforeUse(C.Body, Read.Name)))
    return false;
  const Collision Found = Pair.Samples.collide(
      Read, Write, {C.Body, C.Body, &C},
      [&](const Sample &Later, const Sample &Earlier) {
        for (const Loop &L : Nest->Loops) {
          const LoopIteration *To = Later.find(L.Statement);
          const LoopIteration *From = Earlier.find(L.Statement);
          if (To && From && To->Ordinal != From->Ordinal)
            return To->Ordinal > From->Ordinal &&
                   To->Ordinal - From->Ordinal < Lanes &&
                   Pair.agreeAround(C.Body, Later, Earlier);
        }
        return false;
      });
  if (!Found)
    return false;
  Diagnosis &D = Pair.warn(Found, "SIMD lanes", C.Body);
  if (StringRef Operator = S.Plans.Facts.fold(C.Body, Write.Name).Operator;
      variableAt(Write.Lvalue) && !Operator.empty())
    offerClause(S, D, &C, Write.Name, "reduction", Operator);
  return true;
}

/// Looks also across the end of a loop that the whole team repeats.
static bool findThreadConflict(const AccessPair &Pair, const Construct &Team) {
  const CodeMap &Map = Pair.Function.S.Map;
  const Stmt *Loop = Pair.Function.common(Pair.A.Lvalue, Pair.B.Lvalue);
  while (Loop != Team.Body && !isLoop(Loop))
    Loop = Map.parent(Loop);
  return TeamJudge(Pair, Team).run() ||
         (isLoop(Loop) && Pair.Function.around(Loop) == &Team &&
          TeamJudge(Pair, Team, Loop).run());
}

bool findTeamConflict(const AccessPair &Pair) {
  if (!Pair.A.In || Pair.A.In->nearest(Leaf::Kernels))
    return false;
  for (const Construct *C = Pair.A.In; C; C = C->Parent)
    if (Pair.isIn(Pair.B, *C) &&
        ((isTeam(*C) && findThreadConflict(Pair, *C)) ||
         (C->is(Leaf::Simd) && findLaneConflict(Pair, *C))))
      return true;
  return false;
}

} // namespace depragma::check
