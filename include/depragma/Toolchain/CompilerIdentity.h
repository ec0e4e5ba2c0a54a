//===- CompilerIdentity.h - What the real compiler says it is ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A program can test its compiler through predefined macros, and through
// operators such as `__has_attribute`. The parse must get the same results as
// the compile, so both come from the real compiler. One run of its preprocessor
// on a short file gives the macros, the search path and the answers that the C
// library needs. Any other answer takes another run, when a source asks for it.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_TOOLCHAIN_COMPILERIDENTITY_H
#define DEPRAGMA_TOOLCHAIN_COMPILERIDENTITY_H

#include "depragma/Toolchain/RealCompiler.h"
#include <map>
#include <memory>
#include <mutex>

namespace depragma {

/// The preprocessor's operators whose value depends only on the compiler and on
/// the tokens between their parentheses.
llvm::ArrayRef<llvm::StringRef> featureOperators();

/// The preprocessor's other built-in names that some compilers lack.
llvm::ArrayRef<llvm::StringRef> optionalBuiltinMacros();

/// The flags of `Command` that can change a compiler's identity, and that
/// cannot make it run a plug-in or write a file.
Words identityFlags(const CompileCommand &Command);

/// The real compiler's macros, defaults and feature tests. Thread-safe.
class CompilerIdentity {
public:
  /// Asks `Compiler` how it reads `Source` under `Flags`. A flag that it
  /// refuses is left out. Gives null if it does not answer as GCC and Clang do.
  static std::shared_ptr<CompilerIdentity> ask(const RealCompiler &Compiler,
                                               Words Flags,
                                               const CompileArgument &Source,
                                               Families Enabled);

  /// The compiler's run, from which another process can rebuild the identity.
  struct Transcript {
    /// The program and its flags.
    Words Command;
    std::string Output, Log;
    /// Whether the compiler refused a flag that chooses the language or the
    /// machine, so that its macros describe another.
    bool IsForOtherFlags = false;
  };
  explicit CompilerIdentity(Transcript Run);
  const Transcript &transcript() const { return Run; }

  const CompilerDefaults &defaults() const { return Defaults; }
  /// The predefined macros. Empty if the parse is to keep Clang's.
  const MacroDefinitions &macros() const { return Macros; }
  /// The predefined macros after a `#pragma GCC` with each of `Options`, such
  /// as `target("avx2")`. Each new list takes a run of the compiler.
  MacroDefinitions macrosUnder(llvm::ArrayRef<std::string> Options);
  /// Whether the compiler has `Name`, one of `featureOperators` or
  /// `optionalBuiltinMacros`. Returns `std::nullopt` if it did not say.
  std::optional<bool> hasBuiltinMacro(llvm::StringRef Name) const;

  /// The number that `Query`, such as `__has_builtin(f)`, expands to. If that
  /// takes a run of the compiler, the queries from `Likely` share that run.
  std::string answer(const std::string &Query,
                     llvm::function_ref<Words()> Likely);

  /// Whether the compiler finds no error in a source. `Text`, if set, stands in
  /// for the file at `Path`. Relative paths start from `Folder`, if it is set.
  bool accepts(llvm::StringRef Path, const std::optional<std::string> &Text,
               llvm::ArrayRef<std::string> Flags, llvm::StringRef Folder);
  /// What the compiler prints for a source under `-E`, or else its errors.
  llvm::Expected<std::string> preprocess(llvm::StringRef Path,
                                         llvm::ArrayRef<std::string> Flags,
                                         llvm::StringRef Folder) const;

private:
  void readAnswers(llvm::StringRef Output);
  std::optional<std::string> knownAnswer(const std::string &Query) const;
  Words commandWith(llvm::ArrayRef<std::string> Flags) const;

  const Transcript Run;
  MacroDefinitions Macros;
  CompilerDefaults Defaults;
  mutable std::mutex Lock;
  std::map<std::string, std::string> Answers;
  /// The results of `accepts`, by the run's arguments and text.
  std::map<Words, bool> Verdicts;
};

/// The defaults of `Identity`, or a guess for `Source` if it is null.
CompilerDefaults defaultsOf(const CompilerIdentity *Identity,
                            const CompileArgument &Source);

/// The defaults of `Compiler` for `Source`, without the folders that `Command`
/// adds to the search path.
CompilerDefaults askDefaults(const RealCompiler &Compiler,
                             const CompileCommand &Command,
                             const CompileArgument &Source);

} // namespace depragma

#endif
