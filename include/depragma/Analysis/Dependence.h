//===- Dependence.h - Whether iterations need each other --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For OpenACC's `kernels` and `auto`. Independence and dependence are both
// claimed only when proved; everything else is `Unknown`.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_ANALYSIS_DEPENDENCE_H
#define DEPRAGMA_ANALYSIS_DEPENDENCE_H

#include "depragma/Frontend/Construct.h"
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace depragma {

/// What a scalar from outside a loop must become for the loop to be parallel.
struct ScalarRole {
  enum class Kind { Private, LastPrivate, Reduction };

  const clang::ValueDecl *Variable = nullptr;
  Kind Is = Kind::Private;
  /// Of a reduction: `+`, `*`, `min`, `max`, `&`, `|`, `^`, `&&` or `||`.
  std::string Operator;
};

/// What must hold just before a loop for its iterations to be independent.
struct RunTimeCheck {
  /// An expression. Its variables are left for the lowering to spell.
  using Code = std::vector<std::variant<std::string, const clang::ValueDecl *>>;

  /// `Greater >= Lesser`
  struct Inequality {
    Code Greater, Lesser;
    bool operator==(const Inequality &) const = default;
  };
  /// The elements from `Base[First]` to `Base[Last]`.
  struct Extent {
    Code Base, First, Last;
    bool operator==(const Extent &) const = default;
  };

  std::vector<Inequality> Holds;
  /// Pairs that must have no byte in common.
  std::vector<std::pair<Extent, Extent>> Apart;

  bool empty() const { return Holds.empty() && Apart.empty(); }
};

struct Dependences {
  enum class Verdict { Independent, IndependentIfChecked, Unknown, Dependent };

  Verdict Is = Verdict::Unknown;
  /// A clause about the loop, as in "it calls 'f', which may have side
  /// effects". For `IndependentIfChecked`, what is checked.
  std::string Reason;
  clang::SourceLocation Where;
  /// The scalars from outside the loop that it writes, its counter included.
  /// Complete only if the loop is independent.
  std::vector<ScalarRole> Scalars;
  RunTimeCheck Check;

  /// The variables that `Check` names.
  std::vector<const clang::ValueDecl *> checkedVariables() const;
};

namespace dependence {
class Survey;
} // namespace dependence

/// Keeps what it learns of a function, for the function's other loops.
class DependenceAnalysis {
public:
  DependenceAnalysis(const ConstructTree &Tree, const ParsedFile &File)
      : Tree(Tree), File(File) {}

  /// Takes any statement of `Function`, and reports nothing. `Private` has the
  /// variables that clauses make private or reduce.
  Dependences analyse(const clang::Stmt *Loop,
                      const clang::FunctionDecl *Function,
                      llvm::ArrayRef<const clang::ValueDecl *> Private);

private:
  const ConstructTree &Tree;
  const ParsedFile &File;
  std::map<const clang::FunctionDecl *, std::shared_ptr<dependence::Survey>>
      Surveys;
};

} // namespace depragma

#endif
