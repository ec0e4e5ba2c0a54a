//===- PlainThreads.cpp - Loops that count on the CPU's threads -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   int threads = omp_get_max_threads();
//   #pragma omp parallel for schedule(static, 1)
//   for (...)
//     part[i % threads] += a[i];
//
// That loop has no race, since its schedule says which iterations share a
// thread. A kernel keeps each chunk together, but has other threads than the
// program was told of. They also lack the CPU's stack, `errno` and flags of
// floating-point exceptions.
//
//===----------------------------------------------------------------------===//

#include "Nests.h"
#include "Plain.h"

using namespace clang;

namespace depragma::gpu {

static constexpr StringRef ErrnoFunction = "__errno_location";

static bool callsAny(const Stmt *S,
                     llvm::function_ref<bool(const FunctionDecl *)> Test) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call && Call->getDirectCallee() && Test(Call->getDirectCallee());
}

/// Whether the program may read an `errno` that the loop is sure to have set.
/// Unless the schedule is static, it must ask each thread for that. Code in
/// another source may do either.
static bool mayReadErrno(Planning &P, const ReachedCode &Code) {
  const Construct &C = *P.Root;
  auto Sets = [&](const FunctionDecl *Callee) {
    unsigned ID = Callee->getBuiltinID();
    return ID && P.ast().BuiltinInfo.isConstWithoutErrnoAndExceptions(ID);
  };
  auto Reads = [](const FunctionDecl *Callee) {
    return Callee->getIdentifier() && Callee->getName() == ErrnoFunction;
  };
  auto MayRead = [&](const FunctionDecl *Callee) {
    return Reads(Callee) ||
           (!Callee->hasBody() && !Callee->isImplicit() &&
            !Callee->getBuiltinID() &&
            !P.All.File.SM.isInSystemHeader(Callee->getLocation()) &&
            !(Callee->getIdentifier() &&
              Callee->getName().starts_with("omp_")));
  };
  if (!P.ast().getLangOpts().MathErrno ||
      !Code.any([&](const Stmt *S) { return callsAny(S, Sets); }))
    return false;
  if (hasStaticSchedule(P.Plans[C]) ||
      (!C.is(Leaf::Parallel) && !C.enclosingRegion()))
    return true;
  return ReachedCode(C.is(Leaf::Parallel) ? nullptr : C.enclosingRegion()->Body)
             .any([&](const Stmt *S) { return callsAny(S, MayRead); }) ||
         anyNode(C.Function->getBody(), [&](const Stmt *S) {
           return callsAny(S, Reads) && P.All.File.SM.isBeforeInTranslationUnit(
                                            C.Dir->Location, S->getBeginLoc());
         });
}

/// C17, section 7.6.1: another source may test them only under `FENV_ACCESS`.
static bool mayTestExceptions(Planning &P, const ReachedCode &Code) {
  const bool Tests =
      refersToAny(P.All.File.AST, {"fetestexcept", "fegetexceptflag"});
  return Code.any([&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    return E && !E->getType().isNull() && E->getType()->isFloatingType() &&
           (Tests || E->getFPFeaturesInEffect(P.ast().getLangOpts())
                         .getAllowFEnvAccess());
  });
}

/// One of the user's functions that may call itself, or null. The library's
/// functions, such as `std::sort`, keep their recursion shallow.
static const FunctionDecl *findRecursion(Planning &P, const ReachedCode &Code) {
  if (P.Inside.All.Recurses)
    for (const FunctionDecl *Each : Code.Functions)
      if (!P.All.File.SM.isInSystemHeader(Each->getLocation()) &&
          ReachedCode(Each->getBody()).Functions.contains(Each))
        return Each;
  return nullptr;
}

/// Whether an iteration may rely on being run by the same thread as another
/// that is not in its chunk. Any program can learn the number of threads, if
/// only from its environment.
static bool mayKnowItsThread(Planning &P) {
  const Construct &C = *P.Root;
  // The proof takes each scalar that the loop sets to be private.
  auto IsShared = [&](const ScalarRole &Role) {
    return !P.Inside.Declared.contains(Role.Variable) &&
           !P.Plans[C].findPrivate(Role.Variable) &&
           (C.is(Leaf::Parallel) || !isThreadsOwn(P.Plans, C, Role.Variable));
  };
  return hasStaticSchedule(P.Plans[C]) &&
         llvm::any_of(P.Plans[C].Loops->Loops, [&](const Loop &L) {
           const Dependences &Proof = prove(P, L.Statement, C);
           return Proof.Is != Dependences::Verdict::Independent ||
                  llvm::any_of(Proof.Scalars, IsShared);
         });
}

/// Whether the schedule lets an iteration wait for one that another thread
/// runs.
static bool mayWaitForIteration(Planning &P) {
  const Plan &Loop = P.Plans[*P.Root];
  const auto &Threads = Loop.get<ir::Workshare>()->Threads;
  return (hasStaticSchedule(Loop) ||
          (Threads && !Threads->IsDefault && Threads->IsMonotonic)) &&
         mayWait(P, bodyOf(Loop)) &&
         ReachedCode(bodyOf(Loop))
             .any(llvm::IsaPred<ForStmt, WhileStmt, DoStmt, GotoStmt>);
}

void checkThreads(Planning &P) {
  const ReachedCode Code(P.Root->Body);
  auto Refuse = [&](const Twine &Why) {
    P.Refused.add(P.Root->Dir->Location, Why);
  };
  if (mayReadErrno(P, Code))
    Refuse("it may set 'errno', which the program may read; compile with "
           "'-fno-math-errno'");
  if (mayTestExceptions(P, Code))
    Refuse("it may raise floating-point exceptions, which the program tests");
  if (const FunctionDecl *Function = findRecursion(P, Code))
    Refuse(quoted(Function) + " is recursive, and a kernel has a small stack");
  if (mayWaitForIteration(P))
    Refuse("its schedule lets one iteration wait for another; name none");
  if (!P.Refused && mayKnowItsThread(P))
    Refuse(
        "its schedule and the number of threads tell it which iterations "
        "run in order, and they are not proved independent; name no schedule");
}

} // namespace depragma::gpu
