//===- Planning.h - The steps of planning for a GPU -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   Program.cpp     which regions and routines to try, and the verdict on each
//   Instances.cpp   a plan for each instantiation, where every type is known
//   Arguments.cpp   how each variable from outside gets to the GPU
//   Plain.h         the same for a loop that names no device
//   Split.cpp       the region as kernels, and loops around them on the host
//   Mappings.cpp    which threads divide each loop
//   Tiles.cpp       which operands and arrays go through shared memory, with
//                   Strides.cpp and Tallies.cpp
//   Indices.cpp     which subscripts need no division, or allow wide loads
//   Execution.cpp   who runs the code between loops, and where variables are
//   Schedules.cpp   chunks, teams and barriers
//   Shapes.cpp      the grid and blocks of each launch
//   Legality.h      whether a GPU can run all that the kernels reach
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_PLAN_GPU_PLANNING_H
#define DEPRAGMA_LIB_PLAN_GPU_PLANNING_H

#include "Effects.h"
#include "llvm/Support/SaveAndRestore.h"

namespace depragma::gpu {

/// A call that a kernel leaves to the host, by calling `Name` with its
/// arguments from `First` on.
struct DeferredCall {
  std::string Name;
  unsigned First = 0;
  bool Exits = false;
};

/// What the regions of one file share.
class Planner {
public:
  Planner(const ParsedFile &File, const FilePlan &Plans)
      : File(File), Plans(Plans) {}

  /// Each directive of the unit, with each function that holds it once every
  /// type is known.
  using Holders = llvm::SetVector<
      std::pair<const Directive *, const clang::FunctionDecl *>>;
  const Holders &holders();
  /// What the unit has that a call may pick at run time.
  struct Candidates {
    /// The functions whose addresses may be taken.
    llvm::SetVector<const clang::FunctionDecl *> Functions;
    /// The conversions of lambdas to pointers.
    std::vector<const clang::CXXConversionDecl *> Converted;
    /// The classes with virtual functions.
    llvm::SetVector<const clang::CXXRecordDecl *> Classes;
    /// The calls of each function that other files cannot name.
    llvm::DenseMap<const clang::FunctionDecl *,
                   std::vector<const clang::CallExpr *>>
        Calls;
  };
  const Candidates &candidates();
  /// The functions that hold `C`.
  std::vector<const clang::FunctionDecl *> instancesOf(const Construct &C);
  /// The plans of the constructs in `Function`. Null if there can be none.
  const FilePlan *plansFor(const clang::FunctionDecl *Function);
  /// The `routine` or `declare target` that names `Function`, if any.
  const Directive *routineOf(const clang::FunctionDecl *Function) const;

  /// Fills in `R`, for a `target` region or a plain parallel loop. Returns what
  /// became of its loops.
  std::vector<LoopDecision> planRegion(const Construct &C, Region &R);
  /// For a function that one thread calls.
  const DeviceFunction &planRoutine(const clang::FunctionDecl *Function,
                                    Refusal &Refused);
  /// For a routine that a whole `Group` calls. Null if that would gain nothing.
  const DeviceFunction *planCollective(const clang::FunctionDecl *Function,
                                       Level Group);

  const ParsedFile &File;
  const FilePlan &Plans;
  /// Empty while a function is being read.
  std::map<const clang::FunctionDecl *, std::optional<Effects::Facts>> Callees;
  llvm::DenseMap<const clang::CallExpr *, DeferredCall> Deferred;

private:
  struct Instance {
    ConstructTree Tree;
    std::optional<FilePlan> Plans;
  };
  std::map<const clang::FunctionDecl *, Instance> Instances;
  std::optional<Holders> AllHolders;
  std::optional<Candidates> AllCandidates;
  std::map<const clang::FunctionDecl *, std::pair<DeviceFunction, Refusal>>
      Routines;
  std::map<std::pair<const clang::FunctionDecl *, Level>,
           std::optional<DeviceFunction>>
      Collectives;
};

/// What the steps share while they plan one region or routine.
struct Planning {
  Planner &All;
  const FilePlan &Plans;
  Refusal &Refused;
  /// The effects of all of it.
  Effects Inside = {};
  /// The region and its construct. Null for a routine.
  Region *InRegion = nullptr;
  const Construct *Root = nullptr;
  /// The construct with the region's `teams` leaf, which may be an inner one.
  const Construct *Teams = nullptr;
  /// The variables whose values the launcher has.
  Variables OnHost = {};
  std::map<const clang::Stmt *, Dependences> Proofs = {};
  std::vector<LoopDecision> Decisions = {};
  /// Of a worksharing loop that is the whole region: what stands in for each
  /// CPU thread's own variables, and those of them that get a result.
  std::vector<Private> OwnCopies = {};
  std::vector<Carried> Gathered = {};
  Variables OwnResults = {};

  const clang::ASTContext &ast() const { return All.File.AST; }
  Effects effects(llvm::ArrayRef<const clang::Stmt *> Code) const {
    return effectsOf(All, Plans, Code);
  }
  /// Whether all the blocks see one copy of it, if no construct has its own.
  bool isMapped(const clang::ValueDecl *Variable) const {
    const Argument *Given = InRegion ? InRegion->find(Variable) : nullptr;
    return Given && !Given->isByValue() && Given->How != Passing::Nothing;
  }
  /// Whether the launcher can evaluate `S`.
  bool isKnownOnHost(const clang::Stmt *S) const;
  /// Refuses a region if one thread would run a `parallel` in `Does` whose code
  /// counts on the threads that a clause asks for.
  void checkOneThread(const Effects::Facts &Does);
};

inline const Construct &constructOf(const Mapping &M) {
  return *static_cast<const Plan *>(M.Of)->Of;
}

inline bool has(const Construct &C, ClauseKind Kind) {
  return C.Dir->find(Kind) != nullptr;
}

/// Instances.cpp: `Planner::holders`.
Planner::Holders findHolders(const ParsedFile &File);

/// Keys.cpp: nothing if an argument has no key that compilers agree on.
std::optional<InstanceKey> keyOf(const ParsedFile &File,
                                 const clang::FunctionDecl *Instance);
/// Keys.cpp: this file's lambdas that reach a region anywhere in the unit.
std::vector<KeyedLambda> findKeyedLambdas(Planner &All, Offload Wanted);

/// CpuVersions.cpp: sets `Launcher::IsAlone` wherever that is safe.
void dropCpuVersions(Program &Planned);

/// Originals.cpp: fills in `Remarks::Originals` and `Program::Settings`.
void findOriginals(const ParsedFile &File, Program &Planned);

/// Arguments.cpp. `Written` is the plan of the region as it is written.
void planArguments(Planning &P, const Plan &Written);
/// Sets `IsResult`, once the steps are planned.
void findResults(Planning &P);
/// PlainLoops.cpp: the part of that for a loop that names no device.
void planPlainArguments(Planning &P, const Plan &Written);
/// Arguments.cpp: the template's own declaration of `Variable`, if it has one.
const clang::ValueDecl *asInTemplate(const Plan &Written,
                                     const clang::ValueDecl *Variable);
/// Arguments.cpp: gives the arguments of `R` their places in `Made.Values`.
void placeArguments(Region &R, Launcher &Made);

/// Links.cpp: for an object of type `T`, called `Name` in refusals.
std::vector<Link> linksOf(Planning &P, clang::QualType T, llvm::StringRef Name);
/// Links.cpp: a link for each pointer to data in a `T`.
std::vector<Link> pointersIn(Planning &P, clang::QualType T);
/// Links.cpp: whether an object of type `T` has a pointer or reference in it.
bool holdsPointers(clang::QualType T, const clang::ASTContext &AST);

/// Split.cpp
void planSteps(Planning &P);
/// Fusion.cpp: for steps whose kernels are planned.
void fuseKernels(Planning &P, std::vector<Step> &Steps);

/// Mappings.cpp, Execution.cpp and Schedules.cpp, to be run in this order.
void planMappings(Planning &P, DeviceFunction &K);
void planExecution(Planning &P, DeviceFunction &K);
void planSchedules(Planning &P, DeviceFunction &K);
/// Schedules.cpp: whether a loop's body is only a few instructions.
bool isTiny(const clang::Stmt *Body);
/// Shapes.cpp
Shape planShape(Planning &P, DeviceFunction &K);
/// Indices.cpp: fills in `DeviceFunction::Aligned`.
void planAlignment(Planning &P, DeviceFunction &K);
/// Tallies.cpp: gives a block one copy of an array that its loop only updates.
void planTallies(Planning &P, Mapping &S);
/// Tallies.cpp: the length of the copy's first section, if that is a constant.
std::optional<uint64_t> constantRows(Planning &P, const Private &Copy);

/// Copies.cpp: the copies that `C`'s plan gives it, and that are needed.
std::vector<Private> plannedCopies(Planning &P, const Construct &C,
                                   const Effects &Inside);
/// Copies.cpp: gives the threads of a loop what they must not share, though no
/// clause says so. `Around` has the copies outside it, innermost last.
void addImpliedCopies(Planning &P, Mapping &S, const Effects &Inside,
                      llvm::ArrayRef<const Private *> Around);

/// Clauses.cpp: refuses a construct or clause that kernels do not have.
void checkConstruct(const Construct &C, Refusal &Refused);

/// Execution.cpp: whether every thread of a group can go through `S`, given
/// which constructs in it are to be parallel.
bool canRunRedundantly(Planning &P, const clang::Stmt *S,
                       llvm::function_ref<bool(const Construct &)> IsParallel);
/// Execution.cpp: whether `Test` holds for a construct in `S`.
bool holdsConstruct(const FilePlan &Plans, const clang::Stmt *S,
                    llvm::function_ref<bool(const Construct &)> Test);
/// Execution.cpp: whether `S` calls a routine that would use a block's threads.
bool callsCollective(Planning &P, const clang::Stmt *S);

/// Execution.cpp: whether `Child` is in the parentheses of the branch or loop
/// `S`, or is what it returns.
bool isInHeader(const clang::Stmt *Child, const clang::Stmt *S);

/// Whether `S` has a `break`, `continue` or `return` that leaves it.
bool jumpsOut(const clang::Stmt *S);

/// The one statement in any braces around it, or else `S`.
const clang::Stmt *unbraced(const clang::Stmt *S);
/// The statements of that, if it is a block, or else itself.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt *S);

} // namespace depragma::gpu

#endif
