//===- StandAlone.cpp - Directives that have no statement -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp declare simd uniform(a)    -->    DP_DECLARE_SIMD(uniform(a))
//
//===----------------------------------------------------------------------===//

#include "Host.h"

using namespace clang;

namespace depragma::host {

Text lowerStandAlone(const Context &Cx, const Node &N) {
  if (const auto *B = N.get<ir::Barrier>())
    return barrier(Cx, *B);
  if (const auto *Flush = N.get<ir::Flush>())
    return Cx.Write("dp_flush($order);", constantFor(Flush->Order));
  if (N.is<ir::Cancel>())
    return lowerCancel(Cx, N);
  if (N.is<ir::Depobj>())
    return lowerDepobj(Cx, N);
  if (N.is<ir::Taskwait>())
    return lowerTaskwait(Cx, N);
  if (N.is<ir::Taskyield>())
    return "dp_taskyield();";
  if (N.is<ir::Doacross>())
    return lowerDoacross(Cx, N);
  if (const auto *Error = N.get<ir::Report>())
    return Cx.Write("dp_report(DP_HERE, $fatal, $message);",
                    Error->Severity == ErrorSeverity::Fatal ? "1" : "0",
                    Error->Message ? Cx.clauseOutside(N, Error->Message)
                                   : Cx.null());
  if (const auto *Simd = N.get<ir::DeclareSimd>())
    return Cx.Write("DP_DECLARE_SIMD($clauses)",
                    Cx.File.Log.spell(Simd->Clauses));
  if (N.is<ir::DeviceControl>())
    return Cx.block(N, lowerDeviceControl(Cx, N));
  if (const auto *Map = N.get<ir::Map>())
    return Map->Does == ir::Map::Action::Declare
               ? lowerDeclare(Cx, N)
               : Cx.block(N, beginOffload(Cx, N));
  Text Code =
      comment(N.Remark.empty() ? N.Spelling : N.Spelling + ": " + N.Remark);
  if (N.is<ir::RequireSharedMemory>())
    Code.addLine(Cx.Write("DP_REQUIRE_SHARED_MEMORY($name);", N.Name));
  return Code;
}

} // namespace depragma::host
