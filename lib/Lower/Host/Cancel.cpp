//===- Cancel.cpp - Leaving a construct early -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp cancel for    -->    if (dp_cancel(DP_CANCEL_WORKSHARING, 1))
//                                      goto dp_cancelled_1;
//
// The label comes before the construct's reductions and its barrier.
//
//===----------------------------------------------------------------------===//

#include "Host.h"

using namespace clang;

namespace depragma::host {

static std::string label(const Context &Cx, const Construct &C) {
  unsigned Number = 1;
  for (const Construct &Earlier : Cx.Plans.Tree.All) {
    if (&Earlier == &C)
      break;
    Number += Cx.Plans[Earlier].IsCancellable;
  }
  return Cx.Free.get("dp_cancelled_" + Twine(Number));
}

static Text leaveIf(const Context &Cx, const Text &Condition,
                    const Construct &Left) {
  return Cx.Write(R"(
    if ($condition)
      goto $label;)",
                  Condition, label(Cx, Left));
}

Text cancellable(const Context &Cx, const Plan &P, const Text &Work) {
  if (!P.IsCancellable)
    return Work;
  return Cx.Write(R"(
    {
      $work
    }
    $label:;)",
                  Work, label(Cx, *P.Of));
}

bool isInCancellableRegion(const Context &Cx, const Construct &C) {
  return C.Parent && C.Parent->Function == C.Function &&
         C.Parent->Leaves.back() == Leaf::Parallel &&
         Cx.Plans[*C.Parent].IsCancellable;
}

Text barrier(const Context &Cx, const Construct &C) {
  return isInCancellableRegion(Cx, C)
             ? leaveIf(Cx, "dp_cancellable_barrier()", *C.Parent)
             : "dp_barrier();";
}

Text lowerCancel(const Context &Cx, const Construct &C) {
  const std::string &Word = C.Dir->Clauses.front().Word;
  StringRef Kind = Word == "parallel"    ? "DP_CANCEL_PARALLEL"
                   : Word == "taskgroup" ? "DP_CANCEL_TASKGROUP"
                                         : "DP_CANCEL_WORKSHARING";
  const Clause *If = C.Dir->find(ClauseKind::If);
  Text Test =
      C.is(Leaf::CancellationPoint)
          ? Cx.Write("dp_cancellation_point($kind)", Kind)
          : Cx.Write("dp_cancel($kind, $condition)", Kind,
                     If ? parenthesised(Cx.clauseOutside(C, If->Value)) +
                              " ? 1 : 0"
                        : "1");
  return leaveIf(Cx, Test, *C.Parent);
}

} // namespace depragma::host
