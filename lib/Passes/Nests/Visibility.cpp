//===- Visibility.cpp - What a compiler can see of a loop's inputs --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What reaches a region through the runtime is hidden from a compiler. It may
// know any other scalar, and take an array that nothing stores to for a
// constant. It stops doing that, in all the code, once a nest has the address.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace depragma::nest {

/// What `E` is a member or an element of, with no pointer between them.
static const clang::Expr *wholeOf(const clang::Expr *E) {
  E = E->IgnoreParens();
  if (const auto *Member = dyn_cast<clang::MemberExpr>(E);
      Member && !Member->isArrow())
    return wholeOf(Member->getBase());
  if (const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(E))
    if (const clang::Expr *Base = Element->getBase()->IgnoreParenImpCasts();
        Base->getType()->isArrayType())
      return wholeOf(Base);
  return E;
}

/// The variable that an lvalue or a pointer is derived from, or null.
static const clang::ValueDecl *originOf(const clang::Expr *E) {
  E = wholeOf(E->IgnoreParenCasts());
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(E))
    return canonical(Name->getDecl());
  if (const auto *Call = dyn_cast<clang::CXXOperatorCallExpr>(E))
    return originOf(Call->getArg(0));
  const auto *First = E->children().empty()
                          ? nullptr
                          : dyn_cast_if_present<clang::Expr>(*E->child_begin());
  return First ? originOf(First) : nullptr;
}

/// Whether the initialiser may have a constant other than 0 more than once.
static bool repeatsStart(const clang::VarDecl *Variable) {
  const clang::ASTContext &AST = Variable->getASTContext();
  std::set<std::string> Seen;
  const auto IsRepeated = [&](const clang::Expr *Each) {
    clang::Expr::EvalResult Start;
    bool IsNotZero = false;
    return Each && Each->getType()->isArithmeticType() &&
           Each->EvaluateAsBooleanCondition(IsNotZero, AST) && IsNotZero &&
           Each->EvaluateAsRValue(Start, AST) &&
           !Seen.insert(Start.Val.getAsString(AST, Each->getType())).second;
  };
  return anyNode(Variable->getAnyInitializer(), [&](const clang::Stmt *S) {
    const auto *List = dyn_cast<clang::InitListExpr>(S);
    return List ? !List->isInstantiationDependent() &&
                      llvm::any_of(List->inits(), IsRepeated)
                : Variable->isConstexpr() && isa<clang::CallExpr>(S);
  });
}

static bool mayWriteThrough(clang::QualType T) {
  return T->isPointerOrReferenceType() &&
         !T->getPointeeType().isConstQualified();
}

namespace {

class UseFinder : public clang::DynamicRecursiveASTVisitor {
public:
  UseFinder(const ParsedFile &File, VariableUses &Into)
      : File(File), Into(Into) {
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(clang::Decl *D) override {
    if (!D || File.SM.isInSystemHeader(D->getLocation()))
      return true;
    const auto *Function = dyn_cast<clang::FunctionDecl>(D);
    SeesAll &= !Function || !Function->hasSkippedBody();
    const llvm::SaveAndRestore Inside(
        MayBeDead,
        MayBeDead || (Function && !Function->isExternallyVisible() &&
                      !Function->isReferenced() && !Function->hasAttrs() &&
                      !Function->isTemplated()));
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool TraverseIfStmt(clang::IfStmt *If) override {
    const bool Branches = !standsForDirective(If, File);
    for (clang::Stmt *Part : If->children()) {
      const llvm::SaveAndRestore Inside(
          MayBeDead, MayBeDead || (Branches && Part != If->getCond()));
      TraverseStmt(Part);
    }
    return true;
  }
  bool VisitVarDecl(clang::VarDecl *Variable) override {
    if (Variable->isTemplated() && isLocal(Variable))
      Into.Locals[Variable->getLocation()] = Variable;
    if (Variable->getInit())
      noteCopy(Variable->getInit(), Variable->getCanonicalDecl(),
               Variable->getType());
    return true;
  }
  bool VisitExpr(clang::Expr *E) override {
    if (const auto *Cast = dyn_cast<clang::ImplicitCastExpr>(E);
        Cast && Cast->getCastKind() == clang::CK_LValueToRValue)
      Direct.insert(wholeOf(Cast->getSubExpr()));
    if (const Operation Does = asOperation(E); Does.assigns()) {
      if (!File.isCxx())
        Direct.insert(wholeOf(Does.Left));
      if (Does.Right)
        noteCopy(Does.Right, originOf(Does.Left), Does.Left->getType());
      if (!Does.Left->getType()->isPointerType())
        noteStore(Does.Left);
    }
    return true;
  }
  bool VisitCompoundStmt(clang::CompoundStmt *List) override {
    // In C++, an assignment that is an operand is an lvalue.
    for (const clang::Stmt *Each : List->body())
      if (const auto *Set = dyn_cast<clang::BinaryOperator>(Each);
          Set && Set->isAssignmentOp() && !Set->isTypeDependent())
        Direct.insert(wholeOf(Set->getLHS()));
    return true;
  }
  bool VisitCallExpr(clang::CallExpr *Call) override {
    const clang::FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee)
      return true;
    if (const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
        Method && isa<clang::CXXMemberCallExpr>(Call) && !Method->isConst() &&
        Method->getReturnType()->isVoidType())
      noteStore(Call->getCallee());
    const clang::FunctionDecl *Pattern =
        Callee->getTemplateInstantiationPattern();
    const clang::FunctionDecl *Body =
        (Pattern ? Pattern : Callee)->getDefinition();
    llvm::ArrayRef<clang::Expr *> Arguments(Call->getArgs(),
                                            Call->getNumArgs());
    if (isa<clang::CXXOperatorCallExpr>(Call) &&
        isa<clang::CXXMethodDecl>(Callee))
      Arguments = Arguments.drop_front();
    for (const auto [Number, Argument] : llvm::enumerate(Arguments)) {
      const clang::QualType T = Number < Callee->getNumParams()
                                    ? Callee->getParamDecl(Number)->getType()
                                    : Argument->getType();
      if (Body && Number < Body->getNumParams())
        noteCopy(Argument, Body->getParamDecl(Number), T);
      else if (!Body && mayWriteThrough(T))
        noteStore(Argument);
    }
    return true;
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr *Name) override {
    const auto *Variable = dyn_cast<clang::VarDecl>(Name->getDecl());
    if (!Variable)
      return true;
    ++Into.Names[Variable->getCanonicalDecl()];
    IsReachable[Variable->getCanonicalDecl()] |=
        !Direct.erase(Name) || Variable->hasAttrs();
    return true;
  }

  void finish() {
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const auto &[Source, Copy] : Into.Copies)
        Grew |= Into.Stored.contains(Copy) && Into.Stored.insert(Source).second;
    for (const auto &[Variable, MayBe] : IsReachable) {
      const clang::QualType T = Variable->getType();
      if (!T->isScalarType() && repeatsStart(Variable)) {
        Into.Repeating.insert(Variable);
        if (MayBe)
          Into.Tables.push_back(File.AST.getBaseElementType(T));
      }
      if (!MayBe && SeesAll && File.Unit.IsForCompiler &&
          Variable->hasGlobalStorage() && !Variable->isExternallyVisible() &&
          !Variable->isStaticDataMember() && !T->isReferenceType() &&
          (T->isScalarType() || T.isTrivialType(File.AST)) &&
          !File.SM.isInSystemHeader(Variable->getLocation()))
        Into.Unreachable.insert(Variable);
    }
  }

private:
  void noteStore(const clang::Expr *To) {
    if (const clang::ValueDecl *Variable = MayBeDead ? nullptr : originOf(To))
      Into.Stored.insert(Variable);
  }
  void noteCopy(const clang::Expr *Source, const clang::ValueDecl *To,
                clang::QualType T) {
    if (!To || !T->isPointerOrReferenceType())
      return;
    if (const clang::Expr *Bare = Source->IgnoreParenCasts();
        Bare->getStmtClass() == clang::Stmt::CallExprClass ||
        isa<clang::CXXNewExpr>(Bare))
      Into.Allocated.insert(To);
    else if (const clang::ValueDecl *Variable = originOf(Source))
      Into.Copies.emplace_back(Variable, To);
  }

  const ParsedFile &File;
  VariableUses &Into;
  bool SeesAll = true, MayBeDead = false;
  /// The names that are only loaded from or stored to.
  llvm::DenseSet<const clang::Expr *> Direct;
  llvm::DenseMap<const clang::VarDecl *, bool> IsReachable;
};

} // namespace

VariableUses::VariableUses(const ParsedFile &File, bool IsWholeProgram)
    : IsWholeProgram(IsWholeProgram) {
  UseFinder Finder(File, *this);
  Finder.TraverseAST(File.AST);
  Finder.finish();
}

const clang::ValueDecl *
VariableUses::asWritten(const clang::ValueDecl *Variable) const {
  return Variable
             ? Locals.lookup_or(Variable->getLocation(), canonical(Variable))
             : nullptr;
}

/// How often `S` names `Root`, or `this` if that is null.
static unsigned namesIn(const clang::Stmt *S, const clang::ValueDecl *Root) {
  unsigned Count = 0;
  anyNode(S, [&](const clang::Stmt *Each) {
    const clang::ValueDecl *Named = variableAt(Each);
    Count += Root ? Named && declaresSameEntity(Named, Root)
                  : isa<clang::CXXThisExpr>(Each);
    return false;
  });
  return Count;
}

static unsigned namesInLoops(const ir::Node &N, const clang::ValueDecl *Root) {
  if (N.is<ir::Workshare>() && N.Loops)
    return namesIn(N.Site, Root);
  unsigned Count = 0;
  for (const ir::Node *Child : N.Children)
    Count += namesInLoops(*Child, Root);
  return Count;
}

/// A region that may have just one thread is also called directly.
static bool hidesInputs(const ir::Node *Region) {
  const auto *Team = Region ? Region->get<ir::Fork>() : nullptr;
  return Team && !Team->If && !Team->Threads && !Team->IsAutomatic;
}

static const ir::Node *regionAround(const ir::Node &N) {
  const ir::Node *Region = &N;
  while (Region && !Region->IsOutlined)
    Region = Region->Parent;
  return Region;
}

/// Whether the runtime brings the automatic variable `Root` to the loop.
static bool comesFromOutside(const Subject &From,
                             const clang::ValueDecl *Root) {
  const ir::Node *Region = regionAround(From.N);
  if (!Region)
    return !From.Regions.empty();
  return !isa<clang::BindingDecl>(Root) &&
         !anyNode(Region->Body.Root, [&](const clang::Stmt *S) {
           const auto *List = dyn_cast<clang::DeclStmt>(S);
           return List &&
                  llvm::any_of(List->decls(), [&](const clang::Decl *D) {
                    return D->getLocation() == Root->getLocation();
                  });
         });
}

bool Visibility::isHidden(const clang::ValueDecl *Root) const {
  const ir::Node *Region = regionAround(From.N);
  for (const ir::Node *Each = &From.N; Each != Region; Each = Each->Parent)
    if (Each->findPrivate(Root))
      return false;
  // The region's other code may test it or store to it.
  if (From.Regions.empty() &&
      (!hidesInputs(Region) ||
       namesIn(Region->Body.Root, Root) > namesInLoops(*Region, Root)))
    return false;
  if (!Root)
    return true;
  if (Root->getType().isConstant(From.file().AST) &&
      !isa<clang::ParmVarDecl>(Root) && !Root->getType()->isPointerType())
    return false;
  if (const PrivateCopy *Copy = Region ? Region->findPrivate(Root) : nullptr)
    return Region == &From.N && Copy->First;
  if (!isLocal(Root))
    return !From.Uses.areAllSeen(Root);
  return isAutomatic(Root) && comesFromOutside(From, Root);
}

bool Visibility::isHidden(const SiteCode &Input) const {
  const auto [Entry, IsNew] = Hidden.try_emplace(Input.Root);
  if (IsNew)
    Entry->second = isHidden(From.Uses.asWritten(Input.Root));
  return Entry->second;
}

Known Visibility::ofElement(const Array &In, bool HasHiddenIndex) const {
  if (isHidden(In.Pointer))
    return Known::Never;
  // A compiler needs no index for a table whose elements are all the same.
  const clang::ValueDecl *Root = From.Uses.asWritten(In.Pointer.Root);
  const bool MayBeTable =
      Root && !Root->getType()->isPointerOrReferenceType()
          ? From.Uses.Repeating.contains(Root)
          : llvm::any_of(From.Uses.Tables, [&](clang::QualType T) {
              return T->isRecordType() ||
                     clang::ASTContext::hasSameUnqualifiedType(T, In.Element);
            });
  // Nor does it for a static array that is never written, or after `calloc`.
  return HasHiddenIndex && !MayBeTable ? Known::AsZero : Known::AsAnything;
}

bool Visibility::isDisturbed(const clang::ValueDecl *Variable) const {
  const clang::QualType T = Variable->getType();
  const bool Points = T->isPointerOrReferenceType();
  if (!Points && T.isConstant(From.file().AST))
    return false;
  // A compiler follows the stores to a function's own memory.
  if (isAutomatic(Variable) && isLocalTo(Variable, From.N.Function))
    return (!Points || From.Uses.Allocated.contains(Variable)) &&
           From.Facts.isLiveAfter(From.N.Site, From.N.Function, Variable);
  if (Points || T.isDestructedType() != clang::QualType::DK_none)
    return false;
  return From.Uses.areAllSeen(Variable) &&
         !From.Uses.Stored.contains(Variable) &&
         (Variable->isExternallyVisible() ||
          From.Uses.Names.lookup(Variable) > namesIn(From.N.Site, Variable));
}

const clang::ValueDecl *Visibility::findDisturbed(const Nest &Of) const {
  llvm::SetVector<const clang::ValueDecl *> Passed;
  const auto Pass = [&](const clang::ValueDecl *Root) {
    // The runtime has the address of what it brings, in both versions.
    if (Root && !(isAutomatic(Root) && isLocalTo(Root, From.N.Function) &&
                  comesFromOutside(From, Root)))
      Passed.insert(Root);
  };
  const auto PassArray = [&](unsigned Number) {
    if (const Array &A = Of.Arrays[Number]; !A.IsWritten)
      Pass(From.Uses.asWritten(A.Pointer.Root));
  };
  for (const auto &[A, IsWritten] : accessesIn(Of.Code))
    PassArray(A.Array);
  for (const Extent &Each : Of.Extents)
    PassArray(Each.Array);
  for (size_t Done = 0; Done < Passed.size();) {
    const clang::ValueDecl *Next = Passed[Done++];
    if (isDisturbed(Next))
      return Next;
    for (const auto &[Source, Copy] : From.Uses.Copies)
      if (Copy == Next)
        Pass(Source);
  }
  return nullptr;
}

} // namespace depragma::nest
