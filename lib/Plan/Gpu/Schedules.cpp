//===- Schedules.cpp - Chunks, teams and barriers -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Planning.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace depragma::gpu {

using Role = Mapping::Role;

/// A kernel counts as asking if a function that it calls has a team's code.
static bool asksThread(const Planning &P) {
  return !P.InRegion || P.InRegion->AsksThread;
}

static void planTeam(Planning &P, Mapping &S) {
  S.HasTeam = S.InTeam == Role::Member;
  if (S.InTeam != Role::Forks || S.IsWhole)
    return;
  const ir::Node &N = *S.Of;
  // The clauses of the region's own directive have sized the block.
  if (&constructOf(S) != P.Root) {
    S.TeamSize = N[N.get<ir::Fork>()->Threads];
    S.TeamCondition = N[N.get<ir::Fork>()->If];
  }
  S.HasTeam = S.Loops.empty() || S.TeamSize || S.TeamCondition ||
              llvm::any_of(N.Children, [](const ir::Node *Child) {
                return !Child->is<ir::Atomic>() && !Child->runsAlone();
              });
  S.PublishesSize = asksThread(P);
}

/// Whether a thread may pass a value from one of its iterations to the next.
static bool carriesState(const DeviceFunction &K) {
  return llvm::any_of(K.Constructs, [](const Mapping &S) {
    return S.InTeam != Role::None &&
           llvm::any_of(S.Privates, std::mem_fn(&Private::First));
  });
}

/// Whether each iteration could have had a team of its own, so that a program
/// can count on no two being on one thread.
static bool mayHaveOwnTeams(const ir::Node &N) {
  const auto &Teams = N.get<ir::Workshare>()->Teams;
  const auto *Launch = N.get<ir::Launch>();
  const auto *Shape =
      Launch ? std::get_if<ir::TeamShape>(&Launch->Shape) : nullptr;
  return Teams && !Teams->Chunk && Shape && !Shape->Count;
}

static void planChunks(Planning &P, const DeviceFunction &K, Mapping &S) {
  const ir::Node &N = *S.Of;
  const auto *Loop = N.get<ir::Workshare>();
  if (!Loop || S.OnAxes)
    return;
  if (Loop->Teams && !Loop->Teams->IsDefault && S.From == Level::Grid &&
      S.To != Level::Warp)
    S.BlockChunk = N[Loop->Teams->Chunk];
  // Chunks in turn are a valid outcome of any kind of schedule. Equal shares
  // would not coalesce, so they are kept only where the program can tell.
  const std::optional<ir::ThreadSchedule> &Threads = Loop->Threads;
  if (Threads && !Threads->IsDefault && S.InTeam != Role::None &&
      (Threads->Chunk ||
       (Threads->Kind == ScheduleKind::Static &&
        (asksThread(P) || carriesState(K) || !mayHaveOwnTeams(N)))))
    S.ThreadChunk = N[Threads->Chunk];
}

static bool isOneInstruction(const CallExpr *Call) {
  using namespace Builtin;
  return llvm::is_contained(
      {BIabs, BIfabs, BIfabsf, BIfmin, BIfminf, BIfmax, BIfmaxf, BIfma, BIfmaf},
      ID(Call->getBuiltinCallee()));
}

static constexpr size_t TinyBody = 30, ShortBody = 105;

/// About how many operands and operations it has. Any loop or call of the
/// user's makes it long.
static size_t bodySize(const Stmt *Body) {
  size_t Size = 0;
  bool IsLong = anyNode(Body, [&](const Stmt *Each) {
    const auto *Call = dyn_cast<CallExpr>(Each);
    Size += Call && !isOneInstruction(Call) ? 20 : !isa<ImplicitCastExpr>(Each);
    return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, GotoStmt, LabelStmt,
               CompoundLiteralExpr>(Each) ||
           (Call && !Call->getBuiltinCallee() &&
            !isa<CXXOperatorCallExpr>(Call));
  });
  return IsLong ? SIZE_MAX : Size;
}

bool isTiny(const Stmt *Body) { return bodySize(Body) <= TinyBody; }

/// Unrolls a loop whose own counting would cost as much as its body.
static void planRun(Planning &P, Mapping &S) {
  if (S.Loops.empty() || S.To != Level::Thread || S.Inside != Level::Thread ||
      S.HasTeam || S.BlockChunk || S.ThreadChunk || S.Tiles.index() != 0 ||
      (S.flattened() && !S.OnAxes) || jumpsOut(S.Body) ||
      (S.InTeam != Role::None && asksThread(P)))
    return;
  const ParallelLoop &Across = S.OnAxes ? S.loopOn(0) : S.Loops.back();
  QualType Counter = typeOf(Across.Form.Counter);
  if (Across.Form.IsRangeBased || Across.Form.LiteralStep != 1 ||
      !Counter->isIntegerType() || P.ast().getTypeSize(Counter) < 32 ||
      &Across != S.nesting().back())
    return;
  S.Run = isTiny(S.Body) ? 8 : bodySize(S.Body) <= ShortBody ? 4 : 0;
}

/// Whether `E` is made of numbers that stay as they are, and whose names none
/// of the copies and counters of `S` takes.
static bool isFixed(Planning &P, const Mapping &S, const Expr *E) {
  auto Changes = [&](const ValueDecl *Variable) {
    auto IsNamesake = [&](const ValueDecl *Other) {
      return Other->getDeclName() == Variable->getDeclName();
    };
    const Argument *Given = P.InRegion ? P.InRegion->find(Variable) : nullptr;
    bool IsOwn = Given ? Given->isByValue()
                       : isConstant(Variable) ||
                             isa<EnumConstantDecl>(Variable) ||
                             (isAutomatic(Variable) && !isAlias(Variable));
    return !IsOwn || !typeOf(Variable)->isIntegralOrEnumerationType() ||
           typeOf(Variable).isVolatileQualified() ||
           P.Inside.changes(Variable) ||
           P.effects({S.Body}).changes(Variable) ||
           llvm::any_of(S.Privates,
                        [&](const Private &Copy) {
                          return IsNamesake(Copy.Variable);
                        }) ||
           llvm::any_of(S.Loops, [&](const ParallelLoop &Each) {
             return IsNamesake(Each.Form.Counter);
           });
  };
  return !anyNode(E, [&](const Stmt *Part) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(Part))
      return Changes(Ref->getDecl());
    if (const auto *Op = dyn_cast<BinaryOperator>(Part))
      return !Op->isAdditiveOp() && !Op->isMultiplicativeOp();
    return !isa<IntegerLiteral, ParenExpr, ImplicitCastExpr, CStyleCastExpr,
                SubstNonTypeTemplateParmExpr>(Part);
  });
}

static void planRange(Planning &P, const Mapping &S, ParallelLoop &Each) {
  const Loop &L = Each.Form;
  QualType Counter = typeOf(L.Counter);
  Each.HasFixedRange =
      !L.IsRangeBased && L.First && L.LiteralStep && Counter->isIntegerType() &&
      isFixed(P, S, L.First.Value) && isFixed(P, S, L.Bound.Value);
  if (!Each.HasFixedRange || L.LiteralStep != 1 || L.Test != OO_Less)
    return;
  // A counter of 64 bits would take centuries to come near its greatest value.
  // For an `int`, see `before` in `loops.cuh`.
  const ASTContext &AST = P.ast();
  std::optional<llvm::APSInt> First = constantValue(L.First.Value, AST);
  Each.StepsItself =
      First && !First->isNegative() && First->isIntN(31) &&
      !P.effects({S.Body}).changes(L.Counter) &&
      (AST.hasSameUnqualifiedType(Counter, AST.IntTy)
           ? AST.hasSameUnqualifiedType(L.Bound.Value->getType(), AST.IntTy)
           : Counter->isBuiltinType() && AST.getTypeSize(Counter) == 64);
}

static Mapping::Barrier barrierAfter(const Mapping &S) {
  using enum Mapping::Barrier;
  bool Narrows = S.Inside != S.Outside;
  bool StoresCounter =
      llvm::any_of(S.Loops, std::mem_fn(&ParallelLoop::KeepsCounter));
  bool StoresCopy = llvm::any_of(S.Privates, [](const Private &Copy) {
    return Copy.Last || Copy.Reduces;
  });
  if (S.PublishesSize)
    return TeamEnd;
  // A reduction in registers ends with a barrier of its own.
  if (Narrows && !StoresCounter && StoresCopy && S.Privates.back().Reduces &&
      S.Privates.back().Into == Private::Merge::Registers)
    return None;
  if (S.InTeam == Role::Member && !S.Of->is<ir::Masked>() &&
      !has(constructOf(S), ClauseKind::Nowait))
    return Team;
  return S.Outside != Level::Thread && (Narrows || StoresCounter || StoresCopy)
             ? Group
             : None;
}

/// The statement that `K` ends with, if no barrier need follow that.
static const Stmt *lastStatement(const DeviceFunction &K) {
  if (K.Statements.empty() || llvm::any_of(K.Privates, [](const Private &Copy) {
        return Copy.Conditional || Copy.Reduces;
      }))
    return nullptr;
  const Stmt *Last = K.Statements.back();
  while (isa<CompoundStmt>(Last) && !cast<CompoundStmt>(Last)->body_empty())
    Last = cast<CompoundStmt>(Last)->body_back();
  return Last;
}

void planSchedules(Planning &P, DeviceFunction &K) {
  // A parameter is each thread's own copy already.
  llvm::erase_if(K.Privates, [&](const Private &Copy) {
    const Argument *Given = P.Root ? P.InRegion->find(Copy.Variable) : nullptr;
    return Copy.First && Copy.Memory == Storage::Local && !Copy.isPointee() &&
           (!P.Root || (Given && Given->isByValue()));
  });
  const Stmt *Last = P.Root ? lastStatement(K) : nullptr;
  if (K.executionOf(Last))
    K.Executions[Last].WaitsAfter = false;
  for (Mapping &S : K.Constructs) {
    planTeam(P, S);
    planChunks(P, K, S);
    planRun(P, S);
    for (ParallelLoop &Each : S.Loops)
      planRange(P, S, Each);
    if (S.Of->Site != Last)
      S.Exit = barrierAfter(S);
  }
}

} // namespace depragma::gpu
