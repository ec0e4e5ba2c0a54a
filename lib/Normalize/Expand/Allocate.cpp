//===- Allocate.cpp - The allocate directive ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   int x[n];                                 int x[n];
//   #pragma omp allocate(x) allocator(a)      #pragma omp allocate private(x)
//   ...                                 -->           allocate(allocator(a): x)
//                                             { ... }
//
// In the second form, which is ours, the rest of the block has a private copy.
// With a predefined allocator the variable stays where it is.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace depragma::expand {

static const VarDecl *variableOf(const Expansion &X, const Construct &C,
                                 const ListItem &Item) {
  const auto *Variable =
      dyn_cast_if_present<VarDecl>(namedVariable(C[Item.Base]));
  if (Variable && !isa<ParmVarDecl>(Variable) &&
      X.File.Log.find(Variable->getLocation()) &&
      Variable->getDeclContext() == C.Declarations.front()->getDeclContext())
    return Variable;
  X.File.Report.error(
      Item.Base.location(),
      C.Dir->quoted() + " takes variables that are declared in its own scope");
  return nullptr;
}

/// The clause that gives the rest of the block its copy of `Variable`. Nothing
/// may lead to the variable that was declared once the copy exists.
static StringRef copyingClause(const Expansion &X, const Construct &C,
                               const VarDecl *Variable) {
  bool HasValue = Variable->hasInit();
  bool IsReached = Variable->hasAttr<CleanupAttr>();
  for (const Use &U : X.Facts.of(C).usesOf(Variable))
    if (X.File.offsetOf(U.Location) < C.DirectiveText.Begin) {
      HasValue |= U.Kind != UseKind::Type;
      IsReached |= U.Exposes;
    }
  if (IsReached)
    X.File.Report.unsupported(C.Dir->Location,
                              "allocating " + quoted(Variable) +
                                  ", which has a cleanup or whose address is "
                                  "taken before the directive,");
  return HasValue ? " firstprivate(" : " private(";
}

/// Whether a `switch` or a `goto` can enter the rest of the directive's block,
/// and so skip the allocation.
static bool isJumpedOver(const Expansion &X, const Construct &C) {
  const Range Rest{C.DirectiveText.End,
                   X.File.offsetOf(C.Block->getRBracLoc())};
  auto IsInside = [&](const Stmt *S) {
    return S && Rest.contains(X.File.offsetOf(S->getBeginLoc()));
  };
  return anyNode(C.Function->getBody(), [&](const Stmt *S) {
    if (const auto *Goto = dyn_cast<GotoStmt>(S))
      return !IsInside(S) && IsInside(Goto->getLabel()->getStmt());
    const auto *Switch = dyn_cast<SwitchStmt>(S);
    for (const SwitchCase *Case = Switch ? Switch->getSwitchCaseList()
                                         : nullptr;
         Case; Case = Case->getNextSwitchCase())
      if (!IsInside(S) && IsInside(Case))
        return true;
    return false;
  });
}

static void expandAllocate(Expansion &X, const Construct &C) {
  const Clause *Allocator = C.Dir->find(ClauseKind::Allocator);
  const Clause *Align = C.Dir->find(ClauseKind::Align);
  bool IsPredefined = Allocator && isPredefinedAllocator(C[Allocator->Value]);
  std::vector<std::string> Modifiers;
  for (const Clause *Each : {Allocator, Align})
    if (Each)
      Modifiers.push_back(X.spell(Each->Written));
  std::string Clauses;
  for (const ListItem &Item : C.Dir->Clauses.front().Items) {
    const VarDecl *Variable = variableOf(X, C, Item);
    if (!Variable)
      return;
    StringRef Name = Variable->getName();
    if (!IsPredefined && Variable->hasLocalStorage())
      Clauses += (copyingClause(X, C, Variable) + Name + ") allocate(" +
                  llvm::join(Modifiers, ", ") +
                  (Modifiers.empty() ? "" : " : ") + Name + ")")
                     .str();
    else if (Allocator && !IsPredefined)
      X.File.Report.error(Allocator->Location,
                          "a static variable needs a predefined allocator");
    else if (Align)
      X.Out.insert(X.Finder.tokens(Variable->getBeginLoc()).Begin,
                   "__attribute__((__aligned__(" + X.spell(Align->Value) +
                       "))) ");
  }
  if (Clauses.empty())
    return X.Out.replace(C.DirectiveText, comment(C.Dir->Spelling));
  if (isJumpedOver(X, C))
    X.File.Report.unsupported(C.Dir->Location,
                              "a jump past " + C.Dir->quoted());
  X.replaceByLines(C.DirectiveText, pragma("allocate" + Clauses).addLine("{"));
  X.Out.insert(X.Finder.tokens(C.Block->getRBracLoc()).Begin, "}\n");
}

void expandAllocations(Expansion &X) {
  for (const Construct &C : X.Tree.All)
    if (C.is(Leaf::Allocate) && C.Dir->AppliesTo == Association::Declarative)
      expandAllocate(X, C);
}

} // namespace depragma::expand
