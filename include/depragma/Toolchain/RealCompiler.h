//===- RealCompiler.h - The compiler that makes the code --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_REALCOMPILER_H
#define DEPRAGMA_TOOLCHAIN_REALCOMPILER_H

#include "depragma/Toolchain/CompileCommand.h"
#include "depragma/Toolchain/Process.h"
#include <array>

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

/// Each names a file, and then perhaps a target, for GCC's dependencies.
inline constexpr std::array<llvm::StringRef, 2> DependencyVariables = {
    "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"};

/// Whether `Program` takes a compiler as its first argument, as `ccache` does.
bool isLauncher(llvm::StringRef Program);

/// The flags of `Command` that move the compiler's own folders.
Words flagsThatMoveDefaults(const CompileCommand &Command);

class RealCompiler {
public:
  /// The compiler that `DEPRAGMA_CC` or `DEPRAGMA_CXX` names, or else the
  /// system's. `CC` and `CXX` are never read, since they name the wrapper.
  static llvm::Expected<RealCompiler> fromEnvironment(bool ForCXX);
  /// The program `Name`, which is a path or is on `PATH`.
  static llvm::Expected<RealCompiler> named(llvm::StringRef Name);
  /// Takes it off the front of `Command`, with any launchers such as `ccache`.
  static llvm::Expected<RealCompiler>
  consumeFrom(llvm::ArrayRef<std::string> &Command);

  /// Runs it, through a response file if `Arguments` are too long.
  llvm::Error run(llvm::ArrayRef<std::string> Arguments,
                  const ProcessOptions &Options = {}) const;
  /// Runs it, and gives its standard output.
  llvm::Expected<std::string> read(llvm::ArrayRef<std::string> Arguments,
                                   ProcessOptions Options) const;

  struct Answer {
    std::string Output, Log;
  };
  /// Runs it with its log in English. Shows nothing, even if it fails.
  std::optional<Answer> ask(llvm::ArrayRef<std::string> Arguments,
                            ProcessOptions Options) const;

  /// Its own words, and then `Arguments`.
  Words commandLine(llvm::ArrayRef<std::string> Arguments) const;
  /// Turns this process into it, or runs it if `Arguments` are too long.
  llvm::Error takeOver(llvm::ArrayRef<std::string> Arguments) const;

  /// A guess from its file's name, for what only saves time.
  bool looksLikeGCC() const;
  /// Its defaults for `Source` under `Command`, or a guess if it will not tell.
  CompilerDefaults askDefaults(const CompileCommand &Command,
                               const CompileArgument &Source) const;

private:
  explicit RealCompiler(Words Program) : Program(std::move(Program)) {}

  /// A path, and perhaps more words, as in `ccache gcc`.
  Words Program;
};

} // namespace depragma

#endif
