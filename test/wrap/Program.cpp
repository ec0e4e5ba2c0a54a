//===- Program.cpp - Facts about the whole program ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"
#include "Statements.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace depragma::wrap {
namespace {

bool hasNameWith(const FunctionDecl *Function, StringRef Part) {
  return Function && Function->getIdentifier() &&
         Function->getName().contains(Part);
}

bool returnsTwice(const Call &C) {
  return hasNameWith(C.Callee, "setjmp") ||
         (C.Callee && C.Callee->hasAttr<ReturnsTwiceAttr>());
}

bool setsHandler(const Call &C) {
  return hasNameWith(C.Callee, "set_terminate") ||
         hasNameWith(C.Callee, "set_unexpected");
}

/// True for the program's own `memcpy` and the like, which a runtime may call.
bool replacesLibrary(const FunctionDecl *Function) {
  return Function->getIdentifier() && Function->isExternC() &&
         Function->getIdentifier()->getBuiltinID();
}

bool isNothrow(const FunctionDecl *Function) {
  const auto *Type = Function->getType()->getAs<FunctionProtoType>();
  return Type && !isUnresolvedExceptionSpec(Type->getExceptionSpecType()) &&
         Type->isNothrow();
}

} // namespace

/// Fills a `Program` from all that is declared outside system headers.
class Program::Indexer : public DynamicRecursiveASTVisitor {
public:
  Indexer(Program &Whole, const SourceManager &Sources)
      : Whole(Whole), Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(Decl *D) override {
    return !D || Sources.isInSystemHeader(D->getLocation()) ||
           DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override {
    const Stmt *Body = Function->getBody();
    if (!Function->doesThisDeclarationHaveABody() || !Body)
      return true;
    bool IsLambda = isLambdaCallOperator(Function);
    if (!Function->isImplicit() || IsLambda)
      if (Function->isDependentContext() ||
          !Whole.Written.contains(Body->getBeginLoc()))
        Whole.Written[Body->getBeginLoc()] = Function;
    if (Function->isDependentContext())
      return true;

    Effects Code = effectsOf(Function);
    record(Code);
    Whole.HasHandlers |=
        isa<CoroutineBodyStmt>(Body) || llvm::any_of(Code.Calls, setsHandler);
    Whole.CancelsThreads |= llvm::any_of(Code.Calls, [](const Call &C) {
      return hasNameWith(C.Callee, "pthread_cancel");
    });
    forEachRun(Body, [&](Run Statements, bool) {
      for (const Stmt *S : Statements)
        Whole.Instances[S->getBeginLoc()].push_back(S);
    });
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (IsLambda || isa<CXXDestructorDecl>(Function) ||
        (Method && Method->isVirtual()))
      Whole.IndirectCallees.push_back(Function);
    // A lambda is constexpr whenever it can be, so only its callers count.
    bool IsConstant = Function->isConstexpr() && !IsLambda;
    if (IsConstant && !Function->isDefaulted())
      ConstantCode.push_back(Code);
    if (IsConstant || Function->isConsteval() || Function->isDefaulted() ||
        Function->hasAttr<NakedAttr>() ||
        Function->hasAttr<AnyX86InterruptAttr>() || replacesLibrary(Function) ||
        llvm::any_of(Code.Calls, returnsTwice))
      Whole.Excluded.insert(Body->getBeginLoc());
    return true;
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (Variable->isParameterPack())
      Whole.Packs.insert(Variable->getLocation());
    const Expr *Value = Variable->getInit();
    if (!Value || Variable->isTemplated())
      return true;
    if (Variable->isFileVarDecl())
      record(effectsOf(Value, Access::Escape));
    if (Variable->isConstexpr() || Variable->hasAttr<ConstInitAttr>())
      ConstantCode.push_back(effectsOf(Value));
    return true;
  }

  bool VisitStaticAssertDecl(StaticAssertDecl *Assertion) override {
    ConstantCode.push_back(effectsOf(Assertion->getAssertExpr()));
    return true;
  }

  bool VisitConstantExpr(ConstantExpr *Constant) override {
    ConstantCode.push_back(effectsOf(Constant));
    return true;
  }

  bool VisitCXXCatchStmt(CXXCatchStmt *) override {
    Whole.HasHandlers = true;
    return true;
  }

  /// The code that may be evaluated at compile time.
  std::vector<Effects> ConstantCode;

private:
  void record(const Effects &Code) {
    for (const Use &U : Code.Uses) {
      Access &Strongest = Whole.Accesses[U.Variable->getCanonicalDecl()];
      Strongest = std::max(Strongest, U.How);
    }
    llvm::append_range(Whole.IndirectCallees, Code.AddressesTaken);
  }

  Program &Whole;
  const SourceManager &Sources;
};

Program::Program(ASTContext &Context) {
  Indexer Index(*this, Context.getSourceManager());
  Index.TraverseAST(Context);
  for (const Effects &Code : Index.ConstantCode)
    forEachCallee(
        Code,
        [](const Call &C) { return !C.Callee || C.Callee->isConstexpr(); },
        [&](const FunctionDecl *Callee, const Effects *Defined) {
          if (Defined)
            Excluded.insert(Callee->getBody()->getBeginLoc());
        });
}

std::vector<const FunctionDecl *> Program::functions() const {
  std::vector<const FunctionDecl *> Result;
  for (const auto &[Begin, Function] : Written)
    if (!Excluded.contains(Begin))
      Result.push_back(Function);
  return Result;
}

ArrayRef<const Stmt *> Program::instances(const Stmt *S) const {
  auto Found = Instances.find(S->getBeginLoc());
  if (Found == Instances.end())
    return {};
  return Found->second;
}

Access Program::accessTo(const ValueDecl *Variable) const {
  return Accesses.lookup(Variable->getCanonicalDecl());
}

void Program::forEachCallee(
    const Effects &Code, llvm::function_ref<bool(const Call &)> Follow,
    llvm::function_ref<void(const FunctionDecl *, const Effects *)> Visit) {
  llvm::DenseSet<const FunctionDecl *> Seen;
  std::vector<Call> Pending = Code.Calls;
  while (!Pending.empty()) {
    Call Next = Pending.back();
    Pending.pop_back();
    if (!Follow(Next) || !Seen.insert(Next.Callee).second)
      continue;
    const FunctionDecl *Definition = nullptr;
    if (!Next.Callee) {
      for (const FunctionDecl *Callee : IndirectCallees)
        Pending.push_back({Callee, false});
    } else if (!Next.Callee->getBody(Definition)) {
      Visit(Next.Callee, nullptr);
    } else {
      auto [Entry, IsNew] = FunctionEffects.try_emplace(Definition);
      if (IsNew)
        Entry->second = effectsOf(Definition);
      Visit(Definition, &Entry->second);
      llvm::append_range(Pending, Entry->second.Calls);
    }
  }
}

FunctionSet Program::reachedFrom(const Effects &Code) {
  FunctionSet Reached;
  forEachCallee(
      Code, [](const Call &) { return true; },
      [&](const FunctionDecl *Callee, const Effects *Defined) {
        if (Defined)
          Reached.insert(Callee->getBody()->getBeginLoc());
      });
  return Reached;
}

bool Program::mayUnwind(const Effects &Code) {
  bool Unwinds = false;
  forEachCallee(
      Code, [](const Call &) { return true; },
      [&](const FunctionDecl *Callee, const Effects *Defined) {
        Unwinds |= hasNameWith(Callee, "longjmp") ||
                   hasNameWith(Callee, "pthread_exit") ||
                   (CancelsThreads && !Defined) ||
                   hasNameWith(Callee, "_Unwind_");
      });
  if (!HasHandlers)
    return Unwinds;
  forEachCallee(
      Code,
      [](const Call &C) {
        return !C.Guarded && !(C.Callee && isNothrow(C.Callee));
      },
      [&](const FunctionDecl *Callee, const Effects *Defined) {
        Unwinds |=
            Defined ? Defined->Throws
                    : !Callee->isTrivial() && (!Callee->isExternC() ||
                                               hasNameWith(Callee, "__cxa_"));
      });
  return Unwinds || Code.Throws;
}

} // namespace depragma::wrap
