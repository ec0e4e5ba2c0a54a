//===- Steps.h - The kinds of expansion -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_NORMALIZE_EXPAND_STEPS_H
#define DEPRAGMA_LIB_NORMALIZE_EXPAND_STEPS_H

#include "depragma/Basic/Writer.h"
#include "depragma/Facts/Facts.h"
#include "depragma/Facts/Scopes.h"
#include "depragma/Normalize/Expand.h"

namespace depragma::expand {

/// What the steps share.
struct Expansion {
  Expansion(const ParsedFile &File, const ConstructTree &Tree,
            Obstacles &InTheWay, Edits &Out)
      : File(File), Tree(Tree), InTheWay(InTheWay), Out(Out),
        Finder(File, InTheWay), Free(File.AST.Idents, File.Source),
        Write(Free, File.Source.indentUnit()) {}

  const ParsedFile &File;
  const ConstructTree &Tree;
  const FileFacts Facts{Tree, File};
  Obstacles &InTheWay;
  Edits &Out;
  TextFinder Finder;
  Names Free;
  Writer Write;
  /// Whether the new code calls a routine of `omp.h`.
  bool CallsRuntime = false;
  /// The second names of hidden declarations, by where they are declared.
  std::map<std::pair<const clang::Decl *, unsigned>, std::string> Aliases;

  std::string spell(const Expression &E) const { return File.Log.spell(E); }
  /// Puts lines, which may be pragmas, in the place of `Where`.
  void replaceByLines(Range Where, const Text &Lines) const;
  /// The same for a directive and its statement, if it has one.
  void replaceConstruct(const Construct &C, const Text &Lines) const;
  /// Puts `C` in a block, between other statements.
  void enclose(const Construct &C, const Text &Before, const Text &After) const;
  /// What follows `C`'s directive: any further ones, and the statement.
  Text statement(const Construct &C) const;
  /// Whether two copies of `Code`, which is in `Function`, would mean the same
  /// as one. Has any numbers from `__COUNTER__` written out first.
  bool canRepeat(const clang::Stmt *Code,
                 const clang::FunctionDecl *Function) const;
};

/// A pragma on a line of its own. `Words` follow `omp`.
inline Text pragma(const llvm::Twine &Words) {
  return ("#pragma omp " + Words).str();
}

/// How many nested loops a directive applies to.
unsigned associatedLoops(const Construct &C, const clang::ASTContext &AST);
/// Whether another directive takes what `C` expands to for one of its loops.
bool isUnderLoopDirective(const Construct &C);

using namespace scopes;

/// Selectors.cpp: one of a metadirective's or a function's variants.
struct Candidate {
  const Construct *Owner = nullptr;
  const Clause *Selector = nullptr;
  /// What must hold at run time; nothing if it always does.
  std::string Condition;
  uint64_t Score = 0;
};

/// The constructs around a place, outermost first, as selectors name them.
std::vector<llvm::StringRef> constructTraits(const Construct *Innermost);
/// Keeps the candidates that can be chosen in `Context`, the best first. Only
/// the last may have no condition. A variant's conditions are for `Call`.
void rank(Expansion &X, llvm::ArrayRef<llvm::StringRef> Context,
          std::vector<Candidate> &Candidates, const Site *Call = nullptr);

// The steps, in the order in which they are tried.
void expandIncrements(Expansion &X);
void expandAttributes(Expansion &X);
void expandMetadirectives(Expansion &X);
void expandTransformations(Expansion &X);
void expandVariants(Expansion &X);
void expandAllocations(Expansion &X);
void expandMappers(Expansion &X);

} // namespace depragma::expand

#endif
