//===- Uses.cpp - Where names are used, and how ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Analysis/Uses.h"
#include "depragma/Analysis/Expressions.h"
#include "depragma/Frontend/Marker.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma {

static UseKind classifyCast(const CastExpr *Cast) {
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
    return UseKind::Read;
  case CK_ArrayToPointerDecay:
    return UseKind::Decay;
  case CK_ToVoid:
    return UseKind::Type;
  case CK_NoOp:
    return Cast->getType().isConstQualified() ? UseKind::Observe
                                              : UseKind::Escape;
  case CK_Dependent:
    return Cast->isPRValue() && Cast->getType()->isScalarType()
               ? UseKind::Read
               : UseKind::Escape;
  default:
    return UseKind::Escape;
  }
}

/// In a template the conversions are not there yet. Arithmetic, comparisons and
/// subscripts are taken to read a scalar, whatever they are overloaded to.
static bool readsInTemplate(const Expr *Operand, const Expr *Parent) {
  if (!Parent->isInstantiationDependent())
    return false;
  if (isa<ArraySubscriptExpr>(Parent))
    return true;
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(Parent))
    return Member->isArrow();
  Operation Op = asOperation(Parent);
  if (Op.Kind == OO_Equal || Op.compounded() != OO_None)
    return Op.Right == Operand;
  return llvm::is_contained({OO_Plus, OO_Minus, OO_Star, OO_Slash, OO_Percent,
                             OO_Less, OO_LessEqual, OO_Greater, OO_GreaterEqual,
                             OO_EqualEqual, OO_ExclaimEqual, OO_Exclaim,
                             OO_AmpAmp, OO_PipePipe, OO_Subscript},
                            Op.Kind);
}

/// `Path` leads from the outermost statement down to the name.
static UseKind classify(ArrayRef<const Stmt *> Path) {
  const auto *Operand = cast<Expr>(Path.consume_back());
  const auto *Parent = Path.empty() ? nullptr : dyn_cast<Expr>(Path.back());
  if (!Parent)
    return UseKind::Escape;
  if (isa<ParenExpr>(Parent) ||
      (isa<ConditionalOperator>(Parent) && Parent->isGLValue()))
    return classify(Path);
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return classifyCast(Cast);
  if (isa<UnaryExprOrTypeTraitExpr>(Parent))
    return UseKind::Type;
  if (readsInTemplate(Operand, Parent))
    return UseKind::Read;
  Operation Op = isa<BinaryOperator, UnaryOperator>(Parent)
                     ? asOperation(Parent)
                     : Operation();
  if (Op.Left == Operand &&
      (Op.isStep() || Op.Kind == OO_Equal || Op.compounded() != OO_None))
    return UseKind::Write;
  return UseKind::Escape;
}

namespace {

class Collector : public ConstDynamicRecursiveASTVisitor {
public:
  /// With no `Tree`, goes into constructs too.
  explicit Collector(const ConstructTree *Tree) : Tree(Tree) {
    ShouldWalkTypesOfTypeLocs = false;
  }

  CodeUses Result;

  bool dataTraverseStmtPre(const Stmt *S) override {
    if (Tree && Tree->find(S))
      return false;
    Path.push_back(S);
    return true;
  }

  bool dataTraverseStmtPost(const Stmt * /*S*/) override {
    Path.pop_back();
    return true;
  }

  bool TraverseDecl(const Decl *D) override {
    return !D || (Tree && isMarker(D)) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitNamedDecl(const NamedDecl *D) override {
    Result.Declared.insert(D);
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    const ValueDecl *Variable = namedVariable(Ref);
    if (!Variable) {
      addName(Ref->getDecl(), Ref->getLocation());
      return true;
    }
    // An anonymous union's object is used by way of its members.
    if (!Variable->getIdentifier())
      return true;
    UseKind Kind = Extents.contains(Ref) ? UseKind::Read : classify(Path);
    if (Ref->isNonOdrUse() == NOUR_Unevaluated && Kind != UseKind::Decay)
      Kind = UseKind::Type;
    // A lambda may run at any time, and after the region has ended.
    else if (Ref->refersToEnclosingVariableOrCapture() &&
             Kind == UseKind::Write)
      Kind = UseKind::Escape;
    else if (Kind == UseKind::Read &&
             Ref->refersToEnclosingVariableOrCapture() &&
             llvm::any_of(Path, llvm::IsaPred<LambdaExpr>))
      Kind = UseKind::Observe;
    Result.Uses.push_back(
        {Variable, Kind, UseSite::Code, Ref->getLocation(), Ref});
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (const ValueDecl *Variable = namedVariable(Member))
      Result.Uses.push_back({Variable, classify(Path), UseSite::Code,
                             Member->getMemberLoc(), Member});
    return true;
  }

  /// As written, an array's size lacks the conversion that reads it.
  bool VisitVariableArrayTypeLoc(VariableArrayTypeLoc Type) override {
    Extents.insert(Type.getSizeExpr());
    return true;
  }

  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) override {
    return addName(Type.getDecl(), Type.getNameLoc());
  }

  bool VisitTagTypeLoc(TagTypeLoc Type) override {
    return addName(Type.getDecl(), Type.getNameLoc());
  }

  bool VisitPredefinedExpr(const PredefinedExpr *E) override {
    if (llvm::none_of(Path, llvm::IsaPred<LambdaExpr>))
      Result.FunctionNames.push_back(E);
    return true;
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    Result.Calls |= Call->getBuiltinCallee() == 0;
    return true;
  }

  bool VisitCXXConstructExpr(const CXXConstructExpr *Construction) override {
    Result.Calls |= !Construction->getConstructor()->isTrivial();
    return true;
  }

private:
  bool addName(const NamedDecl *D, SourceLocation Where) {
    if (isLocal(D) && !D->isImplicit())
      Result.Uses.push_back({D, UseKind::Type, UseSite::Code, Where});
    return true;
  }

  const ConstructTree *Tree;
  std::vector<const Stmt *> Path;
  llvm::SmallPtrSet<const Expr *, 4> Extents;
};

} // namespace

CodeUses collectUses(const Stmt *Code, const ConstructTree &Tree) {
  Collector Walk(&Tree);
  Walk.TraverseStmt(Code);
  return std::move(Walk.Result);
}

CodeUses collectAllUses(const Decl *Code) {
  Collector Walk(nullptr);
  Walk.TraverseDecl(Code);
  return std::move(Walk.Result);
}

FunctionFacts::FunctionFacts(const FunctionDecl *Function,
                             const ConstructTree &Tree, const ParsedFile &File)
    : File(File), Unseen(findUnseenUses(Function, File)) {
  for (const Use &U :
       llvm::concat<const Use>(collectAllUses(Function).Uses, Unseen)) {
    if (U.Kind == UseKind::Escape)
      Escaping.insert(U.Decl);
    if (U.Kind == UseKind::Write)
      Written.insert(U.Decl);
  }
  for (const Use &U : collectUses(Function->getBody(), Tree).Uses)
    if (U.Kind == UseKind::Read)
      ReadOutside.insert(U.Decl);
}

ArrayRef<Use> FunctionFacts::unseenUses(Range Where) const {
  auto From = [&](unsigned Offset) {
    return llvm::partition_point(ArrayRef(Unseen), [&](const Use &U) {
      return File.SM.getFileOffset(U.Location) < Offset;
    });
  };
  return {From(Where.Begin), From(Where.End)};
}

} // namespace depragma
