//===- Schedule.cpp - How iterations are dealt out ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   schedule(dynamic, 4)
//   -->   dp_loop dp_work = dp_loop_start(0, n, DP_DYNAMIC, 4);
//         for (dp_range dp_mine; dp_dynamic_next(&dp_work, &dp_mine);) ...
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"

using namespace clang;

namespace depragma::host {

Text Schedule::chunk(const Expression &E) const {
  return N[E]->getType()->isSignedIntegerType() ? Cx.clause(N, E)
                                                : Cx.asIndex(Cx.clause(N, E));
}

Text Schedule::teamStart() const {
  const Expression &Chunk = Share.Teams->Chunk;
  const Expression &Dimension = Share.Teams->Dimension;
  const Text Call = Dimension ? "_in(" + Cx.clause(N, Dimension) + ", " : "(";
  if (Chunk)
    return Cx.Write(
        "dp_gang_loop dp_chunks = dp_gang_loop_start$call$iterations, $size);",
        Call, Iterations, chunk(Chunk));
  return Cx.Write("dp_range $part = dp_gang_range$call$iterations);",
                  Cx.Write(hasThreadLevel() ? "dp_ours" : "dp_mine"), Call,
                  Iterations);
}

Text Schedule::threadStart() const {
  Text Shared =
      Share.Teams ? Cx.Write("dp_ours.begin, dp_ours.end") : Iterations;
  if (Share.Tasks)
    return Cx.Write(Walks
                        ? "dp_loop dp_work = dp_taskloop_work($iterations);"
                        : "dp_range dp_mine = dp_taskloop_range($iterations);",
                    Shared);
  const ir::ThreadSchedule S = Share.Threads.value_or(ir::ThreadSchedule());
  if (S.IsComputed && !S.Chunk)
    return Cx.Write("dp_range dp_mine = dp_static_range($iterations);", Shared);
  if (S.IsComputed)
    return Cx.Write("dp_loop dp_work = dp_static_start($iterations, $chunk);",
                    Shared, chunk(S.Chunk));
  return Cx.Write(
      "dp_loop dp_work = dp_loop_start($iterations, $kind$order, $chunk);",
      Shared, constantFor(S.Kind),
      S.HasOrderedBlocks ? " | DP_ORDERED"
      : S.IsMonotonic    ? " | DP_MONOTONIC"
                         : "",
      S.Chunk ? chunk(S.Chunk) : "DP_DEFAULT_CHUNK");
}

Text Schedule::start() const {
  Text Code = Share.Teams ? teamStart() : Text();
  return hasThreadLevel() && !hasTeamChunks() ? Code.addLine(threadStart())
                                              : Code;
}

static const char *nextFunction(const ir::ThreadSchedule &S) {
  return S.IsComputed ? "dp_static_next"
         : S.Kind == ScheduleKind::Dynamic || S.Kind == ScheduleKind::Guided
             ? "dp_dynamic_next"
             : "dp_loop_next";
}

Text Schedule::run(const Text &Code) const {
  Text Inner = Code;
  if (const auto &S = Share.Threads;
      S && !Walks && (!S->IsComputed || S->Chunk))
    Inner = scopeLoop(Cx, Cx.Write(R"(
      for (dp_range dp_mine; $next(&dp_work, &dp_mine);) {
        $code
      })",
                                   nextFunction(*S), Code));
  if (!hasTeamChunks())
    return Inner;
  return scopeLoop(Cx,
                   Cx.Write(R"(
    for (dp_range $part; dp_gang_loop_next(&dp_chunks, &$part);) {
      $start
      $code
    })",
                            Cx.Write(hasThreadLevel() ? "dp_ours" : "dp_mine"),
                            hasThreadLevel() ? threadStart() : Text(), Inner));
}

Text Schedule::isLast(const Text &InTeam) const {
  return Share.Teams && hasThreadLevel()
             ? InTeam + " && " + Cx.Write("dp_ours.last")
             : InTeam;
}

} // namespace depragma::host
