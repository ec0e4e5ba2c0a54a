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
enum class Leaf {
  Atomic,
  Barrier,
  Critical,
  DeclareReduction,
  Flush,
  For,
  Masked,
  Ordered,
  Parallel,
  Section,
  Sections,
  Simd,
  Single,
  Threadprivate,
};

/// What a directive applies to.
enum class Association { Block, Loop, StandAlone, Declarative };

enum class ClauseKind {
  Aligned,
  /// What stands in parentheses after the directive's own name.
  Argument,
  Capture,
  Collapse,
  Compare,
  Copyin,
  Copyprivate,
  Default,
  Fail,
  Filter,
  Firstprivate,
  Hint,
  If,
  Initializer,
  Lastprivate,
  Linear,
  MemoryOrder,
  Nontemporal,
  Nowait,
  NumThreads,
  Order,
  Ordered,
  Private,
  ProcBind,
  Read,
  Reduction,
  Safelen,
  Schedule,
  Shared,
  Simd,
  Simdlen,
  Threads,
  Update,
  Weak,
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

/// `[Lower]`, or the section `[Lower:Length]`.
struct Subscript {
  Expression Lower, Length;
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
  /// Keywords before a colon.
  std::vector<std::string> Modifiers;
  /// A keyword, name or reduction identifier: `dynamic`, `+`.
  std::string Word;
  /// A condition, count, chunk size, step, combiner or initialiser.
  Expression Value;
  std::vector<ListItem> Items;
  /// Of `declare reduction`.
  std::vector<Expression> Types;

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
    for (auto &Item : C.Items) {
      Offer(Item.Base);
      for (auto &S : Item.Subscripts) {
        Offer(S.Lower);
        Offer(S.Length);
      }
    }
  }
}

} // namespace depragma

#endif
