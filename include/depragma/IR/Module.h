//===- Module.h - One file's nodes ------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_IR_MODULE_H
#define DEPRAGMA_IR_MODULE_H

#include "depragma/Basic/Names.h"
#include "depragma/IR/Node.h"

namespace depragma {

/// A use in code whose text changes.
struct Rewrite {
  enum class To {
    /// `(*name)`
    Dereference,
    /// The original of a private variable, through the region's data.
    Original,
    /// The name of the copy or reference that a construct has made, for
    /// `this->name`, `scope::name` or a name that was not free.
    Rebound,
    /// `decltype(name)`, for a `decltype(auto)`.
    DeclaredType,
    /// `__typeof__`, for a `decltype` whose operand may have become a
    /// reference.
    TypeOf,
    /// The number that an `alignof` gives.
    Alignment,
    /// A new object of the variable's type, in a constant expression.
    Prototype,
    /// `DP_GLOBAL(name)`, in a function that a device may run.
    DeviceGlobal,
    /// The same for a variable that each use declares, and for such a variable
    /// whose initialiser may run late.
    DeclaredGlobal,
    UnorderedGlobal,
    /// The device's copy of `this`, for the keyword or before a member's name.
    DeviceThis,
    /// The same variable, with a note that it is assigned.
    Assigned,
  };
  Use What;
  To Becomes = To::Dereference;

  Range Where;
  /// For `To::Original`: the construct that has made the variable private.
  const ir::Node *Owner = nullptr;
};

/// A capture to add to one of the user's lambdas, since a name in it now means
/// a local of the region.
struct AddedCapture {
  /// Null for the device's `this`.
  const clang::ValueDecl *Variable = nullptr;
  /// The end of the `[` or `[=` that it goes after.
  unsigned Offset = 0;
  bool FollowsDefault = false;
  /// The end of its body's `{`, if its capture of `this` may now seem unused.
  std::optional<unsigned> Body;

  bool operator==(const AddedCapture &) const = default;
};

/// What became of a loop, and why.
struct LoopDecision {
  const clang::Stmt *Loop = nullptr;
  /// As in "runs in order".
  std::string Outcome;
  std::string Reason;
};

/// A call, on a device, of a routine that `bind` replaces there.
struct BoundCall {
  Range Callee;
  /// The `bind` clause's name or string.
  std::string Target;
  /// Where to declare the target, if it is not declared by the call.
  std::optional<unsigned> DeclareAt;
  const clang::NamedDecl *Routine = nullptr;
};

/// A lambda that the host makes and a device may call.
struct CapturingLambda {
  /// Its first and last tokens.
  Range First, Last;
  struct Referent {
    /// The flags for a copy of it.
    unsigned Flags = 0;
    std::string Layout;
  };
  /// What it captures by reference, by name. A pack's name ends with `...`.
  std::map<std::string, Referent> Captured;
};

/// A function's static variable that devices have their own copies of.
struct DeclaredLocal {
  const clang::VarDecl *Variable;
  /// The `;` that ends its declaration.
  Range End;
};

namespace ir {

/// A file's constructs, and the small edits that they need elsewhere in it.
struct Module {
  /// Parents come before their children.
  std::vector<Node *> Nodes;
  llvm::DenseMap<const clang::Stmt *, Node *> BySite;
  /// Set if only this part of the file is to be rewritten.
  std::optional<Range> Only;
  /// The families that the unit has directives of.
  Families Used;
  bool HeadersHaveDirectives = false;
  /// Whether the file must include the runtime's header.
  bool NeedsRuntime = false;

  /// Gives names that clash with neither the user's nor those of the nodes.
  std::optional<Names> Free;
  llvm::DenseMap<const DeclaredReduction *, std::string> ReductionNames;
  /// The names of copies and references that cannot have their variables' own.
  llvm::DenseMap<const clang::NamedDecl *, std::string> Renamed;
  /// Members and globals whose names mean something else at some directive.
  llvm::DenseSet<const clang::NamedDecl *> Hidden;
  /// Threadprivate variables, by their first declarations.
  llvm::DenseSet<const clang::Decl *> Threadprivate;
  /// Variables that `declare` or `declare target` puts on devices.
  llvm::DenseSet<const clang::Decl *> OnDevices;
  /// Those that no directive can name, so that their uses declare them: static
  /// members and locals, and templates.
  llvm::DenseSet<const clang::Decl *> DeclaredAtUse;
  /// What the end of the file declares, once every initialiser has run, and the
  /// stem of the names for that.
  std::vector<DataItem> DeclaredAtEnd;
  std::string NameAtEnd;
  std::vector<DeclaredLocal> DeclaredLocals;
  std::vector<CapturingLambda> CapturingLambdas;

  std::vector<Rewrite> Rewrites;
  std::vector<AddedCapture> AddedCaptures;
  std::vector<BoundCall> BoundCalls;
  /// Where a value that is converted with a `LocationUse` begins.
  std::vector<unsigned> OpeningBraces;
  /// Where the keyword for thread storage goes.
  std::vector<unsigned> ThreadLocalAt;
  /// Each `register` on a variable whose address is now needed.
  std::vector<Range> Registers;
  /// Places in skipped branches that the translation could not allow for.
  std::vector<unsigned> Untranslatable;

  std::vector<LoopDecision> Decisions;

  auto nodes() const { return llvm::make_pointee_range(Nodes); }
  /// The node that a statement stands for, or null.
  const Node *find(const clang::Stmt *Site) const {
    return BySite.lookup(Site);
  }
  bool isChosen(unsigned Offset) const {
    return !Only || Only->contains(Offset);
  }
  bool isThreadprivate(const clang::NamedDecl *D) const;
  /// These two also hold for an instantiation of such a variable.
  bool isOnDevices(const clang::NamedDecl *D) const;
  bool isDeclaredAtUse(const clang::NamedDecl *D) const;
  /// The name that constructs give to their copies of `D`, and references.
  llvm::StringRef nameOf(const clang::NamedDecl *D) const {
    const auto Found = Renamed.find(D);
    return Found == Renamed.end() ? D->getName() : Found->second;
  }
};

/// Asserts the invariants that Invariants.cpp lists.
void assertInvariants(const Module &M);

/// The tree of each function, as text for people and for tests.
std::string dump(const Module &M, const ParsedFile &File);

} // namespace ir

} // namespace depragma

#endif
