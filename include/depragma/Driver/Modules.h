//===- Modules.h - Directives in headers that are imported ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A header that is imported is compiled apart, and the preprocessor of a source
// that uses it shows none of its text. So its directives are refused, and
// text that cannot be searched gets a warning.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_DRIVER_MODULES_H
#define DEPRAGMA_DRIVER_MODULES_H

#include "depragma/Driver/Preprocessed.h"
#include "depragma/Toolchain/RealCompiler.h"

namespace depragma {

/// Fails if `Header` has directives and `Command` makes a header unit of it.
llvm::Error checkHeaderUnit(const RealCompiler &Compiler,
                            const CompileCommand &Command,
                            const CompileArgument &Header);

/// Fails if `Source` has more directives than those `Seen`, when Clang includes
/// its headers as text. `Contents` is what stands for standard input.
llvm::Error checkImports(const RealCompiler &Compiler,
                         const CompileCommand &Command,
                         const CompileArgument &Source,
                         const std::optional<std::string> &Contents,
                         llvm::ArrayRef<SeenDirective> Seen);

} // namespace depragma

#endif
