//===- Preprocess.h - The real compiler's first look ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_PREPROCESS_H
#define DEPRAGMA_TOOLCHAIN_PREPROCESS_H

#include "depragma/Toolchain/LineMarkers.h"
#include "depragma/Toolchain/RealCompiler.h"

namespace depragma {

/// What the real compiler's preprocessor makes of a source.
class Preprocessing {
public:
  /// Starts it on `Source`.
  static std::optional<Question> begin(const RealCompiler &Compiler,
                                       const CompileCommand &Command,
                                       const CompileArgument &Source,
                                       const ProcessOptions &Options = {},
                                       bool ForSkimming = false);

  /// Whether what `begin` gave for the text `Source` is known to show no
  /// directive. Stops reading at the first sign of one. If it was begun for
  /// this, it may not wait for the preprocessor to exit either, and leaves its
  /// errors to the compile.
  static bool skim(Question &Begun, llvm::StringRef Source,
                   const RealCompiler &Compiler, const CompileCommand &Command);

  /// Waits for what `begin` gave. Shows nothing, and gives nothing if
  /// `runPlainly` is needed.
  static std::optional<Preprocessing> collect(Question Begun,
                                              const RealCompiler &Compiler,
                                              const CompileCommand &Command);

  /// Runs it with no flag that only saves time, and shows its errors.
  static llvm::Expected<Preprocessing>
  runPlainly(const RealCompiler &Compiler, const CompileCommand &Command,
             const CompileArgument &Source, const ProcessOptions &Options);

  const std::string &text() const { return Text; }
  /// Whether `text()` is known to be all of the source's text. A flag may make
  /// the compiler print something else, and a script may end before its output.
  bool isWhole() const { return IsWhole; }
  /// The headers, under the names that the compile will have for them.
  std::vector<EnteredFile> enteredFiles(const CompilerDefaults &Known) const;

private:
  std::string Text;
  bool IsWhole = false;
  /// Whether GCC was spared its search for shorter names of system headers.
  bool HasLongNames = false;
};

/// The flags of `Command` that bear on how its sources are preprocessed, with
/// the runtime's. A quiet run has none that choose where its log goes.
Words preprocessorFlags(const CompileCommand &Command, bool IsQuiet);

/// The text of `Input`, if it is a source that can then be read again.
std::optional<std::string> peekAtSource(const CompileArgument &Input);

/// Whether `Source`, or a header in its preprocessed `Text`, may import a
/// module of Clang's in place of a header's text.
bool importsClangModule(llvm::StringRef Source, llvm::StringRef Text);

/// Whether `Text` has `#pragma GCC target` or `#pragma GCC optimize`. Before
/// version 14, GCC changes its macros for those in a compile of C, but not
/// under `-E`.
bool hasOptionPragma(llvm::StringRef Text);

/// Whether a preprocessor's output has the words that open a directive, as a
/// pragma or an attribute, or may hide some. A search is far quicker than a
/// lexer.
bool mayHaveDirectives(llvm::StringRef Text);

} // namespace depragma

#endif
