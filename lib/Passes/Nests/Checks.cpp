//===- Checks.cpp - What must hold for a nest to run ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In this order: the work is worth a call, no polynomial can overflow, the
// proofs' conditions hold, and what is written overlaps nothing else.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "llvm/ADT/StringExtras.h"
#include <numeric>

namespace depragma::nest {

/// The cycles of plain work below which the checks are not worth their time:
/// without an allocation, with one, and with a table of rows to go through.
static constexpr double LeastCycles = 500, LeastWithPacks = 4000,
                        LeastWithRows = 40000;
static constexpr size_t MaxConditions = 64, MaxExtents = 64;
static constexpr int64_t ShortestStrip = 8, ShortestRow = 256;

/// Whether a store of one type may change an object of the other.
static bool mayAlias(clang::QualType Stored, clang::QualType Read,
                     const ParsedFile &File) {
  return !File.Unit.HasStrictAliasing || !File.Unit.IsForCompiler ||
         Stored->isCharType() || Read->isCharType() ||
         (Stored->isIntegerType() && Read->isIntegerType()
              ? File.AST.getTypeSize(Stored) == File.AST.getTypeSize(Read)
              : Stored == Read);
}

/// Widens `Into` to hold `New`, if they differ only by constants.
static bool merge(Extent &Into, const Extent &New) {
  const std::array Gaps{New.First - Into.First, New.Last - Into.Last,
                        New.FirstRow - Into.FirstRow,
                        New.LastRow - Into.LastRow};
  if (Into.Array != New.Array || Into.RowStep != New.RowStep ||
      Into.IsWritten != New.IsWritten ||
      !llvm::all_of(Gaps, [](const Polynomial &P) { return P.asConstant(); }) ||
      Gaps[2].constantTerm() % New.RowStep != 0)
    return false;
  const std::array Ends{&Extent::First, &Extent::Last, &Extent::FirstRow,
                        &Extent::LastRow};
  for (const auto [Index, End] : llvm::enumerate(Ends))
    if ((Gaps[Index].constantTerm() > 0) == (Index % 2 == 1))
      Into.*End = New.*End;
  return true;
}

static void addExtents(Draft &D, Prover &Proof, const ParsedFile &File) {
  std::map<Access, bool> All;
  forEachExpr(D.Code, [&](const Expr &E, bool IsTarget) {
    if (E.Is == Expr::Kind::Load && !E.IsCovered)
      All[E.Element] |= IsTarget;
  });
  std::vector<clang::QualType> Stored;
  for (const auto &[A, IsWritten] : All)
    if (IsWritten)
      Stored.push_back(D.Arrays[A.Array].Element);
  for (const Access &A : D.ReadAtSite)
    if (llvm::any_of(Stored, [&](clang::QualType T) {
          return mayAlias(T, D.Arrays[A.Array].Element, File);
        }))
      All.emplace(A, false);
  for (const auto &[A, IsWritten] : All) {
    int64_t Step = 0;
    for (const auto &[Symbols, Factor] : A.Row.terms())
      Step = std::gcd(Step, Symbols.empty() ? 0 : Factor);
    const Extent New{A.Array,
                     Proof.least(A.Index),
                     Proof.greatest(A.Index),
                     Proof.least(A.Row),
                     Proof.greatest(A.Row),
                     std::max<int64_t>(Step, 1),
                     IsWritten};
    if (!Stored.empty() &&
        llvm::none_of(D.Extents, [&](Extent &Old) { return merge(Old, New); }))
      D.Extents.push_back(New);
  }
}

/// Follows the loops that take the most time, and sets the least work.
static bool addWork(Draft &D, Prover &Proof) {
  const Costs Cost(D);
  Context At;
  double Trips = 1;
  bool IsLongEnough = true;
  for (const Block *Code = &D.Code; hasLoop(*Code);) {
    const Stmt &Slowest =
        *llvm::max_element(*Code, [&](const Stmt &A, const Stmt &B) {
          return std::pair(hasLoop(A), Cost.plain(A, At, 1)) <
                 std::pair(hasLoop(B), Cost.plain(B, At, 1));
        });
    Code = hasLoop(Slowest.Else) ? &Slowest.Else : &Slowest.Body;
    if (Slowest.Is != Stmt::Kind::For)
      continue;
    At.Loops.push_back(Slowest.Counter);
    D.Work.push_back(Proof.greatest(D.trips(Slowest.Counter)));
    Trips *= Cost.trips(Slowest.Counter);
    if (Slowest.Strips != Stmt::Axis::None || Slowest.IsIndependent)
      IsLongEnough &= Proof.require(
          D.Work.back() -
          (Slowest.Strips == Stmt::Axis::Rows ? 1 : ShortestStrip));
  }
  bool HasPacks = false;
  forEachStmt(D.Code, [&](const Stmt &S) { HasPacks |= !S.Packs.empty(); });
  const bool HasRows = llvm::any_of(D.Extents, [&](const Extent &Each) {
    return D.Arrays[Each.Array].HasRows;
  });
  if (HasRows && D.Work.size() < 3)
    IsLongEnough &= Proof.require(D.Work.back() - ShortestRow);
  D.LeastWork = static_cast<unsigned>(
      (HasRows    ? LeastWithRows
       : HasPacks ? LeastWithPacks
                  : LeastCycles) *
      Trips / Cost.plain(D.Code.front(), {}, NarrowVector));
  return IsLongEnough &&
         llvm::none_of(D.Work, std::mem_fn(&Polynomial::isLost));
}

/// A polynomial in the inputs' magnitudes that is at least that of `P`.
static Polynomial magnitude(const Polynomial &P, const Nest &In) {
  Polynomial Sum = P.isLost() ? Polynomial::lost() : 0;
  for (const auto &[Symbols, Factor] : P.terms())
    Sum = Sum + Polynomial::term(Symbols, std::abs(Factor));
  return Sum.substitute([&](SymbolId S) {
    const Symbol &Each = In.Symbols[S];
    // The thread's range is checked to begin at 0 or later, and before its end.
    return Each.Is == Symbol::Kind::Begin      ? Polynomial::symbol(S + 1)
           : Each.Is == Symbol::Kind::Quotient ? magnitude(Each.A, In)
           : Each.Is == Symbol::Kind::Choice
               ? magnitude(Each.Then, In) + magnitude(Each.Else, In)
           : Each.isCounter() ? magnitude(Each.A, In) + magnitude(Each.B, In)
                              : Polynomial::symbol(S);
  });
}

static bool addSizes(Draft &D) {
  uint64_t Scale = 1;
  std::set<Monomial> Products;
  forEachPolynomial(D, [&](const Polynomial &P) {
    const Polynomial Size = magnitude(P, D);
    uint64_t Sum = Size.isLost() ? UINT64_MAX : 0;
    for (const auto &[Symbols, Factor] : Size.terms()) {
      Sum = llvm::SaturatingAdd<uint64_t>(Sum, Symbols.empty() ? Factor >> 32
                                                               : Factor);
      Products.insert(Symbols);
    }
    Scale = std::max(Scale, Sum);
  });
  for (const Monomial &Each : Products)
    if (!Each.empty() && llvm::none_of(Products, [&](const Monomial &Other) {
          return Other != Each && std::ranges::includes(Other, Each);
        }))
      D.Sizes.insert(Each);
  // That leaves room for a constant, and for the size of an element.
  constexpr unsigned Bits = 58, LeastBits = 20;
  D.SizeBits = Bits - std::min(Bits, llvm::Log2_64_Ceil(Scale));
  return D.SizeBits >= LeastBits;
}

static std::string summarise(const Draft &D) {
  std::vector<std::string> Parts;
  forEachStmt(D.Code, [&](const Stmt &S) {
    if (S.Strips == Stmt::Axis::None && !S.IsIndependent)
      return;
    const std::string Name = "'" + D.Symbols[S.Counter].Name + "'";
    Parts.push_back(S.IsIndependent ? Name + " is vectorised"
                    : S.Strips == Stmt::Axis::Lanes
                        ? Name + " runs in strips of " + std::to_string(S.Width)
                        : Name + " runs " + std::to_string(S.Width) +
                              " at a time");
    for (const Pack &P : S.Packs)
      if (const std::string Words =
              "'" + D.Arrays[P.From.Array].Name + "' is packed";
          !llvm::is_contained(Parts, Words))
        Parts.push_back(Words);
  });
  if (D.IsInterchanged && !Parts.empty())
    Parts.insert(Parts.begin(), "its inner loops are interchanged");
  return llvm::join(Parts, ", ");
}

std::string addChecks(Draft &D, const Subject &From) {
  Prover Proof(D);
  for (const Polynomial &Each : D.Assumed)
    if (!Proof.require(Each))
      return "its integers may wrap around, or an inner loop may be empty";
  // A pack reads what its loops would, so none of them may be empty.
  bool IsSure = true;
  forEachStmt(D.Code, [&](const Stmt &S) {
    for (const Pack &P : S.Packs)
      forEachStmt(S.Body, [&](const Stmt &Inner) {
        if (Inner.Is == Stmt::Kind::For &&
            !D.hasCounter(D.trips(Inner.Counter)) &&
            accessesIn(Inner.Body).contains(P.From))
          IsSure &= Proof.require(D.trips(Inner.Counter) - 1);
      });
  });
  addExtents(D, Proof, From.file());
  if (!IsSure || !addWork(D, Proof))
    return "its loops are too short to gain";
  D.Conditions.merge(Proof.Conditions);
  // Of the conditions that differ by a constant, the strictest is enough.
  for (const std::set<Condition> All = D.Conditions;
       const Condition &Strict : All)
    std::erase_if(D.Conditions, [&](const Condition &Each) {
      return Strict.size() == 1 && llvm::any_of(Each, [&](const Polynomial &P) {
               return (P - Strict[0]).asConstant().value_or(0) > 0;
             });
    });
  if (D.Conditions.size() > MaxConditions || D.Extents.size() > MaxExtents ||
      !addSizes(D))
    return "its checks would be too many or too large";
  D.Summary = summarise(D);
  return {};
}

} // namespace depragma::nest
