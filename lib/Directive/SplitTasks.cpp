//===- SplitTasks.cpp - Directives that combine a task with more ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   parallel masked taskloop reduction(+ : s)
//   -->   parallel, masked, taskgroup task_reduction(+ : s),
//         taskloop in_reduction(+ : s)
//
//   target nowait depend(in : a)    -->    task depend(in : a), target
//
// A construct has one set of private copies and one outlined function, and
// these need more. OpenMP 5.2, section 17.2, says where each clause goes.
//
//===----------------------------------------------------------------------===//

#include "depragma/Directive/Parse.h"

using namespace llvm;

namespace depragma {

/// A directive to go around `D`, with no clauses yet.
static Directive outer(const Directive &D, Leaf Kind, StringRef Name) {
  Directive New;
  New.Name = Name;
  New.Leaves = {Kind};
  New.Introducer = D.Introducer;
  return New;
}

static void moveClauses(Directive &From, Directive &To,
                        function_ref<bool(const Clause &)> Moves) {
  copy_if(From.Clauses, std::back_inserter(To.Clauses), Moves);
  erase_if(From.Clauses, Moves);
}

static void splitTaskloop(Directive &D, std::vector<Directive> &Parts) {
  using enum ClauseKind;
  if (D.is(Leaf::Parallel)) {
    Directive &Team = Parts.emplace_back(outer(D, Leaf::Parallel, "parallel"));
    if (const Clause *Condition = D.condition("parallel");
        Condition && Condition->Modifiers.empty())
      Team.Clauses.push_back(*Condition);
    moveClauses(D, Team, [](const Clause &C) {
      return is_contained({NumThreads, ProcBind, Copyin}, C.Kind) ||
             C.hasModifier("parallel");
    });
  }
  if (D.is(Leaf::Masked))
    moveClauses(D, Parts.emplace_back(outer(D, Leaf::Masked, "masked")),
                [](const Clause &C) { return C.Kind == Filter; });
  if (D.named("reduction")) {
    Directive &Group =
        Parts.emplace_back(outer(D, Leaf::Taskgroup, "taskgroup"));
    for (Clause &C : D.Clauses) {
      if (C.Name != "reduction")
        continue;
      Group.Clauses.emplace_back(C).Name = "task_reduction";
      C.Name = "in_reduction";
    }
  }
  erase_if(D.Leaves,
           [](Leaf L) { return L == Leaf::Parallel || L == Leaf::Masked; });
  D.Name = D.is(Leaf::Simd) ? "taskloop simd" : "taskloop";
}

static void splitTarget(Directive &D, std::vector<Directive> &Parts) {
  Directive &Task = Parts.emplace_back(outer(D, Leaf::Task, "target task"));
  moveClauses(D, Task, [](const Clause &C) {
    return C.Kind == ClauseKind::Depend || C.Kind == ClauseKind::Nowait ||
           C.Name == "in_reduction";
  });
  for (const Clause &Reduced : Task.clauses(ClauseKind::Reduction)) {
    Clause &Map = D.Clauses.emplace_back();
    Map.Kind = ClauseKind::Map;
    Map.Name = "map";
    Map.Location = Reduced.Location;
    Map.Modifiers = {"always", "tofrom"};
    Map.Items = Reduced.Items;
  }
}

std::vector<Directive> splitTasks(Directive D) {
  std::vector<Directive> Parts;
  if (D.is(Leaf::Taskloop))
    splitTaskloop(D, Parts);
  else if (D.is(Leaf::Target) && (D.named("nowait") || D.named("in_reduction")))
    splitTarget(D, Parts);
  // Each part is known by the location of one of the directive's words.
  std::vector<clang::SourceLocation> Words = D.Words;
  Words.insert(Words.begin(), D.Location);
  std::string Spelling = D.Spelling;
  Parts.push_back(std::move(D));
  for (auto [I, Part] : enumerate(Parts)) {
    Part.Location = Words[I];
    Part.Spelling = I == 0 ? Spelling : "omp " + Part.Name;
    numberExpressions(Part);
  }
  return Parts;
}

} // namespace depragma
