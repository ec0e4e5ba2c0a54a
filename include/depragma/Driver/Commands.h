//===- Commands.h - What the programs do ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DRIVER_COMMANDS_H
#define DEPRAGMA_DRIVER_COMMANDS_H

#include "depragma/Driver/CommandLine.h"
#include "depragma/Toolchain/RealCompiler.h"

namespace depragma {

/// The whole of `main`. `Argv[0]` tells which of the programs this is.
int programMain(int Argc, char **Argv);

/// `translate`, `preview` and `check`, where `Flags` is `Line.Flags` once read.
llvm::Error translateFiles(const CommandLine &Line,
                           const CompileCommand &Flags);

/// How `run` and `roofline` build the sources that they name, but for `-o`.
struct ProgramBuild {
  RealCompiler Compiler;
  CompileCommand Command;
};
llvm::Expected<ProgramBuild> planProgram(const CommandLine &Line,
                                         const CompileCommand &Flags);

/// `sim`.
llvm::Error simulate(const CommandLine &Line);

/// Checks that `Path` names a C or C++ file, and describes it as an input.
llvm::Expected<CompileArgument> findSource(llvm::StringRef Path,
                                           const CompileCommand &Flags);

} // namespace depragma

#endif
