//===- Plan.cpp - Runs the steps that make a plan -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Plan/Rules.h"
#include "depragma/Plan/Structure.h"

using namespace clang;

namespace depragma {

const Clause *findListing(const Construct &C, ClauseKind Kind,
                          const NamedDecl *D) {
  for (const Clause &Each : C.Dir->clauses(Kind))
    for (const ListItem &Item : Each.Items)
      if (namedVariable(C[Item.Base]) == D)
        return &Each;
  return nullptr;
}

/// Whether it is carried out where it stands in a function.
static bool isExecuted(const Construct &C) {
  return C.Marker || (C.is(Leaf::Declare) && C.Function && C.Dir->isOpenACC());
}

/// The checks and forms that need no other construct's plan.
static bool readConstruct(Analysis &A, Plan &P) {
  const Construct &C = *P.Of;
  if (!checkNesting(C, A.File.Report))
    return false;
  if (!C.sharesLoop() && isa_and_present<ForStmt, CXXForRangeStmt>(C.Body) &&
      (!A.Result.Tree.find(C.Body) || C.Marker == C.Body))
    P.Body.Hints = findLoopHints(C.Body, A.File, A.Finder);
  if (C.sharesLoop() || C.is(Leaf::Simd)) {
    P.Loops = analyseLoops(C, loopDepth(C, A.File.AST), A.Result.Tree, A.File,
                           A.Finder);
    if (!P.Loops)
      return false;
    if (C.sharesLoop() && C.Dir->find(ClauseKind::Tile) &&
        !P.Loops->isRectangular())
      return A.File.Report.error(
          C.Dir->find(ClauseKind::Tile)->Location,
          "the bounds of tiled loops cannot depend on each other");
  }
  if (C.is(Leaf::Atomic)) {
    P.Atomic = analyseAtomic(C, A.File, A.Finder);
    if (!P.Atomic)
      return false;
  }
  return (C.is(Leaf::Allocate) ||
          checkBranches(C, P.Loops ? &*P.Loops : nullptr, A.Result.Tree,
                        A.File.Report)) &&
         readSharingClauses(A, P) && readDataClauses(A, P) &&
         readTaskClauses(A, P) && readLoopOrder(A, P) && readAllocations(A, P);
}

/// Fills in where the construct's node stands, in the text and in the tree.
static void placeNode(FilePlan &Plans, const Construct &C) {
  Plan &P = Plans[C];
  P.Of = &C;
  P.Language = C.Dir->Language;
  P.Spelling = C.Dir->Spelling;
  P.Location = C.Dir->Location;
  P.Introducer = C.Dir->Introducer;
  P.DirectiveText = C.DirectiveText;
  P.Site = C.Marker;
  P.Block = C.Block;
  P.DirectlyInBlock = C.DirectlyInBlock;
  P.Function = C.Function;
  P.OuterFunction = C.OuterFunction;
  P.Body = {C.Body, C.Statement, {}};
  P.IsOutlined = C.isOutlined();
  P.Resolved = C.Resolved;
  if (C.Parent) {
    P.Parent = &Plans[*C.Parent];
    P.Parent->Children.push_back(&P);
  }
}

void analyse(FilePlan &Result, const ParsedFile &File, Obstacles &InTheWay) {
  Analysis A(File, Result, InTheWay);
  const std::list<Construct> &All = Result.Tree.All;
  for (const Construct &C : All)
    if (isExecuted(C) && checkClauseValues(C, File) && C.Body)
      checkStatement(C, Result.Tree, File.Report);
  if (File.Report.failed())
    return;
  readLengthItems(A);
  readDeviceDeclarations(A);
  addImpliedClauses(A);
  planLevels(A);
  for (const Construct &C : All) {
    placeNode(Result, C);
    if (C.is(Leaf::Threadprivate))
      planThreadprivate(A, C);
    for (const Decl *D : collectUses(C, Result.Tree).Declared)
      A.DeclaredIn[D] = &C;
  }
  for (const Construct &C : All)
    if (isExecuted(C))
      readConstruct(A, Result[C]);
  if (File.Report.failed())
    return;
  for (const Construct &C : llvm::reverse(All))
    if (isExecuted(C) && !bindUses(A, Result[C]))
      return;
  for (const Construct &C : All)
    narrowReductions(A, Result[C]);
  for (const Construct &C : All)
    if (isExecuted(C) && checkMeaning(Result[C], Result, File) &&
        checkFidelity(Result[C], File))
      checkClasses(Result[C], File);
  for (const DeclaredReduction &R : Result.Reductions.declared())
    checkDefaultInitialiser(R, File);
  if (File.Report.failed())
    return;
  for (const Construct &C : All)
    if (isExecuted(C))
      findMacroClashes(A, Result[C]);
  // Until the constructs have their own text, which uses do is not yet known.
  if (!InTheWay.Macros.empty() || !InTheWay.Conditionals.empty())
    return;
  planNames(A);
  for (const Construct &C : All) {
    if (C.isOutlined() || C.Dir->find(ClauseKind::UseDevice) ||
        C.Dir->find(ClauseKind::Allocate))
      planCaptures(A, Result[C]);
    if (C.isOutlined()) {
      planConstants(A, Result[C]);
      planSectionBounds(A, Result[C]);
      planLocations(A, Result[C]);
    }
    planLocalNames(A, Result[C]);
    planAddresses(A, Result[C]);
    if (isExecuted(C) && !C.is(Leaf::Declare))
      markHolders(A, Result[C]);
  }
  for (const DeclaredReduction &R : Result.Reductions.declared())
    planLocalNames(A, R);
  planDeviceCode(A);
}

} // namespace depragma
