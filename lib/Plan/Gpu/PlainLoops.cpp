//===- PlainLoops.cpp - Parallel loops that name no device ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Such a loop has no data clauses, so it may be a kernel only if everything
// that it reaches can be found at the launch: its variables, and what their
// pointers lead to.
//
//===----------------------------------------------------------------------===//

#include "Plain.h"

using namespace clang;

namespace depragma::gpu {

bool isPlainLoop(const Construct &C) {
  if (C.Dir->isOpenACC() || !C.is(Leaf::For) || C.nearest(Leaf::Target))
    return false;
  const Construct *Region = C.enclosingRegion();
  if (C.Leaves.front() == Leaf::Parallel)
    return !Region;
  return C.Leaves.front() == Leaf::For &&
         (!Region || (Region->Leaves == std::vector{Leaf::Parallel} &&
                      !Region->enclosingRegion()));
}

static bool allocates(const DeclContext *Scope, const ParsedFile &File) {
  return llvm::any_of(Scope->decls(), [&](const Decl *D) {
    if (File.SM.isInSystemHeader(D->getLocation()))
      return false;
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      return allocates(cast<DeclContext>(D), File);
    const auto *Variable = dyn_cast<VarDecl>(D);
    const auto *Made = dyn_cast_if_present<CXXConstructExpr>(
        Variable ? Variable->getInit() : nullptr);
    if (!Variable || !Variable->hasInit() || Variable->isTemplated() ||
        Variable->hasConstantInitialization() ||
        !holdsPointers(Variable->getType(), File.AST))
      return false;
    // The library's containers start empty, and its strings seldom feed loops.
    const CXXRecordDecl *Class = Variable->getType()->getAsCXXRecordDecl();
    return !Class || !Class->isInStdNamespace() ||
           ((!Made || Made->getNumArgs() > 0) &&
            Class->getName() != "basic_string");
  });
}

bool globalsAllocate(const ParsedFile &File) {
  return File.isCxx() && allocates(File.AST.getTranslationUnitDecl(), File);
}

namespace {

class PlainLoopPlanner {
public:
  PlainLoopPlanner(Planning &P, const Plan &Written)
      : P(P), Written(Written), C(*P.Root), InTeam(!C.is(Leaf::Parallel)),
        Addresses(ReachedCode(C.Body), P.All.File) {}

  void run() {
    checkClauses();
    checkCode();
    if (InTeam && !P.Refused)
      checkBarriers(P);
    for (const ValueDecl *Variable : P.Inside.Used)
      if (Addresses.mayCastAndStore(Variable))
        P.Inside.Escaped.insert(Variable);
    const auto *Method = dyn_cast<CXXMethodDecl>(C.OuterFunction);
    bool HasThis = !Written.Outline.This.empty() && Method;
    if (HasThis) {
      QualType T = Method->getFunctionObjectParameterType();
      P.InRegion->Arguments.push_back({nullptr, nullptr,
                                       isReadOnly(T) && !Addresses.DropsConst
                                           ? Passing::CopyIn
                                           : Passing::CopyInOut});
    }
    for (const ValueDecl *Variable : P.Inside.Used) {
      const ValueDecl *Own = asInTemplate(Written, Variable);
      if (Own && !P.Refused && !P.Inside.Declared.contains(Variable) &&
          !isConstant(Variable) &&
          !(HasThis && isa<FieldDecl>(Variable) && !Written.findPrivate(Own)))
        add({Variable, Own}, HasThis);
    }
    checkExit();
    if (!P.Refused)
      checkThreads(P);
    P.InRegion->Synchronises = synchronises(P, C.Body);
    P.InRegion->NeedsState = P.InRegion->LogBytes > 0 ||
                             llvm::any_of(P.Gathered, [](const Carried &Each) {
                               return Each.Is != Carried::Kind::Sums;
                             });
  }

private:
  void refuse(const Twine &Why) { P.Refused.add(C.Dir->Location, Why); }

  void checkClauses() {
    for (const Construct *Holder : {&C, C.enclosingRegion()})
      for (ClauseKind Kind : {ClauseKind::NumThreads, ClauseKind::ProcBind})
        if (const Clause *Each = Holder ? Holder->Dir->find(Kind) : nullptr)
          P.Refused.add(Each->Location,
                        "its '" + Each->Name +
                            "' is about threads; leave that to the "
                            "environment's OMP_ variables");
    for (const Clause &Each : C.Dir->clauses(ClauseKind::If))
      if (C[Each.Value]->HasSideEffects(P.ast()))
        P.Refused.add(Each.Location, "its 'if' may have side effects; put the "
                                     "value in a variable first");
    if (const auto &Threads = Written.get<ir::Workshare>()->Threads;
        Threads && Threads->Kind == ScheduleKind::Runtime)
      refuse("its schedule is chosen at run time; name one, or none");
    if (InTeam && Written.InRoutine)
      refuse("its function is a device's routine too");
  }

  void checkCode() {
    const Effects::Facts &Does = P.Inside.All;
    if (Does.AsksThread || Does.AsksTeam)
      refuse("it asks about its threads; use private variables and reductions "
             "instead");
    if (Does.AsksDevice)
      refuse("it depends on the device that runs it");
    if (const CallExpr *Call = Does.Opaque) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      bool IsUsers = Callee && !Callee->getBuiltinID() && !Callee->hasBody() &&
                     !P.All.File.SM.isInSystemHeader(Callee->getLocation());
      P.Refused.add(Call->getBeginLoc(),
                    "it calls " +
                        (Callee ? quoted(Callee) : "through a pointer") +
                        (IsUsers ? "; define that in this file or a header"
                                 : "; move the call out of the loop"));
    }
    for (const Construct *Child : C.Children)
      if (!Child->runsAlone() && !Child->is(Leaf::Atomic))
        P.Refused.add(Child->Dir->Location,
                      "it has " + Child->Dir->quoted() +
                          " inside it; only 'simd' and 'atomic' may be there");
    if (const Expr *Cast = Does.Reinterprets)
      P.Refused.add(Cast->getExprLoc(),
                    "it may reach memory that its types do not show; keep "
                    "pointers in variables of their own types");
  }

  /// A kernel's thread that has left cannot take part in a reduction.
  void checkExit() {
    bool Exits = ReachedCode(C.Body).any([&](const Stmt *S) {
      return P.All.Deferred.lookup(dyn_cast<CallExpr>(S)).Exits;
    });
    if (Exits && (has(C, ClauseKind::Reduction) || !P.OwnResults.empty()))
      refuse("it calls 'exit' and has a reduction; set a flag instead");
  }

  /// For a variable of which each thread of the CPU's team has its own. Returns
  /// whether the kernel needs thread 0's.
  bool addThreadsOwn(const ValueDecl *Variable) {
    if (P.OwnResults.contains(Variable))
      return true;
    if (std::optional<Private> Scratch = asScratch(P, Variable)) {
      P.OwnCopies.push_back(*Scratch);
      return false;
    }
    if (P.Inside.changes(Variable) && !planCarried(P, Variable))
      refuse("each thread's own " + quoted(Variable) +
             " may pass a value into or out of an iteration; declare it in "
             "the loop, or give it a 'reduction' clause");
    return true;
  }

  /// Whether an iteration may use what an earlier one has left in a copy that
  /// starts with a value.
  bool passesValueOn(const PrivateCopy &Copy, const ValueDecl *Variable) const {
    const CXXRecordDecl *Class =
        typeOf(Variable)->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const bool IsConstructed = Class &&
                               !Class->hasTrivialDefaultConstructor() &&
                               !Copy.Reduces && !Copy.IsCounter;
    if (!(Copy.First || IsConstructed) || !P.Inside.changes(Variable))
      return false;
    const Stmt *Body = bodyOf(P.Plans[C]);
    if (!Class)
      return !P.Plans.Facts.setsBeforeUse(Body, Variable);
    for (const Stmt *S : statementsOf(Body))
      if (unsigned Count = mentions(S, Variable)) {
        const auto *E = dyn_cast<Expr>(S);
        const auto *Call =
            E ? dyn_cast<CallExpr>(E->IgnoreImplicit()) : nullptr;
        Operation Store = asOperation(Call);
        return Count > 1 || !Store.isBinary(OO_Equal) ||
               namedVariable(Store.Left) != Variable ||
               !Call->getDirectCallee()->isTrivial();
      }
    return false;
  }

  void add(Argument Given, bool HasThis) {
    const auto *Variable = cast<ValueDecl>(Given.Variable);
    const PrivateCopy *Copy = Written.findPrivate(Given.Written);
    QualType T = typeOf(Variable);
    std::string Name = quoted(Variable);
    if (P.Plans.isThreadprivate(Variable))
      return refuse(Name + " is threadprivate; make it private to the loop");
    const Construct *Region = C.enclosingRegion();
    if (InTeam && HasThis && isa<FieldDecl>(Variable) && Region &&
        P.Plans[*Region].findPrivate(Variable))
      return refuse("it uses 'this', and a private copy of " + Name);
    if (Copy && Copy->First && Copy->Last)
      return refuse(Name + " is both firstprivate and lastprivate");
    if (Copy && passesValueOn(*Copy, Variable))
      return refuse(Name + " may pass from one iteration to the next; set it "
                           "at the start of each");
    if (Copy && Copy->Reduces &&
        holdsPointers(Copy->isPointee() ? T->getPointeeType() : T, P.ast()))
      return refuse("its reduction of " + Name + " may use pointers");
    if (Copy ? !Copy->needsOriginal() && !Copy->ByValue && !Copy->First
             : InTeam && isThreadsOwn(P.Plans, C, Variable) &&
                   !addThreadsOwn(Variable)) {
      Given.How = Passing::Nothing;
      if (T->isVariablyModifiedType())
        P.InRegion->Arguments.push_back(std::move(Given));
      return;
    }
    bool Changes = Copy ? Copy->Last || (Copy->Reduces && !Copy->isPointee())
                        : P.Inside.changes(Variable);
    const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
    const auto *Object = dyn_cast<VarDecl>(Variable);
    if (Class && Class->isLambda() &&
        (Changes || !T.isTriviallyCopyableType(P.ast())))
      return refuse(Name + " is a lambda that cannot be copied; capture by "
                           "reference");
    if (isVariableArray(T))
      return refuse(Name + " varies in length, and is on the stack; allocate "
                           "it with 'malloc'");
    if (InTeam && Changes && Object && Object->getStorageClass() == SC_Register)
      return refuse(Name + " has no address; remove 'register'");
    if (!T->isScalarType() || Changes || T.isVolatileQualified() ||
        (!Copy && !T->isPointerType() && Addresses.mayCompare(Variable)))
      Given.How = Changes ? Passing::CopyInOut : Passing::CopyIn;
    else
      Given.How = T->isPointerType() ? Passing::Pointer : Passing::Value;
    Given.OfPointee =
        Given.How == Passing::Pointer && Copy && Copy->isPointee();
    P.InRegion->Arguments.push_back(std::move(Given));
  }

  Planning &P;
  const Plan &Written;
  const Construct &C;
  /// Whether it is a worksharing loop, and no `parallel for`.
  bool InTeam;
  const AddressUses Addresses;
};

} // namespace

void planPlainArguments(Planning &P, const Plan &Written) {
  PlainLoopPlanner(P, Written).run();
}

} // namespace depragma::gpu
