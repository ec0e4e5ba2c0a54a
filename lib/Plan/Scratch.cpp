//===- Scratch.cpp - Temporaries in a loop that is called independent -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc kernels loop independent
//   for (i = 0; i < n; i++) { t = f(i); a[i] = t * t; }
//
// The directive vouches for `a`, but no clause makes `t` private, and the
// dependence analysis stops at the call. Each thread gets a copy of such a
// scalar if every iteration sets it first. If not, the loop runs in order.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma {

/// The operator with which a loop in `C` reduces into `Variable`, if one does.
static const Clause *findInnerReduction(const Construct &C,
                                        const ValueDecl *Variable) {
  for (const Construct *Child : C.Children) {
    const Clause *Found = findListing(*Child, ClauseKind::Reduction, Variable);
    if (Found || (Found = findInnerReduction(*Child, Variable)))
      return Found;
  }
  return nullptr;
}

/// Threads would race on the variable, and neither copies nor a reduction are
/// known to be right. One thread needs no copy that a clause does not ask for.
static void keepOnOneThread(Analysis &A, Plan &P, const Use &U) {
  P.OneThread = true;
  llvm::erase_if(P.Privates, [](const PrivateCopy &Copy) {
    return !Copy.Item && !Copy.IsCounter && (Copy.Last || Copy.Reduces);
  });
  std::string Reason = "its iterations would share " + quoted(U.Decl) +
                       ", which needs a 'private' or 'reduction' clause";
  for (LoopDecision &Each : A.Result.Decisions)
    if (Each.Loop == P.Of->Body)
      Each = {Each.Loop, "runs in order", Reason};
  // A proved dependence has had its warning.
  if (P.Proof->Is != Dependences::Verdict::Dependent)
    A.File.Report.warning(U.Location, "dependence",
                          "this loop runs in order, since " + Reason);
}

/// Gives `P` a copy of a variable that is set before each use, if that is
/// right.
static bool addScratchCopy(Analysis &A, Plan &P, const VarDecl *Variable) {
  const Construct &C = *P.Of;
  bool IsLive = A.Facts.isLiveAfter(C.Body, C.Function, Variable);
  bool Conditional =
      IsLive &&
      !A.Facts.alwaysSets(loopBody(P.Loops->Loops.back().Statement), Variable);
  if (A.Facts.mayAccessIndirectly(C, Variable) ||
      (Conditional && (!P.Loops->isRectangular() || P.hasSerialBranch())))
    return false;
  PrivateCopy &Copy = P.Privates.emplace_back();
  Copy.Variable = Variable;
  Copy.Last = IsLive;
  Copy.Conditional = Conditional;
  return true;
}

/// Gives `P` a reduction of a variable that only loops inside reduce into.
static bool addInnerReduction(Analysis &A, Plan &P, const VarDecl *Variable,
                              bool IsNamed) {
  const Clause *Reduction = findInnerReduction(*P.Of, Variable);
  if (!Reduction || (IsNamed && A.Facts.fold(P.Of->Body, Variable).Operator !=
                                    Reduction->Identifier))
    return false;
  PrivateCopy &Copy = P.Privates.emplace_back();
  Copy.Variable = Variable;
  Copy.Reduces = Reducer{Reduction->Identifier, {}};
  return true;
}

void privatiseScratch(Analysis &A, Plan &P, ArrayRef<Use> Uses) {
  llvm::DenseSet<const NamedDecl *> Read, Named;
  for (const Use &U : Uses) {
    if ((U.Kind != UseKind::Write && U.Kind != UseKind::Type) || U.Updates ||
        U.Site == UseSite::Generated)
      Read.insert(U.Decl);
    if (U.Site != UseSite::Generated)
      Named.insert(U.Decl);
  }
  for (const Use &U : Uses) {
    const auto *Variable = dyn_cast<ValueDecl>(U.Decl);
    if (!Variable || !U.mayWrite() || U.InAtomic || P.findPrivate(Variable) ||
        !(typeOf(Variable)->isScalarType() ||
          (isOfUnknownKind(typeOf(Variable)) && U.Kind == UseKind::Write)))
      continue;
    // One that is only ever set, as a flag is, stays shared.
    const bool IsRead = Read.contains(Variable);
    // A member or a binding has other names, so it can have no copy.
    const auto *AsVar = dyn_cast<VarDecl>(Variable);
    if (!AsVar && !Named.contains(Variable))
      continue;
    const bool HasCopy =
        AsVar && (IsRead && A.Facts.assignsFirst(*P.Of, AsVar)
                      ? addScratchCopy(A, P, AsVar)
                      : addInnerReduction(A, P, AsVar, Named.contains(AsVar)));
    if (!HasCopy && IsRead && !typeOf(Variable).isConstQualified() &&
        !(U.Kind == UseKind::Escape && typeOf(Variable)->isDependentType()))
      return keepOnOneThread(A, P, U);
  }
}

} // namespace depragma
