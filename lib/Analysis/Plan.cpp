//===- Plan.cpp - Runs the steps that make a plan -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"
#include "depragma/Analysis/Structure.h"

using namespace clang;

namespace depragma {

bool FilePlan::isThreadprivate(const NamedDecl *D) const {
  const auto *Variable = dyn_cast<VarDecl>(D);
  return Variable && (Variable->getTLSKind() != VarDecl::TLS_None ||
                      Threadprivate.contains(Variable->getCanonicalDecl()));
}

Access FilePlan::accessTo(const ValueDecl *Variable,
                          const Construct *Inside) const {
  for (; Inside; Inside = Inside->Parent) {
    const Plan &P = (*this)[*Inside];
    if (const PrivateCopy *Copy = P.findPrivate(Variable);
        Copy && !Copy->InPlace)
      return Copy->OnlySection && typeOf(Variable)->isArrayType()
                 ? Access::Decayed
                 : Access::Direct;
    if (Inside->isOutlined()) {
      const Capture *Shared = P.findCapture(Variable);
      return Shared ? Shared->How : Access::Direct;
    }
  }
  return Access::Direct;
}

static unsigned loopDepth(const Construct &C, const ASTContext &AST) {
  const Clause *Collapse = C.Dir->find(ClauseKind::Collapse);
  std::optional<llvm::APSInt> Depth =
      Collapse ? constantValue(C[Collapse->Value], AST) : std::nullopt;
  return Depth ? Depth->getLimitedValue(UINT_MAX) : 1;
}

/// The checks and forms that need no other construct's plan.
static bool readConstruct(Analysis &A, Plan &P) {
  const Construct &C = *P.Of;
  if (!checkNesting(C, A.File.Report) || !checkClauseValues(C, A.File))
    return false;
  if (C.Dir->AppliesTo == Association::Loop) {
    P.Loops = analyseLoops(C, loopDepth(C, A.File.AST), A.Result.Tree, A.File,
                           A.Finder);
    if (!P.Loops)
      return false;
  }
  if (C.is(Leaf::Atomic)) {
    P.Atomic = analyseAtomic(C, A.File, A.Finder);
    if (!P.Atomic)
      return false;
  }
  return checkBranches(C, P.Loops ? &*P.Loops : nullptr, A.Result.Tree,
                       A.File.Report) &&
         readSharingClauses(A, P);
}

void analyse(FilePlan &Result, const ParsedFile &File, Obstacles &InTheWay) {
  Analysis A(File, Result, InTheWay);
  const std::deque<Construct> &All = Result.Tree.All;
  for (const Construct &C : All) {
    Result[C].Of = &C;
    if (C.is(Leaf::Threadprivate))
      planThreadprivate(A, C);
    for (const Decl *D : collectUses(C.Body, Result.Tree).Declared)
      A.DeclaredIn[D] = &C;
  }
  for (const Construct &C : All)
    if (C.Marker)
      readConstruct(A, Result[C]);
  if (File.Report.failed())
    return;
  for (const Construct &C : llvm::reverse(All))
    if (C.Marker && !bindUses(A, Result[C]))
      return;
  // Until the constructs have their own text, which uses do is not yet known.
  if (!InTheWay.Macros.empty() || !InTheWay.Conditionals.empty())
    return;
  for (const Construct &C : All) {
    if (C.isOutlined())
      planCaptures(A, Result[C]);
    planLocalNames(A, Result[C]);
    planAddresses(A, Result[C]);
  }
  for (const DeclaredReduction &R : Result.Reductions.declared())
    planLocalNames(A, R);
}

} // namespace depragma
