//===- RealCompiler.h - The compiler that makes the code --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_REALCOMPILER_H
#define DEPRAGMA_TOOLCHAIN_REALCOMPILER_H

#include "depragma/Toolchain/CompileCommand.h"
#include "depragma/Toolchain/CompilerDefaults.h"
#include "depragma/Toolchain/Process.h"
#include <array>

namespace depragma {

/// Environment variables that make GCC write a dependency file.
inline constexpr std::array<llvm::StringRef, 2> DependencyVariables = {
    "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"};

/// Whether `Program` takes a compiler as its first argument, as `ccache` does.
bool isLauncher(llvm::StringRef Program);

/// Stops a compiler that calls the wrapper, as `mpicc` can, from doing so for
/// ever. A few rounds are harmless, since the first takes `-fopenmp` away.
llvm::Error limitNesting();

class RealCompiler {
public:
  /// The compiler that `DEPRAGMA_CC` or `DEPRAGMA_CXX` names, or else the
  /// system's. `CC` and `CXX` are never read, since they name the wrapper.
  static llvm::Expected<RealCompiler> fromEnvironment(bool ForCXX);
  /// The program `Name`, which is a path or is on `PATH`.
  static llvm::Expected<RealCompiler> named(llvm::StringRef Name);
  /// Takes the compiler off the front of `Command`, with any launchers such as
  /// `ccache`.
  static llvm::Expected<RealCompiler>
  consumeFrom(llvm::ArrayRef<std::string> &Command);

  /// Runs the compiler, through a response file if `Arguments` are too long.
  llvm::Error run(llvm::ArrayRef<std::string> Arguments,
                  const ProcessOptions &Options = {}) const;

  /// The compiler and its own flags, and then `Arguments`.
  Words commandLine(llvm::ArrayRef<std::string> Arguments) const;
  /// Replaces this process by the compiler. Runs it as a child if `Arguments`
  /// are too long.
  llvm::Error takeOver(llvm::ArrayRef<std::string> Arguments) const;

  /// If Bear is recording the build, shows it `Command` as the real compiler
  /// would get it without depragma. Nothing is compiled.
  void showToBear(const CompileCommand &Command) const;

  /// A guess from the name of its file. Nothing may depend on it being right.
  bool looksLikeGCC() const { return LooksLikeGCC; }

private:
  explicit RealCompiler(const std::string &Path);

  /// A path, and perhaps more words, as in `ccache gcc`.
  Words Program;
  bool LooksLikeGCC;
};

} // namespace depragma

#endif
