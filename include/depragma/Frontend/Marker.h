//===- Marker.h - What Clang parses for a directive -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clang runs with no OpenMP or OpenACC. Each directive reaches it as ordinary
// code, so that Sema resolves the clauses' expressions with the right carets:
//
//   executable      if (((void)(e0), (void)(e1), 0)) {} else <statement>
//   threadprivate   typedef __typeof__(((void)(e0), 0)) marker;
//   reduction, C    typedef void marker(T omp_out, ..., __typeof__(e0, e1) *);
//   reduction, C++  struct marker { using type = T; static void combine... };
//
// The `if`, or the declared name, has the directive's own location.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FRONTEND_MARKER_H
#define DEPRAGMA_FRONTEND_MARKER_H

#include "depragma/Directive/Directive.h"
#include "clang/AST/Expr.h"
#include "clang/Lex/Preprocessor.h"

namespace depragma {

/// Makes `D`'s marker the next thing that the parser reads.
void enterMarker(clang::Preprocessor &PP, const Directive &D);

/// The expressions in a marker's list, by slot.
std::vector<const clang::Expr *> markedExpressions(const clang::Expr *List);

/// Whether a declaration is, or is a part of, a marker.
bool isMarker(const clang::Decl *D);

} // namespace depragma

#endif
