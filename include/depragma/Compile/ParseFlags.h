//===- ParseFlags.h - From a compile to Clang's parse -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parse must see the program that the real compiler sees, yet one flag that
// only GCC knows would end it. So flags are chosen from a list: those that
// change predefined macros, types, syntax or the search for headers.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_COMPILE_PARSEFLAGS_H
#define DEPRAGMA_COMPILE_PARSEFLAGS_H

#include "depragma/Options/Request.h"
#include "depragma/Toolchain/CompilerIdentity.h"

namespace depragma {

/// The value for `TranslateRequest::Flags`.
Words flagsForParse(const CompileCommand &Command, Families Enabled,
                    const CompilerDefaults &Defaults);

/// A request with the flags and families for parsing `Source` as `Compiler`
/// does under `Command`. `Compiler` may be null.
TranslateRequest makeRequest(const CompileCommand &Command,
                             const CompileArgument &Source,
                             std::shared_ptr<CompilerIdentity> Compiler);

/// The header that Clang precompiled into `Path`, as far as names can tell.
std::string precompiledSource(llvm::StringRef Path);

/// Whether a compile with these flags gets optimised loops.
bool optimizesLoops(const CompileCommand &Command);
Optimization optimizationFor(const CompileCommand &Command);

/// Whether `Command` turns on a warning that generated code must turn off.
bool hasUnavoidableWarning(const CompileCommand &Command);

} // namespace depragma

#endif
