//===- SetBeforeUse.cpp - Scalars whose earlier value is never used -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   t = a[i];            // t is set before use
//   if (t > 0) u = t;
//   b[i] = u;            // u may be read first
//
// One walk in the order of execution keeps a stack of the variables that have
// surely been assigned. Code that may not run pops what it has pushed.
//
//===----------------------------------------------------------------------===//

#include "Walk.h"
#include "depragma/Facts/Expressions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma {
namespace {

class AssignmentFinder {
public:
  AssignmentFinder(const ConstructTree &Tree, ArrayRef<const Stmt *> Code)
      : Tree(Tree) {
    for (const Stmt *S : Code) {
      findEntries(S);
      walk(S);
    }
  }

  VariableSet MayBeReadFirst;
  llvm::SetVector<Variable> Set;

private:
  /// From where control may jump into a statement.
  enum class Entry { Nowhere, Switch, Anywhere };

  Entry findEntries(const Stmt *S) {
    if (!S)
      return Entry::Nowhere;
    Entry From = isa<LabelStmt>(S)    ? Entry::Anywhere
                 : isa<SwitchCase>(S) ? Entry::Switch
                                      : Entry::Nowhere;
    for (const Stmt *Child : S->children())
      From = std::max(From, findEntries(Child));
    if (From == Entry::Nowhere || (From == Entry::Switch && isa<SwitchStmt>(S)))
      return Entry::Nowhere;
    return Entries[S] = From;
  }

  void popTo(size_t Size) {
    while (Set.size() > Size)
      Set.pop_back();
  }

  /// Forgets the assignments that a jump into `S` would pass over.
  void enter(const Stmt *S) {
    if (const Entry From = Entries.lookup(S); From != Entry::Nowhere)
      popTo(From == Entry::Switch ? SetAtSwitch : 0);
  }

  void read(Variable V) {
    if (!Set.contains(V))
      MayBeReadFirst.insert(V);
  }

  /// For code that may not run. Returns what it sets if it does.
  std::vector<Variable> walkBranch(const Stmt *S) {
    enter(S);
    const size_t Before = Set.size();
    walk(S);
    std::vector<Variable> Added(Set.begin() + Before, Set.end());
    popTo(Before);
    return Added;
  }

  void walk(const Stmt *S) {
    if (!S)
      return;
    enter(S);
    if (const Construct *C = directiveAt(Tree, S))
      return walkConstruct(*C);
    if (Variable V = variableAt(S))
      return read(V);
    if (const auto *Pair = dyn_cast<BinaryOperator>(S);
        Pair && Pair->getOpcode() == BO_Assign)
      return walkAssignment(Pair);
    if (const auto *If = dyn_cast<IfStmt>(S);
        If && !If->getInit() && !If->getConditionVariable())
      return walkIf(If);
    // The sizes in a type are not among a node's children.
    if (isa<DeclStmt, ExplicitCastExpr, UnaryExprOrTypeTraitExpr,
            CompoundLiteralExpr, VAArgExpr>(S))
      for (const Use &U : collectUses(S, Tree).Uses)
        if (U.InExtent && U.Ref)
          read(cast<ValueDecl>(U.Decl));
    if (const auto *For = dyn_cast<ForStmt>(S)) {
      walk(For->getInit());
      enter(For);
    }
    const llvm::SaveAndRestore Outer(
        SetAtSwitch, isa<SwitchStmt>(S) ? Set.size() : SetAtSwitch);
    const bool InOrder =
        isa<CompoundStmt, ParenExpr, CastExpr, SwitchCase, LabelStmt>(S) ||
        (isa<BinaryOperator>(S) && cast<BinaryOperator>(S)->isCommaOp());
    for (const Stmt *Child : S->children())
      if (InOrder)
        walk(Child);
      else
        walkBranch(Child);
  }

  void walkAssignment(const BinaryOperator *E) {
    Variable Target = namedVariable(E->getLHS());
    // Either side of an assignment may come first.
    if (!Target || InTask)
      walkBranch(E->getLHS());
    walk(E->getRHS());
    if (Target)
      Set.insert(Target);
  }

  void walkIf(const IfStmt *If) {
    walk(If->getCond());
    enter(If);
    const VariableSet ByThen(llvm::from_range, walkBranch(If->getThen()));
    for (Variable V : walkBranch(If->getElse()))
      if (ByThen.contains(V))
        Set.insert(V);
  }

  /// A construct's assignments may be to copies, so none counts after it.
  void walkConstruct(const Construct &C) {
    using enum ClauseKind;
    const size_t Before = Set.size();
    llvm::SmallPtrSet<const Expr *, 8> NotRead;
    for (ClauseKind Kind : {Private, Lastprivate, Shared})
      NotRead.insert_range(itemsOf(C, Kind));
    for (const Expr *E : C.Resolved)
      if (E && !NotRead.contains(asWritten(E)))
        walkBranch(E);
    // The bounds of its loops use the originals.
    for (const ForStmt *For : loopsOf(C)) {
      const llvm::SaveAndRestore Counting(InTask, false);
      walk(For->getInit());
      walkBranch(For->getCond());
      walkBranch(For->getInc());
    }
    for (ClauseKind Kind : {Private, Lastprivate})
      for (const Expr *Item : itemsOf(C, Kind))
        if (Variable V = namedVariable(Item))
          Set.insert(V);
    const llvm::SaveAndRestore Outer(InTask, InTask || C.makesTasks());
    walkBranch(C.Body);
    popTo(Before);
  }

  const ConstructTree &Tree;
  llvm::DenseMap<const Stmt *, Entry> Entries;
  /// The size of `Set` where the innermost `switch` began.
  size_t SetAtSwitch = 0;
  /// A task may copy any variable that it names, and that reads it.
  bool InTask = false;
};

} // namespace

const FileFacts::Assignments &
FileFacts::assignments(ArrayRef<const Stmt *> Code) const {
  auto [Known, IsNew] = Assigned.try_emplace(Code);
  if (IsNew) {
    AssignmentFinder Found(Tree, Code);
    Known->second.MayBeReadFirst = std::move(Found.MayBeReadFirst);
    if (llvm::none_of(Code, [](const Stmt *S) {
          return anyNode(S, llvm::IsaPred<ContinueStmt, GotoStmt>);
        }))
      Known->second.AlwaysSet.insert_range(Found.Set);
  }
  return Known->second;
}

bool FileFacts::setsBeforeUse(ArrayRef<const Stmt *> Code, Variable V) const {
  return typeOf(V)->isScalarType() &&
         !assignments(Code).MayBeReadFirst.contains(V);
}

bool FileFacts::setsBeforeUse(const Construct &C, Variable V) const {
  return typeOf(V)->isScalarType() && assignsFirst(C, V);
}

bool FileFacts::assignsFirst(const Construct &C, Variable V) const {
  return !assignments(C.Body).MayBeReadFirst.contains(V) &&
         !(of(C).OutsideGraph.contains(V) &&
           llvm::is_contained(llvm::map_range(of(C).unseenUses(C.Statement),
                                              std::mem_fn(&Use::Decl)),
                              V));
}

bool FileFacts::alwaysSets(const Stmt *Body, Variable V) const {
  return assignments(Body).AlwaysSet.contains(V);
}

} // namespace depragma
