//===- Statements.cpp - The walk over statements --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Walker.h"
#include "depragma/Facts/Expressions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma::dependence {

Walker::State Walker::save(const Stmt *S) const {
  State Saved;
  for (Variable V : writtenIn(S, Around.Tree))
    Saved[V] = Now.lookup(V);
  return Saved;
}

void Walker::restore(const State &Saved) {
  for (const auto &[V, Old] : Saved)
    Now[V] = Old;
}

void Walker::forget(const VariableSet &Variables) {
  for (Variable V : Variables)
    Now[V].Known.reset();
}

Walker::Walker(const Surroundings &Around, ArrayRef<Variable> Private,
               Iteration &Result)
    : Around(Around), AST(Around.File.AST), Result(Result),
      Symbols(Result.Symbols), Private(llvm::from_range, Private) {
  Result.Symbols.IsCxx = Around.File.isCxx();
}

void Walker::stop(const Twine &Reason, SourceLocation Where) {
  if (!Result.Obstacle)
    Result.Obstacle = {Reason.str(), Where};
}

void Walker::stopAtUnknown(const Stmt *S) {
  StringRef What = "code that the analysis does not follow";
  if (isa<ReturnStmt>(S))
    What = "a 'return'";
  else if (isa<GotoStmt, IndirectGotoStmt>(S))
    What = "a 'goto'";
  else if (isa<LabelStmt, SwitchCase>(S))
    What = "a label";
  else if (isa<CXXThrowExpr>(S))
    What = "a 'throw'";
  else if (isa<AsmStmt>(S))
    What = "an 'asm' statement";
  stop("it contains " + What, S->getBeginLoc());
}

/// Whether `S` has a `break` or `continue` for the loop whose body it is.
static bool jumps(const Stmt *S) {
  if (!S || isa<ForStmt, WhileStmt, DoStmt, Expr>(S))
    return false;
  return isa<BreakStmt, ContinueStmt>(S) || llvm::any_of(S->children(), jumps);
}

/// The first clause runs before the loop, and sees the values from there. Each
/// thread evaluates it, so the loop must not change what it reads.
void Walker::walkFirstClause(const ForStmt *For, const VariableSet &Changed) {
  Written = writtenIn(For->getInit(), Around.Tree);
  walk(For->getInit());
  forEachNode(For->getInit(), Around.Tree, [&](const Stmt *S) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(S);
    Variable V = Cast ? namedVariable(Cast) : nullptr;
    if (V && (Changed.contains(V) || Written.contains(V)))
      stop("it starts from " + quoted(V) + ", which it sets", S->getBeginLoc());
  });
}

void Walker::run() {
  const auto *For = dyn_cast<ForStmt>(Around.Loop);
  SourceLocation Where = Around.Loop->getBeginLoc();
  if (!For)
    return stop("it is not a 'for' loop with a counter", Where);
  if (hasSkippedText(For, Around.File))
    return stop("the preprocessor skips a part of it, which another build may "
                "compile",
                Where);

  if (changesMacros(For, Around.File))
    return stop("it changes a macro", Where);
  // A second copy of the text would take other numbers. In C they are written
  // out before the text is moved.
  if (Around.File.isCxx() && advancesCounter(For, Around.File))
    return stop("it takes a number from '__COUNTER__'", Where);

  VariableSet Changed = writtenIn(For->getBody(), Around.Tree);
  walkFirstClause(For, Changed);
  Written.insert_range(Changed);
  const LoopRange *Range = readHeader(For, Changed);
  if (!Range ||
      llvm::count_if(Now.values(), std::mem_fn(&Scalar::IsAssigned)) != 1 ||
      llvm::any_of(Result.Accesses, [](const Access &A) { return A.Writes; }))
    return stop("it does not have one integer counter with a fixed bound and "
                "step",
                Where);
  Loops.push_back(Range);
  for (Access &A : Result.Accesses) {
    A.Loops = Loops;
    A.Certain = false;
  }

  JumpTargets.push_back({For, State()});
  walk(For->getBody());
  for (auto &[V, Use] : Result.Scalars) {
    Use.AssignedAtEnd =
        Now[V].IsAssigned && (!Continues || AssignedAtContinues.contains(V));
    if (Around.isExposed(V))
      Result.Accesses.push_back({.To = placeOf(V, Use.FirstWrite),
                                 .Loops = Loops,
                                 .Where = Use.FirstWrite,
                                 .Writes = true,
                                 .ByRole = true});
  }
}

void Walker::walk(const Stmt *S) {
  if (!S || Result.Obstacle || isa<NullStmt>(S))
    return;
  if (const Construct *C = directiveAt(Around.Tree, S)) {
    walkConstruct(*C);
  } else if (const auto *E = dyn_cast<Expr>(S)) {
    value(E);
  } else if (isa<CompoundStmt, AttributedStmt>(S)) {
    for (const Stmt *Child : S->children())
      walk(Child);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      declare(D);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    walk(If->getInit());
    walk(If->getConditionVariableDeclStmt());
    walk(If->getCond());
    branch(
        If, If->getCond(), [&] { walk(If->getThen()); },
        [&] { walk(If->getElse()); });
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    walkInnerFor(For);
  } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
    walkRepeated(S, {While->getConditionVariableDeclStmt(), While->getCond(),
                     While->getBody()});
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    walkRepeated(S, {Do->getBody(), Do->getCond()});
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    walk(Switch->getInit());
    walk(Switch->getConditionVariableDeclStmt());
    walk(Switch->getCond());
    walkRepeated(S, {Switch->getBody()});
  } else if (const auto *Label = dyn_cast<SwitchCase>(S);
             Label && isa<SwitchStmt>(JumpTargets.back().Statement)) {
    restore(JumpTargets.back().AtLabel);
    walk(Label->getSubStmt());
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    walkJump(S);
  } else {
    stopAtUnknown(S);
  }
}

void Walker::branch(const Stmt *S, const Expr *Test,
                    llvm::function_ref<void()> Then,
                    llvm::function_ref<void()> Else) {
  if (Surveys)
    return surveyBranch(S, Test, Then, Else);
  const unsigned EarlierContinues = Continues;
  const bool WasCertain = std::exchange(Certain, false);
  walkBoth(S, Then, Else);
  Certain = WasCertain && Continues == EarlierContinues;
}

void Walker::walkBoth(const Stmt *S, llvm::function_ref<void()> Then,
                      llvm::function_ref<void()> Else) {
  State Other = save(S);
  Then();
  for (auto &[V, Before] : Other)
    std::swap(Now[V], Before);
  Else();
  for (const auto &[V, AfterThen] : Other) {
    if (Now[V].Known != AfterThen.Known)
      Now[V].Known.reset();
    Now[V].IsAssigned &= AfterThen.IsAssigned;
  }
}

void Walker::walkConstruct(const Construct &C) {
  if (C.Dir->Name == "cache")
    return walk(C.Body);
  if (Surveys)
    return surveyConstruct(C);
  if (C.Dir->AppliesTo != Association::Loop ||
      C.Dir->find(ClauseKind::Firstprivate) || C.Dir->find(ClauseKind::Linear))
    return stop("it contains " + C.Dir->quoted(), C.Dir->Location);
  std::vector<Variable> Copied = privateCounters(C);
  for (const Expr *Item : itemsOf(C, ClauseKind::Private))
    if (Variable V = namedVariable(Item))
      Copied.push_back(V);
  const size_t Outer = Private.size();
  Private.insert_range(Copied);
  State After;
  for (Variable V : Copied)
    After[V].IsAssigned = Now[V].IsAssigned;
  restore(After);
  walk(C.Body);
  restore(After);
  while (Private.size() > Outer)
    Private.pop_back();
}

void Walker::walkJump(const Stmt *S) {
  if (cast<LoopControlStmt>(S)->hasLabelTarget())
    return stopAtUnknown(S);
  if (isa<BreakStmt>(S)) {
    if (JumpTargets.size() == 1)
      stop("a 'break' may end it early", S->getBeginLoc());
  } else if (llvm::all_of(llvm::drop_begin(JumpTargets),
                          [](const JumpTarget &E) {
                            return isa<SwitchStmt>(E.Statement);
                          })) {
    if (Continues++ == 0)
      AssignedAtContinues.insert_range(Result.Scalars.keys());
    for (Variable V : llvm::make_early_inc_range(AssignedAtContinues))
      if (!Now[V].IsAssigned)
        AssignedAtContinues.erase(V);
    Certain = false;
  }
}

/// The parts of `S` run any number of times, and each may be cut short.
void Walker::walkRepeated(const Stmt *S, ArrayRef<const Stmt *> Parts) {
  forget(writtenIn(S, Around.Tree));
  const State Before = save(S);
  const unsigned EarlierContinues = Continues;
  const bool WasCertain = std::exchange(Certain, false);
  JumpTargets.push_back({S, Before});
  for (const Stmt *Part : Parts) {
    walk(Part);
    if (jumps(Part))
      restore(Before);
  }
  JumpTargets.pop_back();
  restore(Before);
  Certain = WasCertain && Continues == EarlierContinues;
}

void Walker::walkInnerFor(const ForStmt *For) {
  walk(For->getInit());
  VariableSet Changed = writtenIn(For->getBody(), Around.Tree);
  State Before = save(For);
  const LoopRange *Range = readHeader(For, Changed);
  // A `break` can end a loop whose unsigned bound has wrapped around.
  if (!Range || (jumps(For->getBody()) &&
                 cast<BinaryOperator>(For->getCond()->IgnoreParenImpCasts())
                     ->getLHS()
                     ->getType()
                     ->isUnsignedIntegerType())) {
    restore(Before);
    return walkRepeated(For, {For->getConditionVariableDeclStmt(),
                              For->getCond(), For->getBody(), For->getInc()});
  }
  const Variable Counter = namedVariable(asOperation(For->getInc()).Left);
  Before = save(For);
  Before[Counter].Known.reset();
  llvm::SaveAndRestore Reached(Certain, Certain && !jumps(For->getBody()));
  Loops.push_back(Range);
  JumpTargets.push_back({For, State()});
  walk(For->getBody());
  JumpTargets.pop_back();
  Loops.pop_back();
  restore(Before);
}

void Walker::declare(const Decl *D) {
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(D);
      Alias && Alias->getUnderlyingType()->isVariablyModifiedType())
    return stop("it declares the variable-length type " + quoted(Alias),
                D->getLocation());
  const auto *V = dyn_cast<VarDecl>(D);
  if (!V)
    return;
  if (isFixedConstant(V)) {
    // A second copy of the loop's text would declare a second object.
    if (!Surveys && V->isStaticLocal() &&
        llvm::any_of(collectUses(Around.Loop).Uses,
                     [&](const Use &U) { return U.Decl == V && U.Exposes; }))
      stop("it declares the static " + quoted(V) + " and uses its address",
           V->getLocation());
    return;
  }
  QualType T = V->getType();
  if (T->isDependentType())
    return stop("the type of " + quoted(V) + " depends on a template parameter",
                V->getLocation());
  if (!V->hasLocalStorage() || isa<DecompositionDecl>(V) ||
      T->isVariablyModifiedType() || T.isDestructedType() ||
      V->hasAttr<CleanupAttr>())
    return stop("it declares " + quoted(V) + ", which is not a plain local",
                V->getLocation());
  Declared.insert(V);
  Now.erase(V);
  if (!V->hasInit())
    return;
  if (T->isReferenceType()) {
    Place Bound = place(V->getInit());
    References[V] = Bound;
    return;
  }
  Value Initial = value(V->getInit());
  Now[V].IsAssigned = true;
  if (T->isScalarType() && !Around.isExposed(V))
    Now[V].Known = Initial;
}

} // namespace depragma::dependence
