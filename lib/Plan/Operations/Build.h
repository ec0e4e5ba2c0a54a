//===- Build.h - From clauses to operations ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_PLAN_OPERATIONS_BUILD_H
#define DEPRAGMA_LIB_PLAN_OPERATIONS_BUILD_H

#include "depragma/Plan/Plan.h"

namespace depragma::build {

/// The expression of a clause, which may be absent.
inline Expression valueOf(const Clause *C) {
  return C ? C->Value : Expression();
}

inline std::vector<Expression> argumentsOf(const Clause *C) {
  std::vector<Expression> Values;
  if (C)
    for (const Argument &Each : C->Arguments)
      Values.push_back(Each.Value);
  return Values;
}

/// Build.cpp
std::vector<ir::Dependence> dependences(const Directive &D);

/// Loops.cpp
ir::Workshare workshare(const Plan &P, const FilePlan &Plans);
ir::Simd simd(const Plan &P, const ParsedFile &File);

/// Devices.cpp
ir::Map map(const Plan &P, ir::Map::Action Does);
ir::Launch launch(const Plan &P, const FileFacts &Facts);
ir::DeviceControl deviceControl(const Directive &D);

/// Barriers.cpp: places the barriers of every node, and the ways out of what is
/// cancelled.
void placeBarriers(FilePlan &Plans);

} // namespace depragma::build

#endif
