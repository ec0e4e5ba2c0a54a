//===- Construct.h - Directives in their place in the code ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_FRONTEND_CONSTRUCT_H
#define DEPRAGMA_FRONTEND_CONSTRUCT_H

#include "depragma/Directive/Directive.h"
#include "depragma/Directive/Reporter.h"
#include "depragma/Frontend/ParsedFile.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/SetVector.h"
#include <list>

namespace depragma {

/// A directive and the statement that it applies to, in a template as written.
struct Construct {
  const Directive *Dir = nullptr;
  /// The directive's, until analysis has decided what a `loop` is to be.
  std::vector<Leaf> Leaves;
  /// The clauses' expressions, by slot.
  std::vector<const clang::Expr *> Resolved;
  /// The same for each instantiation of the template that it is in.
  std::vector<std::vector<const clang::Expr *>> Instances;

  /// Null for a declarative directive, which has `Declarations`.
  /// For a construct that analysis adds, it is the statement itself.
  const clang::Stmt *Marker = nullptr;
  std::vector<const clang::Decl *> Declarations;
  /// The statement, which may be another construct's marker. Null if none.
  const clang::Stmt *Body = nullptr;
  /// The nearest block around it. Null outside functions.
  const clang::CompoundStmt *Block = nullptr;
  /// Whether it is one of that block's own statements.
  bool DirectlyInBlock = false;
  /// The innermost function or lambda, and the outermost.
  const clang::FunctionDecl *Function = nullptr;
  const clang::FunctionDecl *OuterFunction = nullptr;

  /// By the text, and so through lambdas too.
  Construct *Parent = nullptr;
  std::vector<Construct *> Children;

  /// Whether it is a declaration in another file that bears on this one. Its
  /// text is then empty, at `ParsedFile::offsetOf` its place.
  bool IsImported = false;
  Range DirectiveText;
  /// The statement, from after any further directives to its `;` or `}`.
  Range Statement;

  const clang::Expr *operator[](const Expression &E) const {
    return E ? Resolved[E.Slot] : nullptr;
  }
  /// The directive and its statement.
  Range whole() const {
    return {DirectiveText.Begin, std::max(DirectiveText.End, Statement.End)};
  }
  bool is(Leaf L) const { return llvm::is_contained(Leaves, L); }
  /// Whether its statement becomes a function of its own.
  bool isOutlined() const {
    return is(Leaf::Parallel) || is(Leaf::Teams) || is(Leaf::Target) ||
           makesTasks();
  }
  bool makesTasks() const { return is(Leaf::Task) || is(Leaf::Taskloop); }
  /// Whether it divides a loop's iterations among threads, teams or tasks.
  bool sharesLoop() const {
    return is(Leaf::For) || is(Leaf::Distribute) || is(Leaf::Taskloop);
  }
  /// Whether it is a loop that the thread which meets it runs by itself.
  bool runsAlone() const {
    return Leaves.front() == Leaf::Simd || Leaves.front() == Leaf::InOrder;
  }
  /// The nearest construct with the leaf `L`, starting from this one.
  const Construct *nearest(Leaf L) const {
    return is(L) ? this : Parent ? Parent->nearest(L) : nullptr;
  }
  /// Whether `Test` holds for a construct inside this one, at any depth.
  bool anyInside(llvm::function_ref<bool(const Construct &)> Test) const;
  /// The nearest outlined construct around this one.
  const Construct *enclosingRegion() const;
  /// The parent, past any `allocate` directives. Each of those has become a
  /// construct on the rest of its block.
  const Construct *parentPastAllocate() const;
};

struct ConstructTree {
  /// Parents come before their children.
  std::list<Construct> All;
  /// Where the imported constructs go once they have been analysed.
  std::list<Construct> Imported;
  llvm::DenseMap<const clang::Stmt *, Construct *> ByMarker;
  /// If only a part of the file is to be rewritten: that part, and the
  /// constructs outside it. Declarations there count as imported instead.
  std::optional<Range> Only;
  std::list<Construct> LeftOut;
  /// The directives of the constructs that analysis adds or splits.
  std::deque<Directive> Derived;

  const Construct *find(const clang::Stmt *Marker) const {
    return ByMarker.lookup(Marker);
  }
  bool isChosen(unsigned Offset) const {
    return !Only || Only->contains(Offset);
  }
  /// Whether `requires` lets regions use the host's own data.
  bool sharesAllMemory() const {
    auto Requires = [](const Construct &C) {
      return needsSharedMemory(*C.Dir);
    };
    return llvm::any_of(All, Requires) || llvm::any_of(Imported, Requires);
  }
  /// Gives `C` a copy of its directive, for analysis to change.
  Directive &amend(Construct &C);
  /// Leaves in `All` what is to be lowered in this file.
  void setImportsAside();
};

/// What must be rewritten in the source before it can take the edits.
struct Obstacles {
  MacroUses Macros;
  /// Conditionals that begin or end in the middle of a construct.
  llvm::SetVector<const Conditional *> Conditionals;
  /// Declarations in a C function that are needed outside it.
  llvm::SetVector<const clang::NamedDecl *> Locals;
  /// The static variables among those that must then be put on devices.
  llvm::DenseSet<const clang::Decl *> ForDevices;
  /// Variables that must have a declaration to themselves.
  llvm::SetVector<const clang::VarDecl *> Declarators;
  /// Macros that may not be defined in the construct at an offset.
  llvm::SetVector<std::pair<unsigned, const clang::IdentifierInfo *>> Clashes;
  /// Functions in which text that moves or is repeated uses `__COUNTER__`.
  llvm::SetVector<const clang::FunctionDecl *> Counters;
  /// Objects with no name whose parts a region cannot take one by one: those of
  /// structured bindings, and anonymous unions.
  llvm::SetVector<const clang::VarDecl *> Unnamed;
  /// A directive whose function is in a file that includes this one. Nothing
  /// can be analysed until this file's text is put in that one.
  const Directive *Stranded = nullptr;

  bool any() const {
    return !Macros.empty() || !Conditionals.empty() || !Locals.empty() ||
           !Declarators.empty() || !Clashes.empty() || !Unnamed.empty() ||
           !Counters.empty();
  }
};

/// Finds the text of parts of the AST, and notes what keeps a part from being
/// cut out or replaced. Code from an included file is an error.
class TextFinder {
public:
  TextFinder(const ParsedFile &File, Obstacles &InTheWay)
      : File(File), InTheWay(InTheWay) {}

  Range tokens(clang::SourceRange R) const;
  Range expression(const clang::Expr *E) const {
    return tokens(E->getSourceRange());
  }
  /// With its `;`.
  Range statement(const clang::Stmt *S) const;
  /// The same, with a comment that follows the `;` on its line.
  Range commentedStatement(const clang::Stmt *S) const;
  /// For text whose lines may be joined: has each `__LINE__` in it written out.
  void fixLineNumbers(Range Where) const;
  /// A definition at file scope, with its attributes and the comments on it.
  Range function(const clang::FunctionDecl *Function) const;

private:
  const TokenLog::Entry *entry(clang::SourceLocation Loc) const;
  Range between(const TokenLog::Entry *First,
                const TokenLog::Entry *Last) const;

  const ParsedFile &File;
  Obstacles &InTheWay;
};

/// The lines such as `#pragma GCC ivdep` that come before `Loop`.
std::vector<Range> findLoopHints(const clang::Stmt *Loop,
                                 const ParsedFile &File,
                                 const TextFinder &Finder);

/// Whether `D` can change how the unit's other files are translated.
bool bearsOnOtherFiles(const Directive &D);

/// The markers of any file's directive: as written, and in each instantiation.
std::vector<const clang::IfStmt *> markersOf(const Directive &D,
                                             const ParsedFile &File);

/// Finds each directive's marker in the AST, or in just the function `Only`,
/// which may be an instantiation.
ConstructTree findConstructs(const ParsedFile &File, Obstacles &InTheWay,
                             const clang::FunctionDecl *Only = nullptr);

} // namespace depragma

#endif
