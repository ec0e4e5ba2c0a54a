//===- Waiting.cpp - The code that may order two threads ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Accesses.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace depragma::check {

/// Whether `Node` can tell a loop how far another thread has come.
static bool polls(const Search &S, const Stmt *Node) {
  if (const Construct *C = S.Plans.Tree.find(Node))
    return C->is(Leaf::Critical) || C->is(Leaf::Atomic) || C->is(Leaf::Flush);
  const auto *E = dyn_cast<Expr>(Node);
  return E && !E->getType().isNull() && E->getType().isVolatileQualified();
}

static bool mayWait(const Search &S, const Stmt *Node, unsigned Depth);

static bool callMayWait(const Search &S, const FunctionDecl *Callee,
                        unsigned Depth) {
  static constexpr unsigned MaxDepth = 3;
  static const llvm::Regex Waiting(
      "^(acc|pthread|thrd|cnd|mtx|MPI|cuda|omp_target)|wait|barrier|join|sync|"
      "fulfill|atomic|future|latch|semaphore|^(read|recv|poll|select)$|"
      "function<");
  if (!Callee)
    return true;
  if (Callee->getBuiltinID() != 0 || Callee->isTrivial())
    return false;
  const std::string Name = Callee->getQualifiedNameAsString();
  if (S.File.SM.isInSystemHeader(Callee->getCanonicalDecl()->getLocation()) ||
      StringRef(Name).starts_with("omp_"))
    return Waiting.match(Name);
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  auto [Known, IsNew] = S.WaitingFunctions.try_emplace(Callee, false);
  if (IsNew)
    Known->second =
        !Callee->hasBody() || Depth == MaxDepth ||
        (Method && Method->isVirtual()) ||
        llvm::any_of(S.Plans.Tree.All,
                     [&](const Construct &C) {
                       // A function's own tasks are not its caller's concern.
                       return C.Function == Callee->getDefinition() &&
                              !C.makesTasks() && !C.runsAlone();
                     }) ||
        !S.File.SM.isInMainFile(Callee->getBody()->getBeginLoc()) ||
        anyNode(Callee->getBody(),
                [&](const Stmt *Node) { return mayWait(S, Node, Depth + 1); });
  return Known->second;
}

static bool mayWait(const Search &S, const Stmt *Node, unsigned Depth) {
  if (const Construct *C = S.Plans.Tree.find(Node))
    return C->is(Leaf::Ordered) || C->is(Leaf::Scan);
  if (looksLikeLock(Node) || ordersMemory(Node))
    return true;
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    return callMayWait(S, Call->getDirectCallee(), Depth);
  if (const auto *New = dyn_cast<CXXConstructExpr>(Node))
    return callMayWait(S, New->getConstructor(), Depth);
  const auto *For = dyn_cast<ForStmt>(Node);
  return (isa<WhileStmt, DoStmt>(Node) ||
          (For && !(For->getInc() && For->getCond()))) &&
         anyNode(Node, [&](const Stmt *Part) { return polls(S, Part); });
}

bool mayWait(const Search &S, const Stmt *Node) { return mayWait(S, Node, 0); }

bool endsInBarrier(const Construct &C) {
  using enum Leaf;
  return C.is(Barrier) || startsThreads(C) ||
         ((C.is(For) || C.is(Sections) || C.is(Single) || C.is(Scope)) &&
          !C.Dir->find(ClauseKind::Nowait));
}

static StringRef criticalName(const Construct &C) {
  const Clause *Name = C.Dir->find(ClauseKind::Argument);
  return Name ? StringRef(Name->Identifier) : "";
}

bool excludeEachOther(const MemoryAccess &A, const MemoryAccess &B) {
  auto IsAtomic = [](const MemoryAccess &Each) {
    return Each.Reduces || (Each.In && Each.In->is(Leaf::Atomic));
  };
  for (const Construct *One = A.In; One; One = One->Parent)
    for (const Construct *Other = B.In; Other; Other = Other->Parent)
      if (One->is(Leaf::Critical) && Other->is(Leaf::Critical) &&
          criticalName(*One) == criticalName(*Other))
        return true;
  return IsAtomic(A) && IsAtomic(B);
}

} // namespace depragma::check
