//===- Iteration.cpp - What one iteration of a loop does ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Iteration.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::dependence {

Code operator+(Code A, const Code &B) {
  llvm::append_range(A, B);
  return A;
}

SymbolId SymbolTable::add(const Symbol &S) {
  SymbolId Id = 2 * All.size();
  if (!S.Spelling.empty())
    Id = BySpelling.try_emplace(S.Spelling, Id).first->second;
  if (Id / 2 == All.size())
    All.push_back(S);
  else if (!All[Id / 2].Guards)
    All[Id / 2].Guards = S.Guards;
  return Id;
}

bool SymbolTable::isInvariant(const Polynomial &P) const {
  return !P.isLost() &&
         llvm::all_of(P.symbols(), [&](SymbolId S) { return isInvariant(S); });
}

bool SymbolTable::isVarying(const Polynomial &P) const {
  return llvm::any_of(P.symbols(), [&](SymbolId S) {
    return (*this)[S].Is == Symbol::Kind::Varying;
  });
}

Polynomial SymbolTable::primed(const Polynomial &P) const {
  return P.substitute([&](SymbolId S) {
    return Polynomial::symbol(isInvariant(S) ? S : S + 1);
  });
}

Polynomial SymbolTable::inThisBuild(const Polynomial &P) const {
  return P.substitute([&](SymbolId S) {
    return (*this)[S].Value ? *(*this)[S].Value : Polynomial::symbol(S);
  });
}

Code SymbolTable::spell(const Polynomial &P) const {
  if (P.isLost())
    return {};
  if (std::optional<int64_t> Constant = P.asConstant())
    return {std::to_string(*Constant)};
  std::vector<std::pair<Monomial, int64_t>> Terms(P.terms().begin(),
                                                  P.terms().end());
  llvm::sort(Terms, [](const auto &A, const auto &B) {
    return A.first.size() != B.first.size() ? A.first.size() > B.first.size()
                                            : A < B;
  });
  Code Result;
  for (const auto &[M, Coefficient] : Terms) {
    if (!Result.empty())
      Result.emplace_back(Coefficient < 0 ? " - " : " + ");
    else if (Coefficient < 0)
      Result.emplace_back("-");
    bool Begun = M.empty() || std::abs(Coefficient) != 1;
    if (Begun)
      Result.emplace_back(std::to_string(std::abs(Coefficient)));
    for (SymbolId S : M) {
      if ((*this)[S].Spelling.empty())
        return {};
      Result.emplace_back(std::string(std::exchange(Begun, true) ? " * " : "") +
                          (IsCxx ? "DP_CAST(dp_index, " : "(dp_index)"));
      llvm::append_range(Result, (*this)[S].Spelling);
      if (IsCxx)
        Result.emplace_back(")");
    }
  }
  return Result;
}

Constraints constraintsOf(const Nest &Loops) {
  Constraints Result;
  for (const LoopRange *L : Loops) {
    Polynomial Counter = Polynomial::symbol(L->Counter);
    Result.NonNegative.push_back(Counter - L->Low);
    Result.NonNegative.push_back(L->High - Counter);
    Result.NonNegative.push_back(L->Stride - 1);
    if (L->Steps)
      Result.Zero.push_back(Counter - (L->Ascends ? L->Low : L->High) -
                            L->Stride * Polynomial::symbol(*L->Steps));
  }
  return Result;
}

bool isOpenEnded(const FieldDecl *Member) {
  if (!Member || !Member->getType()->isArrayType())
    return false;
  const ConstantArrayType *Array =
      Member->getASTContext().getAsConstantArrayType(Member->getType());
  return !Array || Array->getZExtSize() <= 1;
}

bool Place::isOpenEnded() const {
  return llvm::any_of(Path, [](const Step &Each) {
    return dependence::isOpenEnded(Each.Member);
  });
}

std::string Access::name() const {
  return To.Name ? quoted(To.Name) : "memory behind a pointer";
}

} // namespace depragma::dependence
