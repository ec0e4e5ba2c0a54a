//===- Construct.cpp - Builds the tree of constructs ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Construct.h"
#include "depragma/Frontend/Marker.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma {

const Construct *Construct::enclosingRegion() const {
  const Construct *Outer = Parent;
  while (Outer && !Outer->isOutlined())
    Outer = Outer->Parent;
  return Outer;
}

/// Whether `D` may hold text of the main file.
static bool mayBeInMainFile(const Decl *D, const SourceManager &SM) {
  return isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D) ||
         !SM.isInSystemHeader(SM.getExpansionLoc(D->getLocation())) ||
         SM.isWrittenInMainFile(SM.getExpansionLoc(D->getLocation()));
}

namespace {

using ConstructsByLocation = llvm::DenseMap<SourceLocation, Construct *>;

/// Walks the code as written.
class MarkerFinder : public ConstDynamicRecursiveASTVisitor {
public:
  MarkerFinder(const ParsedFile &File, ConstructTree &Tree,
               ConstructsByLocation &Found)
      : File(File), Tree(Tree), Found(Found) {
    for (const Directive &D : File.Record.Directives)
      Directives[D.Location] = &D;
  }

  bool TraverseDecl(const Decl *D) override {
    if (!D || !mayBeInMainFile(D, File.SM))
      return true;
    if (isMarker(D)) {
      addDeclarative(D);
      return true;
    }
    const auto *AsFunction = dyn_cast<FunctionDecl>(D);
    llvm::SaveAndRestore InFunction(Function,
                                    AsFunction ? AsFunction : Function);
    llvm::SaveAndRestore InOuter(OuterFunction,
                                 OuterFunction ? OuterFunction : AsFunction);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(const LambdaExpr *Lambda) override {
    llvm::SaveAndRestore<const FunctionDecl *> InFunction(
        Function, Lambda->getCallOperator());
    llvm::SaveAndRestore InOuter(OuterFunction,
                                 OuterFunction ? OuterFunction : Function);
    return ConstDynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  bool TraverseCompoundStmt(const CompoundStmt *S) override {
    llvm::SaveAndRestore InBlock(Block, S);
    for (const Stmt *Child : S->body()) {
      BlockMember = Child->stripLabelLikeStatements();
      TraverseStmt(Child);
    }
    return true;
  }

  bool TraverseIfStmt(const IfStmt *S) override {
    const Directive *D = Directives.lookup(S->getIfLoc());
    if (!D)
      return ConstDynamicRecursiveASTVisitor::TraverseIfStmt(S);
    if (Found.contains(D->Location))
      return true;
    Construct &C = add(*D);
    C.Marker = S;
    C.DirectlyInBlock = S == BlockMember;
    C.Resolved = markedExpressions(S->getCond());
    Tree.ByMarker[S] = &C;
    if (D->AppliesTo == Association::StandAlone)
      return true;
    C.Body = S->getElse();
    llvm::SaveAndRestore InConstruct(Current, &C);
    return TraverseStmt(C.Body);
  }

private:
  Construct &add(const Directive &D) {
    Construct &C = Tree.All.emplace_back();
    C.Dir = &D;
    C.Leaves = D.Leaves;
    C.Block = Block;
    C.Function = Function;
    C.OuterFunction = OuterFunction;
    C.Parent = Current;
    if (Current)
      Current->Children.push_back(&C);
    Found[D.Location] = &C;
    return C;
  }

  void addDeclarative(const Decl *Marker) {
    const Directive *D = Directives.lookup(Marker->getLocation());
    if (!D)
      return;
    Construct &C = Found.contains(D->Location) ? *Found[D->Location] : add(*D);
    C.Declarations.push_back(Marker);
    const auto *Typedef = dyn_cast<TypedefDecl>(Marker);
    if (!Typedef)
      return;
    QualType Holder = Typedef->getUnderlyingType();
    if (const auto *Prototype =
            dyn_cast<FunctionProtoType>(Holder.IgnoreParens()))
      Holder = Prototype->getParamTypes().back()->getPointeeType();
    C.Resolved =
        markedExpressions(cast<TypeOfExprType>(Holder)->getUnderlyingExpr());
  }

  const ParsedFile &File;
  ConstructTree &Tree;
  ConstructsByLocation &Found;
  llvm::DenseMap<SourceLocation, const Directive *> Directives;
  Construct *Current = nullptr;
  const FunctionDecl *Function = nullptr;
  const FunctionDecl *OuterFunction = nullptr;
  const CompoundStmt *Block = nullptr;
  const Stmt *BlockMember = nullptr;
};

/// Walks what templates and generic lambdas were instantiated to.
class InstanceFinder : public ConstDynamicRecursiveASTVisitor {
public:
  InstanceFinder(const SourceManager &SM, const ConstructsByLocation &Found)
      : SM(SM), Found(Found) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(const Decl *D) override {
    return !D || !mayBeInMainFile(D, SM) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitIfStmt(const IfStmt *S) override {
    if (Construct *C = Found.lookup(S->getIfLoc()); C && C->Marker != S)
      C->Instances.push_back(markedExpressions(S->getCond()));
    return true;
  }

private:
  const SourceManager &SM;
  const ConstructsByLocation &Found;
};

} // namespace

static void findText(Construct &C, const ConstructTree &Tree,
                     const ParsedFile &File, const TextFinder &Finder) {
  const Directive &D = *C.Dir;
  C.DirectiveText = Finder.tokens(D.Introducer);
  if (D.AppliesTo == Association::StandAlone && !C.DirectlyInBlock)
    File.Report.error(
        D.Location,
        D.quoted() + " is no statement, so it needs braces around it here");
  if (!C.Body)
    return;
  const Stmt *Statement = C.Body;
  while (const Construct *Inner = Tree.find(Statement)) {
    if (!Inner->Body)
      return;
    Statement = Inner->Body;
  }
  if (isa<DeclStmt>(Statement))
    File.Report.error(Statement->getBeginLoc(),
                      D.quoted() +
                          " applies to a statement, not to a declaration");
  else
    C.Statement = C.is(Leaf::Atomic) ? Finder.statement(Statement)
                                     : Finder.commentedStatement(Statement);
}

ConstructTree findConstructs(const ParsedFile &File, Obstacles &InTheWay) {
  ConstructTree Tree;
  if (File.Record.Directives.empty())
    return Tree;
  ConstructsByLocation Found;
  MarkerFinder(File, Tree, Found).TraverseAST(File.AST);
  if (llvm::any_of(Tree.All, [](const Construct &C) {
        return C.Function && C.Function->isDependentContext();
      }))
    InstanceFinder(File.SM, Found).TraverseAST(File.AST);
  for (const Directive &D : File.Record.Directives)
    if (!Found.contains(D.Location))
      File.Report.error(D.Location,
                        D.quoted() + " cannot be translated in this place");
  // Children first: a misplaced one explains what is wrong with its parent.
  TextFinder Finder(File, InTheWay);
  for (Construct &C : llvm::reverse(Tree.All))
    if (!File.Report.failed())
      findText(C, Tree, File, Finder);
  return Tree;
}

} // namespace depragma
