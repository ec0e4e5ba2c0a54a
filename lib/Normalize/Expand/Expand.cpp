//===- Expand.cpp - Picks the next expansion ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/LoopNest.h"
#include "depragma/Frontend/MacroState.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace depragma {
namespace expand {

void Expansion::replaceByLines(Range Where, const Text &Lines) const {
  const SourceFile &Source = File.Source;
  bool EndsLine =
      Source[{Where.End, Source.all().End}].ltrim(" \t\r").starts_with("\n");
  Out.replace(Where, (Source.startsLine(Where.Begin) ? "" : "\n") + Lines +
                         (EndsLine ? "" : "\n"));
}

/// Where the next token after `C`'s directive is.
static unsigned afterDirective(const SourceFile &Source, const Construct &C) {
  return C.DirectiveText.End +
         Source[{C.DirectiveText.End, C.Statement.End}].find_first_not_of(
             " \t\r\n");
}

void Expansion::replaceConstruct(const Construct &C, const Text &Lines) const {
  if (!C.Body)
    return replaceByLines(C.DirectiveText, Lines);
  const SourceFile &Source = File.Source;
  Range Where{C.DirectiveText.Begin, C.Statement.End};
  InTheWay.Conditionals.insert_range(Source.straddling(Where));
  if (!Source.startsLine(Where.Begin))
    return replaceByLines(Where, Lines);
  StringRef Indent = Source.indentAt(C.Statement.Begin);
  Out.replaceLines({Source.lineStart(Where.Begin), Where.End},
                   (StringRef(Lines.str()).starts_with("#") ? "" : Indent) +
                       Lines.indented(Indent));
}

Text Expansion::statement(const Construct &C) const {
  return Out.apply({afterDirective(File.Source, C), C.Statement.End})
      .dedented(File.Source.indentAt(C.Statement.Begin));
}

/// Whether code could tell two copies of the declaration `D` apart: a class by
/// its type, and a static variable by its value or its address.
static bool hasIdentity(const Decl *D, ArrayRef<Use> Uses) {
  const auto *Variable = dyn_cast<VarDecl>(D);
  if (!Variable || !Variable->isStaticLocal())
    return isa<TagDecl>(D) && D->getLangOpts().CPlusPlus;
  ASTContext &AST = D->getASTContext();
  const Expr *Value = Variable->getInit();
  return llvm::any_of(Uses,
                      [&](const Use &U) { return U.Decl == D && U.Exposes; }) ||
         (!Variable->isConstexpr() &&
          (!Variable->getType().isConstant(AST) ||
           (Value && (Value->isValueDependent() ||
                      !Value->isConstantInitializer(AST, /*ForRef=*/false)))));
}

bool Expansion::canRepeat(const Stmt *Code,
                          const FunctionDecl *Function) const {
  if (!Code)
    return true;
  const bool IsCounted =
      takesCounter(File, {File.offsetOf(Code->getBeginLoc()),
                          File.Log.expansionRange(Code->getEndLoc())
                              .value_or(File.Source.all())
                              .End});
  if (IsCounted && Function)
    InTheWay.Counters.insert(Function);
  const CodeUses Inside = collectUses(Code);
  return (!IsCounted || Function) &&
         !anyNode(Code, llvm::IsaPred<LabelStmt, LambdaExpr>) &&
         llvm::none_of(Inside.Declared, [&](const Decl *D) {
           return hasIdentity(D, Inside.Uses);
         });
}

void Expansion::enclose(const Construct &C, const Text &Before,
                        const Text &After) const {
  InTheWay.Conditionals.insert_range(File.Source.straddling(C.whole()));
  Out.insert(C.DirectiveText.Begin, Text("{").addLine(Before) + "\n");
  Out.insert(C.whole().End, "\n" + Text(After).addLine("}"));
}

unsigned associatedLoops(const Construct &C, const ASTContext &AST) {
  const Clause *Shape = C.Dir->find(ClauseKind::Shape);
  if (!C.is(Leaf::Transform)) {
    const Clause *Ordered = C.Dir->find(ClauseKind::Ordered);
    std::optional<llvm::APSInt> Depth =
        Ordered && Ordered->Value ? constantValue(C[Ordered->Value], AST)
                                  : std::nullopt;
    return std::max<unsigned>(loopDepth(C, AST),
                              Depth ? Depth->getLimitedValue(UINT_MAX) : 1);
  }
  if (llvm::is_contained({"unroll", "reverse", "fuse"}, C.Dir->Name))
    return 1;
  return Shape ? Shape->Arguments.size() : 2;
}

/// Whether `Marker` stands for one of the first `Depth` loops in `S`.
static bool isInNest(const Stmt *Marker, const Stmt *S, unsigned Depth) {
  if (S == Marker)
    return true;
  if (isa<CompoundStmt>(S))
    return llvm::any_of(S->children(), [&](const Stmt *Child) {
      return isInNest(Marker, Child, Depth);
    });
  return Depth > 1 && isa<ForStmt, CXXForRangeStmt>(S) &&
         isInNest(Marker, loopBody(S), Depth - 1);
}

bool isUnderLoopDirective(const Construct &C) {
  const Construct *Outer = C.Parent;
  return Outer && C.Marker && Outer->Function == C.Function &&
         (Outer->Dir->AppliesTo == Association::Loop ||
          Outer->is(Leaf::Transform)) &&
         isInNest(C.Marker, Outer->Body,
                  associatedLoops(*Outer, C.Function->getASTContext()));
}

/// OpenMP 5.2, section 8.5.
static void reportError(const ParsedFile &File, const Construct &C) {
  const Clause *Message = C.Dir->find(ClauseKind::Message);
  std::optional<std::string> Words = "an 'omp error' directive was reached";
  if (Message) {
    const auto *Literal = dyn_cast<clang::StringLiteral>(C[Message->Value]);
    Words = Literal ? Literal->getBytes().str()
                    : C[Message->Value]->tryEvaluateString(File.AST);
  }
  const Clause *Severity = C.Dir->find(ClauseKind::Severity);
  if (!Words)
    File.Report.error(Message->Location, "'message' needs a constant string");
  else if (Severity && Severity->is(ErrorSeverity::Warning))
    File.Report.warning(C.Dir->Location, "error-directive", *Words);
  else
    File.Report.error(C.Dir->Location, *Words);
}

/// An assumption must not come between two constructs that belong together.
static void expandRemarks(Expansion &X) {
  for (const Construct &C : X.Tree.All) {
    if (!C.is(Leaf::Remark))
      continue;
    if (C.Dir->Name == "error")
      reportError(X.File, C);
    X.Out.replace(C.DirectiveText, comment(C.Dir->Spelling));
  }
}

} // namespace expand

bool expandDirectives(const ParsedFile &File, const ConstructTree &Tree,
                      Obstacles &InTheWay, Edits &Out) {
  using namespace expand;
  if (Tree.All.empty() && File.isHeader() && !hasDirectiveAttributes(File.Log))
    return false;
  // The text of the constructs must be plain first, but attributes make more.
  bool WasPlain = !InTheWay.any();
  Expansion X(File, Tree, InTheWay, Out);
  for (auto *Step : {expandIncrements, expandAttributes, expandRemarks,
                     expandMetadirectives, expandTransformations,
                     expandVariants, expandAllocations, expandMappers}) {
    Step(X);
    // Only the first step is for OpenACC too.
    if (!File.Enabled.OpenMP || !Out.empty() || File.Report.failed() ||
        (WasPlain && InTheWay.any()))
      break;
  }
  bool Found =
      !Out.empty() || File.Report.failed() || (WasPlain && InTheWay.any());
  if (InTheWay.any())
    Out.clear();
  else if (X.CallsRuntime && !File.PP.isMacroDefined("DP_OMP_H"))
    Out.insertLines(0, "#include <omp.h>");
  return Found;
}

} // namespace depragma
