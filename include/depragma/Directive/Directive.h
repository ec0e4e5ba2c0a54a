//===- Directive.h - One model for both families ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A directive as it was parsed. Its expressions are still tokens: the front
// end has Clang resolve them, and finds each again by its slot.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_DIRECTIVE_DIRECTIVE_H
#define DEPRAGMA_DIRECTIVE_DIRECTIVE_H

#include "depragma/Directive/Family.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/STLExtras.h"
#include <optional>
#include <string>
#include <vector>

namespace depragma {

/// What a directive is made of. A combined one has several, outermost first.
/// Both families share these: a gang is a team, and `acc parallel` is `target
/// teams`.
enum class Leaf {
  Atomic,
  Barrier,
  Cache,
  Critical,
  Data,
  /// `acc declare`, and the forms of `declare target`.
  Declare,
  DeclareReduction,
  /// `init`, `shutdown` and `set`.
  DeviceControl,
  Distribute,
  EnterData,
  ExitData,
  Flush,
  For,
  HostData,
  /// A loop that one thread runs from start to end.
  InOrder,
  Kernels,
  /// A loop for which analysis is yet to pick other leaves.
  Loop,
  Masked,
  Ordered,
  Parallel,
  Routine,
  Section,
  Sections,
  Simd,
  Single,
  Target,
  Teams,
  Threadprivate,
  Update,
  Wait,
};

/// What a directive applies to.
enum class Association { Block, Loop, StandAlone, Declarative };

enum class ClauseKind {
  Aligned,
  /// What stands in parentheses after the directive's own name.
  Argument,
  Async,
  Auto,
  Bind,
  Capture,
  Collapse,
  Compare,
  Copyin,
  Copyprivate,
  Default,
  DefaultAsync,
  Defaultmap,
  Device,
  /// `has_device_addr`
  DeviceAddress,
  /// `deviceptr` and `is_device_ptr`
  DevicePointer,
  DeviceType,
  DistSchedule,
  Fail,
  Filter,
  Finalize,
  Firstprivate,
  Gang,
  Hint,
  If,
  IfPresent,
  Independent,
  Initializer,
  Lastprivate,
  Linear,
  /// Any clause that moves or allocates data. Its name and modifiers say how.
  Map,
  MemoryOrder,
  Nohost,
  Nontemporal,
  Nowait,
  /// `num_teams` and `num_gangs`
  NumTeams,
  NumThreads,
  Order,
  Ordered,
  Private,
  ProcBind,
  Read,
  Reduction,
  Safelen,
  Schedule,
  Self,
  Seq,
  Shared,
  Simd,
  Simdlen,
  ThreadLimit,
  Threads,
  Tile,
  Update,
  /// `use_device`, `use_device_ptr` and `use_device_addr`
  UseDevice,
  Vector,
  Wait,
  Weak,
  /// `num_workers` and `vector_length`
  Width,
  Worker,
  Write,
};

/// Macro-expanded tokens. None at all stands for an omitted expression.
struct Expression {
  std::vector<clang::Token> Tokens;
  /// The tokens on either side, which tell which macros reach beyond it.
  clang::SourceLocation Before, After;
  /// Its place among the directive's resolved expressions.
  unsigned Slot = 0;

  explicit operator bool() const { return !Tokens.empty(); }
  clang::SourceLocation location() const {
    return Tokens.front().getLocation();
  }
};

/// One of several arguments, as in `gang(static: 4)`. `*` has no value.
struct Argument {
  std::string Label;
  Expression Value;
};

/// `[Lower]`, or the section `[Lower:Length:Stride]`.
struct Subscript {
  Expression Lower, Length, Stride;
  bool IsSection = false;
};

struct ListItem {
  Expression Base;
  std::vector<Subscript> Subscripts;
};

struct Clause {
  ClauseKind Kind = ClauseKind::Argument;
  std::string Name;
  clang::SourceLocation Location;
  /// Keywords before a colon; for `device_type`, the types.
  std::vector<std::string> Modifiers;
  /// A keyword, name or reduction identifier: `dynamic`, `+`.
  std::string Word;
  /// A condition, count, chunk size, step, combiner or initialiser.
  Expression Value;
  std::vector<Argument> Arguments;
  std::vector<ListItem> Items;
  /// Of `declare reduction`.
  std::vector<Expression> Types;

  const Argument *labelled(llvm::StringRef Label) const {
    auto Found = llvm::find_if(
        Arguments, [&](const Argument &Each) { return Each.Label == Label; });
    return Found == Arguments.end() ? nullptr : &*Found;
  }
  bool hasModifier(llvm::StringRef M) const {
    return llvm::is_contained(Modifiers, M);
  }
};

struct Directive {
  Family Language = Family::OpenMP;
  /// As in `parallel for`.
  std::string Name;
  std::vector<Leaf> Leaves;
  Association AppliesTo = Association::Block;
  std::vector<Clause> Clauses;
  /// Of the word `omp` or `acc`. No two directives share one.
  clang::SourceLocation Location;
  /// Of `#` or `_Pragma`.
  clang::SourceLocation Introducer;
  /// The text from `omp` or `acc` on, on one line, with macros unexpanded.
  std::string Spelling;

  bool is(Leaf L) const { return llvm::is_contained(Leaves, L); }
  bool isOpenACC() const { return Language == Family::OpenACC; }
  auto clauses(ClauseKind Kind) const {
    return llvm::make_filter_range(
        Clauses, [Kind](const Clause &C) { return C.Kind == Kind; });
  }
  const Clause *find(ClauseKind Kind) const {
    auto Found = clauses(Kind);
    return Found.empty() ? nullptr : &*Found.begin();
  }
  /// The `if` clause that applies to the leaf called `LeafName`.
  const Clause *condition(llvm::StringRef LeafName) const {
    for (const Clause &C : clauses(ClauseKind::If))
      if (C.Modifiers.empty() || C.hasModifier(LeafName))
        return &C;
    return nullptr;
  }
  /// As in `'omp parallel for'`, for messages.
  std::string quoted() const {
    return "'" + sentinel(Language).str() + " " + Name + "'";
  }
};

/// Whether a `declare reduction` initialises as in `omp_priv = 0`, rather than
/// with a call or not at all.
inline bool declaresPrivateCopy(const Directive &D) {
  const Clause *C = D.find(ClauseKind::Initializer);
  return C && C->Value.Tokens.front().is(clang::tok::identifier) &&
         C->Value.Tokens.front().getIdentifierInfo()->isStr("omp_priv");
}

/// Calls `Visit(Clause, Expression)` for each expression, in slot order.
template <class DirectiveType, class Visitor>
void forEachExpression(DirectiveType &D, Visitor Visit) {
  for (auto &C : D.Clauses) {
    auto Offer = [&](auto &E) {
      if (E)
        Visit(C, E);
    };
    Offer(C.Value);
    for (auto &Each : C.Arguments)
      Offer(Each.Value);
    for (auto &Item : C.Items) {
      Offer(Item.Base);
      for (auto &S : Item.Subscripts) {
        Offer(S.Lower);
        Offer(S.Length);
        Offer(S.Stride);
      }
    }
  }
}

} // namespace depragma

#endif
