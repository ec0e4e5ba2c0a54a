//===- Tokens.h - The words of PTX ------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_SIM_TOKENS_H
#define DEPRAGMA_SIM_TOKENS_H

#include <cstdint>
#include <string>
#include <string_view>

namespace depragma::sim {

/// A position in PTX. A word runs through dots, so `ld.global.u32` is one.
class Tokens {
public:
  explicit Tokens(std::string_view Text = {}) : Rest(Text) { next(); }

  /// Empty at the end.
  std::string_view peek() const { return Current; }
  /// Stops the program at the end of the text.
  std::string_view take();
  bool accept(std::string_view Word);
  void expect(std::string_view Word);
  void skipPast(std::string_view Word);
  /// Skips to the end of a block whose opening brace has been taken.
  void skipBlock();

  bool atNumber() const;
  /// An integer, or the bits of a floating-point literal.
  uint64_t number();
  /// What an optional `+ N` adds.
  uint64_t offset() { return accept("+") ? number() : 0; }

  [[noreturn]] void fail(const std::string &Expected) const;

private:
  void next();

  std::string_view Current, Rest;
};

} // namespace depragma::sim

#endif
