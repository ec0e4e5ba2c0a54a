//===- Loops.cpp - Schedules, and what is vectorised ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Build.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::build {

static ir::TeamSchedule amongTeams(const Directive &D) {
  const Clause *Gang = D.find(ClauseKind::Gang);
  auto Labelled = [&](ArgumentLabel Label) {
    const Argument *Found = Gang->labelled(Label);
    return Found ? Found->Value : Expression();
  };
  if (Gang)
    return {Labelled(ArgumentLabel::Static), Labelled(ArgumentLabel::Dim),
            !Labelled(ArgumentLabel::Static)};
  const Clause *Given = D.find(ClauseKind::DistSchedule);
  return {valueOf(Given), {}, !Given};
}

/// Whether the loop's text shows a way for a thread to keep a value from one of
/// its iterations to the next. Such code often counts on increasing chunks,
/// which OpenMP promised until 5.0, and which libgomp still gives.
static bool keepsThreadState(const Plan &P, const FilePlan &Plans) {
  const Plan *Region =
      P.IsOutlined ? &P : Plans.nodeOf(P.Of->enclosingRegion());
  const auto IsThreadsOwn = [&](const Use &U) {
    const auto Shares = [&](const Plan &Around) {
      return llvm::any_of(Around.Shared, [&](const Use &Other) {
        return Other.Decl == U.Decl;
      });
    };
    return U.Kind != UseKind::Type && Shares(P) &&
           (Plans.isThreadprivate(U.Decl) ||
            (Region ? !Shares(*Region) : isLocal(U.Decl)));
  };
  const auto IsThreadNumber = [](const Expr *Name) {
    const auto *Ref = dyn_cast<DeclRefExpr>(Name);
    return Ref && Ref->getDecl()->getNameAsString() == "omp_get_thread_num";
  };
  // Any other copy starts with no value, so each iteration must set it first.
  const auto StartsSet = [](const PrivateCopy &Copy) {
    return !Copy.IsCounter && !Copy.Reduces &&
           (Copy.First || !typeOf(Copy.Variable)
                               .isTrivialType(Copy.Variable->getASTContext()));
  };
  const CodeUses Body = collectUses(loopBody(P.Loops->Loops.back().Statement));
  return llvm::any_of(Body.Uses, IsThreadsOwn) ||
         llvm::any_of(Body.Functions, IsThreadNumber) ||
         llvm::any_of(P.Privates, StartsSet);
}

static ir::ThreadSchedule amongThreads(const Plan &P, const FilePlan &Plans) {
  const Directive &D = *P.Of->Dir;
  const Clause *Given = D.find(ClauseKind::Schedule);
  const Clause *Order = D.find(ClauseKind::Order);
  const bool IsOrdered = D.find(ClauseKind::Ordered);
  const bool IsRectangular = P.Loops->isRectangular();
  ir::ThreadSchedule New{Given ? Given->as<ScheduleKind>()
                               : ScheduleKind::Static,
                         valueOf(Given), !Given};
  New.IsComputed =
      !IsOrdered && IsRectangular &&
      (New.Kind == ScheduleKind::Static || New.Kind == ScheduleKind::Auto);
  // Only a static schedule deals two loops out alike.
  if (New.IsComputed || (Order && Order->has(Modifier::Reproducible)))
    New.Kind = ScheduleKind::Static;
  New.HasOrderedBlocks = IsOrdered && !P.Doacross;
  New.IsMonotonic =
      New.Kind != ScheduleKind::Static && !New.HasOrderedBlocks &&
      (Given->has(Modifier::Monotonic) || !IsRectangular || P.Doacross ||
       llvm::any_of(P.Privates, std::mem_fn(&PrivateCopy::Conditional)) ||
       (New.Kind != ScheduleKind::Guided &&
        !Given->has(Modifier::Nonmonotonic) && keepsThreadState(P, Plans)));
  return New;
}

static ir::TaskSchedule amongTasks(const Directive &D) {
  const Clause *Grain = D.find(ClauseKind::Grain);
  if (!Grain)
    return {};
  return {Grain->as<GrainKind>(), Grain->Value, Grain->has(Modifier::Strict)};
}

ir::Workshare workshare(const Plan &P, const FilePlan &Plans) {
  const Construct &C = *P.Of;
  ir::Workshare New;
  if (C.is(Leaf::Distribute))
    New.Teams = amongTeams(*C.Dir);
  if (C.is(Leaf::For))
    New.Threads = amongThreads(P, Plans);
  if (C.is(Leaf::Taskloop))
    New.Tasks = amongTasks(*C.Dir);
  New.Tile = argumentsOf(C.Dir->find(ClauseKind::Tile));
  New.Doacross = P.Doacross;

  ArrayRef<Loop> Loops = P.Loops->Loops;
  const PrivateCopy *Counter = P.findPrivate(Loops[0].Counter);
  // Such a loop would read its bounds after the copies have hidden their names.
  const bool HidesBounds =
      !P.IsOutlined &&
      llvm::any_of(P.Privates, std::mem_fn(&PrivateCopy::InSetUp));
  // A linear variable needs each iteration's number, counted from zero.
  const bool NeedsNumbers =
      llvm::any_of(P.Privates, [](const PrivateCopy &Copy) {
        return Copy.Linear.has_value();
      });
  New.DividesCounter = Loops.size() == 1 && Loops[0].CountsItself &&
                       !NeedsNumbers && !(Counter && Counter->Last) &&
                       New.Tile.empty() && !New.Doacross && !New.Tasks &&
                       !HidesBounds;
  return New;
}

static bool holdsOrdered(const Construct &C) {
  return C.is(Leaf::Ordered) ||
         llvm::any_of(llvm::make_pointee_range(C.Children), holdsOrdered);
}

/// Whether the real compiler's `simd` can give each lane such a copy.
static bool suitsLanes(const Construct &C, const PrivateCopy &Copy) {
  auto IsAggregate = [](QualType T) {
    return T->isRecordType() || T->isArrayType();
  };
  if (Copy.Scans || Copy.Conditional || Copy.isSection())
    return false;
  return !Copy.Reduces ||
         (Copy.Reduces->Declared.empty() &&
          !IsAggregate(typeOf(Copy.Variable)) &&
          (!Copy.Item || llvm::none_of(C.Instances, [&](const auto &Instance) {
            return IsAggregate(Instance[Copy.Item->Base.Slot]->getType());
          })));
}

/// One lane at a time is a correct `simd`, and the only one that is safe where
/// the real compiler would not see everything that the lanes share.
static bool needsOneLane(const Plan &P, const ParsedFile &File) {
  const Construct &C = *P.Of;
  const Clause *If = C.Dir->find(Leaf::Simd, ClauseKind::If);
  const bool EvaluatedTwice = If && P.IsOutlined && !If->NamesLeaf &&
                              C[If->Value]->HasSideEffects(File.AST, false);
  // The real compiler's `simd` takes only integers and pointers as counters.
  const bool HasIterator =
      !C.sharesLoop() && llvm::any_of(P.Loops->Loops, [&](const Loop &L) {
        QualType T = typeOf(L.Counter);
        return L.IsRangeBased || T->isRecordType() ||
               (isOfUnknownKind(T) && !C.Dir->is(Leaf::Simd));
      });
  return EvaluatedTwice || HasIterator || holdsOrdered(C) ||
         !llvm::all_of(P.Privates, [&](const PrivateCopy &Copy) {
           return suitsLanes(C, Copy);
         });
}

/// Those of a clause's variables that the loop uses by their own names.
static std::vector<const ValueDecl *> namedInLoop(const Plan &P,
                                                  const Clause &Hint) {
  std::vector<const ValueDecl *> Found;
  for (const ListItem &Item : Hint.Items) {
    const ValueDecl *Variable = namedVariable(P[Item.Base]);
    const Access How = accessTo(Variable, &P);
    if (isa<VarDecl>(Variable) && How != Access::Pointer &&
        How != Access::Macro && llvm::any_of(P.Shared, [&](const Use &U) {
          return U.Decl == Variable;
        }))
      Found.push_back(Variable);
  }
  return Found;
}

ir::Simd simd(const Plan &P, const ParsedFile &File) {
  using Kind = ir::SimdHintKind;
  const Construct &C = *P.Of;
  ir::Simd New{
      !needsOneLane(P, File), C.Dir->find(ClauseKind::Private) != nullptr, {}};
  for (const Clause &Each : C.Dir->Clauses) {
    const std::optional<Kind> Known = keywordNamed<Kind>(Each.Name);
    if (!Known || (Known == Kind::If && !Each.appliesTo(Leaf::Simd)) ||
        (Known == Kind::Collapse && C.sharesLoop()))
      continue;
    ir::SimdHint Hint{*Known, namedInLoop(P, Each), Each.Value};
    if (Each.Items.empty() || !Hint.Variables.empty())
      New.Hints.push_back(std::move(Hint));
  }
  return New;
}

} // namespace depragma::build
