//===- Operations.h - Choosing what an instruction does ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_SIM_OPERATIONS_H
#define DEPRAGMA_SIM_OPERATIONS_H

#include "Program.h"
#include <initializer_list>

namespace depragma::sim {

/// An opcode such as `add.rn.f32`. Whoever implements a modifier takes it, so
/// one that is left over means that the instruction is not implemented.
class Opcode {
public:
  explicit Opcode(std::string_view Spelling);

  bool is(std::string_view Word) const { return Name == Word; }
  bool take(std::string_view Modifier);
  /// Takes the first of `Choices` that is present. Gives its index plus one, or
  /// 0 for none.
  uint8_t takeOne(std::initializer_list<std::string_view> Choices);
  Type takeType();
  bool isUsedUp() const { return Modifiers.empty(); }

private:
  std::string_view Name;
  std::vector<std::string_view> Modifiers;
};

// Each is given an instruction with its operands and types. If the opcode is
// one of its own, it sets the other fields and returns the handler.
Handler selectAccess(Opcode &Op, Instruction &I);
Handler selectCollective(Opcode &Op, Instruction &I);
Handler selectComparison(Opcode &Op, Instruction &I);
Handler selectFloat(Opcode &Op, Instruction &I);
Handler selectInteger(Opcode &Op, Instruction &I);
Handler selectMove(Opcode &Op, Instruction &I);

/// Runs `vprintf` or another function that CUDA supplies, for one lane.
void callBuiltin(Machine &M, const Function &Callee, const CallSite &Site,
                 unsigned Lane);

template <typename T> T fromBits(uint64_t Bits) {
  T Value;
  __builtin_memcpy(&Value, &Bits, sizeof Value);
  return Value;
}

template <typename T> uint64_t toBits(T Value) {
  uint64_t Bits = 0;
  __builtin_memcpy(&Bits, &Value, sizeof Value);
  return Bits;
}

/// A float's bits, with a subnormal number made zero.
inline uint64_t flushed(uint64_t Bits) {
  return Bits & 0x7F800000 ? Bits : Bits & 0x80000000;
}

} // namespace depragma::sim

#endif
