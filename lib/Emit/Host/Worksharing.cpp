//===- Worksharing.cpp - What each thread of a team does ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp single    -->    if (dp_single()) { ... }
//                                dp_barrier();
//
//===----------------------------------------------------------------------===//

#include "Host.h"

using namespace clang;

namespace depragma::host {

/// Turns the block of `sections` into the cases of a switch.
static Text sectionCases(const Context &Cx, const Node &N, unsigned &Count) {
  const auto *Block = cast<CompoundStmt>(N.Body.Root);
  // A case cannot jump past a declaration.
  bool Braces = llvm::any_of(Block->body(), llvm::IsaPred<DeclStmt>);
  // The first section takes `default`, without which a switch draws a warning.
  auto Label = [&] {
    const unsigned Number = Count++;
    return (Number == 0 ? "default:\n" : "") +
           ("case " + std::to_string(Number)) + (Braces ? ": {" : ":");
  };
  auto IsSeparator = [&](const Stmt *S) {
    return Cx.IR.find(S) && Cx.IR.find(S)->is<ir::Section>();
  };
  std::string Break = Braces ? "} break;" : "break;";
  Text Opening;
  if (!Block->body_empty() && !IsSeparator(Block->body_front()))
    Opening = Label();
  for (const Stmt *S : Block->body()) {
    if (!IsSeparator(S))
      continue;
    std::string Code = Count == 0 ? "" : Break + "\n";
    replaceDirective(Cx, *Cx.IR.find(S), Code + Label());
  }
  return Opening.addLine(withoutBraces(Cx.text(N.Body.Where)))
      .addLine(Count == 0 ? "" : Break);
}

static Text shareSections(const Context &Cx, const Node &N,
                          const PrivateCode &Private) {
  unsigned Count = 0;
  Text Cases = sectionCases(Cx, N, Count);
  Text Last = Private.LastValues.empty() ? Text()
                                         : Cx.Write(R"(
    if (dp_mine.last) {
      $stores
    })",
                                                    Private.LastValues);
  const Text Mine = Cx.Write(R"(
    for (dp_index dp_k = dp_mine.begin; dp_k < dp_mine.end; dp_k++) {
      switch (dp_k) {
        $cases
      }
    })",
                             Cases);
  const Text All = Cx.Write(R"(
    for (dp_range dp_mine; dp_loop_next(&dp_work, &dp_mine);) {
      $mine
      $last
    })",
                            scopeLoop(Cx, Mine), Last);
  return Cx.Write(R"(
    dp_loop dp_work = dp_loop_start(0, $count, DP_DYNAMIC | DP_MONOTONIC, 1);
    $all)",
                  std::to_string(Count), scopeLoop(Cx, All));
}

static Text single(const Context &Cx, const Node &N,
                   const PrivateCode &Private) {
  Text Code = Cx.Write(R"(
    if ($chosen) {
      $originals
      $copies
      $body
    })",
                       N.Broadcast.empty() ? Text("dp_single()")
                                           : Cx.Write("dp_chosen"),
                       Private.Originals, Private.Declarations, Cx.body(N));
  if (N.Broadcast.empty())
    return Code;
  std::vector<Text> Addresses;
  Text Copies;
  for (auto [I, Variable] : llvm::enumerate(N.Broadcast)) {
    std::string Lvalue = Cx.outer(N, Variable);
    Addresses.emplace_back("DP_ADDRESS(" + Lvalue + ")");
    Copies.addLine(Cx.Write("DP_ASSIGN($variable, dp_sources[$index]);", Lvalue,
                            std::to_string(I)));
  }
  return Cx.Write(R"(
    const int dp_chosen = dp_single();
    $single
    void *const dp_own[] = {$addresses};
    void *const *dp_sources = dp_broadcast(dp_chosen ? dp_own : $null);
    $copies)",
                  Code, Cx.Write.list(Addresses, 30), Cx.null(), Copies);
}

static Text work(const Context &Cx, const Node &N, const PrivateCode &Private) {
  if (N.is<ir::Workshare>())
    return shareLoop(Cx, N, Private);
  if (N.is<ir::Simd>())
    return lowerSimd(Cx, N, Private);
  if (N.is<ir::Single>())
    return single(Cx, N, Private);
  Text Code = N.IsOutlined ? Text() : Private.Originals;
  Code.addLine(Private.Declarations);
  if (N.is<ir::Sections>())
    return Code.addLine(cancellable(Cx, N, shareSections(Cx, N, Private)));
  const auto *Masked = N.get<ir::Masked>();
  if (!Masked) {
    const auto *Team = N.get<ir::Fork>();
    const bool EndsBlock = Team && !Team->IsCancellable && !N.DrainsTasks &&
                           !N.CancelsTo && !N.Exit && Private.Finish.empty();
    return Code.addLine(cancellable(Cx, N, Cx.body(N, EndsBlock)));
  }
  return Code.addLine(
      Cx.Write(R"(
    if (dp_masked_thread_num() == $thread) {
      $body
    })",
               Masked->Filter ? Cx.asIndex(Cx.clause(N, Masked->Filter)) : "0",
               Cx.body(N)));
}

Text teamCode(const Context &Cx, const Node &N, const PrivateCode &Private) {
  const auto *Team = N.get<ir::Fork>();
  if (Team && Team->Guard) {
    // It comes first, since sharing the loop out edits its text.
    Text Serial = serialBranch(Cx, N);
    return Cx.Write(R"(
      if (dp_team_size() == 1) {
        $serial
      } else {
        $divided
      })",
                    Serial, work(Cx, N, Private).addLine(Private.Finish));
  }
  return barrier(Cx, N.Entry)
      .addLine(work(Cx, N, Private))
      .addLine(Team && Team->IsCancellable ? "dp_cancellable_end();" : "")
      .addLine(N.DrainsTasks ? "dp_drain_tasks();" : "")
      .addLine(Private.Finish)
      .addLine(continueCancellation(Cx, N))
      .addLine(barrier(Cx, N.Exit));
}

} // namespace depragma::host
