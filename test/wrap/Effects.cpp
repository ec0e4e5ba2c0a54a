//===- Effects.cpp - What a piece of code calls and uses ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The scan hands an access down from each operator to its operands. An operand
// of an operator that the scan does not know escapes.
//
//===----------------------------------------------------------------------===//

#include "Effects.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma::wrap {
namespace {

/// True for a function that works on its caller's frame, or whose result
/// depends on what the optimiser knows in its caller.
bool needsCallersFrame(const FunctionDecl *Callee) {
  if (!Callee->getIdentifier())
    return false;
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  Name.consume_front("c23_");
  return Name.starts_with("alloca_with_") || Name.starts_with("va_") ||
         llvm::is_contained<std::initializer_list<StringRef>>(
             {"alloca", "apply_args", "constant_p", "dwarf_cfa",
              "dynamic_object_size", "eh_return", "frame_address", "next_arg",
              "object_size", "return", "return_address", "stack_address",
              "stack_restore", "stack_save", "unwind_init"},
             Name);
}

class Scan {
public:
  Effects Found;

  void statement(const Stmt *S, Access How = Access::Read) {
    if (!S)
      return;
    if (const auto *E = dyn_cast<Expr>(S)) {
      expression(E, How);
    } else if (const auto *Try = dyn_cast<CXXTryStmt>(S)) {
      tryBlock(Try);
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declarations->decls())
        declaration(D);
      children(S, Access::Escape);
    } else {
      children(S, isa<ReturnStmt, AsmStmt>(S) ? Access::Escape : Access::Read);
    }
  }

private:
  bool Guarded = false;
  /// True in a default argument or initialiser, whose text is elsewhere.
  bool Implied = false;

  void children(const Stmt *S, Access How) {
    for (const Stmt *Child : S->children())
      statement(Child, How);
  }

  void call(const FunctionDecl *Callee) {
    Found.Calls.push_back({Callee, Guarded});
    Found.NeedsFrame |= Callee && needsCallersFrame(Callee);
  }

  void tryBlock(const CXXTryStmt *Try) {
    const CXXCatchStmt *Last = Try->getHandler(Try->getNumHandlers() - 1);
    {
      llvm::SaveAndRestore Inside(Guarded,
                                  Guarded || !Last->getExceptionDecl());
      statement(Try->getTryBlock());
    }
    for (unsigned I = 0; I < Try->getNumHandlers(); ++I)
      statement(Try->getHandler(I));
  }

  /// Scans the expressions that are written in a variably modified type.
  void lengthsIn(QualType Written) {
    if (!Written->isVariablyModifiedType())
      return;
    const Type *T = Written.IgnoreParens().getTypePtr();
    if (const auto *Array = dyn_cast<VariableArrayType>(T))
      statement(Array->getSizeExpr());
    if (const auto *Array = dyn_cast<ArrayType>(T))
      lengthsIn(Array->getElementType());
    else if (const auto *Pointer = dyn_cast<PointerType>(T))
      lengthsIn(Pointer->getPointeeType());
    else if (const auto *Same = dyn_cast<TypeOfExprType>(T))
      statement(Same->getUnderlyingExpr());
  }

  void declaration(const Decl *D) {
    if (const auto *Value = dyn_cast<ValueDecl>(D))
      lengthsIn(Value->getType());
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(D))
      lengthsIn(Alias->getUnderlyingType());
    if (const auto *Cleanup = D->getAttr<CleanupAttr>())
      call(Cleanup->getFunctionDecl());
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (Variable && Variable->getType().isDestructedType())
      call(nullptr);
  }

  void use(const ValueDecl *D, Access How, bool ByName) {
    if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
      Found.AddressesTaken.push_back(Function);
      call(Function);
    } else if (isa<VarDecl, BindingDecl>(D)) {
      Found.Uses.push_back({D, How, ByName && !Implied});
      // An explicit register variable is in a register of its own function.
      Found.NeedsFrame |= D->hasAttr<AsmLabelAttr>() &&
                          cast<VarDecl>(D)->getStorageClass() == SC_Register;
    }
  }

  /// Records the calls that `E` makes, apart from those of its operands.
  void callsIn(const Expr *E) {
    if (const auto *Called = dyn_cast<CallExpr>(E)) {
      const FunctionDecl *Callee = Called->getDirectCallee();
      call(Callee);
      if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee))
        if (Method->isVirtual())
          call(nullptr);
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(E)) {
      call(Construct->getConstructor());
    } else if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(E)) {
      call(Inherited->getConstructor());
    } else if (const auto *New = dyn_cast<CXXNewExpr>(E)) {
      call(New->getOperatorNew());
    } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(E)) {
      call(Delete->getOperatorDelete());
      call(nullptr);
    } else if (isa<CXXBindTemporaryExpr>(E)) {
      call(nullptr);
    } else if (isa<CXXThrowExpr, CXXDynamicCastExpr, CXXTypeidExpr>(E)) {
      Found.Throws |= !Guarded;
    }
  }

  static Access operandAccess(const Expr *E, Access How) {
    if (const auto *Cast = dyn_cast<CastExpr>(E)) {
      CastKind Kind = Cast->getCastKind();
      if (Kind == CK_LValueToRValue || Kind == CK_ToVoid)
        return Access::Read;
      return Kind == CK_NoOp ? How : Access::Escape;
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      if (Unary->isIncrementDecrementOp())
        return assignedAccess(E, How);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
      if (Construct->getConstructor()->isTrivial())
        return Access::Read;
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      if (isa<FieldDecl>(Member->getMemberDecl()))
        return How;
    return isa<ParenExpr, FullExpr>(E) ? How : Access::Escape;
  }

  /// In C++ an assignment gives its target, which can then escape.
  static Access assignedAccess(const Expr *Assignment, Access How) {
    return Assignment->isGLValue() ? std::max(How, Access::Write)
                                   : Access::Write;
  }

  void expression(const Expr *E, Access How) {
    callsIn(E);
    if (isa<ExplicitCastExpr, CompoundLiteralExpr, VAArgExpr>(E))
      lengthsIn(E->getType());
    if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
      if (!Name->isNonOdrUse())
        use(Name->getDecl(), How,
            !Name->hasQualifier() && Name->getFoundDecl() == Name->getDecl());
      return;
    }
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      if (isa<VarDecl>(Member->getMemberDecl()) && !Member->isNonOdrUse())
        use(Member->getMemberDecl(), How, false);
    if (const auto *Called = dyn_cast<CallExpr>(E))
      if (Called->getDirectCallee() &&
          isa<DeclRefExpr>(Called->getCallee()->IgnoreParenImpCasts())) {
        for (const Expr *Argument : Called->arguments())
          expression(Argument, Access::Escape);
        return;
      }
    if (const auto *Binary = dyn_cast<BinaryOperator>(E))
      if (Binary->isAssignmentOp()) {
        expression(Binary->getLHS(), assignedAccess(E, How));
        return expression(Binary->getRHS(), Access::Escape);
      }
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      if (const auto *Decay = dyn_cast<ImplicitCastExpr>(Element->getBase()))
        if (Decay->getCastKind() == CK_ArrayToPointerDecay) {
          expression(Decay->getSubExpr(), How);
          return expression(Element->getIdx(), Access::Escape);
        }
    if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(E))
      return implied(Argument->getExpr());
    if (const auto *Initialiser = dyn_cast<CXXDefaultInitExpr>(E))
      return implied(Initialiser->getExpr());
    if (const auto *List = dyn_cast<InitListExpr>(E))
      statement(List->getArrayFiller());
    children(E, operandAccess(E, How));
  }

  void implied(const Expr *E) {
    llvm::SaveAndRestore Inside(Implied, true);
    expression(E, Access::Escape);
  }
};

} // namespace

Effects effectsOf(const Stmt *S, Access OfResult) {
  Scan Code;
  Code.statement(S, OfResult);
  return std::move(Code.Found);
}

Effects effectsOf(const FunctionDecl *Definition) {
  Scan Code;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      Code.statement(Member->getInit(), Access::Escape);
  Code.statement(Definition->getBody());
  return std::move(Code.Found);
}

} // namespace depragma::wrap
