//===- CompilerDefaults.h - What goes without saying ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_COMPILERDEFAULTS_H
#define DEPRAGMA_TOOLCHAIN_COMPILERDEFAULTS_H

#include "depragma/Toolchain/CompileCommand.h"
#include <optional>

namespace depragma {

/// What a compiler assumes where its flags are silent.
struct CompilerDefaults {
  /// Whether it takes the source for C++, as `g++` does `a.c`.
  bool IsCXX = false;
  bool IsClang = false;
  /// A value for `-std=`, or empty if unknown.
  std::string Standard;
  /// Its search path for `#include <...>`, in order. Empty if unknown.
  Words IncludeFolders;
  /// The folders that come before those, and are not the system's.
  Words UserFolders;

  /// What can be said of `Source` with no compiler to ask.
  static CompilerDefaults guess(const CompileArgument &Source);

  bool operator==(const CompilerDefaults &) const = default;
};

/// Reads what a compiler prints under `-E -dM -v`: `Macros` is its standard
/// output and `Log` its standard error.
CompilerDefaults readCompilerDefaults(llvm::StringRef Macros,
                                      llvm::StringRef Log);

/// Reads a run under `-E -v` that included `probeHeader()`, and whose first
/// `-isystem` was `FirstSystemFolder`. That tells the same, and saves a run.
/// Gives nothing if the compiler did not answer as GCC and Clang do.
std::optional<CompilerDefaults> readProbe(llvm::StringRef Output,
                                          llvm::StringRef Log,
                                          llvm::StringRef FirstSystemFolder);

/// What `readProbe` is likely to give, from the log alone, which GCC prints
/// well before any output. Gives nothing where there is cause for doubt.
std::optional<CompilerDefaults> foreseeProbe(llvm::StringRef Log,
                                             llvm::StringRef FirstSystemFolder);

} // namespace depragma

#endif
