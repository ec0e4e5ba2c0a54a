//===- Increments.cpp - Steps that are written as a chain -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   k = k + width - 1    -->    k = k + (width - 1)
//   k = k - width + 1    -->    k = k - (width - 1)
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/LoopNest.h"

using namespace clang;

namespace depragma::expand {

/// The additions and subtractions that follow the counter in the new value that
/// `Increment` gives it, first to last. None if it has another form.
/// `IsCanonical` says that overloaded operators must mean what built-in ones
/// do.
static SmallVector<Operation> chainOf(const Expr *Increment, bool IsCanonical) {
  const Operation Store = asOperation(Increment);
  if (!Store.isBinary(OO_Equal) || !namedVariable(Store.Left))
    return {};
  SmallVector<Operation> Chain;
  for (const Expr *Sum = Store.Right;
       namedVariable(Sum) != namedVariable(Store.Left);
       Sum = Chain.front().Left) {
    const Operation Op = asOperation(Sum);
    if (!(Op.isBinary(OO_Plus) || Op.isBinary(OO_Minus)) ||
        !(Op.Right->getType()->isIntegerType() ||
          Op.Right->isTypeDependent()) ||
        (!IsCanonical &&
         (Sum->isTypeDependent() || !isa<BinaryOperator>(asWritten(Sum)))))
      return {};
    Chain.insert(Chain.begin(), Op);
  }
  return Chain;
}

static void groupStep(Expansion &X, const Construct &C, const Expr *Increment) {
  // An OpenACC loop that runs in order may have any form.
  const SmallVector<Operation> Chain = chainOf(Increment, !C.Dir->isOpenACC());
  if (Chain.size() < 2)
    return;
  auto TextOf = [&](const Expr *E) {
    return X.File.Source.text(X.Finder.expression(E));
  };
  // Without the counter, the terms could be added in a narrower type.
  const QualType Counter = asWritten(Chain.front().Left)->getType();
  Text Step = TextOf(Chain.front().Right);
  if (Counter->isDependentType() ||
      !X.File.AST.hasSameUnqualifiedType(
          Counter, asWritten(Chain.front().Right)->getType()))
    Step = "0LL + " + Step;
  for (const Operation &Term : llvm::drop_begin(Chain))
    Step +=
        (Term.Kind == Chain.front().Kind ? " + " : " - ") + TextOf(Term.Right);
  X.Out.replace(X.Finder.expression(asOperation(Increment).Right),
                X.Write("$counter $sign ($step)", TextOf(Chain.front().Left),
                        getOperatorSpelling(Chain.front().Kind), Step));
}

void expandIncrements(Expansion &X) {
  for (const Construct &C : X.Tree.All) {
    if (!C.Body ||
        (C.Dir->AppliesTo != Association::Loop && !C.is(Leaf::Transform)))
      continue;
    // `fuse` has several loops at its first level.
    std::vector<const Stmt *> Level = directLoops(C.Body);
    for (unsigned Depth = associatedLoops(C, X.File.AST);
         Depth > 0 && !Level.empty(); --Depth) {
      for (const Stmt *Loop : Level)
        if (const auto *For = dyn_cast<ForStmt>(Loop))
          groupStep(X, C, For->getInc());
      Level = directLoops(loopBody(Level.front()));
    }
  }
}

} // namespace depragma::expand
