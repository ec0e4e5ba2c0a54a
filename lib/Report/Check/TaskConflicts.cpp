//===- TaskConflicts.cpp - Races between a task and later code ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp task shared(x)         for (k = 0; k < n; k++)
//   x = f();                           #pragma omp task shared(k)
//   use(x);                              done[k] = 1;
//
// A task may run at any time until something waits for it. It races with what
// its creator does meanwhile, and with the tasks that are created meanwhile.
//
//===----------------------------------------------------------------------===//

#include "Conflicts.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

/// Whether the thread that meets `C` may always go on before `C` has ended.
static bool isDeferrable(const Construct &C) {
  if (C.Dir->isOpenACC())
    return C.isOutlined() && C.Dir->find(ClauseKind::Async) &&
           !C.Dir->find(ClauseKind::If) && !C.Dir->find(ClauseKind::Self);
  for (const Construct *Outer = C.Parent; Outer; Outer = Outer->Parent)
    if (Outer->Dir->find(ClauseKind::Final))
      return false;
  return !C.Dir->find(ClauseKind::If) &&
         (C.is(Leaf::Task) ||
          (C.is(Leaf::Taskloop) && C.Dir->find(ClauseKind::Nogroup)));
}

/// The variable that an item of `depend` is sure to be a part of, or null.
static const ValueDecl *objectOf(const Construct &C, const ListItem &Item) {
  const ValueDecl *Variable = namedVariable(C[Item.Base]);
  return Variable && !Variable->getType()->isReferenceType() &&
                 (Item.Subscripts.empty() || Variable->getType()->isArrayType())
             ? Variable
             : nullptr;
}

/// Whether `depend` clauses may order the two.
static bool mayDepend(const Construct &One, const Construct &Other) {
  using enum DependenceKind;
  for (const Clause &X : One.Dir->clauses(ClauseKind::Depend))
    for (const Clause &Y : Other.Dir->clauses(ClauseKind::Depend)) {
      if ((X.is(In) && Y.is(In)) || (X.is(Inoutset) && Y.is(Inoutset)))
        continue;
      if (X.is(Depobj) || Y.is(Depobj) || X.has(Modifier::OmpAllMemory) ||
          Y.has(Modifier::OmpAllMemory))
        return true;
      for (const ListItem &First : X.Items)
        for (const ListItem &Second : Y.Items)
          if (const ValueDecl *V = objectOf(One, First),
              *W = objectOf(Other, Second);
              !V || !W || V == W)
            return true;
    }
  return false;
}

namespace {

/// Judges an access in `Task`, and another that is made after its creation.
class TaskJudge {
public:
  TaskJudge(const AccessPair &Pair, const Construct &Task,
            const MemoryAccess &Inside, const MemoryAccess &Later)
      : Pair(Pair), S(Pair.Function.S), Task(Task), Inside(Inside),
        Later(Later) {}

  bool run() const { return isDeferrable(Task) && (inOrder() || inLoop()); }

private:
  bool inOrder() const {
    if (Later.Order <= S.Map.order(Task.Marker))
      return false;
    const Stmt *Both = Pair.Function.common(Task.Marker, Later.Lvalue);
    auto Orders = Pair.Function.between(Task.Marker, Later.Lvalue);
    Orders.first = std::min(Orders.first, S.Map.first(Task.Marker));
    return !mayBeAwaited(Orders, /*Repeats=*/false) &&
           search({.Region = Both, .Running = Both, .Start = Orders.first},
                  [&](const Sample &One, const Sample &Other) {
                    return Pair.agreeAround(Task.Marker, One, Other);
                  });
  }

  /// The other access is in a later iteration of a loop that creates the task.
  bool inLoop() const {
    const Construct *Region = Task.enclosingRegion();
    for (const Stmt *Loop = S.Map.parent(Task.Marker);
         Loop && (!Region || S.Map.isWithin(Loop, Region->Body));
         Loop = S.Map.parent(Loop))
      if (isLoop(Loop) && S.Map.isWithin(Later.Lvalue, Loop) &&
          !mayBeAwaited({S.Map.first(Loop), S.Map.order(Loop)},
                        /*Repeats=*/true) &&
          search({Loop, Loop}, [&](const Sample &One, const Sample &Other) {
            const LoopIteration *From = One.find(Loop), *To = Other.find(Loop);
            return From && To && From->Ordinal < To->Ordinal &&
                   Pair.agreeAround(Loop, One, Other);
          }))
        return true;
    return false;
  }

  /// Whether `C` waits for the task, whatever its `depend` clauses say.
  bool awaits(const Construct &C) const {
    if (Task.Dir->isOpenACC())
      return C.is(Leaf::Wait) || C.Dir->find(ClauseKind::Wait);
    const bool IsAround = Pair.isIn(Inside, C);
    if (C.is(Leaf::Taskwait))
      return !C.Dir->find(ClauseKind::Depend) && isSibling(C);
    if (C.is(Leaf::Taskgroup) || C.is(Leaf::Taskloop) || C.is(Leaf::Target) ||
        startsThreads(C))
      return IsAround && &C != &Task && !isWithinTask(C);
    return endsInBarrier(C);
  }

  bool isWithinTask(const Construct &C) const {
    return C.Parent && (C.Parent == &Task || isWithinTask(*C.Parent));
  }

  bool isSibling(const Construct &C) const {
    return C.enclosingRegion() == Task.enclosingRegion();
  }

  bool mayBeAwaited(std::pair<unsigned, unsigned> Orders, bool Repeats) const {
    // The regions of one queue run in order.
    if ((Task.Dir->isOpenACC() && !isOnHost(Later.In)) ||
        Pair.Function.mayWaitIn(Orders.first,
                                std::max(Orders.second, Later.Order)) ||
        Pair.anyEnds(Orders, [&](const Construct &C) { return awaits(C); }))
      return true;
    SmallVector<const Construct *> Successors{&Task};
    for (const Construct *C : Pair.Function.Constructs) {
      if ((C == &Task && !Repeats) || !isSibling(*C) ||
          S.Map.order(C->Marker) < Orders.first ||
          S.Map.first(C->Marker) > Orders.second ||
          llvm::none_of(Successors, [&](const Construct *Earlier) {
            return mayDepend(*Earlier, *C);
          }))
        continue;
      if (Repeats || !isDeferrable(*C) || Pair.isIn(Later, *C))
        return true;
      Successors.push_back(C);
    }
    return false;
  }

  bool search(const Viewpoint &View, Sampler::Filter Accepts) const {
    Collision Found = Pair.Samples.collide(Inside, Later, View, Accepts);
    if (!Found)
      return false;
    if (&Inside != &Pair.A)
      std::swap(Found.First, Found.Second);
    Diagnosis &D = Pair.warn(
        Found, Task.Dir->isOpenACC() ? "activities" : "tasks", View.Region);
    D.Notes.push_back(
        {spotOf(Task.Dir->Location, S.File.SM),
         "nothing waits for this " + Task.Dir->quoted() + " in between"});
    if (variableAt(Inside.Lvalue) && !Task.Dir->isOpenACC() &&
        !Pair.Function.changes(Task.Body, Inside.Name) &&
        (Later.In ? Later.In->nearest(Leaf::Task) : nullptr) ==
            (Task.Parent ? Task.Parent->nearest(Leaf::Task) : nullptr))
      offerClause(S, D, &Task, Inside.Name, "firstprivate");
    else if (&Inside == &Later)
      offerAtomic(S, D, Inside.Store, Task.Dir->Language);
    return true;
  }

  const AccessPair &Pair;
  const Search &S;
  const Construct &Task;
  const MemoryAccess &Inside, &Later;
};

} // namespace

bool findTaskConflict(const AccessPair &Pair) {
  for (const auto &[Inside, Later] :
       {std::pair(&Pair.A, &Pair.B), {&Pair.B, &Pair.A}})
    for (const Construct *C = Inside->In; C; C = C->Parent)
      if (TaskJudge(Pair, *C, *Inside, *Later).run())
        return true;
  return false;
}

} // namespace depragma::check
