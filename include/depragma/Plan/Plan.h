//===- Plan.h - What was decided for each construct -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Planning reads clauses and facts, makes every decision, and prints nothing.
// `analyse` decides the levels of parallelism and each variable's sharing, and
// `buildNodes` then turns what is left of the clauses into operations.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_PLAN_PLAN_H
#define DEPRAGMA_PLAN_PLAN_H

#include "depragma/Facts/Facts.h"
#include "depragma/Frontend/Construct.h"
#include "depragma/IR/Module.h"
#include <map>

namespace depragma {

/// A construct's node, and what planning learns on the way to its operations.
struct Plan : ir::Node {
  const Construct *Of = nullptr;
  std::optional<AtomicForm> Atomic;
  /// Of a loop that analysis made parallel: its scalars, and the check.
  std::optional<Dependences> Proof;
  /// Whether such a loop is worth several threads only if it is long.
  bool MayBeShort = false;
  /// Whether such a loop turned out not to be safe on several threads.
  bool OneThread = false;
  /// Whether the gangs wait for each other at the end of this loop.
  bool GangsJoin = false;
  /// The data that it moves, explicitly or not.
  std::vector<DataItem> Data;
  /// What it uses through the pointers that no clause names.
  std::vector<Footprint> Touched;
  /// The loops that its doacross directives speak of.
  std::optional<LoopNest> Doacross;
  /// Whether a `cancel` or a cancellation point may leave it.
  bool IsCancellable = false;
  /// The uses in the construct of what it neither declares nor makes private.
  std::vector<Use> Shared;
  /// Every use of an outer variable that the generated code has: the shared
  /// ones, and those in clauses.
  std::vector<Use> Exposed;
  /// Whether a lambda or a local class in it has a `__func__` of its own.
  bool HasOtherFunctionNames = false;
  /// Whether its teams or gangs have work to divide.
  bool UsesAllCores = false;

  /// Whether a test before the loop may have it run as it is written.
  bool hasSerialBranch() const {
    return Proof && !OneThread && (MayBeShort || !Proof->Check.empty());
  }
};

/// A file's module, and the plans that its nodes are parts of.
struct FilePlan : ir::Module {
  FilePlan(ConstructTree &Tree, const ParsedFile &File)
      : Tree(Tree), Facts(Tree, File), Reductions(Tree, File) {}

  ConstructTree &Tree;
  /// Whether the tree is of one function, which is planned again for kernels.
  bool IsInstance = false;
  FileFacts Facts;
  ReductionTable Reductions;
  std::map<const Construct *, Plan> Plans;
  /// The functions, and lambdas by their variables, that are marked for
  /// devices.
  std::vector<std::pair<const clang::NamedDecl *, const Construct *>> Routines;

  const Plan &operator[](const Construct &C) const { return Plans.at(&C); }
  Plan &operator[](const Construct &C) { return Plans[&C]; }
  /// Null for null.
  const Plan *nodeOf(const Construct *C) const {
    return C ? &(*this)[*C] : nullptr;
  }
};

/// Whether the region may meet a pointer that was computed from this one
/// outside it. A `restrict` copy would promise that it does not.
bool mayHaveDerivedPointers(const clang::ValueDecl *Pointer, const Plan &P,
                            const FileFacts &Facts);

/// Whether the code in `Log` asks for its line by `std::source_location` or
/// `__builtin_LINE`. `Any` is a file of the same parse.
bool asksForLines(const ParsedFile &Any, const TokenLog &Log);

/// Checks and plans every construct. The plan is complete only if no error was
/// reported and nothing is `InTheWay`.
void analyse(FilePlan &Result, const ParsedFile &File, Obstacles &InTheWay);

/// Whether a build without the directives needs the statement as it is written,
/// since the translation would not compile there or would mean something else.
bool needsSerialVersion(const Construct &Outermost, const FilePlan &Plans,
                        const ParsedFile &File);

/// Gives each construct of a complete plan its operations, and lists the nodes.
void buildNodes(FilePlan &Plans, const ParsedFile &File);

/// Readies those nodes to be printed into their file: gives them their names,
/// and reports what keeps the file from including the runtime.
void finishModule(FilePlan &Plans, const ParsedFile &File);

} // namespace depragma

#endif
