//===- Mistakes.cpp - Runs the searches for mistakes ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Mistakes.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace depragma::check {

void CodeMap::add(const Stmt *S, const Stmt *Parent) {
  if (!S || !Nodes.try_emplace(S, Node{Parent, Count + 1}).second)
    return;
  const auto *For = dyn_cast<ForStmt>(S);
  const Stmt *Step = For ? For->getInc() : nullptr;
  for (const Stmt *Child : S->children())
    if (Child != Step)
      add(Child, S);
  add(Step, S);
  Node &Own = Nodes[S];
  Own.Order = ++Count;
  Own.Skips |= isa<ContinueStmt, GotoStmt>(S);
  if (isa<ContinueStmt, BreakStmt>(S))
    Own.FirstJump = Own.Order;
  Own.Returns = !isa<LambdaExpr>(S) &&
                (Own.Returns || isa<ReturnStmt, GotoStmt, CXXThrowExpr>(S));
  Own.Breaks =
      !isLoop(S) && !isa<SwitchStmt>(S) && (Own.Breaks || isa<BreakStmt>(S));
  Own.Continues = !isLoop(S) && (Own.Continues || isa<ContinueStmt>(S));
  if (const auto Outer = Nodes.find(Parent); Outer != Nodes.end()) {
    Outer->second.Returns |= Own.Returns;
    Outer->second.Breaks |= Own.Breaks;
    Outer->second.Continues |= Own.Continues;
    Outer->second.Skips |= Own.Skips;
    Outer->second.FirstJump = std::min(Outer->second.FirstJump, Own.FirstJump);
  }
}

bool CodeMap::mayEndEarly(const Stmt *Loop) const {
  return llvm::any_of(Loop->children(), [&](const Stmt *Part) {
    return Nodes.lookup(Part).Returns || Nodes.lookup(Part).Breaks;
  });
}

bool CodeMap::isWithin(const Stmt *S, const Stmt *Outer) const {
  const Node Around = Nodes.lookup(Outer);
  const unsigned Order = order(S);
  return Order != 0 && Around.First <= Order && Order <= Around.Order;
}

const Expr *CodeMap::storeTo(const Expr *Ref) const {
  const Stmt *Operand = Ref;
  while (isa_and_present<ParenExpr>(parent(Operand)))
    Operand = parent(Operand);
  const auto *Store = dyn_cast_if_present<Expr>(parent(Operand));
  Operation Op = asOperation(Store);
  return Op.assigns() && Op.Left == Operand ? Store : nullptr;
}

Diagnosis &Search::warn(SourceLocation Where, StringRef Name,
                        const Twine &Message) const {
  return Found.emplace_back(
      Diagnosis{spotOf(Where, File.SM), Name.str(), Message.str()});
}

const Construct *Search::constructAround(const Stmt *S) const {
  while ((S = Map.parent(S)))
    if (const Construct *C = Plans.Tree.find(S))
      return C;
  return nullptr;
}

bool Search::isDeferred(const Stmt *S, const Construct &C) const {
  while (S && S != C.Marker && !isa<LambdaExpr>(S))
    S = Map.parent(S);
  return S != C.Marker;
}

std::string calleeName(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  const Expr *Callee =
      Call ? Call->getCallee()->IgnoreParenImpCasts() : nullptr;
  if (const auto *Overloads = dyn_cast_if_present<OverloadExpr>(Callee))
    return Overloads->getName().getAsString();
  if (const auto *Member =
          dyn_cast_if_present<CXXDependentScopeMemberExpr>(Callee))
    return Member->getMember().getAsString();
  const FunctionDecl *Function = Call ? Call->getDirectCallee() : nullptr;
  return Function ? Function->getNameAsString() : "";
}

std::string sharersOf(const Construct &Team) {
  return Team.is(Leaf::Taskloop)                            ? "tasks"
         : Team.Dir->isOpenACC()                            ? "gangs"
         : Team.is(Leaf::Teams) && !Team.is(Leaf::Parallel) ? "teams"
                                                            : "threads";
}

bool isPlainScalar(QualType T) {
  T = T.getCanonicalType();
  return !T.isVolatileQualified() &&
         (T->isScalarType() || isa<TemplateTypeParmType, DependentNameType>(T));
}

static void searchFrom(const Search &S, const Construct &C) {
  // The loops of `kernels` have had the dependence analysis.
  if (!C.Body || C.is(Leaf::Kernels))
    return;
  findRaces(S, C);
  findLostUpdates(S, C);
  findUnsetReads(S, C);
  for (const Construct *Child : C.Children)
    searchFrom(S, *Child);
}

std::vector<Diagnosis> findMistakes(const ParsedFile &File,
                                    const FilePlan &Plans) {
  std::vector<Diagnosis> Found;
  findStrayPragmas(File, Found);
  llvm::DenseSet<Search::Subject> Reported;
  llvm::MapVector<const FunctionDecl *, std::vector<const Construct *>>
      ByFunction;
  for (const Construct &C : Plans.Tree.All) {
    if (!C.Marker || !C.Function || C.IsImported)
      continue;
    if (!C.Parent && C.Body)
      searchFrom({File, Plans, CodeMap(C.Marker), Found, Reported}, C);
    // A lambda in a construct may run anywhere.
    if (Search::subject(C, nullptr).first->Function == C.Function)
      ByFunction[C.Function].push_back(&C);
  }
  for (const auto &[Function, Constructs] : ByFunction)
    findConflicts({File, Plans, CodeMap(Function->getBody()), Found, Reported},
                  Constructs);
  llvm::sort(Found, [](const Diagnosis &A, const Diagnosis &B) {
    return std::tie(A.At.Where.Begin, A.Message) <
           std::tie(B.At.Where.Begin, B.Message);
  });
  return Found;
}

} // namespace depragma::check
