//===- Statements.cpp - The shape of statements, as written ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Statements.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace depragma::wrap {
namespace {

/// The children of `S` that are written in the same function.
SmallVector<const Stmt *> writtenChildren(const Stmt *S) {
  if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(S))
    return {Coroutine->getBody()};
  if (const auto *Suspend = dyn_cast<CoroutineSuspendExpr>(S))
    return {Suspend->getOperand()};
  const auto *Lambda = dyn_cast<LambdaExpr>(S);
  SmallVector<const Stmt *> Children;
  for (const Stmt *Child : S->children())
    if (Child && !(Lambda && Child == Lambda->getBody()))
      Children.push_back(Child);
  return Children;
}

/// The statements that `S` controls or labels. An absent `else` is null.
SmallVector<const Stmt *, 2> substatements(const Stmt *S) {
  if (const auto *If = dyn_cast<IfStmt>(S); If && !If->isConsteval())
    return {If->getThen(), If->getElse()};
  if (const auto *For = dyn_cast<ForStmt>(S))
    return {For->getBody()};
  if (const auto *For = dyn_cast<CXXForRangeStmt>(S))
    return {For->getBody()};
  if (const auto *While = dyn_cast<WhileStmt>(S))
    return {While->getBody()};
  if (const auto *Do = dyn_cast<DoStmt>(S))
    return {Do->getBody()};
  if (const auto *Case = dyn_cast<SwitchCase>(S))
    return {Case->getSubStmt()};
  if (const auto *Label = dyn_cast<LabelStmt>(S))
    return {Label->getSubStmt()};
  return {};
}

/// The jumps and labels of some statements.
struct Jumps {
  /// True if a jump with no label of its own crosses the statements' border.
  bool Crosses = false;
  SmallVector<const LabelDecl *> Labels, Targets;

  void add(const Stmt *S, bool InLoop = false, bool InSwitch = false) {
    if (const auto *Label = dyn_cast<LabelStmt>(S))
      Labels.push_back(Label->getDecl());
    if (const auto *Goto = dyn_cast<GotoStmt>(S))
      Targets.push_back(Goto->getLabel());
    if (const auto *Address = dyn_cast<AddrLabelExpr>(S))
      addComputed(Address);
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(S))
      for (const AddrLabelExpr *Address : Asm->labels())
        addComputed(Address);
    const auto *Attributed = dyn_cast<AttributedStmt>(S);
    bool NeedsSwitch =
        isa<SwitchCase>(S) || (Attributed && hasSpecificAttr<FallThroughAttr>(
                                                 Attributed->getAttrs()));
    Crosses |= isa<ReturnStmt, CoreturnStmt, CoroutineSuspendExpr,
                   DependentCoawaitExpr, IndirectGotoStmt>(S) ||
               (isa<ContinueStmt>(S) && !InLoop) ||
               (isa<BreakStmt>(S) && !InLoop && !InSwitch) ||
               (NeedsSwitch && !InSwitch);

    // A jump in a loop's header belongs to the loop around it.
    bool IsLoop = isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(S);
    const auto *Switch = dyn_cast<SwitchStmt>(S);
    for (const Stmt *Child : writtenChildren(S))
      add(Child, InLoop || (IsLoop && Child == substatements(S).front()),
          InSwitch || (Switch && Child == Switch->getBody()));
  }

  void addComputed(const AddrLabelExpr *Address) {
    Crosses = true;
    Targets.push_back(Address->getLabel());
  }
};

/// True if `S` has a C compound literal, outside any block, that is used as an
/// object and not only for its value.
bool keepsCompoundLiteral(const Stmt *S) {
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(S))
    if (Cast->getCastKind() == CK_LValueToRValue &&
        isa<CompoundLiteralExpr>(Cast->getSubExpr()))
      return llvm::any_of(writtenChildren(Cast->getSubExpr()),
                          keepsCompoundLiteral);
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(S))
    if (Literal->isLValue())
      return true;
  return !isa<CompoundStmt>(S) &&
         llvm::any_of(writtenChildren(S), keepsCompoundLiteral);
}

bool declares(const Stmt *S) {
  while (isa<LabelStmt, SwitchCase>(S))
    S = substatements(S).front();
  return isa<DeclStmt>(S);
}

/// True for `return;` and the like of `return 0;`. For the statements before
/// one, the scope is as good as ended.
bool returnsNothingLocal(const Stmt *S) {
  const auto *Return = dyn_cast<ReturnStmt>(S);
  return Return &&
         (!Return->getRetValue() || isa<IntegerLiteral>(Return->getRetValue()));
}

/// True if a pragma, which may belong to the statement, ends the text.
bool endsWithPragma(StringRef Text) {
  Text = Text.rtrim();
  return Text.substr(Text.rfind('\n') + 1).contains_insensitive("pragma");
}

/// False if `S` is a declaration whose text may begin before its range, as with
/// an attribute, or that must come first in its block.
bool startsPlainly(const Stmt *S) {
  const auto *Declarations = dyn_cast<DeclStmt>(S);
  return !Declarations ||
         llvm::none_of(Declarations->decls(), [](const Decl *D) {
           return D->hasAttrs() || isa<LabelDecl>(D);
         });
}

} // namespace

void forEachRun(const Stmt *Body, llvm::function_ref<void(Run, bool)> Visit) {
  if (const auto *Value = dyn_cast<StmtExpr>(Body)) {
    // The last statement gives the expression's value.
    SmallVector<const Stmt *> All = writtenChildren(Value->getSubStmt());
    if (All.empty())
      return;
    Visit(Run(All).drop_back(), false);
    for (const Stmt *S : All)
      if (S != All.back() || !isa<LabelStmt>(S))
        forEachRun(S, Visit);
    return;
  }
  SmallVector<const Stmt *> Children = writtenChildren(Body);
  if (isa<CompoundStmt>(Body)) {
    Run All = Children;
    size_t Last = !All.empty() && returnsNothingLocal(All.back());
    Visit(All.drop_back(Last), true);
  }
  for (const Stmt *S : substatements(Body))
    if (S)
      Visit(S, false);
  for (const Stmt *Child : Children)
    forEachRun(Child, Visit);
}

bool isStructuredBlock(Run Statements, const Stmt *Body) {
  Jumps Inside, All;
  for (const Stmt *S : Statements)
    Inside.add(S);
  if (!Inside.Labels.empty())
    All.add(Body);
  auto IsInside = [&](const LabelDecl *Label) {
    return llvm::is_contained(Inside.Labels, Label);
  };
  return !Inside.Crosses && llvm::all_of(Inside.Targets, IsInside) &&
         size_t(llvm::count_if(All.Targets, IsInside)) == Inside.Targets.size();
}

bool extendsScope(Run Statements) {
  return llvm::any_of(Statements, declares) ||
         llvm::any_of(Statements, keepsCompoundLiteral);
}

bool needsBraces(Run Statements) {
  return Statements.size() > 1 || isa<DeclStmt, ReturnStmt>(Statements.front());
}

std::optional<Extent> extentOf(Run Statements, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const LangOptions &Language = Context.getLangOpts();
  const Stmt *First = Statements.front();
  if (isa<NullStmt, LabelStmt, AttributedStmt>(First) || !startsPlainly(First))
    return std::nullopt;

  SourceLocation Begin = First->getBeginLoc();
  if (Begin.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(Begin, Sources, Language, &Begin))
    return std::nullopt;
  SourceLocation Last =
      Sources.getExpansionRange(Statements.back()->getEndLoc()).getEnd();
  if (!Sources.isWrittenInMainFile(Begin) || !Sources.isWrittenInMainFile(Last))
    return std::nullopt;
  unsigned Offset = Sources.getFileOffset(Begin);
  if (endsWithPragma(
          Sources.getBufferData(Sources.getMainFileID()).take_front(Offset)))
    return std::nullopt;

  // A macro may go on after the statement that ends in it.
  SourceLocation End = Statements.back()->getEndLoc();
  if (needsBraces(Statements) && End.isMacroID() &&
      !Lexer::isAtEndOfMacroExpansion(End, Sources, Language))
    return std::nullopt;
  std::optional<Token> After = Lexer::findNextToken(Last, Sources, Language);
  if (After && After->is(tok::semi))
    Last = After->getLocation();
  return Extent{Offset, Sources.getFileOffset(Last) +
                            Lexer::MeasureTokenLength(Last, Sources, Language)};
}

} // namespace depragma::wrap
