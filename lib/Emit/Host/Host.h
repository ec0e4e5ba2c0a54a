//===- Host.h - Lowering for CPU threads ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_EMIT_HOST_HOST_H
#define DEPRAGMA_LIB_EMIT_HOST_HOST_H

#include "../Context.h"

namespace depragma::host {

/// The code for a construct's private copies, in the order that it runs.
struct PrivateCode {
  /// Names the originals, before the copies hide them.
  Text Originals;
  Text Declarations;
  /// For the thread that ran the last iteration or section.
  Text LastValues;
  /// Combines and releases the reductions' copies.
  Text Finish;
};

/// Privatise.cpp. Loop counters are left to Loop.cpp.
PrivateCode privatise(const Context &Cx, const Node &N);
PrivateCode privatise(const Context &Cx, const Node &N,
                      llvm::ArrayRef<PrivateCopy> Copies);
/// Declares `Declarator` with the type of `Variable`, in the construct `N`.
std::string declareLike(const Context &Cx, const Node &N,
                        const clang::ValueDecl *Variable,
                        llvm::StringRef Declarator, bool KeepConst = false);
/// The alignment that a copy of `Variable` needs, if its type does not give it;
/// and a copy's `Declaration` with that alignment.
std::string alignmentOf(const Context &Cx, const clang::ValueDecl *Variable);
std::string aligned(const Context &Cx, const clang::ValueDecl *Variable,
                    const std::string &Declaration);
/// The sizes of the variable-length arrays in `D`'s type, inside a region.
std::vector<std::string> extentsInRegion(const Context &Cx,
                                         const clang::NamedDecl *D);

/// The name under which a task saves a variable's value, in its data or as an
/// argument; and the address of a firstprivate copy's first value.
std::string savedName(const Context &Cx, const PrivateCopy &Copy);
Text firstValueAddress(const Context &Cx, const Node &N,
                       const PrivateCopy &Copy);
/// Whether the object that a C++ task has saved is itself the private copy.
bool isSavedInPlace(const Context &Cx, const Node &N, const PrivateCopy &Copy);

/// Whether `T`, or its innermost element, may be a class whose objects must be
/// constructed, and not copied by their bytes.
bool mayHoldClassObjects(const Context &Cx, clang::QualType T);

/// Allocation.cpp
void addAllocated(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                  PrivateCode &Code);
void addUsedAllocators(const Context &Cx, const Node &N, PrivateCode &Code);

/// Reduction.cpp
void addReduction(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                  PrivateCode &Code);
/// The partial result that tasks add to, for one of `N.Partials`.
void addPartial(const Context &Cx, const Node &N, const PrivateCopy &Partial,
                PrivateCode &Code);
/// A statement that combines the lvalue `In` into `Out`, as `Copy` reduces.
Text combineScalars(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                    llvm::StringRef Out, llvm::StringRef In);
/// DeclareReduction.cpp
Text lowerDeclaredReductions(const Context &Cx, const Node &N);
/// Whether a C++ copy may know its own address, and so must never move.
bool isBuiltInPlace(const DeclaredReduction &R);

/// Loop.cpp: `for` and `for simd`.
Text shareLoop(const Context &Cx, const Node &N, const PrivateCode &Private);
/// Loop.cpp: sets each linear variable for the iteration that `dp_nth` counts.
Text linearValues(const Context &Cx, const Node &N);
/// Loop.cpp: evaluates the steps for that.
Text linearSteps(const Context &Cx, const Node &N);
/// Loop.cpp: `Code`, a `for` statement that declares a variable, under its
/// `Pragmas`. For C89 the declaration moves to a block around the loop, and
/// only its initialiser stays if `Variable` gives its name.
Text scopeLoop(const Context &Cx, const Text &Code, Text Pragmas = {},
               llvm::StringRef Variable = "");
/// Loop.cpp: puts `Prefix` first in the body of `L`.
void prefixBody(const Context &Cx, const Loop &L, const Text &Prefix);

/// The iterations that an optimised loop is given: the `dp_range` called `Part`
/// of the innermost loop, in so many `Rows` of the loop around it.
struct NestRange {
  Text Part, FirstRow = {}, Rows = {};
};
/// NestCall.cpp: runs `Plain` unless the loop has an optimised version that
/// runs.
Text unlessOptimised(const Context &Cx, const Node &N, const NestRange &Range,
                     const Text &Plain);
/// Does the same for the regions that are fused with `N`, once they are
/// lowered.
void wrapFused(const Context &Cx, const Node &N);
/// Nest.cpp: what the top of the file needs for its optimised loops, and what
/// its end.
struct NestCode {
  Text Prototypes, Definitions;
};
NestCode lowerNests(const Context &Cx);

/// SerialBranch.cpp: a proved loop as it is written, for a team of one.
Text serialBranch(const Context &Cx, const Node &N);

/// A taskloop's tasks may run long after their directive. So its bounds are
/// evaluated there, and each task is handed these values. So is any region
/// the bounds of its private sections, if they may change.
struct BoundValue {
  std::string Name, Declaration;
  bool IsPointer = false;
};
/// Counter.cpp
Text evaluateBounds(const Context &Cx, const Node &N);
std::vector<BoundValue> boundValues(const Context &Cx, const Node &N);
/// The value of a private section's bound, where the copy is made.
Text sectionBound(const Context &Cx, const Node &N, const Expression &Bound);

/// Simd.cpp: the line that asks the real compiler to vectorise the next loop.
Text simdRequest(const Context &Cx, const Node &N);
Text lowerSimd(const Context &Cx, const Node &N, const PrivateCode &Private);

/// Worksharing.cpp: what each thread does for the construct, but for the start
/// and end of a parallel region.
Text teamCode(const Context &Cx, const Node &N, const PrivateCode &Private);

/// Synchronisation.cpp: `critical` and `ordered`.
Text lowerSynchronisation(const Context &Cx, const Node &N);
/// The runtime's name for a keyword, as in `DP_SEQ_CST`.
template <KeywordType Type>
std::string constantFor(Type Keyword, llvm::StringRef Prefix = "DP_") {
  return Prefix.str() + spelling(Keyword).upper();
}

/// StandAlone.cpp: any directive that has no statement.
Text lowerStandAlone(const Context &Cx, const Node &N);

/// Task.cpp: declares and fills `dp_clauses`, unless there is no need.
Text taskClauses(const Context &Cx, const Node &N, bool IsNeeded);
/// Nothing if no flag is set.
Text taskFlags(const Context &Cx, const Node &N);
Text awaitDependences(const Context &Cx, const Node &N,
                      llvm::ArrayRef<ir::Dependence> All);
Text lowerTaskgroup(const Context &Cx, const Node &N);
Text lowerTaskwait(const Context &Cx, const Node &N);
Text lowerDepobj(const Context &Cx, const Node &N);
/// Runs `Code` for each value of a clause's iterators.
Text iterate(const Context &Cx, const Node &N, llvm::ArrayRef<Iterator> All,
             Text Code);

/// Cancel.cpp: `Work`, and after it the label that a cancelled thread jumps to.
Text cancellable(const Context &Cx, const Node &N, const Text &Work);
/// The jump after a construct's end, for a thread that is on its way out of a
/// cancelled region.
Text continueCancellation(const Context &Cx, const Node &N);
/// Nothing if there is no barrier.
Text barrier(const Context &Cx, const std::optional<ir::Barrier> &B);
Text lowerCancel(const Context &Cx, const Node &N);

/// Doacross.cpp: declares `dp_across`, once the shared loops are set up.
Text startDoacross(const Context &Cx, const Node &N);
Text lowerDoacross(const Context &Cx, const Node &N);

/// Scan.cpp: rewrites the body that `Scan` divides, and wraps its loop.
void lowerScan(const Context &Cx, const Node &Scan);
Text withScans(const Context &Cx, const Node &N, const Text &Loop);

/// Atomic.cpp
Text lowerAtomic(const Context &Cx, const Node &N);

/// Region.cpp: what both languages' regions have in common.
Text launchOptions(const Context &Cx, const Node &N);
/// What must come before a launch on the host's own threads.
Text beforeLaunch(const Context &Cx, const Node &N);
/// The variables and typedefs with variable-length arrays, whose extents are
/// passed to the region.
std::vector<const clang::NamedDecl *> variablyModified(const Node &N);
std::vector<std::string> measureExtents(const Context &Cx, const Node &N,
                                        const clang::NamedDecl *D);
Text redeclarations(const Context &Cx, const Node &N);
/// Copies each `copyin` variable from `Source(Variable)`, a pointer.
Text copyIn(const Context &Cx, const Node &N,
            llvm::function_ref<std::string(const clang::ValueDecl *)> Source);
/// Makes `__func__` and its kin name the user's function where they are written
/// out, and by the code below where they are in macros.
void replaceFunctionNames(const Context &Cx, const Node &N);
struct FunctionNameCode {
  Text Outside, Before, After;
  /// What a C region is to be handed: each name, and its value.
  std::vector<std::pair<std::string, std::string>> Pointers;
};
FunctionNameCode keepFunctionNames(const Context &Cx, const Node &N);
/// The attributes that say how the enclosing function's code is compiled.
std::string inheritedAttributes(const Context &Cx, const Node &N);

/// LambdaNumbers.cpp: whether a region's lambda could be taken for one of the
/// user's, and code that keeps the user's from being taken for each other.
bool needsOwnSignature(const Node &N);
Text keepLambdaNumbers(const Context &Cx, const Node &N);

/// Maps.cpp: lists `Data`, and calls `dp_map_<Action>` on `Device` and that
/// list.
Text applyMaps(const Context &Cx, const Node &N, llvm::ArrayRef<DataItem> Data,
               llvm::StringRef Action, const Text &Device);
/// The runtime's spelling of `MapFlag`s, and of the kind in `DP_DECLARED`.
Text kindOf(unsigned Flags);
Text declaredKind(bool IsUnordered);
Text wholeVariableMap(const Context &Cx, const Node &N, const DataItem &Data);

/// Offload.cpp: declares `dp_on`, waits, and applies the maps.
Text beginOffload(const Context &Cx, const Node &N);
Text endOffload(const Context &Cx, const Node &N);
/// Whether the task of a `target nowait` may end once its region is queued.
bool mayOutliveTask(const Context &Cx, const Node &Region);
Text chooseDevice(const Context &Cx, const Node &N);
/// How many gangs or teams to start, of how many threads.
Text grid(const Context &Cx, const Node &N);
/// The same as an expression. Where the region has a kernel, `grid` is a
/// variable that holds this value.
Text evaluateGrid(const Context &Cx, const Node &N);
/// Kernel.cpp: runs `OnCpu` unless the region has a kernel, and that runs.
Text unlessKernel(const Context &Cx, const Node &N, const Text &OnCpu);
/// Kernel.cpp: the launcher's variables after any key, if each is just a name.
std::optional<std::vector<Text>> launcherNames(const Context &Cx,
                                               const Node &N);

/// Site.cpp: a region's arguments, as `DP_RUN` and `DP_LAUNCH` take them.
struct NamedArguments {
  std::vector<Text> Names;
  /// Where each is among the values that it stands for.
  std::vector<size_t> Order;

  /// `Items`, of which there is one for each of those values, in this order.
  std::vector<Text> arrange(llvm::ArrayRef<Text> Items) const;
};
/// Nothing unless those macros would give the region just these `Values`.
std::optional<NamedArguments> nameArguments(const Context &Cx, const Node &N,
                                            llvm::ArrayRef<Text> Values);
/// The most arguments that `DP_EACH` takes.
constexpr size_t MostNamedArguments = 24;
/// Whether `Variable` is just its name at `N`, be it a macro's argument or not.
bool isPlainName(const Context &Cx, const Node &N,
                 const clang::ValueDecl *Variable);
/// The statement `Macro(Arguments);`, laid out for the block of `N`.
Text macroCall(const Context &Cx, const Node &N, llvm::StringRef Macro,
               llvm::ArrayRef<Text> Arguments);
/// All of a device region's site, given its arguments or the code that starts
/// its version for the CPU.
Text deviceSite(const Context &Cx, const Node &N, const NamedArguments &Given);
Text deviceSite(const Context &Cx, const Node &N, const Text &OnCpu);
/// All of a region that has no such version.
Text lowerKernelsAlone(const Context &Cx, const Node &N);
/// The lvalue that a region is given for what it shares.
std::string onHost(const Context &Cx, const Node &N, const Capture &Shared);
/// Where a device finds what `Pointer` points to.
std::string onDevice(const Context &Cx, Transfer Arrives,
                     llvm::StringRef Pointer);
/// An integer from a clause, evaluated outside `N`, as a `dp_index`.
Text indexValue(const Context &Cx, const Node &N, const Expression &E);

/// DeviceDirectives.cpp
Text lowerDataRegion(const Context &Cx, const Node &N);
Text lowerDeclare(const Context &Cx, const Node &N);
Text lowerDeviceControl(const Context &Cx, const Node &N);
/// Rewrites the calls of routines that have `bind`.
void lowerBoundCalls(const Context &Cx);
/// Tells the runtime of the variables that no directive names: those that
/// devices have for good, and those that lambdas capture.
void lowerUnnamedData(const Context &Cx);

/// A C region's three parts.
struct OutlinedFunction {
  Text Declarations;
  Text Launch;
  Text Definition;
};
/// Function.cpp
OutlinedFunction outlineFunction(const Context &Cx, const Node &N);
/// Lambda.cpp
Text outlineLambda(const Context &Cx, const Node &N);

} // namespace depragma::host

#endif
