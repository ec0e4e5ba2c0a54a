//===- Accesses.h - What a function reads and writes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The searches for conflicts look at pairs of accesses to one variable. Each
// first shows from the directives that nothing orders the pair, and then asks
// Samples.h for two iterations in which both reach the same element.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_REPORT_CHECK_ACCESSES_H
#define DEPRAGMA_LIB_REPORT_CHECK_ACCESSES_H

#include "Mistakes.h"
#include "llvm/ADT/MapVector.h"

namespace depragma::check {

/// A read or a write of one number or pointer.
struct MemoryAccess {
  const clang::Expr *Lvalue = nullptr;
  /// The variable that `Lvalue` starts from.
  const clang::ValueDecl *Name = nullptr;
  /// The innermost construct around it, or null.
  const Construct *In = nullptr;
  /// The assignment, `++` or `--`, if there is one.
  const clang::Expr *Store = nullptr;
  /// When it happens, as `CodeMap::order` counts.
  unsigned Order = 0;
  bool Reads = false, Writes = false;
  /// Whether it is the combining of a reduction's results.
  bool Reduces = false;
};

/// Where the value that a name has at some point comes from.
struct Definition {
  /// The last code that may have changed it. Null if the function has none.
  const clang::Stmt *Place = nullptr;
  /// What that code assigns, if it is sure to run.
  const clang::Expr *Value = nullptr;
};

class FunctionAccesses {
public:
  /// `S.Map` is of the function's body, and `All` has its constructs.
  FunctionAccesses(const Search &S, llvm::ArrayRef<const Construct *> All);

  const Search &S;
  const llvm::ArrayRef<const Construct *> Constructs;
  /// In order, for each variable and the local pointers that lead into it.
  llvm::MapVector<const clang::ValueDecl *, std::vector<MemoryAccess>> ByRoot;

  /// The innermost construct with `Node` in its statement, or null.
  const Construct *around(const clang::Stmt *Node) const {
    return Around.lookup(Node);
  }
  /// The construct that `Loop` is one of the loops of, or null.
  const Construct *ownerOf(const clang::Stmt *Loop) const {
    return Owners.lookup(Loop);
  }
  const clang::Stmt *declarationOf(const clang::ValueDecl *Variable) const {
    return Declarations.lookup(Variable);
  }
  /// The innermost construct around `Ref` with its own copy of the variable.
  const Construct *copier(const clang::Expr *Ref,
                          const clang::ValueDecl *Variable) const;
  Definition definition(const clang::Expr *Ref,
                        const clang::ValueDecl *Variable) const;
  /// Whether `Code` may assign the variable by its name.
  bool changes(const clang::Stmt *Code, const clang::ValueDecl *Variable) const;

  /// The innermost statement that holds both.
  const clang::Stmt *common(const clang::Stmt *A, const clang::Stmt *B) const;
  /// The orders of the code that may run after `First` and before `Second`,
  /// within one iteration of the loops around both.
  std::pair<unsigned, unsigned> between(const clang::Stmt *First,
                                        const clang::Stmt *Second) const;
  /// Whether code with such an order may wait for another thread in a way that
  /// no directive shows: a lock, a spin, or a call of unknown code.
  bool mayWaitIn(unsigned From, unsigned To) const;

private:
  void collect(const clang::Stmt *Node, const Construct *In, bool Evaluates);
  void addReductions(const Construct &C);
  void add(MemoryAccess New);
  llvm::ArrayRef<const clang::Stmt *>
  changesOf(const clang::ValueDecl *Variable) const;
  Definition findDefinition(const clang::Expr *Ref,
                            const clang::ValueDecl *Variable) const;

  llvm::DenseMap<const clang::Stmt *, const Construct *> Bodies, Around, Owners;
  llvm::DenseMap<const clang::ValueDecl *, const clang::Stmt *> Declarations;
  std::vector<unsigned> Waits;
  mutable std::map<const clang::ValueDecl *, std::vector<const clang::Stmt *>>
      Changes;
  mutable llvm::DenseMap<const clang::Expr *, Definition> Definitions;
};

/// Whether `E` is a standard container whose `[]` only selects an element.
bool isStandardArray(const clang::Expr *E);

/// Waiting.cpp: whether this one node may wait for another thread, or hold a
/// directive that the function does not show.
bool mayWait(const Search &S, const clang::Stmt *Node);
/// Waiting.cpp: whether all of a team's threads meet at the end of `C`.
bool endsInBarrier(const Construct &C);
/// Waiting.cpp: whether both are atomic, or in critical sections of one name.
bool excludeEachOther(const MemoryAccess &A, const MemoryAccess &B);

} // namespace depragma::check

#endif
