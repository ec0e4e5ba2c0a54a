//===- Steps.h - The steps that make a plan ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_ANALYSIS_STEPS_H
#define DEPRAGMA_LIB_ANALYSIS_STEPS_H

#include "depragma/Analysis/Plan.h"

namespace depragma {

/// What the steps share.
struct Analysis {
  Analysis(const ParsedFile &File, FilePlan &Result, Obstacles &InTheWay)
      : File(File), Result(Result), InTheWay(InTheWay), Finder(File, InTheWay) {
  }
  const ParsedFile &File;
  FilePlan &Result;
  Obstacles &InTheWay;
  TextFinder Finder;
  std::map<const clang::FunctionDecl *, FunctionFacts> Functions;
  /// The construct directly in which each local is declared, if any.
  llvm::DenseMap<const clang::Decl *, const Construct *> DeclaredIn;

  bool isDeclaredWithin(const clang::Decl *D, const Construct &C) const {
    const Construct *Home = DeclaredIn.lookup(D);
    while (Home && Home != &C)
      Home = Home->Parent;
    return Home != nullptr;
  }
  const FunctionFacts &facts(const Construct &C) {
    return Functions
        .try_emplace(C.OuterFunction, C.OuterFunction, Result.Tree, File)
        .first->second;
  }
};

/// Threadprivate.cpp: moves the variables of `C` to thread storage.
void planThreadprivate(Analysis &A, const Construct &C);

/// Sharing.cpp: reads the data-sharing clauses, and the rules that need none.
bool readSharingClauses(Analysis &A, Plan &P);
/// Binding.cpp: binds each use in the construct to a private copy, or exposes
/// it. The constructs inside must have had their turn.
bool bindUses(Analysis &A, Plan &P);

/// Captures.cpp: picks how a region reaches what it shares. Every construct's
/// uses must be bound, and the regions around it planned.
void planCaptures(Analysis &A, Plan &P);
/// Captures.cpp: drops `register` where the generated code takes an address.
void planAddresses(Analysis &A, const Plan &P);

/// LocalNames.cpp: finds the types and other block-scope names that a region
/// needs once it is outside its function.
void planLocalNames(Analysis &A, Plan &P);
/// LocalNames.cpp: the same for a C `declare reduction` in a function.
void planLocalNames(Analysis &A, const DeclaredReduction &R);

} // namespace depragma

#endif
