//===- Task.cpp - Starting tasks, and waiting for them --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp task depend(out : x)
//   -->   dp_depend(&dp_clauses, DP_DEPEND_OUT, x);
//         dp_spawn_with(f_task_1, &dp_data, ..., &dp_clauses);
//
// The task's statement is outlined as a parallel region's is.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

Text iterate(const Context &Cx, const Node &N, ArrayRef<Iterator> All,
             Text Code) {
  for (const Iterator &Each : llvm::reverse(All)) {
    std::string Type = Each.Type ? Cx.File.Log.spell(Each.Type) : "int";
    auto Named = [&](StringRef Role) {
      return Cx.Free.get("dp_" + Each.name() + "_" + Role);
    };
    Code = Cx.Write(
        R"(
      for ($alias $name = $first; $test; $name += $stride) {
        $code
      })",
        Named("type"), Each.name(), Named("first"),
        Cx.Write(Each.Step ? "$step > 0 ? $name < $end : $name > $end"
                           : "$step$name < $end",
                 Each.Step ? Named("step") : "", Each.name(), Named("bound")),
        Each.Step ? Named("step") : "1", Code);
    // The iterator's name may hide one that its own bounds use.
    Code = Cx.Write(
        R"(
      {
        typedef __typeof__($type) $alias;
        const $alias $first = $begin, $bound = $end;
        $step
        $loop
      })",
        Type, Named("type"), Named("first"), Cx.clauseOutside(N, Each.Begin),
        Named("bound"), Cx.cast(Named("type"), Cx.clauseOutside(N, Each.End)),
        Each.Step ? Cx.Write("const dp_index $step = $value;", Named("step"),
                             indexValue(Cx, N, Each.Step))
                  : Text(),
        scopeLoop(Cx, Code));
  }
  return Code;
}

/// A dependence is known by the address at which its item starts.
static Text firstElement(const Context &Cx, const Node &N,
                         const ListItem &Item) {
  Text Element = Cx.clauseOutside(N, Item.Base);
  if (!Item.Subscripts.empty() && !namedVariable(N[Item.Base]))
    Element = parenthesised(Element);
  for (const Subscript &S : Item.Subscripts)
    Element += "[" + (S.Lower ? Cx.clauseOutside(N, S.Lower) : "0") + "]";
  return Element;
}

/// Tasks that exclude each other may as well run in the order of creation.
static StringRef dependenceKind(const ir::Dependence &D) {
  return D.Kind == DependenceKind::In         ? "DP_DEPEND_IN"
         : D.Kind == DependenceKind::Inoutset ? "DP_DEPEND_INOUTSET"
                                              : "DP_DEPEND_OUT";
}

static Text listDependences(const Context &Cx, const Node &N,
                            ArrayRef<ir::Dependence> All) {
  Text Code;
  for (const ir::Dependence &Each : All) {
    Text Items;
    for (const ListItem &Item : Each.Items)
      Items.addLine(Each.Kind == DependenceKind::Depobj
                        ? Cx.Write("dp_depend_object(&dp_clauses, $object);",
                                   firstElement(Cx, N, Item))
                        : Cx.Write("dp_depend(&dp_clauses, $kind, $item);",
                                   dependenceKind(Each),
                                   firstElement(Cx, N, Item)));
    if (Each.OnAllMemory)
      Items.addLine(Cx.Write("dp_depend_on_all(&dp_clauses);"));
    Code.addLine(iterate(Cx, N, Each.Iterators, Items));
  }
  return Code;
}

static Text withList(const Context &Cx, const Text &Entries) {
  return Cx.Write(R"(
    dp_task_clauses dp_clauses;
    dp_clauses_begin(&dp_clauses);
    $entries)",
                  Entries);
}

Text awaitDependences(const Context &Cx, const Node &N,
                      ArrayRef<ir::Dependence> All) {
  Text Entries = listDependences(Cx, N, All);
  return Entries.empty()
             ? Entries
             : withList(Cx, Entries)
                   .addLine(Cx.Write("dp_await_dependences(&dp_clauses);"));
}

Text taskClauses(const Context &Cx, const Node &N, bool IsNeeded) {
  const ir::Task &T = *N.get<ir::Task>();
  Text Entries = listDependences(Cx, N, T.Dependences);
  if (T.Event)
    Entries.addLine(Cx.Write("$event = dp_task_event(&dp_clauses);",
                             firstElement(Cx, N, *T.Event)));
  if (const auto *Loop = N.get<ir::Workshare>(); Loop && Loop->Tasks->Size) {
    const auto &[Kind, Size, IsStrict] = *Loop->Tasks;
    Entries.addLine(Kind == GrainKind::Grainsize
                        ? Cx.Write("dp_grainsize(&dp_clauses, $size, $strict);",
                                   indexValue(Cx, N, Size),
                                   IsStrict ? "1" : "0")
                        : Cx.Write("dp_num_tasks(&dp_clauses, $count);",
                                   indexValue(Cx, N, Size)));
  }
  return Entries.empty() && !IsNeeded ? Entries : withList(Cx, Entries);
}

Text taskFlags(const Context &Cx, const Node &N) {
  const ir::Task &T = *N.get<ir::Task>();
  auto Choose = [&](StringRef Macro, const Expression &If) {
    return If ? Cx.Write("$macro($condition)", Macro, Cx.clauseOutside(N, If))
              : Text();
  };
  return join(
      {T.IsUndeferred ? "DP_UNDEFERRED" : "", Choose("DP_DEFER_IF", T.DeferIf),
       Choose("DP_FINAL_IF", T.Final), T.NoGroup ? "DP_NO_GROUP" : "",
       T.IsTarget && mayOutliveTask(Cx, *N.Children.front()) ? "DP_TARGET_TASK"
                                                             : ""},
      " | ");
}

Text lowerTaskgroup(const Context &Cx, const Node &N) {
  if (!N.get<ir::Taskgroup>()->Waits)
    return cancellable(Cx, N, Cx.body(N)).addLine(continueCancellation(Cx, N));
  PrivateCode Partials = privatise(Cx, N);
  return Cx.Write(R"(
    $partials
    dp_taskgroup_begin();
    $body
    dp_taskgroup_end();
    $finish)",
                  Partials.Declarations, cancellable(Cx, N, Cx.body(N)),
                  Partials.Finish.addLine(continueCancellation(Cx, N)));
}

Text lowerDepobj(const Context &Cx, const Node &N) {
  const auto &[Object, Value] = *N.get<ir::Depobj>();
  if (Value && !Value->Items.empty())
    return Cx.Write("DP_DEPOBJ($object, $kind, $item);",
                    firstElement(Cx, N, *Object), dependenceKind(*Value),
                    firstElement(Cx, N, Value->Items.front()));
  return Cx.Write("DP_DEPOBJ_KIND($object, $kind);",
                  firstElement(Cx, N, *Object),
                  !Value               ? "0"
                  : Value->OnAllMemory ? "DP_DEPEND_ON_ALL"
                                       : dependenceKind(*Value));
}

Text lowerTaskwait(const Context &Cx, const Node &N) {
  const auto &[Dependences, IsDeferred] = *N.get<ir::Taskwait>();
  if (Dependences.empty())
    return "dp_taskwait();";
  if (!IsDeferred)
    return Cx.block(N, awaitDependences(Cx, N, Dependences));
  return Cx.block(N, withList(Cx, listDependences(Cx, N, Dependences))
                         .addLine(Cx.Write("dp_spawn_empty(&dp_clauses);")));
}

} // namespace depragma::host
