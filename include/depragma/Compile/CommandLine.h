//===- CommandLine.h - The arguments of `depragma` --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This does not use `llvm::cl`, whose options are global: the shared LLVM
// library registers thousands of its own there.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_COMPILE_COMMANDLINE_H
#define DEPRAGMA_COMPILE_COMMANDLINE_H

#include "depragma/Toolchain/CompileCommand.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace depragma {

enum class Action {
  Help,
  Version,
  Translate,
  Preview,
  Check,
  Run,
  Exec,
  Config,
  Launch,
  Roofline,
  Sim,
  Lsp
};

struct CommandLine {
  Action Chosen = Action::Help;
  /// The files; for `launch`, the compiler and its arguments, and for `sim`
  /// and `exec` the program and its arguments.
  Words Operands;
  std::optional<std::string> Output;
  std::optional<std::string> Statistics;
  /// The value of `--format`, or empty.
  std::string Format;
  /// The value of `--at`, or zero.
  unsigned At = 0;
  bool NoConcurrentAccess = false;
  bool InPlace = false;
  bool LineDirectives = false;
  bool NoVerify = false;
  bool NoCpuVersion = false;
  bool Optimize = false;
  bool Explain = false;
  bool DumpPlan = false;
  bool CompileFlags = false;
  bool LinkFlags = false;
  bool NvccFlags = false;
  bool Serial = false;
  bool WithRuntime = false;
  /// `roofline`'s switches, and its other options' values by their names.
  bool Exec = false, Ceilings = false, Measure = false, Simulate = false;
  llvm::StringMap<std::string> Report;
  /// Whether there is a `--`, if only with nothing after it.
  bool HasCompilerFlags = false;
  /// Zero for as many as there are cores.
  unsigned Jobs = 0;
  /// The values of `-p` and of `--exclude`.
  Words Databases, Excluded;
  /// What `--openmp` and `--openacc` name.
  Families Named;
  /// Settings such as `--target`, as the compilers spell them, and then what
  /// follows `--`.
  Words Flags;
  /// What follows a second `--`, for the program that `run` starts.
  Words ProgramArguments;

  /// The families that are on, given `Flags` as `Command`.
  Families enabled(const CompileCommand &Command) const;
  /// Whether the output is for people to keep, and so is verified.
  bool verifies() const;
};

/// Reads the words after the program's name.
llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<std::string> Args);

/// Expands and reads a compiler's arguments, and checks the `--depragma-` ones.
llvm::Expected<CompileCommand>
readCompilerArguments(llvm::ArrayRef<std::string> Args);

/// Whether a compile is to verify its translations, which it does on request.
bool asksToVerify(const CompileCommand &Command);

llvm::StringRef helpText();

} // namespace depragma

#endif
