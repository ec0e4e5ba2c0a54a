//===- Parse.h - From tokens to a directive ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DIRECTIVE_PARSE_H
#define DEPRAGMA_DIRECTIVE_PARSE_H

#include "depragma/Directive/Directive.h"
#include "depragma/Directive/Reporter.h"

namespace depragma {

/// Parses and validates one directive. `Line` runs from the word `omp` or
/// `acc` to the `eod` token, both included. Gives nothing after an error.
std::optional<Directive> parseDirective(Family F,
                                        llvm::ArrayRef<clang::Token> Line,
                                        Reporter &Report, bool ForGpu = false);

/// Keeps, of the clauses that follow a `device_type`, those for CPU threads,
/// or `ForGpu`.
/// They replace the general ones of the same name.
void selectDeviceType(Directive &D, bool ForGpu);

/// `D` as the directives, outermost first, that are to stand on its statement.
/// There are several if it combines a task with another construct.
std::vector<Directive> splitTasks(Directive D);

/// Checks the rules that need nothing but the directive itself.
bool validateClauses(const Directive &D, Reporter &Report);

} // namespace depragma

#endif
