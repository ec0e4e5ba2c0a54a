//===- Doacross.cpp - Iterations that wait for earlier ones ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp ordered doacross(sink : i - 1, j)
//   -->   const dp_index dp_sink[] = {i - 1, j};
//         dp_doacross_wait(&dp_across, dp_sink);
//
//===----------------------------------------------------------------------===//

#include "Counter.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

Text startDoacross(const Context &Cx, const Node &N) {
  size_t Divided = N.Loops->Loops.size();
  Text Code;
  std::vector<Text> Loops;
  for (auto [Level, L] :
       llvm::enumerate(N.get<ir::Workshare>()->Doacross->Loops)) {
    Counter Own(Cx, N, L);
    if (Level >= Divided)
      Code.addLine(Own.setUp());
    Loops.push_back(Cx.Write("{$first, $step, $trips}", Cx.asIndex(Own.first()),
                             Own.step(), Own.trips()));
  }
  return Code.addLine(Cx.Write(R"(
    const dp_doacross_loop dp_across_loops[] = {$loops};
    const dp_doacross dp_across = dp_doacross_start(dp_across_loops, $depth, $divided);)",
                               Cx.Write.list(Loops, 50),
                               std::to_string(Loops.size()),
                               std::to_string(Divided)));
}

Text lowerDoacross(const Context &Cx, const Node &N) {
  const ir::Doacross &Own = *N.get<ir::Doacross>();
  const LoopNest &Nest = *Own.Loop->get<ir::Workshare>()->Doacross;
  Text Code;
  for (auto [I, Each] : llvm::enumerate(Own.Iterations)) {
    std::vector<Text> Values;
    Values.reserve(Each.Counters.size());
    for (auto [One, L] : llvm::zip(Each.Counters, Nest.Loops)) {
      // An unsigned distance, as in `i - 1u`, must not take the counter's sign.
      const bool LosesSign = typeOf(L.Counter)->isSignedIntegerType() &&
                             Cx.File.AST.hasSameUnqualifiedType(
                                 N[One]->getType(), Cx.File.AST.UnsignedIntTy);
      Values.push_back(
          Cx.cast(LosesSign ? "int" : "dp_index", Cx.clauseOutside(N, One)));
    }
    if (Each.Counters.empty())
      for (const Loop &L : Nest.Loops)
        Values.push_back(Cx.asIndex(Cx.lvalue(L.Counter, N.Parent)));
    Code.addLine(
        Cx.Write(R"(
      const dp_index $name[] = {$values};
      $function(&dp_across, $name);)",
                 Cx.Free.get("dp_" + spelling(Each.Kind) + "_" + Twine(I + 1)),
                 join(Values, ", "),
                 Each.Kind == DoacrossKind::Source ? "dp_doacross_post"
                 : Each.Counters.empty()           ? "dp_doacross_wait_previous"
                                                   : "dp_doacross_wait"));
  }
  return Cx.block(N, Code);
}

} // namespace depragma::host
