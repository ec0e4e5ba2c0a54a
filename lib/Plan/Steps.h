//===- Steps.h - The steps that make a plan ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_PLAN_STEPS_H
#define DEPRAGMA_LIB_PLAN_STEPS_H

#include "depragma/Facts/DeviceReach.h"
#include "depragma/Plan/Plan.h"

namespace depragma {

/// The state that the steps of planning share.
struct Analysis {
  Analysis(const ParsedFile &File, FilePlan &Result, Obstacles &InTheWay)
      : File(File), Result(Result), InTheWay(InTheWay), Finder(File, InTheWay) {
  }
  const ParsedFile &File;
  FilePlan &Result;
  Obstacles &InTheWay;
  TextFinder Finder;
  const FileFacts &Facts = Result.Facts;
  /// The construct directly in which each local is declared, if any.
  llvm::DenseMap<const clang::Decl *, const Construct *> DeclaredIn;

  /// Whether every configuration that compiles `C` compiles this use in it.
  bool isAlwaysCompiled(const Use &U, const Construct &C) const {
    std::optional<Range> Where = File.Log.expansionRange(U.Location);
    return !U.isUnseen() &&
           (U.Site != UseSite::Code || !Where ||
            File.Source.straddling({C.Statement.Begin, Where->Begin}).empty());
  }

  /// Whether the edits may depend on what this unit instantiates and calls. A
  /// header that is kept must be the same for every source.
  bool maySeeInstances() const {
    return !File.isHeader() || File.Unit.IsForCompiler;
  }

  bool isDeclaredWithin(const clang::Decl *D, const Construct &C) const {
    const Construct *Home = DeclaredIn.lookup(D);
    while (Home && Home != &C)
      Home = Home->Parent;
    return Home != nullptr;
  }
  /// What each function's tasks write, and what its clauses map with no
  /// subscript. Each is gathered when it is first needed.
  using ByFunction = llvm::DenseSet<
      std::pair<const clang::FunctionDecl *, const clang::NamedDecl *>>;
  std::optional<ByFunction> WrittenByTasks, MappedWhole;
  /// Each `declare` that lists variables.
  std::vector<const Construct *> Declarations;
  /// The declared constants that point to other constants. A kernel has its own
  /// copy of each, as it has of those in a function that it calls.
  VariableSet ConstantTables;
  /// The declarations that get integers made from pointers, once needed.
  std::optional<llvm::DenseSet<const clang::Decl *>> KeepAddresses;
};

/// Threadprivate.cpp: moves the variables of `C` to thread storage.
void planThreadprivate(Analysis &A, const Construct &C);

/// LengthItems.cpp: turns `a[n]` into `a[0:n]` where a data clause means that.
void readLengthItems(Analysis &A);
/// ImpliedClauses.cpp: gives OpenACC's loops the reductions that they lack.
void addImpliedClauses(Analysis &A);

/// Levels.cpp: decides what each `loop`, and each loop in `kernels`, is to be.
/// Adds constructs to the tree.
void planLevels(Analysis &A);

/// Nowait.cpp: whether a thread that leaves the worksharing construct `C` may
/// synchronise with another before the team's next barrier.
bool maySynchroniseBeforeBarrier(const Analysis &A, const Construct &C);

/// GangJoins.cpp: picks the loops of an `acc parallel` that its gangs wait
/// after.
void planGangJoins(Analysis &A, const Construct &Region);

/// DeviceCode.cpp: reads `declare`, `declare target` and `routine`.
void readDeviceDeclarations(Analysis &A);
/// DeviceCode.cpp: adapts the functions that a device may run.
void planDeviceCode(Analysis &A);

/// DeclaredData.cpp: gives devices a copy of a global that `C` names, and of
/// what its initialiser points to. `Flags` is nothing for a `link`.
void putOnDevices(Analysis &A, const Construct &C,
                  const clang::VarDecl *Variable,
                  std::optional<unsigned> Flags);
/// DeclaredData.cpp: the same for the static variables of these functions.
/// `IsMarked` says that directives lead to the functions.
void putStaticsOnDevices(Analysis &A, const DeviceReach &Reach, bool IsMarked);
/// DeclaredData.cpp: whether a use in this file may declare the variable before
/// its initialiser has run.
bool mayBeUnordered(const Analysis &A, const clang::VarDecl *Variable);

/// HeldPointers.cpp: whether it is a pointer to data, or may have one in it.
bool mayHoldPointers(clang::QualType T);
/// HeldPointers.cpp: whether `sizeof(T)` is a known constant.
bool hasFixedSize(clang::QualType T);
/// HeldPointers.cpp: marks the maps of such objects. `P` must have all its
/// maps.
void markHolders(Analysis &A, Plan &P);
/// HeldPointers.cpp: fills in `CapturingLambdas`.
void planCapturingLambdas(Analysis &A, const DeviceReach &Reach);

/// The types that one object in the source may have.
struct ObjectTypes {
  std::vector<clang::QualType> Each = {};
  /// Whether they come from the instantiations of a template.
  bool AreInstances = false;
  /// Whether it may be several objects of its type in a row.
  bool Repeats = false;
};
/// Layouts.cpp: tells the runtime where the object has pointers. Empty if the
/// runtime is to take any word for one.
std::string layoutOf(Analysis &A, const ObjectTypes &Types);

/// DataClauses.cpp: reads the clauses that name data.
bool readDataClauses(Analysis &A, Plan &P);

/// How the compute construct `C` treats a variable that it uses.
struct Treatment {
  Transfer Arrives = Transfer::Mapped;
  /// For a map that no clause asks for.
  std::optional<unsigned> Implicit;
  /// Whether a clause must name it and none does.
  bool Missing = false;
  /// Whether `defaultmap` treats it differently in different instantiations.
  bool IsAmbiguous = false;

  bool isPrivate() const {
    return Arrives == Transfer::Value || Arrives == Transfer::Pointer ||
           Arrives == Transfer::Snapshot;
  }
};
/// ImplicitData.cpp
Treatment treatmentOf(const Analysis &A, const Construct &C,
                      const clang::ValueDecl *Variable);
/// ImplicitData.cpp: adds the copies and maps that `Uses` call for.
bool applyImplicitRules(Analysis &A, Plan &P, llvm::ArrayRef<Use> Uses);

/// ImplicitData.cpp: whether the region may run after the code that launched it
/// has gone on.
bool isQueued(const Construct &C);
/// TouchedRanges.cpp: finds what a compute construct, which has `Uses`, uses
/// through the pointers that no clause names.
void planTouchedRanges(Analysis &A, Plan &P, llvm::ArrayRef<Use> Uses);

/// Scratch.cpp: for a loop in `kernels` that is said to be independent, gives
/// each thread the scalars that the dependence analysis could not vouch for.
void privatiseScratch(Analysis &A, Plan &P, llvm::ArrayRef<Use> Uses);

/// Tasks.cpp: checks dependences and events, and finds what a `cancel` leaves.
bool readTaskClauses(Analysis &A, Plan &P);
/// Tasks.cpp: adds the copies that a task makes with no clause.
void applyTaskRules(Analysis &A, Plan &P, llvm::ArrayRef<Use> Uses);
/// Tasks.cpp: whether a task of `C`'s function may change `Variable`.
bool isWrittenByTask(Analysis &A, const Construct &C,
                     const clang::ValueDecl *Variable);
/// LoopOrder.cpp: reads doacross nests and checks scans, and their directives.
bool readLoopOrder(Analysis &A, Plan &P);
/// Allocation.cpp: reads `allocate` and `uses_allocators`.
bool readAllocations(Analysis &A, Plan &P);

/// Whether a clause of this kind on `C` lists `D` itself, or a section of it.
const Clause *findListing(const Construct &C, ClauseKind Kind,
                          const clang::NamedDecl *D);

/// Sharing.cpp: reads the data-sharing clauses, and the rules that need none.
bool readSharingClauses(Analysis &A, Plan &P);
/// Sharing.cpp: whether it is a built-in reduction, with no scan and no tasks.
bool isPlainReduction(const Plan &P, const PrivateCopy &Copy);
/// Sharing.cpp: keeps a reduction within its thread if the constructs around it
/// have since made its original private. Every construct's uses must be bound.
void narrowReductions(const Analysis &A, Plan &P);
/// Sharing.cpp: the uses in the header of a loop that stays as written which
/// mean the originals of its private variables.
std::vector<Use> usesOfOriginalsInHeader(const Analysis &A, const Plan &P);
/// Binding.cpp: binds each use in the construct to a private copy, or exposes
/// it. The uses in the constructs inside it must be bound already.
bool bindUses(Analysis &A, Plan &P);

/// Lookup.cpp: whether `D`'s own name means it in the function around `C`.
bool isFoundByName(Analysis &A, const clang::NamedDecl *D, const Construct &C);
/// Lookup.cpp: whether a reference can bind to the member. None can to a
/// bit-field, or to what is packed.
bool hasAddress(const clang::FieldDecl *Member);
/// Lookup.cpp: whether a device can be given this member by itself. It must
/// reach any other through its copy of `*this`.
bool isSeparable(Analysis &A, const clang::FieldDecl *Member,
                 const Construct &C);
/// Lookup.cpp: whether code `Within` a lambda or local class in `C` has the
/// `this` that `C` has, and whether it can be made to see `C`'s own locals.
bool sharesThis(const clang::DeclContext *Within, const Construct &C);
bool canCapture(const clang::DeclContext *Within, const Construct &C);
/// Lookup.cpp: whether code `Within` a lambda in `C` may see copies that a
/// `[=]` has made of `C`'s locals.
bool maySeeCopies(const clang::DeclContext *Within, const Construct &C);

/// Naming.cpp: names each copy and reference that stands in for a variable, and
/// makes each use mean the right one. Every construct's uses must be bound.
void planNames(Analysis &A);
/// Naming.cpp: whether a lambda cannot capture the variable.
bool isUncapturable(const clang::ValueDecl *Variable);
/// Naming.cpp: whether `decltype` says the same of the variable and a copy.
bool copiesKeepType(const clang::ValueDecl *Variable, const Construct &C);

/// Captures.cpp: picks how a region reaches what it shares. Every construct's
/// uses must be bound, and the regions around it planned.
void planCaptures(Analysis &A, Plan &P);
/// Captures.cpp: drops `register` where the generated code takes an address,
/// and marks the originals that have none.
void planAddresses(Analysis &A, Plan &P);

/// Constants.cpp: picks the copies that can be declared as constants instead.
void planConstants(Analysis &A, Plan &P);
/// SectionBounds.cpp: picks the bounds that a region is handed as values.
void planSectionBounds(Analysis &A, Plan &P);
/// Locations.cpp: finds the calls that would name a region's lambda.
void planLocations(Analysis &A, Plan &P);
/// MacroClashes.cpp: finds the macros that would spoil a construct's code.
void findMacroClashes(Analysis &A, const Plan &P);

/// LocalNames.cpp: finds the types and other block-scope names that a region
/// needs once it is outside its function.
void planLocalNames(Analysis &A, Plan &P);
/// LocalNames.cpp: the same for a C `declare reduction` in a function.
void planLocalNames(Analysis &A, const DeclaredReduction &R);

/// SerialCopies.cpp: whether the statement would do something else on the
/// variable itself, as it does in a build without its directive.
bool showsWhenSerial(const PrivateCopy &Copy, const Plan &P,
                     const FileFacts &Facts);

} // namespace depragma

#endif
