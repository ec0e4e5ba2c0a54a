//===- Walk.cpp - Walking code that has directives in it ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Walk.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/LoopNest.h"

using namespace clang;

namespace depragma {

const Construct *directiveAt(const ConstructTree &Tree, const Stmt *S) {
  const Construct *C = Tree.find(S);
  return C && C->Body != S ? C : nullptr;
}

void forEachNode(const Stmt *S, const ConstructTree &Tree,
                 llvm::function_ref<void(const Stmt *)> Visit) {
  if (!S)
    return;
  if (const Construct *C = directiveAt(Tree, S))
    return forEachNode(C->Body, Tree, Visit);
  Visit(S);
  for (const Stmt *Child : S->children())
    forEachNode(Child, Tree, Visit);
}

VariableSet writtenIn(const Stmt *S, const ConstructTree &Tree) {
  VariableSet Result;
  forEachNode(S, Tree, [&](const Stmt *Node) {
    if (isa<UnaryOperator, BinaryOperator>(Node))
      if (const Operation Op = asOperation(Node); Op.assigns())
        if (Variable V = variableAt(Op.Left->IgnoreParens()))
          Result.insert(V);
  });
  return Result;
}

std::vector<const Expr *> itemsOf(const Construct &C, ClauseKind Kind) {
  std::vector<const Expr *> Items;
  for (const Clause &Each : C.Dir->clauses(Kind))
    for (const ListItem &Item : Each.Items)
      if (const Expr *E = C[Item.Base])
        Items.push_back(asWritten(E));
  return Items;
}

std::vector<const ForStmt *> loopsOf(const Construct &C) {
  std::vector<const ForStmt *> Loops;
  if (C.Dir->AppliesTo != Association::Loop)
    return Loops;
  std::vector<const Stmt *> Next{C.Body};
  for (unsigned Depth = loopDepth(C, C.Function->getASTContext());
       Depth > 0 && Next.size() == 1 && isa<ForStmt>(Next.front()); --Depth) {
    Loops.push_back(cast<ForStmt>(Next.front()));
    Next = directLoops(Loops.back()->getBody());
  }
  return Loops;
}

std::vector<const Stmt *> instanceBodies(const Construct &C,
                                         const ParsedFile &File) {
  std::vector<const Stmt *> Bodies;
  if (!C.Function->isDependentContext())
    Bodies.push_back(C.Body);
  if (!C.Instances.empty())
    for (const IfStmt *Marker : File.Unit.Instances->lookup(C.Dir->Location))
      if (Marker != C.Marker)
        Bodies.push_back(Marker->getElse());
  return Bodies;
}

bool holdsInAnInstance(const Expr *E, const Construct &C,
                       const ParsedFile &File,
                       llvm::function_ref<bool(const Expr *)> Test) {
  E = asWritten(E);
  if (!E->isTypeDependent())
    return Test(E);
  return llvm::any_of(instanceBodies(C, File), [&](const Stmt *Body) {
    return anyNode(Body, [&](const Stmt *S) {
      return isa<Expr>(S) && S->getSourceRange() == E->getSourceRange() &&
             Test(cast<Expr>(S));
    });
  });
}

bool isPromotedBitField(const Expr *E, const Construct &C,
                        const ParsedFile &File) {
  return holdsInAnInstance(E, C, File, [&](const Expr *Value) {
    return (Value->refersToBitField() || Value->getSourceBitField()) &&
           Value->getType()->isIntegralType(File.AST);
  });
}

} // namespace depragma
