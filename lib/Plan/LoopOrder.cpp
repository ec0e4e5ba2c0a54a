//===- LoopOrder.cpp - Doacross loops and scans ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenMP 5.2, sections 15.10.1 and 5.6.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma {

static bool isDoacross(const Construct *C) {
  return C->Dir->find(ClauseKind::Doacross) != nullptr;
}

static bool readDoacrossNest(Analysis &A, Plan &P, const Clause &Ordered) {
  const Construct &C = *P.Of;
  Reporter &Report = A.File.Report;
  size_t Depth = P.Loops->Loops.size();
  if (Ordered.Value) {
    std::optional<llvm::APSInt> Given =
        constantValue(C[Ordered.Value], A.File.AST);
    if (!Given || Given->getLimitedValue() < Depth)
      return Report.error(Ordered.Location,
                          "'ordered' needs a constant that is no less than "
                          "that of 'collapse'");
    Depth = Given->getLimitedValue(UINT_MAX);
  }
  P.Doacross = analyseLoops(C, Depth, A.Result.Tree, A.File, A.Finder);
  if (!P.Doacross)
    return false;
  if (!P.Doacross->isRectangular() || C.is(Leaf::Simd) ||
      C.is(Leaf::Distribute))
    return Report.error(Ordered.Location,
                        "a doacross nest must be rectangular, and be shared "
                        "out by 'for' alone");
  for (const Loop &L : P.Doacross->Loops) {
    QualType T = typeOf(L.Counter);
    if (L.IsRangeBased || !(T->isIntegerType() || isOfUnknownKind(T)))
      return Report.unsupported(L.Statement->getBeginLoc(),
                                "a doacross loop whose counter is no integer");
    if (!L.DeclaresCounter && !P.findPrivate(L.Counter))
      P.Privates.emplace_back().Variable = L.Counter;
  }
  return true;
}

static bool checkOrdered(Analysis &A, const Construct &C) {
  const Construct *Owner = C.nearest(Leaf::For);
  const std::optional<LoopNest> *Nest =
      Owner ? &A.Result[*Owner].Doacross : nullptr;
  bool InNest = Nest && Nest->has_value() && Owner->Function == C.Function;
  if (InNest != isDoacross(&C))
    return A.File.Report.error(
        C.Dir->Location,
        InNest ? "in a doacross loop, 'omp ordered' needs a 'doacross' clause"
               : "a doacross dependence must be in a loop that has the "
                 "'ordered' clause");
  for (const Clause &Each : C.Dir->clauses(ClauseKind::Doacross))
    if (!Each.Arguments.empty() &&
        Each.Arguments.size() != (*Nest)->Loops.size())
      return A.File.Report.error(Each.Location,
                                 "'sink' needs a value for each of the " +
                                     Twine((*Nest)->Loops.size()) +
                                     " loops that are 'ordered'");
  return true;
}

static bool checkScan(Analysis &A, const Construct &C) {
  const Plan *Outer = C.Parent ? &A.Result[*C.Parent] : nullptr;
  if (!Outer || !Outer->Loops ||
      loopBody(Outer->Loops->Loops.back().Statement) != C.Block)
    return A.File.Report.error(C.Dir->Location,
                               "'omp scan' must be directly in the body of a "
                               "loop with an 'inscan' reduction");
  for (const ListItem &Item : C.Dir->find(ClauseKind::ScanList)->Items)
    if (const Clause *Reduction = findListing(*C.Parent, ClauseKind::Reduction,
                                              namedVariable(C[Item.Base]));
        !Reduction || !Reduction->has(Modifier::Inscan))
      return A.File.Report.error(
          Item.Base.location(), "this is in no 'inscan' reduction of the loop");
  return true;
}

/// A thread runs one phase of all its iterations before the other, so the last
/// assignment that it makes need not be that of the last iteration.
static bool checkConditionals(Analysis &A, const Plan &P,
                              const Construct &Scan) {
  if (!P.Of->sharesLoop())
    return true;
  llvm::SmallPtrSet<const NamedDecl *, 4> InFirstPhase;
  for (const Use &U : collectUses(P.Of->Body).Uses) {
    const PrivateCopy *Copy = P.findPrivate(U.Decl);
    if (!Copy || !Copy->Conditional || U.Kind != UseKind::Write)
      continue;
    if (A.File.SM.isBeforeInTranslationUnit(U.Location, Scan.Dir->Location))
      InFirstPhase.insert(U.Decl);
    else if (InFirstPhase.contains(U.Decl))
      return A.File.Report.unsupported(
          U.Location,
          "a conditional 'lastprivate' that both phases of a scan assign");
  }
  return true;
}

static bool checkScanningLoop(Analysis &A, const Plan &P) {
  Reporter &Report = A.File.Report;
  for (const PrivateCopy &Copy : P.Privates) {
    if (!Copy.Scans)
      continue;
    SourceLocation Where = Copy.Item->Base.location();
    QualType T = typeOf(Copy.Variable);
    if (llvm::count_if(P.Of->Children, [](const Construct *Child) {
          return Child->is(Leaf::Scan);
        }) != 1)
      return Report.error(Where, "an 'inscan' reduction needs one 'omp scan' "
                                 "in the loop's body");
    if (Copy.isSection() || T->isArrayType())
      return Report.unsupported(Where, "a scan of an array");
    if (!P.Loops->isRectangular() || P.Of->Dir->find(ClauseKind::Linear))
      return Report.unsupported(
          Where, "a scan with 'linear', or in a non-rectangular nest,");
  }
  return llvm::all_of(P.Of->Children, [&](const Construct *Child) {
    return !Child->is(Leaf::Scan) || checkConditionals(A, P, *Child);
  });
}

bool readLoopOrder(Analysis &A, Plan &P) {
  const Construct &C = *P.Of;
  if (C.is(Leaf::Scan))
    return checkScan(A, C);
  if (C.is(Leaf::Ordered))
    return checkOrdered(A, C);
  const Clause *Ordered = C.Dir->find(ClauseKind::Ordered);
  if (Ordered && (Ordered->Value || llvm::any_of(C.Children, isDoacross)))
    return readDoacrossNest(A, P, *Ordered);
  return checkScanningLoop(A, P);
}

} // namespace depragma
