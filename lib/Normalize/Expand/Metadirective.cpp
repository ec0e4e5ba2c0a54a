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
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/MacroState.h"
#include "depragma/Frontend/PragmaState.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace depragma::expand {

static void expandOne(Expansion &X, const Construct &C) {
  std::vector<Candidate> Choices;
  for (const Clause &Each : C.Dir->Clauses)
    if (Each.is(SelectionKind::When))
      Choices.push_back({&C, &Each, {}, 0});
  rank(X, constructTraits(C.Parent), Choices);
  if (Choices.empty() || !Choices.back().Condition.empty())
    Choices.push_back({&C, C.Dir->find(SelectionKind::Otherwise), {}, 0});
  if (Choices.size() > 1 &&
      ((isUnderLoopDirective(C) && C.Parent->Body == C.Marker) ||
       !X.canRepeat(C.Body, C.OuterFunction))) {
    X.File.Report.unsupported(
        C.Dir->Location,
        "a choice at run time under a loop's directive, "
        "or over a label, a static variable, a lambda or a class,");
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
    // The next branch must find the macros and the layout pragmas as this one
    // did.
    if (C.Body && &Each != &Choices.back())
      Branch = withMacrosOf(
          X.File, C.whole(), C.whole().Begin,
          withLayoutOf(X.File, C.whole(), C.whole().Begin, Branch));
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

/// Makes what is between `begin` and `end` the statement of a plain one.
static void joinDelimited(Expansion &X, const Construct &Begin,
                          const Construct &End) {
  std::string Words = "metadirective";
  for (const Clause &Each : Begin.Dir->Clauses)
    Words += " " + X.spell(Each.Written);
  ArrayRef<Stmt *> Block(Begin.Block->body_begin(), Begin.Block->body_end());
  auto Find = [&](const Construct &C) {
    return llvm::find_if(Block, [&](const Stmt *S) {
      return S->stripLabelLikeStatements() == C.Marker;
    });
  };
  ArrayRef<Stmt *> Between(Find(Begin) + 1, Find(End));
  // A choice may be a loop's directive, which takes no braces.
  bool IsLoop = Between.size() == 1 && *Find(End) == End.Marker &&
                isa<ForStmt, CXXForRangeStmt>(Between.front());
  X.InTheWay.Conditionals.insert_range(X.File.Source.straddling(
      {Begin.DirectiveText.Begin, End.DirectiveText.End}));
  X.replaceByLines(Begin.DirectiveText,
                   pragma(Words).addLine(IsLoop ? "" : "{"));
  X.replaceByLines(End.DirectiveText,
                   IsLoop ? comment(End.Dir->Spelling) : Text("}"));
}

/// Returns whether there were any.
static bool expandDelimited(Expansion &X) {
  for (const Construct &C : X.Tree.LeftOut)
    if (StringRef(C.Dir->Name).ends_with(" metadirective") &&
        llvm::any_of(X.Tree.All, [&](const Construct &Chosen) {
          return Chosen.OuterFunction == C.OuterFunction;
        }))
      return !X.File.Report.error(C.Dir->Location,
                                  "a function with " + C.Dir->quoted() +
                                      " is rewritten only with the whole file");
  llvm::MapVector<const CompoundStmt *, SmallVector<const Construct *>> Open;
  for (const Construct &C : X.Tree.All) {
    if (C.Dir->Name == "begin metadirective")
      Open[C.Block].push_back(&C);
    else if (C.Dir->Name == "end metadirective" && !Open[C.Block].empty())
      joinDelimited(X, *Open[C.Block].pop_back_val(), C);
    else if (C.Dir->Name == "end metadirective")
      X.File.Report.error(C.Dir->Location,
                          "there is no 'omp begin metadirective' before this "
                          "in its block");
  }
  for (const auto &Unclosed : llvm::make_second_range(Open))
    for (const Construct *C : Unclosed)
      X.File.Report.error(C->Dir->Location,
                          "there is no 'omp end metadirective' after this in "
                          "its block");
  return !Open.empty();
}

/// The outer ones go first, since they make the inner ones' context.
void expandMetadirectives(Expansion &X) {
  if (expandDelimited(X))
    return;
  for (const Construct &C : X.Tree.All)
    if (C.is(Leaf::Metadirective) &&
        !(C.Parent && C.Parent->nearest(Leaf::Metadirective)))
      expandOne(X, C);
}

} // namespace depragma::expand
