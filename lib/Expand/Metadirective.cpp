//===- Metadirective.cpp - A choice among directives ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp metadirective                    if (n > 99) {
//     when(user = {condition(n > 99)} : simd)      #pragma omp simd
//   for (...)                            -->       for (...)
//                                                } else { for (...) }
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Uses.h"

using namespace clang;

namespace depragma::expand {

/// Whether two copies of `S` would not mean the same as one.
static bool cannotBeRepeated(const Stmt *S) {
  const auto *Declaration = dyn_cast_if_present<DeclStmt>(S);
  if (Declaration && llvm::any_of(Declaration->decls(), [](const Decl *D) {
        const auto *Variable = dyn_cast<VarDecl>(D);
        return Variable && Variable->isStaticLocal() &&
               !Variable->getType().isConstant(D->getASTContext());
      }))
    return true;
  return S &&
         (isa<LabelStmt>(S) || llvm::any_of(S->children(), cannotBeRepeated));
}

static void expandOne(Expansion &X, const Construct &C) {
  std::vector<Candidate> Choices;
  for (const Clause &Each : C.Dir->Clauses)
    if (Each.Name == "when")
      Choices.push_back({&C, &Each, {}, 0});
  rank(X, constructTraits(C.Parent), Choices);
  if (Choices.empty() || !Choices.back().Condition.empty())
    Choices.push_back({&C, C.Dir->named("otherwise"), {}, 0});
  if (Choices.size() > 1 &&
      ((isUnderLoopDirective(C) && C.Parent->Body == C.Marker) ||
       cannotBeRepeated(C.Body))) {
    X.File.Report.unsupported(C.Dir->Location,
                              "a choice at run time under a loop's directive, "
                              "or over a label or a static variable,");
    return;
  }
  Text Code;
  for (const Candidate &Each : Choices) {
    std::string Words = Each.Selector ? X.spell(Each.Selector->Verbatim) : "";
    Text Branch = Words.empty() || Words == "nothing" ? Text() : pragma(Words);
    if (C.Body)
      Branch.addLine(X.statement(C));
    if (Choices.size() == 1)
      return X.replaceConstruct(C, Branch);
    Code += X.Write(
        R"(
      $else$if{
        $branch
      })",
        Code.empty() ? "" : " else ",
        Each.Condition.empty() ? "" : "if (" + Each.Condition + ") ", Branch);
  }
  X.replaceConstruct(C, X.Write(R"(
    { /* omp metadirective */
      $choices
    })",
                                Code));
}

/// The outer ones go first, since they make the inner ones' context.
void expandMetadirectives(Expansion &X) {
  for (const Construct &C : X.Tree.All)
    if (C.is(Leaf::Metadirective) &&
        !(C.Parent && C.Parent->nearest(Leaf::Metadirective)))
      expandOne(X, C);
}

} // namespace depragma::expand
