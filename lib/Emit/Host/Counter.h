//===- Counter.h - One loop's counter, in generated code --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_EMIT_HOST_COUNTER_H
#define DEPRAGMA_LIB_EMIT_HOST_COUNTER_H

#include "Host.h"

namespace depragma::host {

/// Writes the code that maps iteration numbers, from 0, to a loop's counter.
class Counter {
public:
  Counter(const Context &Cx, const Node &N, const Loop &L)
      : Cx(Cx), N(N), L(L) {}

  /// Evaluates the bounds and the step, and declares `trips()`.
  Text setUp() const;
  std::string trips() const { return Cx.nameFor(L.Counter, "trips"); }
  /// The counter's value in iteration `Number`.
  Text valueAt(const Text &Number) const;
  /// Declares the user's variable for iteration `Number`.
  Text declareAt(const Text &Number) const;

  /// How to run a range of iterations.
  struct Header {
    Text Before;
    /// From `for` to `)`.
    Text For;
    /// The body's first statement.
    Text Prefix;
    /// The variable that `For` declares.
    std::string Variable;
  };
  /// For the iterations in the `dp_range` called `Part`. `Canonical` asks for a
  /// loop that the real compiler's `omp simd` takes.
  Header header(const Text &Part, bool Canonical) const;

  /// For a loop that counts itself: its values as `begin, end`, and the header
  /// for a range of them.
  Text ownRange() const;
  Header ownHeader(const Text &Part) const;

  /// What `setUp` has evaluated.
  std::string first() const {
    return startsAtZero() ? "0" : Cx.nameFor(L.Counter, "first");
  }
  Text step() const;
  /// Declares `Name` with the counter's type.
  std::string declare(llvm::StringRef Name) const;

private:
  /// Whether the loop begins `int i = 0`, and so needs no variable for that.
  bool startsAtZero() const;
  Text increment() const;
  bool hasConstantStep() const;
  bool isClassOrUnknown() const;

  const Context &Cx;
  const Node &N;
  const Loop &L;
};

} // namespace depragma::host

#endif
