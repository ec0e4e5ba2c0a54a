//===- Mistakes.h - The searches for mistakes -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These find races, lost updates and reads of unset copies for `check` and the
// editor. Unlike planning, they give the program the benefit of the doubt: a
// search is silent wherever a correct program could look the same. So a warning
// is nearly always a bug, and no warning is no proof.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_REPORT_CHECK_MISTAKES_H
#define DEPRAGMA_LIB_REPORT_CHECK_MISTAKES_H

#include "depragma/Plan/Plan.h"
#include "depragma/Report/Diagnosis.h"
#include "clang/AST/StmtCXX.h"

namespace depragma::check {

/// In the order of the text.
std::vector<Diagnosis> findMistakes(const ParsedFile &File,
                                    const FilePlan &Plans);

inline bool isLoop(const clang::Stmt *S) {
  return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt,
                   clang::CXXForRangeStmt>(S);
}

/// How the nodes of a statement nest, and in which order they run.
class CodeMap {
public:
  explicit CodeMap(const clang::Stmt *Root) { add(Root, nullptr); }

  /// Null for the root.
  const clang::Stmt *parent(const clang::Stmt *S) const {
    return Nodes.lookup(S).Parent;
  }
  /// Operands come before their operator, and a loop's body before its step.
  /// Zero for a node that is not in the map.
  unsigned order(const clang::Stmt *S) const { return Nodes.lookup(S).Order; }
  /// The least order in `S`.
  unsigned first(const clang::Stmt *S) const { return Nodes.lookup(S).First; }
  bool isWithin(const clang::Stmt *S, const clang::Stmt *Outer) const;
  /// The assignment, `++` or `--` whose target is `Ref`, if there is one.
  const clang::Expr *storeTo(const clang::Expr *Ref) const;
  /// Whether `S` has a `break` or a `continue` that runs before `Later`.
  bool hasJumpBefore(const clang::Stmt *S, const clang::Stmt *Later) const {
    return Nodes.lookup(S).FirstJump < order(Later);
  }
  /// Whether a `continue` or a `goto` in `S` may pass over a part of it.
  bool maySkipPart(const clang::Stmt *S) const { return Nodes.lookup(S).Skips; }
  /// Whether a jump in `S` may go to code outside it.
  bool mayLeave(const clang::Stmt *S) const {
    const Node Own = Nodes.lookup(S);
    return Own.Returns || Own.Breaks || Own.Continues;
  }
  /// Whether a jump may end the loop before its condition does.
  bool mayEndEarly(const clang::Stmt *Loop) const;

private:
  struct Node {
    const clang::Stmt *Parent = nullptr;
    unsigned First = 0, Order = 0, FirstJump = ~0U;
    bool Skips = false;
    /// The jumps out of it.
    bool Returns = false, Breaks = false, Continues = false;
  };

  void add(const clang::Stmt *S, const clang::Stmt *Parent);

  llvm::DenseMap<const clang::Stmt *, Node> Nodes;
  unsigned Count = 0;
};

/// What Exclusion.cpp has learnt of a team's statement.
struct TeamFacts {
  /// The order of the first lock, spin or flush.
  unsigned FirstLock = ~0U;
  /// The uses of shared variables that the team never assigns.
  llvm::DenseSet<const clang::Stmt *> SteadyUses;
  /// For a block, the order of the first `if` in it that sends away all threads
  /// or iterations but one.
  llvm::DenseMap<const clang::Stmt *, unsigned> FirstFilter;
};

/// What the searches share, for one outermost construct or one function.
struct Search {
  /// A variable in an outermost construct.
  using Subject = std::pair<const Construct *, const clang::ValueDecl *>;
  static Subject subject(const Construct &C, const clang::ValueDecl *Variable) {
    return C.Parent ? subject(*C.Parent, Variable) : Subject{&C, Variable};
  }

  const ParsedFile &File;
  const FilePlan &Plans;
  CodeMap Map;
  std::vector<Diagnosis> &Found;
  /// What has had a warning of a race.
  llvm::DenseSet<Subject> &Reported;
  mutable std::map<const Construct *, TeamFacts> Teams = {};
  mutable std::map<const Construct *, Dependences::Verdict> Verdicts = {};
  mutable std::map<const clang::FunctionDecl *, bool> WaitingFunctions = {};

  Diagnosis &warn(clang::SourceLocation Where, llvm::StringRef Name,
                  const llvm::Twine &Message) const;
  /// The innermost construct with `S` in its statement.
  const Construct *constructAround(const clang::Stmt *S) const;
  /// Whether `S` is in a lambda in `C`, which may run at any time.
  bool isDeferred(const clang::Stmt *S, const Construct &C) const;
};

/// Whether the threads of `C` are started by `C` itself.
inline bool startsThreads(const Construct &C) {
  return C.is(Leaf::Parallel) || C.is(Leaf::Teams);
}

/// Whether `C` is the outermost construct that is known to run on one set of
/// threads: it starts them, or it is an orphaned loop.
inline bool isTeam(const Construct &C) {
  return startsThreads(C) || C.is(Leaf::Taskloop) ||
         (C.is(Leaf::For) && !C.enclosingRegion());
}

/// What runs the code of `Team`, as in "threads".
std::string sharersOf(const Construct &Team);

/// The name of the function that `S` calls, if it is a call.
std::string calleeName(const clang::Stmt *S);

/// Whether a value of this type is one number or pointer, with no protection
/// of its own. A template's parameter is taken for one.
bool isPlainScalar(clang::QualType T);

/// Races.cpp: the scalars that `C`'s threads share and write.
void findRaces(const Search &S, const Construct &C);
/// Races.cpp: the results that are made in a copy which no clause asks for.
void findLostUpdates(const Search &S, const Construct &C);
/// Conflicts.cpp: the pairs of accesses that nothing orders, in the function
/// that has these constructs.
void findConflicts(const Search &S,
                   llvm::ArrayRef<const Construct *> Constructs);
/// UnsetReads.cpp: the copies of `C` that are read before they have a value.
void findUnsetReads(const Search &S, const Construct &C);
/// Sentinels.cpp: the pragmas that were meant to be directives.
void findStrayPragmas(const ParsedFile &File, std::vector<Diagnosis> &Found);

/// Exclusion.cpp: whether the program may let just one of `Team`'s threads at a
/// time run `Store`.
bool mayBeExclusive(const Search &S, const clang::Stmt *Store,
                    const Construct &Team);
/// Exclusion.cpp: whether the clauses of `Team` give it just one thread.
bool hasOneThread(const Search &S, const Construct &Team);
/// Exclusion.cpp: whether a call or a declaration has the name of a lock.
bool looksLikeLock(const clang::Stmt *Node);
/// Exclusion.cpp: whether `E` has one value for all of `Team`'s threads.
bool isUniform(const Search &S, const clang::Expr *E, const Construct &Team);

/// Repairs.cpp: offers to put `Variable` in the clause `Name` of each of
/// `Holders`, and in no other that shares data. A reduction has an `Operator`.
/// Does nothing if a directive cannot take the clause, or is made by a macro.
void offerClause(const Search &S, Diagnosis &D,
                 llvm::ArrayRef<const Construct *> Holders,
                 const clang::ValueDecl *Variable, llvm::StringRef Name,
                 llvm::StringRef Operator = "");
/// Repairs.cpp: offers to remove the `nowait` of `C`, if it has one.
void offerBarrier(const Search &S, Diagnosis &D, const Construct &C);
/// Repairs.cpp: offers an `atomic` directive, if `Store` can take one.
void offerAtomic(const Search &S, Diagnosis &D, const clang::Expr *Store,
                 Family Language);

} // namespace depragma::check

#endif
