//===- Kernels.h - How a file's regions run on a GPU ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   Program
//     Launcher             a region as it is written
//       Region             one instantiation: its arguments and steps
//         DeviceFunction   a kernel, with its launch's `Shape`
//           Mapping        which threads run a construct
//           Execution      which threads run a statement between constructs
//
// A gang or team is a block, a worker is a warp, and a vector lane or OpenMP
// thread is a thread. A *group* is the block or warp that runs some code.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_IR_KERNELS_H
#define DEPRAGMA_IR_KERNELS_H

#include "depragma/IR/DeviceCode.h"
#include "depragma/IR/KernelReport.h"
#include "depragma/IR/Module.h"

namespace depragma::gpu {

/// Why something cannot run on a GPU. The first reason is kept.
struct Refusal {
  clang::SourceLocation Where;
  /// As in "it uses 'long double'".
  std::string Why;

  explicit operator bool() const { return !Why.empty(); }
  void add(clang::SourceLocation At, const llvm::Twine &Reason) {
    if (Why.empty())
      *this = {At, Reason.str()};
  }
};

DEPRAGMA_KEYWORDS(Level, Grid, Block, Warp, Thread)

/// Where a variable is. Each thread of a group has its own `Local` variable,
/// and they all hold the same value.
DEPRAGMA_KEYWORDS(Storage, Local, Shared, Heap)

/// Whether a thread's own variable is on the heap. Local memory is set aside
/// for every thread that a GPU can hold.
bool needsHeap(const clang::VarDecl *Variable);

/// A private copy.
struct Private {
  /// How a reduction's result gets to the original. With `Partials` each block
  /// stores its result, and the last block to end combines them.
  DEPRAGMA_MEMBER_KEYWORDS(Merge, Registers, Memory, Partials)

  const clang::ValueDecl *Variable = nullptr;
  /// The node that resolves the section's expressions.
  const ir::Node *Owner = nullptr;
  llvm::ArrayRef<Subscript> Section = {};
  bool First = false, Last = false;
  std::optional<Reducer> Reduces = {};
  Merge Into = Merge::Memory;
  Storage Memory = Storage::Local;
  /// With `Last`: the original's value comes from a thread that has changed its
  /// copy, and not from the last iteration.
  bool Conditional = false;
  /// Null unless the copy is made by a nontrivial default constructor.
  const clang::CXXConstructorDecl *Constructor = nullptr;
  /// If not 0, a block has one copy of this reduction's array, with room for so
  /// many elements, and `Updates` are atomic.
  uint64_t TallyRoom = 0;
  std::vector<const clang::Expr *> Updates = {};
  /// If not 0, the rows of a section that is short enough to be `Local`.
  uint64_t Rows = 0;

  /// If not 0, the copy is a pointer to so many bytes of the thread's own.
  uint64_t ScratchBytes = 0;

  bool isPointee() const {
    return !Section.empty() && typeOf(Variable)->isPointerType();
  }
};

/// A result that a worksharing loop gathers in a CPU thread's own variables.
struct Carried {
  /// `Sums` is a struct, each of whose members is a sum.
  DEPRAGMA_MEMBER_KEYWORDS(Kind, Sums, Least, Greatest)

  Kind Is = Kind::Sums;
  const clang::ValueDecl *Variable = nullptr;
  /// The variables that are assigned along with the least or greatest value.
  std::vector<const clang::ValueDecl *> With = {};
};

struct ParallelLoop {
  Loop Form;
  /// What must hold for more than one thread to run it.
  RunTimeCheck Check;
  /// Whether the counter's original takes its value after the loop.
  bool KeepsCounter = false;
  /// Its axis of the grid, if each loop has one.
  unsigned Axis = 0;
  /// Whether the launcher prepares the division by its length, in a flat nest.
  bool HasDivisor = false;
  /// Whether its range is the same wherever in its construct it is evaluated.
  bool HasFixedRange = false;
  /// Whether that range goes up in ones from a constant that is not negative,
  /// so that a thread's own counter can step through it by a plain `for`.
  bool StepsItself = false;
};

/// An lvalue of a nest's body that is kept in shared memory or in a register.
struct Staged {
  /// Its occurrences, which are all alike.
  std::vector<const clang::Expr *> Uses;
  /// The body's own constants that it needs, in order.
  std::vector<const clang::VarDecl *> Needs = {};
  bool IsWritten = false;
};

/// The operands that are contiguous along the loop on the y axis. See `turn`
/// in `tiles.cuh`.
struct TurnTiles {
  std::vector<Staged> Operands;
};

/// The operands that neighbouring iterations of the outermost loop share. See
/// `march` in `tiles.cuh`.
struct March {
  std::vector<Staged> Operands;
  /// For each, the operand that had its value in the iteration before, if any.
  std::vector<std::optional<size_t>> Earlier;
};

/// A body that is split around a sequential loop. See `product` in `tiles.cuh`,
/// or `sweep` if there is one parallel loop. Its `Left` operands are the same
/// in every step, and stay in registers.
struct ProductTiles {
  std::vector<const clang::Stmt *> Before, After;
  Loop Steps;
  /// The variables that last from one step to the next.
  std::vector<const clang::ValueDecl *> State = {};
  /// The element that the steps update, if they do.
  std::optional<Staged> Sum = {};
  struct Side {
    std::vector<Staged> Operands;
    /// Whether neighbouring steps have neighbouring elements.
    bool AlongSteps;
  };
  Side Left = {}, Right = {};
  /// Whether each iteration has its own range of steps. See `ragged`.
  bool IsRagged = false;
  /// Whether the pieces, run in order, mean what the body does in a nest of any
  /// size. See `accumulate`.
  bool IsExact = false;
  /// Whether a step uses a counter other than in its operands.
  bool StepUsesCounters = true;
};

/// How one construct is mapped to blocks, warps and threads.
struct Mapping {
  /// Whether it starts an OpenMP team, or is run by the members of one.
  DEPRAGMA_MEMBER_KEYWORDS(Role, None, Forks, Member)
  /// Who waits. `TeamEnd` also resets what `omp_get_num_threads` returns.
  DEPRAGMA_MEMBER_KEYWORDS(Barrier, None, Group, Team, TeamEnd)

  const ir::Node *Of = nullptr;
  /// The group that meets it, and the group that runs its body.
  Level Outside = Level::Thread, Inside = Level::Thread;
  /// Its iterations are divided among the parts `To` of the whole `From`.
  Level From = Level::Thread, To = Level::Thread;
  /// The statement inside `Loops`.
  const clang::Stmt *Body = nullptr;
  /// The loops over the same range whose bodies follow that in each iteration.
  std::vector<Loop> Fused = {};
  /// Whether its directive applies to a loop, be that divided or not.
  bool IsLoop = false;
  /// The loops that are divided, outermost first.
  std::vector<ParallelLoop> Loops = {};
  /// Whether it is all of its kernel, and cannot tell which thread runs what.
  bool IsWhole = false;
  /// Whether the loops have axes of the grid. If not, they all use `Axis`. Of
  /// more than three, all but the last share one.
  bool OnAxes = false;
  unsigned Axis = 0;
  /// If not 0, how many iterations of the innermost loop are unrolled.
  unsigned Run = 0;
  /// The expressions in the body whose value is the number of the iteration,
  /// counted over the `flattened` loops.
  std::vector<const clang::Expr *> FlatIndices = {};
  /// How large nests reuse their operands. Small ones run as written.
  std::variant<std::monostate, TurnTiles, ProductTiles, March> Tiles = {};
  /// Set if blocks, or threads, take chunks in turn instead of one iteration
  /// each. A null size gives each one chunk, of an equal share.
  std::optional<const clang::Expr *> BlockChunk = {}, ThreadChunk = {};
  /// The check that picks one of the loop's two kernels, if it has two. The
  /// divided loop runs if it passes, and the loop as written if it fails.
  const RunTimeCheck *Choice = nullptr;

  Role InTeam = Role::None;
  /// Whether its code needs a `dp::team`. If not, a team is the whole block.
  bool HasTeam = false;
  /// Of a team that it forks. Null where the launch has applied the clause.
  const clang::Expr *TeamSize = nullptr, *TeamCondition = nullptr;
  /// Whether it is a parallel region of one thread whose code can tell that.
  bool CountsLevel = false;
  /// Whether it stores that team's size for `omp_get_num_threads` to read.
  bool PublishesSize = false;

  std::vector<Private> Privates = {};
  Barrier Exit = Barrier::None;
  std::vector<Carried> Gathered = {};

  bool isParallel() const { return From != To || InTeam == Role::Forks; }
  bool hasCopyOf(const clang::ValueDecl *Variable) const;
  /// How many of the loops, from the outermost on, are counted as one.
  size_t flattened() const {
    return OnAxes ? (Loops.size() > 3 ? Loops.size() - 1 : 0)
                  : (Loops.size() > 1 ? Loops.size() : 0);
  }
  /// The loops in the order in which a thread nests them, outermost first.
  std::vector<const ParallelLoop *> nesting() const;
  const ParallelLoop &loopOn(unsigned Axis) const;
};

/// Which threads run a statement or expression that a whole group reaches.
struct Execution {
  /// With `Parts`, each part has an `Execution` of its own. `AllThreads` run it
  /// redundantly, since it changes only their `Local` variables.
  DEPRAGMA_MEMBER_KEYWORDS(By, Parts, AllThreads, Leader)

  By Who = By::AllThreads;
  /// Whether barriers go before it, and after what the leader runs.
  bool WaitsFirst = false, WaitsAfter = true;
  /// The `Local` variables that the leader changes, and then sends to the rest.
  std::vector<const clang::ValueDecl *> Broadcast;
  /// A call in it of a collective routine, whose loops use the group's threads.
  /// Every thread makes the call first, and `Who` runs the rest.
  const clang::CallExpr *Call = nullptr;
  const DeviceFunction *Callee = nullptr;
  bool WaitsToCall = false;
};

/// A kernel, or a function that kernels call.
struct DeviceFunction {
  DeviceFunction(std::vector<const clang::Stmt *> Statements, Level Group)
      : Statements(std::move(Statements)), Group(Group) {}

  std::vector<const clang::Stmt *> Statements;
  /// Who enters it. `Thread` for a kernel whose blocks have one thread.
  Level Group;
  /// The copies that last for all of it.
  std::vector<Private> Privates;
  /// In the order of the source.
  std::deque<Mapping> Constructs;
  llvm::DenseMap<const clang::Stmt *, Execution> Executions;
  /// The variables that a whole group declares.
  llvm::DenseMap<const clang::VarDecl *, Storage> GroupVariables;
  /// A kernel has a second copy of its code, for when these pointers are all
  /// aligned. See `with_alignment` in `arrays.cuh`.
  std::vector<const clang::ValueDecl *> Aligned;
  /// Whether the kernel's grid is one block.
  bool OneBlock = false;
  /// The loop that this is one of the two kernels of, or null.
  const ir::Node *Versioned = nullptr;

  /// These two give null if `S` has none.
  const Mapping *mappingOf(const clang::Stmt *S) const;
  const Execution *executionOf(const clang::Stmt *S) const;
  Storage storageOf(const clang::VarDecl *Variable) const;
};

/// What the runtime works a kernel's grid and blocks out from.
struct Shape {
  /// `Tiled` has an axis for each loop, and `Flat` has one for them all.
  DEPRAGMA_MEMBER_KEYWORDS(Layout, OneBlock, Tiled, Flat)
  /// How many blocks are worth starting, at most.
  DEPRAGMA_MEMBER_KEYWORDS(Load, Least, Reduction, Half, Full)

  DEPRAGMA_MEMBER_KEYWORDS(Tiling, None, Turn, Product, March)

  Layout Grid = Layout::Flat;
  Tiling Tiles = Tiling::None;
  /// Whether a block's threads only sum rows, so that a warp may be enough.
  bool SumsRows = false;
  Load Limit = Load::Full;
  /// A block's threads, unless a clause asks for others at run time.
  unsigned Threads = 1;
  /// The `num_threads` that a block must have room for. Null stands for a team
  /// that gets whatever a block would have. Empty if all the teams do.
  std::vector<const clang::Expr *> TeamSizes;
  /// If not 0, the compiler must leave registers for this many threads.
  unsigned MostThreads = 0;
  /// A private array on the heap, of `Bytes` times the `Lengths`.
  struct Buffer {
    bool IsPerThread;
    uint64_t Bytes;
    std::vector<const clang::Expr *> Lengths = {};
  };
  std::vector<Buffer> Buffers;
  /// Who runs an iteration of `Trips`.
  Level Owner = Level::Block;
  /// The loops whose lengths size the grid, from the x axis on. Null stands for
  /// a length that the launcher cannot know.
  std::vector<const Loop *> Trips;
};

/// One thing that the launcher does. With no kernel, declaration or loop, it is
/// a block of other steps. A kernel with a `Body` is the fusion of those steps,
/// which run in its place unless `Operands` are alike or apart.
struct Step {
  std::shared_ptr<DeviceFunction> Kernel;
  Shape Launch;
  const clang::DeclStmt *Declares = nullptr;
  const clang::ForStmt *Repeats = nullptr;
  const clang::ValueDecl *Counter = nullptr;
  /// Whether the counter's last value must be stored in the device's variable.
  bool StoresCounter = false;
  std::vector<Step> Body;
  /// A use of each pointer in the fused loops, and whether they store by it.
  std::vector<std::pair<const clang::Expr *, bool>> Operands;
};

// clang-format off
DEPRAGMA_KEYWORDS(Passing,
  /// Only the extents of its type are needed.
  Nothing,
  Value,
  /// A value that is changed to point to the device's data.
  Pointer,
  /// Such a value, in a copy that all the blocks share and may change.
  SharedPointer,
  /// The value of the device's copy, which the region never changes.
  Read,
  Mapped,
  /// `Mapped`, where a pointer must mean the same on the host, and the kernel
  /// may keep or compare this one.
  Exposed,
  Snapshot,
  /// Its address is the device's already.
  InPlace,
  /// A copy is made for the launch. With `CopyInOut` it is copied back.
  CopyIn,
  CopyInOut,
  /// The same for a struct whose pointers may lead to present data.
  HolderIn,
  HolderInOut,
  /// A pointer in a struct. It is changed only if it leads to present data.
  Held)
// clang-format on

/// A pointer or reference inside an object. See `dp::link`.
struct Link {
  uint64_t Offset;
  Passing Target;
  uint64_t Bytes = 0;
  /// How many of the links after it are inside its target.
  size_t Inner = 0;
};

/// A variable of a loop that names no device, or a pointer or an array inside
/// the object of an earlier path. See `dp_cuda_path`.
struct Path {
  DEPRAGMA_MEMBER_KEYWORDS(Kind, Object, Value, Global, Pointer, Array)

  Kind Is;
  uint64_t Offset = 0;
  /// The size and number of the objects. The number is 0 if it is not known.
  uint64_t Bytes = 0, Elements = 1;
  bool IsWritten = false;
  /// Whether thread 0's variable takes the result for a whole team.
  bool IsOwn = false;
  /// How many of the paths after it are inside each of those objects.
  size_t Inner = 0;
};

/// A global that such a loop's called functions read, and whose value each
/// launch sends.
struct HostGlobal {
  const clang::VarDecl *Variable;
  std::vector<Path> Paths = {};
};

/// An entry of the list that the translated file hands to a launcher.
struct HostValue {
  /// An `Unsized` array is given by the address of its first element.
  enum class Kind { Key, Object, Unsized, Extent, Bound };

  Kind Is;
  /// As the template declares it. Null for `*this`.
  const clang::NamedDecl *Variable = nullptr;
  /// Which of the variable's variable-length dimensions an `Extent` is of, or
  /// which of `Outlining::SectionBounds` a `Bound` is.
  unsigned Dimension = 0;

  bool operator==(const HostValue &) const = default;
};

struct Argument {
  /// Both null for `*this`. `Written` is the template's own declaration.
  const clang::NamedDecl *Variable = nullptr, *Written = nullptr;
  Passing How = Passing::Value;
  /// Whether `How` applies to what the variable points to.
  bool OfPointee = false;
  std::vector<Link> Links = {};
  /// Its type in a kernel, which has `restrict` only where that is safe.
  clang::QualType Type = {};
  /// Whether a pointer to its first element stands for the array.
  bool Decays = false;
  /// Where it is in `Launcher::Values`.
  unsigned Position = 0;
  /// The size of each variable-length dimension, and where that is.
  std::vector<std::pair<const clang::Expr *, unsigned>> Extents = {};

  /// Whether the kernels use the variable only to combine their `Partials`.
  bool IsResult = false;
  /// Of a loop that names no device: the variable, and the pointers in it.
  std::vector<Path> Paths = {};

  bool isByValue() const {
    return OfPointee || How == Passing::Value || How == Passing::Pointer ||
           How == Passing::Read;
  }
};

/// Tells a launcher which instantiation calls it. `depragma/rt/instance.h`
/// works out the same value at run time.
struct InstanceKey {
  /// An expression that gives the key inside the template.
  std::string Code;
  uint64_t Value = 0;
  /// The lambdas that must be given their keys for that.
  std::vector<const clang::CXXRecordDecl *> Lambdas;
};

/// One instantiation of a region. It has no steps if it is refused.
struct Region {
  /// How the launcher changes the number of blocks that the runtime has from
  /// the region's own directive: it lifts it, or applies an inner `teams`.
  DEPRAGMA_MEMBER_KEYWORDS(Blocks, AsGiven, Unlimited, InnerTeams)

  const clang::FunctionDecl *Function = nullptr;
  std::optional<InstanceKey> Key = {};
  Refusal Refused = {};
  std::vector<Argument> Arguments = {};
  /// Each of `Outlining::SectionBounds`, and where its value is in
  /// `Launcher::Values`.
  std::vector<std::pair<const clang::Expr *, unsigned>> SectionBounds = {};
  Blocks Count = Blocks::AsGiven;
  /// The clauses of that inner `teams`, or null.
  const clang::Expr *Teams = nullptr, *ThreadLimit = nullptr;
  std::vector<Step> Steps = {};
  /// Whether it may call a routine such as `omp_get_thread_num`.
  bool AsksThread = false;
  /// Whether the device's heap, or its stack, must be made larger for it.
  bool UsesHeap = false, NeedsStack = false;
  /// Whether it may call `printf`, directly or in another file.
  bool MayPrint = false;
  /// Whether it calls a routine in another file.
  bool HasImports = false;
  /// What each launch copies from the host: the constants with `OnHost`, and
  /// `DeviceCode::Addresses`.
  std::vector<const clang::ValueDecl *> Constants = {};
  bool NeedsAddresses = false;
  /// Its arguments that point to functions, each with a call that may use it.
  /// It runs on the CPU if one leads to none of that call's targets.
  std::vector<std::pair<const clang::NamedDecl *, const clang::Expr *>>
      Callbacks = {};

  /// The rest is for a loop that names no device.
  std::vector<HostGlobal> Globals = {};
  /// The most that an iteration writes to the log of calls left to the host.
  uint64_t LogBytes = 0;
  /// Whether its kernel uses a `dp_cuda_loop_state`.
  bool NeedsState = false;
  /// Whether it has atomic or volatile accesses.
  bool Synchronises = false;

  const Argument *find(const clang::NamedDecl *Variable) const;
};

/// The host function that starts a region's kernels.
struct Launcher {
  const ir::Node *Of = nullptr;
  /// Whether the region's directive applies to a loop.
  bool IsLoop = false;
  std::vector<Region> Instances = {};
  /// Its name, and a hash of all that the kernels mean. Both are empty if every
  /// instantiation is refused.
  std::string Function = {}, Version = {};
  std::vector<HostValue> Values = {};
  /// The expression for the `Key` among those, if there is one.
  std::string Key = {};
  /// What its kernels are named after.
  std::string Name = {};
  /// An iteration of a loop that names no device has about `Operations`, and
  /// `PerInner` more times the product of the `InnerBounds`.
  struct Estimate {
    uint64_t Operations = 0, PerInner = 0;
    std::vector<const clang::Expr *> InnerBounds = {};
  };
  Estimate Work = {};
  KernelReport Verdict = {};
  /// Whether the region is left with no version for the CPU.
  bool IsAlone = false;
  /// The file's own functions and globals that only that version would name.
  std::vector<const clang::ValueDecl *> Mentions = {};

  /// The `Values` after any key.
  llvm::ArrayRef<HostValue> variables() const {
    return llvm::ArrayRef(Values).drop_front(!Key.empty());
  }
  /// It has the version in it, so that a stale companion does not link.
  std::string symbol() const { return Function + "_" + Version; }
};

/// A lambda in the file that must carry a key, since a template with a region
/// is instantiated for it.
struct KeyedLambda {
  Range FirstToken, LastToken;
  std::string Key;
};

/// What the user is told about a file's kernels.
struct Remarks {
  /// Why a region or routine has no version for a GPU.
  struct Warning {
    clang::SourceLocation Where, Cause;
    std::string Message;
  };
  std::vector<Warning> Warnings;
  std::vector<LoopDecision> Decisions;
  /// The user's text that the kernels are made from, and that must not change
  /// while their companion is kept.
  struct Original {
    /// As in "'clip'".
    std::string What;
    clang::SourceRange Tokens;
  };
  std::vector<Original> Originals;
};

/// A file's kernels, and all that they reach.
struct Program {
  Offload Wanted = Offload::Nothing;
  /// One for each region that was tried.
  std::vector<Launcher> Launchers;
  /// The routines that the kernels of other files may call.
  std::vector<const clang::FunctionDecl *> Exports;
  bool ExportsUseHeap = false, ExportsRecurse = false, ExportsImport = false;
  /// Whether its globals' initialisers must get managed memory, for the sake of
  /// loops that name no device.
  bool ManagesGlobals = false;
  /// A hash of all that the launchers and those routines mean.
  std::string Hash;
  std::vector<KeyedLambda> Lambdas;
  /// The macros by which a build's flags could change the kernels' originals,
  /// each with what its name expands to.
  std::map<std::string, std::string> Settings;
  DeviceCode Code;
  Remarks Said;
  /// Owns the nodes of instantiations, and the plans of called functions.
  std::shared_ptr<const void> Owner;

  /// Null if the region was not tried.
  const Launcher *find(const ir::Node &Region) const;
  bool isKernel(const ir::Node &Region) const {
    return find(Region) && find(Region)->Verdict.IsKernel;
  }
  /// Whether `N` is, or is inside, a region with no version for the CPU.
  bool hasOnlyKernels(const ir::Node &N) const {
    return (find(N) && find(N)->IsAlone) ||
           (N.Parent && hasOnlyKernels(*N.Parent));
  }
};

/// Asserts the invariants that Kernels.cpp lists.
void assertInvariants(const Program &P);

/// The nodes as text. A region's dump has no line numbers or paths.
std::string dump(const Program &P, const clang::ASTContext &AST);
std::string dump(const Region &R, const clang::ASTContext &AST);
std::string dump(const DeviceFunction &F, const clang::ASTContext &AST);

} // namespace depragma::gpu

#endif
