//===- Build.cpp - From clauses to operations -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each leaf of a construct becomes at most two operations, made from the
// clauses that apply to it. The passes and the printers read only these
// operations. The planner of kernels, in Plan/Gpu, also reads clauses.
//
//===----------------------------------------------------------------------===//

#include "Build.h"

using namespace clang;

namespace depragma {

namespace build {

std::vector<ir::Dependence> dependences(const Directive &D) {
  std::vector<ir::Dependence> All;
  for (const Clause &Each : D.clauses(ClauseKind::Depend))
    All.push_back({Each.as<DependenceKind>(), Each.Items, Each.Iterators,
                   Each.has(Modifier::OmpAllMemory)});
  return All;
}

namespace {

class OperationBuilder {
public:
  OperationBuilder(const FilePlan &Plans, const ParsedFile &File, const Plan &P,
                   const Clause *DefaultOrder)
      : Plans(Plans), File(File), P(P), C(*P.Of), D(*C.Dir),
        DefaultOrder(DefaultOrder) {}

  std::vector<ir::Operation> run() {
    for (Leaf Each : C.Leaves)
      add(Each);
    return std::move(All);
  }

private:
  void add(ir::Operation New) { All.push_back(std::move(New)); }

  void add(Leaf Part) {
    using Action = ir::Map::Action;
    switch (Part) {
    case Leaf::Target:
    case Leaf::Teams:
      if (Part != C.Leaves.front())
        return;
      add(map(P, Action::Region));
      return add(launch(P, Plans.Facts));
    case Leaf::Parallel:
      return add(fork());
    case Leaf::Distribute:
    case Leaf::For:
      // One operation divides the loop at both levels.
      if (Part == Leaf::Distribute && C.is(Leaf::For))
        return;
      return add(workshare(P, Plans));
    case Leaf::Taskloop:
      add(task());
      return add(workshare(P, Plans));
    case Leaf::Simd:
      return add(simd(P, File));
    case Leaf::InOrder:
      return add(ir::Sequential());
    case Leaf::Scan:
      return add(ir::Scan{D.find(ClauseKind::ScanList)->as<ScanKind>()});
    case Leaf::Sections:
      return add(ir::Sections());
    case Leaf::Section:
      return add(ir::Section());
    case Leaf::Single:
      return add(ir::Single());
    case Leaf::Masked:
      return add(ir::Masked{value(ClauseKind::Filter)});
    case Leaf::Barrier:
      return add(ir::Barrier());
    case Leaf::Critical:
      return add(ir::Critical{argument() ? argument()->Identifier : ""});
    case Leaf::Ordered:
      if (!C.Body)
        return add(doacross());
      if (!D.find(ClauseKind::Simd) || D.find(ClauseKind::Threads))
        return add(ir::Ordered());
      // A loop with `ordered simd` in its text runs one lane at a time.
      if (const Construct *Loop = C.nearest(Leaf::Simd);
          !Loop || Loop->Function != C.Function)
        add(ir::Ordered{/*OnlyLanes=*/true});
      return;
    case Leaf::Atomic:
      return add(atomic());
    case Leaf::Flush:
      // A flush of some variables may be one of all.
      return add(ir::Flush{orderOr(Ordering::SeqCst)});
    case Leaf::Cancel:
    case Leaf::CancellationPoint:
      return add(cancel());
    case Leaf::Task:
      return add(task());
    case Leaf::Taskgroup:
      // A `taskgraph` is never replayed, so it is its statement in a taskgroup.
      return add(ir::Taskgroup{!D.find(ClauseKind::Nogroup)});
    case Leaf::Taskwait:
      return add(
          ir::Taskwait{dependences(D), D.find(ClauseKind::Nowait) != nullptr});
    case Leaf::Taskyield:
      return add(ir::Taskyield());
    case Leaf::Depobj:
      return add(depobj());
    case Leaf::Data:
    case Leaf::HostData:
      return add(map(P, Action::Region));
    case Leaf::EnterData:
      return add(map(P, Action::Enter));
    case Leaf::ExitData:
      return add(map(P, Action::Exit));
    case Leaf::Update:
    case Leaf::Wait:
      return add(map(P, Action::Update));
    case Leaf::Declare:
      return add(map(P, Action::Declare));
    case Leaf::DeviceControl:
      return add(deviceControl(D));
    case Leaf::DeclareReduction:
      return add(declareReduction());
    case Leaf::DeclareSimd:
      return add(ir::DeclareSimd{argument()->Verbatim});
    case Leaf::Threadprivate:
      return add(ir::Threadprivate());
    case Leaf::Requires:
      // Every device meets the other requirements.
      if (needsSharedMemory(D))
        add(ir::RequireSharedMemory());
      return;
    case Leaf::Error:
      return add(ir::Report{D.find(ErrorSeverity::Warning)
                                ? ErrorSeverity::Warning
                                : ErrorSeverity::Fatal,
                            value(ClauseKind::Message)});
    // These only shape the data environment, or other nodes.
    case Leaf::Allocate:
    case Leaf::Cache:
    case Leaf::DeclareMapper:
    case Leaf::DeclareVariant:
    case Leaf::Kernels:
    case Leaf::Routine:
    case Leaf::Scope:
      return;
    case Leaf::Dispatch:
    case Leaf::Loop:
    case Leaf::Metadirective:
    case Leaf::Remark:
    case Leaf::Transform:
      llvm_unreachable("earlier steps replace this leaf");
    }
  }

  Expression value(ClauseKind Kind) const { return valueOf(D.find(Kind)); }
  const Clause *argument() const { return D.find(ClauseKind::Argument); }

  ir::Fork fork() const {
    const Clause *If = D.find(Leaf::Parallel, ClauseKind::If);
    ir::Fork New;
    New.Threads = value(ClauseKind::NumThreads);
    New.If = valueOf(If);
    New.SharesCondition = If && If->appliesTo(Leaf::Target);
    if (const Clause *Bind = D.find(ClauseKind::ProcBind))
      New.Affinity = Bind->is(ThreadAffinity::Master)
                         ? ThreadAffinity::Primary
                         : Bind->as<ThreadAffinity>();
    New.EvaluatesFirst =
        C.Leaves.front() == Leaf::Parallel && D.findIf([&](const Clause &Each) {
          return (Each.Kind == ClauseKind::If ||
                  Each.Kind == ClauseKind::NumThreads) &&
                 C[Each.Value]->HasSideEffects(
                     File.AST, /*IncludePossibleEffects=*/false);
        });
    New.IsCancellable = P.IsCancellable && C.Leaves.back() == Leaf::Parallel;
    New.IsAutomatic = P.Proof.has_value();
    New.OneThread = P.OneThread;
    if (P.hasSerialBranch()) {
      New.Guard = {P.MayBeShort, P.Proof->Check, {}};
      for (const ScalarRole &Role : P.Proof->Scalars)
        if (Role.MayBeAliased)
          New.Guard->Aliased.push_back(Role.Variable);
    }
    return New;
  }

  ir::Task task() const {
    const Clause *Nowait = D.find(ClauseKind::Nowait);
    const Clause *Detach = D.find(ClauseKind::Detach);
    // Only an instantiation could tell which of the variables of unknown kind
    // the task of a `target` would have to copy.
    auto IsUnknown = [](const Capture &Each) {
      return Each.Arrives == Transfer::ByType;
    };
    return {
        D.isTargetTask() &&
            (!Nowait || llvm::any_of(P.Children.front()->Captures, IsUnknown)),
        valueOf(D.isTargetTask() ? Nowait
                                 : D.find(C.Leaves.front(), ClauseKind::If)),
        value(ClauseKind::Final),
        D.find(ClauseKind::Nogroup) != nullptr,
        dependences(D),
        Detach ? &Detach->Items.front() : nullptr,
        D.isTargetTask()};
  }

  Ordering orderOr(Ordering Default) const {
    const Clause *Given = D.find(ClauseKind::MemoryOrder);
    return Given ? Given->as<Ordering>() : Default;
  }

  /// OpenMP 5.2, section 15.8.4.
  Ordering defaultOrder(const AtomicForm &Form) const {
    if (!DefaultOrder || D.isOpenACC())
      return Ordering::Relaxed;
    if (!DefaultOrder->is(Ordering::AcqRel))
      return DefaultOrder->as<Ordering>();
    if (Form.Does == AtomicForm::Action::Read)
      return Ordering::Acquire;
    return Form.Captures == AtomicForm::Capture::Nothing ? Ordering::Release
                                                         : Ordering::AcqRel;
  }

  ir::Atomic atomic() const {
    const AtomicForm &Form = *P.Atomic;
    const Clause *Fail = D.find(ClauseKind::Fail);
    // One order serves both outcomes of a comparison, so take one that is
    // strong enough for either.
    return {Form,
            Fail && !Fail->is(Ordering::Relaxed) ? Ordering::SeqCst
                                                 : orderOr(defaultOrder(Form)),
            !Form.HasAddress};
  }

  ir::Doacross doacross() const {
    ir::Doacross New{Plans.nodeOf(C.nearest(Leaf::For)), {}};
    for (const Clause &Each : D.clauses(ClauseKind::Doacross))
      New.Iterations.push_back({Each.as<DoacrossKind>(), argumentsOf(&Each)});
    return New;
  }

  ir::Cancel cancel() const {
    return {argument()->as<CancelKind>(), C.is(Leaf::CancellationPoint),
            value(ClauseKind::If), Plans.nodeOf(C.parentPastAllocate())};
  }

  ir::Depobj depobj() const {
    ir::Depobj New{&argument()->Items.front(), std::nullopt};
    if (D.find(ClauseKind::Depend))
      New.Value = dependences(D).front();
    else if (const Clause *Update = D.find(ClauseKind::Update))
      New.Value = {Update->as<DependenceKind>(), {}, {}};
    return New;
  }

  ir::DeclareReduction declareReduction() const {
    ir::DeclareReduction New;
    for (const DeclaredReduction &Each : Plans.Reductions.declared())
      if (Each.Declaration == &C)
        New.Reductions.push_back(&Each);
    return New;
  }

  const FilePlan &Plans;
  const ParsedFile &File;
  const Plan &P;
  const Construct &C;
  const Directive &D;
  /// The unit's `atomic_default_mem_order`, or null.
  const Clause *DefaultOrder;
  std::vector<ir::Operation> All;
};

} // namespace
} // namespace build

void buildNodes(FilePlan &Plans, const ParsedFile &File) {
  const ConstructTree &Tree = Plans.Tree;
  const Clause *DefaultOrder = nullptr;
  for (const Construct &C :
       llvm::concat<const Construct>(Tree.All, Tree.Imported))
    if (const Clause *Required = C.Dir->find(ClauseKind::DefaultOrder))
      DefaultOrder = Required;
  // The `simd` loops that are not vectorised, and whether each is divided.
  llvm::DenseMap<const Stmt *, bool> OneLane;
  for (const Construct &C : Tree.All) {
    Plan &P = Plans[C];
    P.Operations = build::OperationBuilder(Plans, File, P, DefaultOrder).run();
    Plans.Nodes.push_back(&P);
    if (P.is<ir::Simd>() && !P.get<ir::Simd>()->Vectorises)
      OneLane[C.Body] = P.is<ir::Workshare>();
    if (P.Site)
      Plans.BySite[P.Site] = &P;
  }
  for (LoopDecision &Each : Plans.Decisions)
    if (OneLane.contains(Each.Loop) &&
        StringRef(Each.Outcome).ends_with("is vectorised"))
      Each = {Each.Loop,
              OneLane[Each.Loop] ? "runs in parallel" : "runs in order",
              "its lanes share what the real compiler's 'simd' cannot see"};
  Plans.Only = Tree.Only;
  build::placeBarriers(Plans);
  assertInvariants(Plans);
}

} // namespace depragma
