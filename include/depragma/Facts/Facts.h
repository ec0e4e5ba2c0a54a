//===- Facts.h - What is known of a file's code -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Planning, the GPU's kernels and `check` ask the same things about the user's
// code: where a variable is used, whether a pointer can lead to it, whether its
// value is needed later. `FileFacts` answers for all of them. It works each
// answer out for a whole function or statement when it is first asked, so a
// caller may ask once for every variable and every construct.
//
// The facts come from the code and its directives, and never from a plan. Where
// there is no proof, the answer is the one that forbids an optimisation.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FACTS_FACTS_H
#define DEPRAGMA_FACTS_FACTS_H

#include "depragma/Facts/Dependence.h"
#include "depragma/Facts/Uses.h"
#include "depragma/Frontend/Construct.h"
#include "clang/AST/ParentMap.h"
#include <map>
#include <memory>

namespace depragma {

using VariableSet = llvm::DenseSet<const clang::ValueDecl *>;

/// What a whole function does with the names in it, in its constructs and their
/// clauses too.
class FunctionFacts {
public:
  FunctionFacts(const clang::FunctionDecl *Function, const ConstructTree &Tree,
                const ParsedFile &File, const SkippedMacros &Macros);

  /// In the order of the text, followed by those that the parser never saw.
  llvm::ArrayRef<Use> usesOf(const clang::NamedDecl *D) const;
  /// The uses of local names in `Where` that the parser never saw.
  llvm::ArrayRef<Use> unseenUses(Range Where) const;
  /// Whether the name at `Where` means `D`.
  bool isUseOf(const clang::NamedDecl *D, clang::SourceLocation Where) const {
    return Named.contains({D, Where});
  }

  /// Whether the function leaves a way to write the scalar without naming it.
  bool escapes(const clang::NamedDecl *D) const { return Escaping.contains(D); }
  /// Whether a pointer, a reference or another function may read or write any
  /// part of the variable. That holds for all but this function's own locals.
  bool isExposed(const clang::ValueDecl *Variable) const;
  /// Whether code outside every construct makes use of its value.
  bool isReadOutside(const clang::NamedDecl *D) const {
    return ReadOutside.contains(D);
  }

  /// The declarations of `Name` in it, of any kind.
  llvm::ArrayRef<const clang::NamedDecl *>
  declarationsOf(const clang::IdentifierInfo *Name) const;
  /// Whether it has a `using namespace` or a `using enum`, or brings in an
  /// operator.
  bool importsNames() const { return ImportsNames; }

  const clang::ParentMap &parents() const {
    return Parents ? *Parents : Parents.emplace(Function->getBody());
  }

private:
  friend class FileFacts;

  const clang::FunctionDecl *Function;
  const ParsedFile &File;
  llvm::DenseMap<const clang::NamedDecl *, std::vector<Use>> Uses;
  llvm::DenseSet<const clang::NamedDecl *> Escaping, Exposed, Written,
      ReadOutside;
  /// Those with a use that the control-flow graph has no node for.
  llvm::DenseSet<const clang::NamedDecl *> OutsideGraph;
  llvm::DenseMap<const clang::IdentifierInfo *,
                 std::vector<const clang::NamedDecl *>>
      Declarations;
  llvm::DenseSet<std::pair<const clang::NamedDecl *, clang::SourceLocation>>
      Named;
  std::vector<Use> Unseen;
  bool ImportsNames = false;
  mutable std::optional<clang::ParentMap> Parents;
};

class Liveness;

/// What a loop's body does with one variable: the statements that assign it,
/// each with any `if` of its own, and how often it is named in all.
struct FoldCandidates {
  std::vector<std::pair<const clang::Stmt *, const clang::IfStmt *>>
      Assignments;
  int Mentions = 0;
};

class FileFacts {
public:
  FileFacts(const ConstructTree &Tree, const ParsedFile &File);
  ~FileFacts();

  const ConstructTree &Tree;
  const ParsedFile &File;

  const FunctionFacts &of(const clang::FunctionDecl *Function) const;
  /// Of the outermost function around `C`.
  const FunctionFacts &of(const Construct &C) const {
    return of(C.OuterFunction);
  }

  /// The macros that skipped branches define.
  const SkippedMacros &skippedMacros() const { return Macros; }

  /// Whether code or a clause in `Function` may change its local `Variable`.
  bool isEverWritten(const clang::FunctionDecl *Function,
                     const clang::ValueDecl *Variable) const;

  /// The uses in `C`'s statement of the outer variable, once every type is
  /// known: in each instantiation, if `C` is in a template.
  llvm::ArrayRef<Use> usesInInstances(const Construct &C,
                                      const clang::ValueDecl *Variable) const;

  /// Whether it is thread-local, or in a `threadprivate` directive.
  bool isPerThread(const clang::ValueDecl *Variable) const;
  /// Whether the unit sets a floating-point mode, or tests an exception.
  const bool UsesFloatingEnvironment;

  // Liveness.cpp

  /// Whether the value that `Code` leaves in `Variable` may be read. `Code` is
  /// a loop or a construct's marker in `Function`.
  bool isLiveAfter(const clang::Stmt *Code, const clang::FunctionDecl *Function,
                   const clang::ValueDecl *Variable) const;

  // SetBeforeUse.cpp

  /// Whether `Code` assigns the scalar before each use of it, so that the value
  /// which it had before does not matter.
  bool setsBeforeUse(llvm::ArrayRef<const clang::Stmt *> Code,
                     const clang::ValueDecl *Variable) const;
  /// The same for `C`'s statement, whatever the preprocessor skips of it.
  bool setsBeforeUse(const Construct &C,
                     const clang::ValueDecl *Variable) const;
  /// The same for a variable of any type, whose `=` may be a function.
  bool assignsFirst(const Construct &C, const clang::ValueDecl *Variable) const;
  /// Whether every run of a loop's `Body` assigns the scalar.
  bool alwaysSets(const clang::Stmt *Body,
                  const clang::ValueDecl *Variable) const;

  // Memory.cpp

  /// Whether `C`'s statement may change `Variable` without naming it.
  bool mayStoreInto(const Construct &C, const clang::ValueDecl *Variable) const;
  /// Whether `C`'s statement may use the scalar without naming it, by a pointer
  /// that was made elsewhere or in a function that it calls.
  bool mayAccessIndirectly(const Construct &C,
                           const clang::VarDecl *Variable) const;
  /// Whether a thread that runs `C`'s statement may wait there for another, by
  /// any means but a barrier, and so see what the other has written.
  bool mayWaitForOthers(const Construct &C) const;

  // Turns.cpp

  /// Whether the threads in `C` wait for each other only in barriers and
  /// reductions, and cannot tell that they share one of the system's threads.
  bool threadsCanTakeTurns(const Construct &C) const;

  // Dependence/

  /// Takes any statement of `Function`, and reports nothing. `Private` has the
  /// variables that clauses make private or reduce.
  Dependences
  dependences(const clang::Stmt *Loop, const clang::FunctionDecl *Function,
              llvm::ArrayRef<const clang::ValueDecl *> Private) const;
  /// Whether `Body` mentions `Variable` only to fold values into it, as a
  /// reduction does. A template's parameter is taken for a number.
  Fold fold(const clang::Stmt *Body, const clang::ValueDecl *Variable) const;
  /// The operator of that fold in `C`'s statement, once every type is known.
  /// Empty unless all instantiations agree.
  llvm::StringRef foldOperator(const Construct &C,
                               const clang::ValueDecl *Variable) const;
  /// The elements that the region `C` uses through each of `Pointers`. Their
  /// bounds name only variables that `IsFixed` accepts. Empty if the analysis
  /// cannot follow the region's code.
  std::vector<Footprint>
  footprints(const Construct &C,
             llvm::ArrayRef<const clang::ValueDecl *> Pointers,
             llvm::function_ref<bool(const clang::ValueDecl *)> IsFixed) const;

private:
  /// What a statement does to scalars by name.
  struct Assignments {
    VariableSet MayBeReadFirst, AlwaysSet;
  };
  /// What a statement does to memory other than by name.
  struct MemoryUse {
    bool RunsOtherCode = false;
    bool Stores = false, MayStorePointer = false;
    /// In bits, of the scalars that it reads or writes.
    llvm::SmallDenseSet<uint64_t> Sizes;
    /// Whether one of those may be a part of any object, as a `char` may.
    bool MayAliasAnything = false;
  };

  const Assignments &assignments(llvm::ArrayRef<const clang::Stmt *>) const;
  const MemoryUse &memoryUse(const Construct &C) const;
  bool isReadMeanwhile(const clang::Stmt *Code,
                       const clang::FunctionDecl *Function,
                       const clang::ValueDecl *Variable) const;
  bool isReachable(const Construct &C, const clang::ValueDecl *Variable) const;

  const SkippedMacros Macros;
  VariableSet Threadprivate;
  /// Named by a directive that keeps a copy on a device between regions. An
  /// assignment on the host does not end that copy's life.
  VariableSet Resident;
  /// Listed in a clause that stores into them, even if no statement does.
  VariableSet StoredByClauses;
  /// The markers of each function's OpenMP teams and tasks.
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<const clang::Stmt *>>
      Concurrent;

  mutable std::map<const clang::FunctionDecl *, FunctionFacts> Functions;
  mutable std::map<const clang::FunctionDecl *, std::unique_ptr<Liveness>> Live;
  mutable std::map<std::vector<const clang::Stmt *>, Assignments> Assigned;
  mutable std::map<const clang::Stmt *, MemoryUse> Memory;
  mutable std::map<const clang::Stmt *,
                   llvm::DenseMap<clang::DeclarationName, std::vector<Use>>>
      InstanceUses;
  mutable std::map<const clang::Stmt *,
                   llvm::DenseMap<const clang::ValueDecl *, FoldCandidates>>
      Folds;
  mutable std::optional<llvm::DenseSet<const clang::Decl *>> EscapingInUnit;
};

/// Whether `C` is a flush or an atomic read, from which programs build locks.
bool pollsMemory(const Construct &C);

} // namespace depragma

#endif
