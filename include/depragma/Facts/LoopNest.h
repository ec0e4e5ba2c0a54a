//===- LoopNest.h - Loops in canonical form ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP 5.2, section 4.4.1.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FACTS_LOOPNEST_H
#define DEPRAGMA_FACTS_LOOPNEST_H

#include "depragma/Frontend/ParsedFile.h"
#include "clang/Basic/OperatorKinds.h"

namespace depragma {

class TextFinder;
struct Construct;
struct ConstructTree;

/// An expression and its text.
struct Operand {
  const clang::Expr *Value = nullptr;
  Range Where;
  /// Whether it must be promoted before a variable or a parameter takes it. The
  /// bit-field `unsigned n : 3` would otherwise be `unsigned` and not `int`.
  bool NeedsPromotion = false;

  explicit operator bool() const { return Value != nullptr; }
  /// Given its `Code`, an expression from which a type may be deduced.
  Text promoted(const Text &Code) const {
    return NeedsPromotion ? "+(" + Code + ")" : Code;
  }
};

/// `for (Counter = First; Counter Test Bound; Counter += Step)`, or a
/// range-based loop over `First`.
struct Loop {
  const clang::Stmt *Statement = nullptr;
  /// For a range-based loop, the element.
  const clang::ValueDecl *Counter = nullptr;
  bool IsRangeBased = false;
  bool DeclaresCounter = false;

  /// Null where the counter is constructed from several arguments.
  Operand First;
  clang::OverloadedOperatorKind Test = clang::OO_Less;
  Operand Bound;
  /// Null for `++` and `--`.
  Operand Step;
  bool Subtracts = false;
  /// The signed step, if it is written as a number.
  std::optional<int64_t> LiteralStep;
  /// Whether the counter's values can stand for the iterations themselves, so
  /// that no trip count is needed.
  bool CountsItself = false;
  /// Whether its bounds use the counter of a loop around it.
  bool DependsOnOuter = false;

  /// From `for` to `)`.
  Range Header;
  Range Body;
  Range Increment;
  /// The counter's declaration, with any initialiser, and the name in it.
  Range Declaration, Name;
  /// Where that initialiser begins.
  unsigned DeclaratorEnd = 0;
  /// Where its bound or step asks for the type of the counter that it declares.
  std::vector<Range> AskedForType;
  /// Lines such as `#pragma unroll` before it.
  std::vector<Range> Hints;
};

struct LoopNest {
  /// Outermost first.
  std::vector<Loop> Loops;

  bool isRectangular() const {
    return llvm::none_of(Loops, [](const Loop &L) { return L.DependsOnOuter; });
  }
  bool hasCounter(const clang::NamedDecl *D) const {
    return llvm::any_of(Loops, [&](const Loop &L) { return L.Counter == D; });
  }
};

const clang::Stmt *loopBody(const clang::Stmt *Loop);

/// The variable that the first clause of a `for` loop assigns to. Null for any
/// other statement.
const clang::ValueDecl *assignedCounter(const clang::Stmt *Loop);

/// How many nested loops `C`'s clauses apply to.
unsigned loopDepth(const Construct &C, const clang::ASTContext &AST);

/// The loops in `S` that only braces separate from it.
std::vector<const clang::Stmt *> directLoops(const clang::Stmt *S);

/// Reads the `Depth` loops that `C` applies to, or reports why it cannot.
std::optional<LoopNest> analyseLoops(const Construct &C, unsigned Depth,
                                     const ConstructTree &Tree,
                                     const ParsedFile &File,
                                     const TextFinder &Finder);

} // namespace depragma

#endif
