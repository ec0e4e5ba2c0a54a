//===- Shortcut.cpp - Compiles that need no translation -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Shortcut.h"
#include "depragma/Toolchain/Arguments.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Installation.h"
#include "depragma/Toolchain/Preprocess.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace depragma {

/// Whether the inputs of `Command` are known to have no directive. Either way,
/// the preprocessor may have `Begun` on a lone source.
static bool hasNoDirectives(const RealCompiler &Compiler,
                            const CompileCommand &Command,
                            std::optional<Question> &Begun) {
  if (!Command.readsDirectives())
    return true;
  const CompileArgument *Source = nullptr;
  for (const CompileArgument &A : Command.Arguments) {
    if (A.Kind == InputKind::Foreign || A.Kind == InputKind::Preprocessed ||
        Command.mayMakeModuleOf(A) || (A.isSource() && Source))
      return false;
    if (A.isSource())
      Source = &A;
  }
  if (!Source)
    return true;
  const std::optional<std::string> Text = peekAtSource(*Source);
  if (!Text)
    return false;
  const bool Skims = !mentionsDirective(*Text);
  Begun = Preprocessing::begin(Compiler, Command, *Source, {}, Skims);
  return Begun && Skims &&
         Preprocessing::skim(*Begun, *Text, Compiler, Command);
}

/// Gives nothing if `depragma` must take over.
static std::optional<Error> compileAlone(bool ForCXX, const Words &Args) {
  // A response file may be a pipe, which only one of us can read.
  if (any_of(Args, [](StringRef Word) { return Word.starts_with('@'); }))
    return std::nullopt;
  const CompileCommand Command = parseCompileCommand(Args);
  if (Command.has(ArgumentRole::Own) || !Command.Incomplete.empty())
    return std::nullopt;
  Expected<RealCompiler> Compiler = RealCompiler::fromEnvironment(ForCXX);
  if (!Compiler)
    return Compiler.takeError();
  if (Error E = limitNesting())
    return E;
  if (isUntouched(Command))
    return Compiler->takeOver(Args);

  std::optional<Question> Begun;
  if (!hasNoDirectives(*Compiler, Command, Begun)) {
    if (Begun)
      std::move(*Begun).bequeath();
    return std::nullopt;
  }
  Words Arguments = compileArguments(Command);
  if (linksRuntime(Command, /*ForCuda=*/false))
    append_range(Arguments, runtimeLinkFlags(Command));
  if (!Begun || !Begun->isOpen())
    return Compiler->takeOver(Arguments);
  // The preprocessor is still exiting. Unless this process stays to wait for
  // it, it is left as a zombie in a container whose first process reaps none.
  Error Result = Compiler->run(Arguments);
  Begun->await();
  return Result;
}

std::optional<int> tryShortcut(StringRef Role, int Argc, char **Argv) {
  if (!prepareProcess())
    return ExitBadUsage;
  std::optional<Error> Result = compileAlone(
      Role == "depragma-c++", Words(Argv + std::min(Argc, 1), Argv + Argc));
  return Result ? std::optional(reportResult(Role, std::move(*Result)))
                : std::nullopt;
}

} // namespace depragma
