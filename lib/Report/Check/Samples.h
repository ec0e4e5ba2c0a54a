//===- Samples.h - The elements that an access reaches ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   for (i = 0; i < n; i++)
//     if (i % 2)                 i = 1 reaches element 2 of `a`, and
//       a[i + 1] = 0;            i = 3 reaches element 4
//
// An access is evaluated for some iterations of the loops around it. An
// iteration counts only if every test on the way is known to let it through.
//
// An unknown value, such as `n`, stands as a large number of its own. So two
// subscripts are equal only if they are equal for any `n`. Where such a value
// may differ between threads or iterations, each gets another number. A copy of
// a variable is another object in the same way.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_REPORT_CHECK_SAMPLES_H
#define DEPRAGMA_LIB_REPORT_CHECK_SAMPLES_H

#include "Accesses.h"

namespace depragma::check {

/// Holds a product of four unknown values.
__extension__ using WideInteger = __int128;

/// An integer, or the address of an element of `Object`.
struct SampleValue {
  WideInteger Number = 0;
  size_t Object = 0;
  /// Whether it is made from an unknown value.
  bool IsAssumed = false;
  /// Whether it depends on the thread or on an iteration.
  bool Varies = false;
  /// Whether it does so in an unknown way.
  bool IsOpaque = false;
};

struct LoopIteration {
  const clang::Stmt *Loop = nullptr;
  /// Counted from 0.
  int64_t Ordinal = 0;
  /// Null if the loop has none.
  const clang::ValueDecl *Counter = nullptr;
  SampleValue Value = {};
};

/// One execution of an access, with its loops from the outermost.
struct Sample {
  llvm::SmallVector<LoopIteration, 2> Loops;

  const LoopIteration *find(const clang::Stmt *Loop) const;
};

/// What a search takes for granted of the code that runs an access.
struct Viewpoint {
  /// The tests around this statement are taken to pass.
  const clang::Stmt *Region = nullptr;
  /// This statement and the loops around it are taken to run.
  const clang::Stmt *Running = nullptr;
  /// The construct whose threads are compared, if any, and one of them.
  const Construct *Team = nullptr;
  int Thread = 0;
  /// The jumps that come before this order are taken not to happen.
  unsigned Start = 0;

  auto operator<=>(const Viewpoint &) const = default;
};

/// Values.cpp: evaluates expressions in the iterations that `Now` names.
class Evaluator {
public:
  Evaluator(const FunctionAccesses &Function, const Viewpoint &View)
      : Function(Function), Map(Function.S.Map), View(View) {}

  SampleValue value(const clang::Expr *E);
  SampleValue address(const clang::Expr *E);
  /// Nothing if the outcome depends on an unknown value.
  std::optional<bool> truth(const clang::Expr *Test);
  /// The value that only `Place` gives, in this thread and these iterations.
  SampleValue unknown(const clang::Stmt *Place, const void *Of = nullptr) const;

  Sample Now;

private:
  SampleValue compute(const clang::Expr *E);
  SampleValue named(const clang::Expr *Ref, const clang::ValueDecl *Variable);
  SampleValue object(const clang::Expr *Ref, const clang::ValueDecl *Variable);
  SampleValue load(const clang::Expr *E, const SampleValue &From) const;
  SampleValue call(const clang::CallExpr *Call);
  SampleValue binary(const clang::BinaryOperator *E);
  std::optional<bool> compare(const clang::BinaryOperator *E);

  const FunctionAccesses &Function;
  const CodeMap &Map;
  const Viewpoint View;
  /// How many definitions of variables are being evaluated.
  unsigned Depth = 0;
  /// Bounds the work for one expression.
  unsigned Steps = 0;
};

/// Two executions that reach one element.
struct Collision {
  const Sample *First = nullptr, *Second = nullptr;

  explicit operator bool() const { return First != nullptr; }
};

class Sampler {
public:
  using Filter = llvm::function_ref<bool(const Sample &, const Sample &)>;

  explicit Sampler(const FunctionAccesses &Function) : Function(Function) {}

  /// Finds executions of the two that `Accepts` takes. `B` runs in the other of
  /// the threads 0 and 1.
  Collision collide(const MemoryAccess &A, const MemoryAccess &B,
                    Viewpoint View, Filter Accepts);

private:
  using Samples = std::map<std::pair<size_t, WideInteger>, std::vector<Sample>>;
  const Samples &samplesOf(const MemoryAccess &A, const Viewpoint &View);

  const FunctionAccesses &Function;
  std::map<std::pair<const clang::Expr *, Viewpoint>, Samples> Known;
};

} // namespace depragma::check

#endif
