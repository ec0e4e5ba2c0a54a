//===- Reorder.cpp - Fusing, splitting and interchanging loops ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   for (k...)                            for (j...)
//     for (j...)                   -->      for (k...)
//       c[j] += a[k] * b[k][j];               c[j] += a[k] * b[k][j];
//
//===----------------------------------------------------------------------===//

#include "Reader.h"

namespace depragma::nest {

/// A copy of `Code` with `Value` in the place of the counter `Old`.
static Block withCounter(Block Code, SymbolId Old, const Polynomial &Value) {
  change(Code, [&](Expr &E) {
    for (Polynomial *P : {&E.Value, &E.Element.Index, &E.Element.Row})
      *P = P->substitute(
          [&](SymbolId S) { return S == Old ? Value : Polynomial::symbol(S); });
  });
  return Code;
}

/// A copy of `Loop` with a counter of its own, from `First` up to `End`.
static Stmt overRange(Draft &D, Stmt Loop, const char *Role,
                      const Polynomial &First, const Polynomial &End) {
  const SymbolId Old = std::exchange(Loop.Counter, D.Symbols.size());
  D.Symbols.push_back({D.fresh("dp_" + D.Symbols[Old].Name + Role),
                       Symbol::Kind::Counter,
                       {},
                       0,
                       First,
                       End});
  Loop.Body = withCounter(Loop.Body, Old, Polynomial::symbol(Loop.Counter));
  return Loop;
}

/// Whether a bound or a clamped index depends on `Counter`.
static bool isBuiltOn(const Draft &D, SymbolId Counter) {
  return llvm::any_of(D.Symbols, [&](const Symbol &Each) {
    return llvm::any_of(Each.operands(), [&](const Polynomial *P) {
      return names(*P, Counter);
    });
  });
}

bool fuse(Draft &D) {
  const Block Loops = std::exchange(D.Code, {});
  if (Loops.size() < 2 || Loops.front().Is != Stmt::Kind::For)
    return false;
  const Symbol Whole = D.Symbols[Loops.front().Counter];
  const SymbolId Begin = D.Symbols.size();
  D.Symbols.push_back(
      {D.fresh("dp_" + Whole.Name + "_begin"), Symbol::Kind::Begin});
  D.Symbols.push_back(
      {D.fresh("dp_" + Whole.Name + "_end"), Symbol::Kind::End});
  D.Symbols.push_back({Whole.Name,
                       Symbol::Kind::Counter,
                       {},
                       0,
                       Polynomial::symbol(Begin),
                       Polynomial::symbol(Begin + 1)});
  Stmt Joint{.Is = Stmt::Kind::For, .Counter = Begin + 2};
  for (const Stmt &Each : Loops) {
    if (Each.Is != Stmt::Kind::For || D.Symbols[Each.Counter].A != Whole.A ||
        D.Symbols[Each.Counter].B != Whole.B || isBuiltOn(D, Each.Counter))
      return false;
    llvm::append_range(Joint.Body,
                       withCounter(Each.Body, Each.Counter,
                                   Polynomial::symbol(Joint.Counter)));
  }
  D.IsFused = true;
  D.WholeBegin = Whole.A;
  D.WholeEnd = Whole.B;
  Prover Proof(D);
  const bool IsIndependent = Proof.isIndependent(Joint.Body, Joint.Counter, {});
  D.Conditions.merge(Proof.Conditions);
  D.Code = {std::move(Joint)};
  return IsIndependent;
}

namespace {

/// The one iteration of an innermost loop that writes an element which all of
/// them read, as that for `j == k` does in `d[i][j] = ... d[i][k]`.
struct Pivot {
  Polynomial Iteration;
  Access Element;
};

} // namespace

static std::optional<Pivot> pivotOf(const Draft &D, const Stmt &Loop) {
  if (Loop.Is != Stmt::Kind::For || hasLoop(Loop.Body) ||
      isBuiltOn(D, Loop.Counter))
    return std::nullopt;
  const Symbol &Counter = D.Symbols[Loop.Counter];
  std::vector<Access> Written;
  for (const auto &[A, IsWritten] : accessesIn(Loop.Body))
    if (IsWritten)
      Written.push_back(A);
  std::optional<Pivot> Found;
  for (const Stmt &S : Loop.Body)
    forEachLoad(S.Value, [&](const Access &Read, bool IsSure) {
      if (Written.size() != 1 || !IsSure || Read.Array != Written[0].Array ||
          Read.Row != Written[0].Row || dependsOn(Read, Loop.Counter))
        return;
      const Polynomial At =
          Read.Index - Written[0].Index + Polynomial::symbol(Loop.Counter);
      if (!At.isLost() && !D.hasCounter(At) && !D.hasCounter(Counter.A) &&
          !D.hasCounter(Counter.B) && At + 1 != Counter.A && At != Counter.B)
        Found = {At, Read};
    });
  return Found;
}

void splitAtPivots(Draft &D, Block &Code) {
  for (Stmt &S : std::exchange(Code, {})) {
    splitAtPivots(D, S.Body);
    const std::optional<Pivot> Found =
        &Code == &D.Code ? std::nullopt : pivotOf(D, S);
    if (!Found) {
      Code.push_back(std::move(S));
      continue;
    }
    const Symbol Whole = D.Symbols[S.Counter];
    // The parts would otherwise have iterations that the loop lacks.
    D.Assumed.push_back(Found->Iteration - Whole.A);
    D.Assumed.push_back(Whole.B - 1 - Found->Iteration);
    const auto AddPart = [&](const char *Role, const Polynomial &First,
                             const Polynomial &End) {
      Stmt Part = overRange(D, S, Role, First, End);
      Code.push_back(keepInVariable(D, Found->Element, Part.Body));
      Code.push_back(std::move(Part));
    };
    AddPart("_before", Whole.A, Found->Iteration);
    // The branch only gives the iteration a scope.
    Code.push_back({Stmt::Kind::If, nullptr,
                    make({Expr::Kind::Constant, D.Truth, "1"}), false, 0,
                    withCounter(S.Body, S.Counter, Found->Iteration)});
    AddPart("_after", Found->Iteration + 1, Whole.B);
  }
}

/// Whether `S` only declares a value that can be computed again at any time.
static bool isRepeatable(const Draft &D, const Stmt &S,
                         const VariableUse &Others) {
  return S.Declares && S.Value->Is != Expr::Kind::Call &&
         !Others.Assigned.contains(S.Target->Variable) &&
         llvm::none_of(
             VariableUse(S).Read,
             [&](unsigned V) { return Others.Assigned.contains(V); }) &&
         llvm::none_of(accessesIn(S), [&](const auto &Each) {
           return D.Arrays[Each.first.Array].IsWritten;
         });
}

/// Whether `Outer` ends with a loop that writes the same row in each of its
/// iterations.
static bool gainsBySwap(const Stmt &Outer) {
  if (Outer.Is != Stmt::Kind::For || Outer.Body.empty())
    return false;
  const Stmt &Inner = Outer.Body.back();
  return Inner.Is == Stmt::Kind::For &&
         llvm::any_of(accessesIn(Inner.Body), [&](const auto &Each) {
           return Each.second && !dependsOn(Each.first, Outer.Counter) &&
                  Costs::isAdjacent(Each.first, Inner.Counter);
         });
}

/// If the last statement in `Outer` is a loop that can go around it, and gains
/// by that, returns the loops that replace it. The values that `Outer` declares
/// move inside, and its other statements get a loop of their own.
static Block swapped(Draft &D, const Stmt &Outer,
                     llvm::ArrayRef<SymbolId> Around) {
  if (Around.empty() || !gainsBySwap(Outer))
    return {};
  const Stmt &Inner = Outer.Body.back();
  Block Values, Rest, Changing;
  llvm::copy_if(Outer.Body, std::back_inserter(Changing),
                [](const Stmt &S) { return !S.Declares; });
  const VariableUse Changed(Changing);
  for (const Stmt &S : llvm::drop_end(Outer.Body))
    (Rest.empty() && isRepeatable(D, S, Changed) ? Values : Rest).push_back(S);

  const VariableUse Use(Inner.Body), RestUse(Rest);
  const std::map<Access, bool> Elements = accessesIn(Inner.Body);
  const auto Meets = [&](const auto &Other) {
    return llvm::any_of(Elements, [&](const auto &Each) {
      return Each.first.Array == Other.first.Array &&
             (Each.second || Other.second);
    });
  };
  Prover Proof(D);
  if (Use.Assigned != Use.Declared || llvm::any_of(accessesIn(Rest), Meets) ||
      llvm::any_of(RestUse.Assigned,
                   [&](unsigned V) {
                     return Use.names(V) && !Use.Declared.contains(V);
                   }) ||
      isBuiltOn(D, Outer.Counter) ||
      !Proof.isIndependent(Inner.Body, Inner.Counter, Around))
    return {};
  D.Conditions.merge(Proof.Conditions);

  Block Result;
  if (!Rest.empty()) {
    Stmt Own = Outer;
    Own.Body = Values;
    llvm::append_range(Own.Body, Rest);
    const Symbol Whole = D.Symbols[Outer.Counter];
    Result.push_back(overRange(D, Own, "_before", Whole.A, Whole.B));
  }
  Stmt Inside = Outer;
  Inside.Body = Values;
  llvm::append_range(Inside.Body, Inner.Body);
  Result.emplace_back(Inner).Body = {std::move(Inside)};
  return Result;
}

static bool interchange(Draft &D, Block &Code,
                        const std::vector<SymbolId> &Around) {
  bool Changed = false;
  for (Stmt &S : std::exchange(Code, {})) {
    std::vector<SymbolId> Inside = Around;
    if (S.Is == Stmt::Kind::For)
      Inside.push_back(S.Counter);
    Changed |= interchange(D, S.Body, Inside);
    const Block New = swapped(D, S, Around);
    Changed |= !New.empty();
    llvm::append_range(Code,
                       New.empty() ? llvm::ArrayRef(S) : llvm::ArrayRef(New));
  }
  return Changed;
}

std::optional<Draft> interchanged(const Draft &D) {
  bool MayGain = false;
  forEachStmt(D.Code.front().Body,
              [&](const Stmt &S) { MayGain |= gainsBySwap(S); });
  if (!MayGain || !D.Interior.empty())
    return std::nullopt;
  Draft Swapped = D;
  if (!interchange(Swapped, Swapped.Code, {}))
    return std::nullopt;
  return Swapped;
}

} // namespace depragma::nest
