//===- GangJoins.cpp - Where gangs wait for each other --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenACC lets a gang go on to the next loop while others are in this one. But
// programs that have only ever run on one core count on its not doing so. Hence
// gangs wait after a loop, where it is plain that all of them get there.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace depragma {

/// Whether a loop's body `S` has a jump that is not plainly within it.
static bool mayLeaveEarly(const Stmt *S, bool InInnerLoop = false) {
  if (!S)
    return false;
  InInnerLoop |= isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(S);
  return isa<GotoStmt>(S) ||
         (isa<BreakStmt, ContinueStmt>(S) && !InInnerLoop) ||
         llvm::any_of(S->children(), [&](const Stmt *Child) {
           return mayLeaveEarly(Child, InInnerLoop);
         });
}

/// As opposed to a test for convergence, on which gangs might disagree.
static bool isComparison(const Expr *Test) {
  const auto *Binary =
      Test ? dyn_cast<BinaryOperator>(asWritten(Test)) : nullptr;
  return Binary && Binary->isComparisonOp() &&
         Binary->getLHS()->getType()->isIntegerType();
}

static void joinAfterLoops(Analysis &A, const Stmt *S, bool IsLast) {
  if (const Construct *C = A.Result.Tree.find(S)) {
    if (C->is(Leaf::Distribute))
      A.Result[*C].GangsJoin = !IsLast;
    else if (C->is(Leaf::InOrder) && C->Marker != C->Body)
      joinAfterLoops(A, C->Body, IsLast);
  } else if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
    for (const Stmt *Child : Block->body())
      joinAfterLoops(A, Child, IsLast && Child == Block->body_back());
  } else if (const auto *For = dyn_cast<ForStmt>(S);
             For && isComparison(For->getCond()) &&
             !mayLeaveEarly(For->getBody())) {
    joinAfterLoops(A, For->getBody(), /*IsLast=*/false);
  }
}

void planGangJoins(Analysis &A, const Construct &Region) {
  joinAfterLoops(A, Region.Body, /*IsLast=*/true);
}

} // namespace depragma
