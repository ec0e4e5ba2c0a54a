//===- Uses.cpp - Where names are used, and how ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Analysis/Uses.h"
#include "depragma/Analysis/Expressions.h"
#include "depragma/Frontend/Marker.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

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
  explicit Collector(const ConstructTree *Tree, const Construct *Own = nullptr)
      : Tree(Tree), Own(Own) {
    ShouldWalkTypesOfTypeLocs = false;
  }

  CodeUses Result;

  bool dataTraverseStmtPre(const Stmt *S) override {
    if (Tree && Tree->find(S) && Tree->find(S) != Own)
      return false;
    Path.push_back(S);
    return true;
  }

  bool dataTraverseStmtPost(const Stmt * /*S*/) override {
    Path.pop_back();
    return true;
  }

  bool TraverseDecl(const Decl *D) override {
    const auto *Variable = dyn_cast_if_present<VarDecl>(D);
    llvm::SaveAndRestore InStatic(InStaticInitialiser,
                                  InStaticInitialiser ||
                                      (Variable && Variable->isStaticLocal()));
    llvm::SaveAndRestore InFunction(
        InOtherFunction, InOtherFunction || isa_and_present<FunctionDecl>(D));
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
      if (isa<FunctionDecl>(Ref->getDecl()))
        Result.Functions.push_back(Ref);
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
    Result.Uses.back().InStaticInitialiser = InStaticInitialiser;
    Result.Uses.back().Updates =
        Kind == UseKind::Write &&
        !asOperation(Path[Path.size() - 2]).isBinary(OO_Equal);
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (const ValueDecl *Variable = namedVariable(Member))
      Result.Uses.push_back({Variable, classify(Path), UseSite::Code,
                             Member->getMemberLoc(), Member});
    else if (isa<FunctionDecl>(Member->getMemberDecl()))
      Result.Functions.push_back(Member);
    return true;
  }

  bool VisitOverloadExpr(const OverloadExpr *Overloads) override {
    Result.Functions.push_back(Overloads);
    if (const auto *Member = dyn_cast<UnresolvedMemberExpr>(Overloads);
        Member && Member->isImplicitAccess())
      Result.This.push_back(Member);
    return true;
  }

  bool VisitCXXThisExpr(const CXXThisExpr *This) override {
    for (const Stmt *Outer : llvm::drop_begin(llvm::reverse(Path))) {
      const auto *Member = dyn_cast<MemberExpr>(Outer);
      if (Member && namedVariable(Member))
        return true;
      if (Member && Member->getMemberDecl()->getDeclName() &&
          This->isImplicit()) {
        Result.This.push_back(Member);
        return true;
      }
      if (!isa<ImplicitCastExpr, ParenExpr>(Outer) &&
          !(Member && !Member->getMemberDecl()->getDeclName()))
        break;
    }
    if (!This->isImplicit())
      Result.This.push_back(This);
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
    if (!InOtherFunction && llvm::none_of(Path, llvm::IsaPred<LambdaExpr>))
      Result.FunctionNames.push_back(E);
    else
      Result.HasOtherFunctionNames = true;
    return true;
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    Result.Calls |= Call->getBuiltinCallee() == 0;
    return true;
  }

  bool VisitCXXConstructExpr(const CXXConstructExpr *Construction) override {
    Result.Calls |= !Construction->getConstructor()->isTrivial();
    Result.Constructors.push_back(Construction->getConstructor());
    return true;
  }

private:
  bool addName(const NamedDecl *D, SourceLocation Where) {
    if (isLocal(D) && !D->isImplicit())
      Result.Uses.push_back({D, UseKind::Type, UseSite::Code, Where});
    return true;
  }

  const ConstructTree *Tree;
  const Construct *Own;
  std::vector<const Stmt *> Path;
  llvm::SmallPtrSet<const Expr *, 4> Extents;
  bool InStaticInitialiser = false;
  bool InOtherFunction = false;
};

} // namespace

CodeUses collectUses(const Stmt *Code, const ConstructTree &Tree) {
  Collector Walk(&Tree);
  Walk.TraverseStmt(Code);
  return std::move(Walk.Result);
}

CodeUses collectUses(const Construct &C, const ConstructTree &Tree) {
  Collector Walk(&Tree, &C);
  Walk.TraverseStmt(C.Body);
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
