//===- Iteration.h - What one iteration of a loop does ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `Walker` runs one iteration with symbolic values, and records it as an
// `Iteration`. Three tests then read that:
//
//   Scalars      makes each scalar private or a reduction, if it can be
//   Subscripts   compares the accesses to one array
//   Aliases      compares the accesses by different names
//
// What depends on values that are known only at run time goes to a
// `CheckBuilder`, and is tested just before the loop.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_FACTS_DEPENDENCE_ITERATION_H
#define DEPRAGMA_LIB_FACTS_DEPENDENCE_ITERATION_H

#include "../Walk.h"
#include "Constraints.h"
#include "llvm/ADT/MapVector.h"
#include <deque>

namespace depragma::dependence {

using Code = RunTimeCheck::Code;

Code operator+(Code A, const Code &B);

/// A value that the analysis does not look into.
struct Symbol {
  enum class Kind {
    /// The same throughout the loop.
    Invariant,
    Counter,
    /// May differ each time that it is computed.
    Varying,
  };

  Kind Is = Kind::Varying;
  /// For an invariant that has one, an expression that a cast can precede.
  Code Spelling = {};
  /// The symbols that `Spelling` was made from.
  std::vector<SymbolId> Parts = {};
  /// `Spelling` may be evaluated before the loop if these are all at least 0.
  /// Nothing if it never may.
  std::optional<std::vector<Polynomial>> Guards = std::vector<Polynomial>();
  /// The variable whose value it is, if any.
  Variable Of = nullptr;
  /// A constant's value in this build. Other macros may give it another.
  std::optional<int64_t> Value = std::nullopt;
  /// The least and greatest value of its type, if that is narrower than an
  /// address.
  std::optional<std::pair<int64_t, int64_t>> Limits = std::nullopt;
};

/// Symbols have even numbers. The odd ones stand for their values in a second
/// iteration.
class SymbolTable {
public:
  /// Symbols with the same spelling are one.
  SymbolId add(const Symbol &S);
  const Symbol &operator[](SymbolId S) const { return All[S / 2]; }

  bool isInvariant(SymbolId S) const {
    return (*this)[S].Is == Symbol::Kind::Invariant;
  }
  bool isInvariant(const Polynomial &P) const;
  /// Whether `P` has a symbol that is neither invariant nor a counter.
  bool isVarying(const Polynomial &P) const;
  /// `P` as it is in the second iteration.
  Polynomial primed(const Polynomial &P) const;
  /// `P` with the values that constants have in this build.
  Polynomial inThisBuild(const Polynomial &P) const;
  /// An expression that computes in `dp_index`; empty if there is none.
  Code spell(const Polynomial &P) const;

  /// Whether its expressions have the casts of C++.
  bool IsCxx = false;

private:
  std::deque<Symbol> All;
  std::map<Code, SymbolId> BySpelling;
};

struct LoopRange;
/// Loops around some code, outermost first.
using Nest = std::vector<const LoopRange *>;

/// That a polynomial stays within a type, so that the code which computes it
/// does not wrap around.
struct Fit {
  static constexpr int64_t Unlimited = std::numeric_limits<int64_t>::max();

  Polynomial Value;
  int64_t Min = 0, Max = 0;
  Nest Loops;

  auto operator<=>(const Fit &) const = default;
};

struct LoopRange {
  Variable Name = nullptr;
  SymbolId Counter = 0;
  /// Counts the steps taken, where the stride is a constant above 1.
  std::optional<SymbolId> Steps;
  Polynomial Low, High;
  /// The step's size.
  Polynomial Stride;
  bool Ascends = true;
  std::vector<Fit> Fits;
};

/// What holds for the counters in `Loops`.
Constraints constraintsOf(const Nest &Loops);

/// A variable or what a pointer points to, or a part of either.
struct Place {
  enum class Kind {
    /// Each iteration has its own.
    Private,
    Named,
    /// Reached through the invariant `Pointer`.
    Pointee,
    Unknown,
  };
  /// A member or, with none, an element.
  struct Step {
    const clang::FieldDecl *Member = nullptr;
    Polynomial Index = 0;
    /// The array that the element is in, if a type says.
    const clang::ArrayType *Array = nullptr;
    /// Whether arithmetic on a pointer gave the index. Programs walk from one
    /// row into the next in that way, so the index is not taken to be in range.
    bool ByPointer = false;

    auto operator<=>(const Step &) const = default;
  };

  Kind Is = Kind::Unknown;
  Variable Root = nullptr;
  SymbolId Pointer = 0;
  std::vector<Step> Path = {};
  /// Whether it is only somewhere within what `Path` leads to, as in a union.
  bool IsInexact = false;
  /// For messages.
  const clang::NamedDecl *Name = nullptr;
  std::vector<Fit> Fits = {};

  bool hasSameBase(const Place &Other) const {
    return Is == Other.Is && Is != Kind::Unknown && Root == Other.Root &&
           Pointer == Other.Pointer;
  }
  /// Whether it may be beyond the size of the type of what it is in.
  bool isOpenEnded() const;
  bool hasPointerIntoRow() const {
    return Path.size() > 1 &&
           llvm::any_of(llvm::drop_begin(Path), std::mem_fn(&Step::ByPointer));
  }
  auto operator<=>(const Place &) const = default;
};

/// Whether the member may have more elements than its type says.
bool isOpenEnded(const clang::FieldDecl *Member);

struct Access {
  Place To;
  Nest Loops;
  clang::SourceLocation Where;
  bool Writes = false;
  /// Whether it happens for every value of the counters in `Loops`.
  bool Certain = false;
  /// Whether the value read was taken to be invariant.
  bool GivesSymbol = false;
  /// Whether it stands for all uses, by its name, of a scalar that is to be
  /// private or a reduction.
  bool ByRole = false;
  /// Its index in `Iteration::ByBase`.
  unsigned Base = 0;
  /// In a survey: the lvalue, and what is at least 0 wherever the access is
  /// made. `Certain` then speaks only of such values of the counters.
  const clang::Expr *Lvalue = nullptr;
  std::vector<Polynomial> Conditions = {};

  /// As in `'a'`.
  std::string name() const;
};

/// How a scalar from outside the loop is used in it.
struct ScalarUse {
  clang::SourceLocation FirstWrite;
  /// A read that may see a value from before the iteration.
  clang::SourceLocation EarlyRead;
  bool CertainlyReadFirst = false;
  bool CertainlyWritten = false;
  bool AssignedAtEnd = false;
};

/// Why a loop is not known to be independent.
struct Finding {
  std::string Reason;
  clang::SourceLocation Where;
  bool Proved = false;
};

struct Iteration {
  SymbolTable Symbols;
  /// The loop itself comes first.
  std::deque<LoopRange> Loops;
  std::vector<Access> Accesses;
  /// The same, in order, for each variable or pointer. Those to unknown places
  /// are together.
  std::vector<std::vector<const Access *>> ByBase;
  llvm::MapVector<Variable, ScalarUse> Scalars;
  /// What stopped the walk. The other fields are then incomplete.
  std::optional<Finding> Obstacle;
};

/// How many accesses to one base are kept as written. The rest are summarised.
constexpr size_t ExactAccesses = 48;
/// The most accesses to one base, summaries included, to compare in pairs.
constexpr size_t MaxAccesses = 128;

/// Summaries.cpp: shortens `It.Accesses` if they are many, and fills `ByBase`.
void summariseAccesses(Iteration &It);

} // namespace depragma::dependence

#endif
