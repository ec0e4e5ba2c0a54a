//===- Lanewise.h - A handler from a function of one lane -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_SIM_LANEWISE_H
#define DEPRAGMA_SIM_LANEWISE_H

#include "Machine.h"
#include "Operations.h"

namespace depragma::sim {

/// Sets the first operand to `Compute(I, A, B, C)` of the bits of the next
/// three.
template <uint64_t (*Compute)(const Instruction &, uint64_t, uint64_t,
                              uint64_t)>
void lanewise(Machine &M, const Instruction &I, LaneSet Lanes) {
  uint64_t *D = M.row(I.Operands[0]);
  const uint64_t *A = M.row(I.Operands[1]), *B = M.row(I.Operands[2]),
                 *C = M.row(I.Operands[3]);
  forEachLane(Lanes, [&](unsigned Lane) {
    D[Lane] = Compute(I, A[Lane], B[Lane], C[Lane]);
  });
}

struct NamedHandler {
  std::string_view Name;
  Handler Run;
};

inline Handler lookUp(const Opcode &Op,
                      std::initializer_list<NamedHandler> Table) {
  for (const NamedHandler &Entry : Table)
    if (Op.is(Entry.Name))
      return Entry.Run;
  return nullptr;
}

} // namespace depragma::sim

#endif
