//===- Compilation.h - One run of the real compiler -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The real compiler runs once, with the user's own arguments. Only the sources
// that have directives are swapped for their translations, under the same file
// names, so it names its outputs as it always does.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_DRIVER_COMPILATION_H
#define DEPRAGMA_DRIVER_COMPILATION_H

#include "depragma/Driver/CompileCommand.h"
#include "depragma/Driver/RealCompiler.h"
#include "depragma/Driver/Relocation.h"
#include "depragma/Translate.h"
#include <map>

namespace depragma {

class Compilation {
public:
  Compilation(RealCompiler Compiler, CompileCommand Command)
      : Compiler(std::move(Compiler)), Command(std::move(Command)) {}

  /// Translates the sources that need it, in memory.
  llvm::Error translateSources();

  /// Runs the real compiler, with `Extra` after the user's arguments.
  llvm::Error compile(const ScratchFolder &Scratch,
                      llvm::ArrayRef<std::string> Extra = {}) const;

private:
  /// The real compiler's view of the sources, once they are on disk.
  struct Staging {
    /// Flags that go before the user's.
    Words Flags;
    /// The paths that stand in for inputs, by their place in `Command`.
    std::map<size_t, std::string> Paths;
    std::vector<PathAlias> Aliases;
    ProcessOptions Process;
  };

  llvm::Error translateInput(size_t Index);
  llvm::Expected<std::string> preprocess(size_t Index) const;
  llvm::Error stage(size_t Index, const ScratchFolder &Scratch,
                    Staging &Staged) const;
  llvm::Expected<Words> arguments(const Staging &Staged) const;
  llvm::Error restorePaths(const Staging &Staged) const;

  RealCompiler Compiler;
  CompileCommand Command;
  /// The text to compile in place of an input, by its place in `Command`.
  /// Standard input is always here, since it can be read only once.
  std::map<size_t, std::string> Texts;
  /// The code for a GPU, in the same way.
  std::map<size_t, Companion> Companions;
  /// Known once a source has been translated.
  bool CompilerIsClang = false;
};

} // namespace depragma

#endif
