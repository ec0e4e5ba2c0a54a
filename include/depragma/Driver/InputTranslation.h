//===- InputTranslation.h - One input of a compile --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DRIVER_INPUTTRANSLATION_H
#define DEPRAGMA_DRIVER_INPUTTRANSLATION_H

#include "depragma/Driver/StandIns.h"
#include "depragma/Toolchain/Sideline.h"

namespace depragma {

/// Finds an input's directives as the real compiler sees them, and translates
/// them. What cannot be translated is an error.
class InputTranslation {
public:
  /// For the argument at `Index`, on which a preprocessor may have `Begun`.
  InputTranslation(const RealCompiler &Compiler, const CompileCommand &Command,
                   size_t Index, std::optional<Question> Begun);

  /// If the input is sure to need a parse, preprocesses it and leaves the parse
  /// running. Returns whether it is, on each call.
  bool beginEarly();

  /// Adds the translation, if one is needed, and its code for a GPU.
  llvm::Error finish(StandIns &Translated,
                     std::map<size_t, Companion> &Companions);

private:
  llvm::Error refusePreprocessed() const;
  void collect(const ProcessOptions &Options,
               Preprocessing::DefaultsUser Meanwhile = {});
  llvm::Expected<Preprocessing> preprocess();
  std::optional<Translation> translateUnder(const CompilerDefaults &Defaults,
                                            llvm::raw_ostream &Out) const;

  const RealCompiler &Compiler;
  const CompileCommand &Command;
  const size_t Index;
  const CompileArgument &Input;
  /// Its path, as diagnostics give it.
  const std::string Name;
  bool IsSure = false;
  /// Only for standard input and preprocessed files.
  std::optional<std::string> Contents;
  std::optional<Question> Begun;
  /// Whether the preprocessor's quiet run is over, and what it gave.
  bool IsCollected = false;
  std::optional<Preprocessing> Collected;

  /// A translation that was made under the defaults that were foreseen.
  struct Draft {
    CompilerDefaults Defaults;
    std::optional<Translation> Result;
    std::string Diagnostics;
  };
  std::optional<Draft> Early;
  /// It must stay last, since its work uses the other members.
  std::optional<Sideline> Drafting;
};

} // namespace depragma

#endif
