//===- Surroundings.cpp - What is around a loop ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Surroundings.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/LoopNest.h"
#include "depragma/Frontend/MacroState.h"

using namespace clang;

namespace depragma::dependence {

std::vector<Variable> privateCounters(const Construct &C) {
  std::vector<Variable> Counters;
  for (const ForStmt *For : loopsOf(C))
    if (Variable V = C.Dir->isOpenACC() ? assignedCounter(For) : nullptr;
        V && !anyNode(asOperation(For->getInit()).Right,
                      [&](const Stmt *S) { return variableAt(S) == V; }))
      Counters.push_back(V);
  return Counters;
}

bool isFixedConstant(const VarDecl *V) {
  return !V->hasLocalStorage() && V->getType().isConstant(V->getASTContext()) &&
         ((!V->isStaticLocal() && V->getTLSKind() == VarDecl::TLS_None) ||
          (V->hasInit() && !V->getInit()->isValueDependent() &&
           V->getInit()->isConstantInitializer(V->getASTContext(),
                                               /*ForRef=*/false)));
}

/// Empty if `S` is in another file.
static Range textOf(const Stmt *S, const ParsedFile &File) {
  std::optional<Range> First = File.Log.expansionRange(S->getBeginLoc());
  std::optional<Range> Last = File.Log.expansionRange(S->getEndLoc());
  return First && Last ? Range{First->Begin, Last->End} : Range();
}

bool changesMacros(const Stmt *S, const ParsedFile &File) {
  Range Whole = textOf(S, File);
  const auto &Changes = File.Record.MacroChanges;
  const auto First = llvm::partition_point(
      Changes, [&](const auto &Change) { return Change.first < Whole.Begin; });
  return First != Changes.end() && First->first < Whole.End;
}

bool advancesCounter(const Stmt *S, const ParsedFile &File) {
  return takesCounter(File, textOf(S, File));
}

bool hasSkippedText(const Stmt *S, const ParsedFile &File) {
  Range Whole = textOf(S, File);
  const auto First = llvm::partition_point(
      File.Record.Skipped, [&](Range R) { return R.Begin < Whole.Begin; });
  for (auto Skipped = First;
       Skipped != File.Record.Skipped.end() && Whole.contains(Skipped->Begin);
       ++Skipped)
    if (!llvm::all_of(File.Source.tokens(*Skipped),
                      std::mem_fn(&RawToken::InDirective)))
      return true;
  return false;
}

bool Surroundings::isFixedParameter(Variable V) const {
  return isa_and_present<ParmVarDecl>(V) && !isExposed(V) &&
         !Facts.isEverWritten(Function, V);
}

bool Surroundings::isVisible(Variable V) const {
  return !isLocal(V) || File.SM.isBeforeInTranslationUnit(V->getLocation(),
                                                          Loop->getBeginLoc());
}

bool Surroundings::usesFloatingEnvironment(const Expr *E) const {
  FPOptions Options = E->getFPFeaturesInEffect(File.AST.getLangOpts());
  return Facts.UsesFloatingEnvironment || Options.getAllowFEnvAccess() ||
         Options.getRoundingMath();
}

bool Surroundings::canBeMacro(Variable V) const {
  Range Text = textOf(Loop, File);
  // A construct may declare a copy of a variable that it names or counts with.
  for (const Construct &C : Tree.All)
    if (C.Body != Loop && Text.contains(C.DirectiveText.Begin) &&
        (llvm::is_contained(privateCounters(C), V) ||
         (!C.Dir->isOpenACC() && writtenIn(C.Body, Tree).contains(V)) ||
         llvm::any_of(C.Resolved, [&](const Expr *E) {
           return E && namedVariable(E) == V;
         })))
      return false;
  return !V->getIdentifier()->hadMacroDefinition() &&
         llvm::all_of(File.Log.entries(Text), [&](const TokenLog::Entry &E) {
           return E.Tok.isNot(tok::identifier) ||
                  E.Tok.getIdentifierInfo() != V->getIdentifier() ||
                  Facts.of(Function).isUseOf(V, E.Tok.getLocation());
         });
}

} // namespace depragma::dependence
