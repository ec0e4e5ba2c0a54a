//===- Construct.cpp - Builds the tree of constructs ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Construct.h"
#include "depragma/Frontend/Marker.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma {

const Construct *Construct::parentPastAllocate() const {
  const Construct *Outer = Parent;
  while (Outer && Outer->is(Leaf::Allocate))
    Outer = Outer->Parent;
  return Outer;
}

const Construct *Construct::enclosingRegion() const {
  const Construct *Outer = Parent;
  while (Outer && !Outer->isOutlined())
    Outer = Outer->Parent;
  return Outer;
}

bool Construct::anyInside(
    llvm::function_ref<bool(const Construct &)> Test) const {
  return llvm::any_of(Children, [&](const Construct *Child) {
    return Test(*Child) || Child->anyInside(Test);
  });
}

Directive &ConstructTree::amend(Construct &C) {
  Directive &Copy = Derived.emplace_back(*C.Dir);
  C.Dir = &Copy;
  return Copy;
}

void ConstructTree::setImportsAside() {
  for (auto Next = All.begin(); Next != All.end();)
    if (auto Each = Next++; Each->IsImported)
      Imported.splice(Imported.end(), All, Each);
}

bool bearsOnOtherFiles(const Directive &D) {
  return D.is(Leaf::Threadprivate) || D.is(Leaf::DeclareReduction) ||
         D.is(Leaf::Declare) || D.is(Leaf::Routine) || D.is(Leaf::Requires) ||
         D.is(Leaf::DeclareMapper) || D.is(Leaf::DeclareVariant);
}

static FileID fileOf(SourceLocation Loc, const SourceManager &SM) {
  return SM.getFileID(SM.getExpansionLoc(Loc));
}

namespace {

using ConstructsByLocation = llvm::DenseMap<SourceLocation, Construct *>;

/// Walks the code as written.
class MarkerFinder : public ConstDynamicRecursiveASTVisitor {
public:
  MarkerFinder(const ParsedFile &File, ConstructTree &Tree,
               ConstructsByLocation &Found)
      : File(File), Tree(Tree), Found(Found) {
    for (const PreprocessorRecord &Each : File.Unit.Files)
      for (const Directive &D : Each.Directives)
        if (&Each == &File.Record || bearsOnOtherFiles(D)) {
          Directives[D.Location] = &D;
          for (SourceLocation Loc = D.Location; Loc.isValid();
               Loc = File.SM.getIncludeLoc(fileOf(Loc, File.SM)))
            Searched.insert(fileOf(Loc, File.SM));
        }
  }

  bool TraverseDecl(const Decl *D) override {
    if (!D || !Searched.contains(fileOf(D->getLocation(), File.SM)))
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
  bool isOwn(const Directive &D) const {
    return fileOf(D.Location, File.SM) == File.Log.file();
  }

  Construct &add(const Directive &D) {
    Construct &C = Tree.All.emplace_back();
    C.Dir = &D;
    C.IsImported = !isOwn(D);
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
    if (!D || (Function && !isOwn(*D)))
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
  /// The files that have those, and the files that include them.
  llvm::DenseSet<FileID> Searched;
  Construct *Current = nullptr;
  const FunctionDecl *Function = nullptr;
  const FunctionDecl *OuterFunction = nullptr;
  const CompoundStmt *Block = nullptr;
  const Stmt *BlockMember = nullptr;
};

/// Walks what templates and generic lambdas were instantiated to.
class InstanceFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit InstanceFinder(const ParsedFile &File) : File(File) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    for (const PreprocessorRecord &Each : File.Unit.Files)
      for (const Directive &D : Each.Directives)
        Found.try_emplace(D.Location);
    File.traverse(*this);
  }

  bool TraverseDecl(const Decl *D) override {
    return !D || !File.hasRecord(D->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitIfStmt(const IfStmt *S) override {
    if (auto Markers = Found.find(S->getIfLoc()); Markers != Found.end())
      Markers->second.push_back(S);
    return true;
  }

  UnitRecord::MarkersByPlace Found;

private:
  const ParsedFile &File;
};

} // namespace

std::vector<const IfStmt *> markersOf(const Directive &D,
                                      const ParsedFile &File) {
  std::optional<UnitRecord::MarkersByPlace> &All = File.Unit.Instances;
  if (!All)
    All = InstanceFinder(File).Found;
  return All->lookup(D.Location);
}

static void findInstances(Construct &C, const ParsedFile &File) {
  for (const IfStmt *Marker : markersOf(*C.Dir, File))
    if (Marker != C.Marker)
      C.Instances.push_back(markedExpressions(Marker->getCond()));
}

static void findText(Construct &C, const ConstructTree &Tree,
                     const ParsedFile &File, const TextFinder &Finder) {
  const Directive &D = *C.Dir;
  if (C.IsImported) {
    C.DirectiveText.Begin = C.DirectiveText.End = File.offsetOf(D.Location);
    return;
  }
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

ConstructTree findConstructs(const ParsedFile &File, Obstacles &InTheWay,
                             const FunctionDecl *Only) {
  ConstructTree Tree;
  ConstructsByLocation Found;
  MarkerFinder Markers(File, Tree, Found);
  if (Only)
    Markers.TraverseDecl(Only);
  else
    File.traverse(Markers);
  for (Construct &C : Tree.All)
    if (C.Function && C.Function->isDependentContext())
      findInstances(C, File);
  for (const Directive &D : File.Record.Directives) {
    if (Only || Found.contains(D.Location))
      continue;
    // Where a statement must come, these have no marker. They bear on no other
    // construct.
    if ((D.is(Leaf::Cache) || D.Name == "nothing") &&
        D.AppliesTo == Association::Declarative) {
      Construct &C = Tree.All.emplace_back();
      C.Dir = &D;
      C.Leaves = D.Leaves;
    } else {
      File.Report.error(D.Location,
                        D.quoted() + " cannot be translated in this place");
    }
  }
  for (const Construct &C : Tree.All)
    if (C.OuterFunction &&
        !File.Log.expansionRange(C.OuterFunction->getEndLoc())) {
      InTheWay.Stranded = C.Dir;
      return Tree;
    }
  // Children first: a misplaced one explains what is wrong with its parent.
  TextFinder Finder(File, InTheWay);
  for (Construct &C : llvm::reverse(Tree.All))
    if (!File.Report.failed())
      findText(C, Tree, File, Finder);
  return Tree;
}

} // namespace depragma
