//===- Errno.cpp - Whether the same calls will set errno ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// GCC takes `sin` and `cos` to have no effects, though they set errno for an
// infinity. It drops such a call, or moves it into or out of a branch, and may
// do that in just one version of a loop. So each call must be under no branch,
// and every path from it must store something that depends on its result.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

namespace depragma::nest {

static bool isMovable(const Expr &E) {
  return E.Is == Expr::Kind::Call &&
         llvm::is_contained({"sin", "sinf", "cos", "cosf"}, E.Text);
}

namespace {

/// Goes backwards through the code, with the variables that are surely needed.
class NeedFinder {
public:
  explicit NeedFinder(const Draft &D) {
    for (const auto [Number, V] : llvm::enumerate(D.Variables))
      if (V.IsReturned)
        Needed.insert(Number);
    forEachExpr(D.Code, [&](const Expr &E, bool IsTarget) {
      if (IsTarget && E.Is == Expr::Kind::Load)
        Stores.push_back(&E);
    });
  }

  void block(const Block &Code) {
    for (const Stmt &S : llvm::reverse(Code))
      if (S.Is == Stmt::Kind::For) {
        loop(S);
      } else if (S.Is == Stmt::Kind::Assign) {
        assignment(S);
      } else {
        forEachExpr(S, [&](const Expr &E, bool) { MayMove |= isMovable(E); });
        for (const VariableUse Use(S); const unsigned V : Use.Assigned)
          Needed.erase(V);
      }
  }

  bool MayMove = false;

private:
  void loop(const Stmt &For) {
    Counters.push_back(For.Counter);
    for (bool Shrank = true; Shrank;) {
      std::set<unsigned> After = Needed;
      block(For.Body);
      Shrank = std::erase_if(
                   After, [&](unsigned V) { return !Needed.contains(V); }) > 0;
      Needed = std::move(After);
    }
    Counters.pop_back();
  }

  void assignment(const Stmt &S) {
    if (S.Target->Is == Expr::Kind::Load ? isLasting(S)
                                         : Needed.erase(S.Target->Variable) > 0)
      need(*S.Value);
    else
      MayMove |= isMovable(*S.Value);
  }

  /// Whether no later store makes this one useless.
  bool isLasting(const Stmt &Store) const {
    const Access &To = Store.Target->Element;
    bool Adds = false;
    forEachLoad(Store.Value, [&](const Access &A, bool IsSure) {
      Adds |= IsSure && A == To;
    });
    const auto *Own = llvm::find(llvm::ArrayRef(Stores), Store.Target.get());
    return (Adds || llvm::all_of(Counters,
                                 [&](SymbolId Counter) {
                                   return dependsOn(To, Counter);
                                 })) &&
           std::none_of(Own + 1, llvm::ArrayRef(Stores).end(),
                        [&](const Expr *Later) {
                          return Later->Element.Array == To.Array;
                        });
  }

  void need(const Expr &E) {
    if (E.Is == Expr::Kind::Variable)
      Needed.insert(E.Variable);
    if (E.Type->isRealFloatingType() && E.Text != "?" &&
        (E.Is != Expr::Kind::Call || E.Operands.size() == 1))
      for (const ExprRef &Operand : E.Operands)
        need(*Operand);
  }

  std::set<unsigned> Needed;
  std::vector<SymbolId> Counters;
  std::vector<const Expr *> Stores;
};

} // namespace

bool mayMoveCall(const Draft &D) {
  NeedFinder Finder(D);
  Finder.block(D.Code);
  return Finder.MayMove;
}

} // namespace depragma::nest
