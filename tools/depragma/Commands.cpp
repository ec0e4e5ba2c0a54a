//===- Commands.cpp - What the programs do --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "../lsp/Server.h"
#include "../roofline/Roofline.h"
#include "depragma/Compile/Compilation.h"
#include "depragma/Compile/Cuda.h"
#include "depragma/Compile/OutputFiles.h"
#include "depragma/Compile/Program.h"
#include "depragma/Toolchain/Arguments.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Installation.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Signals.h"
#include <csignal>

using namespace llvm;

namespace depragma {

static Error checkComplete(const CompileCommand &Command) {
  if (Command.Incomplete.empty())
    return Error::success();
  return usageError("'" + Command.Incomplete + "' needs a value");
}

static Error wrapCompiler(Expected<RealCompiler> Compiler,
                          ArrayRef<std::string> Args) {
  if (!Compiler)
    return Compiler.takeError();
  if (Error E = limitNesting())
    return E;
  Expected<CompileCommand> Command = readCompilerArguments(Args);
  if (!Command)
    return Command.takeError();
  if (isUntouched(*Command))
    return Compiler->takeOver(Args);
  if (Error E = checkComplete(*Command))
    return E;
  Compiler->showToBear(*Command);
  if (Command->last({roofline::ProfileFlag}))
    return roofline::buildProfiled(*Compiler, *Command);

  Compilation Job(std::move(*Compiler), std::move(*Command));
  if (Error E = Job.translateSources())
    return E;
  return Job.compileAndLeave();
}

static Error launch(ArrayRef<std::string> Command) {
  Expected<RealCompiler> Compiler = RealCompiler::consumeFrom(Command);
  return wrapCompiler(std::move(Compiler), Command);
}

static Error buildAndRun(const CommandLine &Line, const CompileCommand &Flags) {
  Expected<ProgramBuild> Build = planProgram(Line, Flags);
  if (!Build)
    return Build.takeError();
  Compilation Job(std::move(Build->Compiler), std::move(Build->Command));
  if (Error E = Job.translateSources())
    return E;

  return ScratchFolder::with([&](const ScratchFolder &Scratch) -> Error {
    Words Program;
    if (Error E = placeProgram(Line, Scratch).moveInto(Program))
      return E;
    if (Error E = Job.compile({"-o", Program.front()}))
      return E;
    return runProcess(Program);
  });
}

/// Prints flags as pkg-config does, with a backslash where a shell needs one.
static Error printConfig(const CommandLine &Line, const CompileCommand &Flags) {
  Words Config;
  if (Line.CompileFlags)
    append_range(Config, Line.Serial
                             ? Words{"-isystem", runtimeHeaderFolder(),
                                     "-DDEPRAGMA_SERIAL"}
                             : runtimeCompileFlags(Line.enabled(Flags)));
  const CudaOptions Cuda(Flags);
  if (Line.NvccFlags)
    append_range(Config, Cuda.compileFlags());
  if (Line.LinkFlags && !Line.Serial) {
    Expected<Words> ForLink = Cuda.linkFlags(Flags);
    if (!ForLink)
      return ForLink.takeError();
    append_range(Config, *ForLink);
  }

  std::string Text;
  ListSeparator Space(" ");
  for (const std::string &Word : Config) {
    Text += StringRef(Space);
    for (const char C : Word) {
      if (StringRef(" \t\"'\\$`&;|<>()*?[]#").contains(C))
        Text += '\\';
      Text += C;
    }
  }
  return writeStandardOutput(Text + "\n");
}

static Error runCommand(ArrayRef<std::string> Args) {
  Expected<Words> Others = takeMachineOptions(Args);
  if (!Others)
    return Others.takeError();
  Expected<CommandLine> Line = parseCommandLine(*Others);
  if (!Line)
    return Line.takeError();
  Expected<CompileCommand> Flags = readCompilerArguments(Line->Flags);
  if (!Flags)
    return Flags.takeError();
  if (Error E = checkComplete(*Flags))
    return E;

  switch (Line->Chosen) {
  case Action::Help:
    return writeStandardOutput(helpText());
  case Action::Version:
    return writeStandardOutput("depragma " DEPRAGMA_VERSION
                               " (Clang " CLANG_VERSION_STRING ")\n");
  case Action::Translate:
  case Action::Preview:
  case Action::Check:
    sys::PrintStackTraceOnErrorSignal("depragma");
    // A limit on files' sizes is then a failed write, which is undone.
    std::signal(SIGXFSZ, SIG_IGN);
    return translateFiles(*Line, *Flags);
  case Action::Run:
    return buildAndRun(*Line, *Flags);
  case Action::Config:
    return printConfig(*Line, *Flags);
  case Action::Roofline:
    return roofline::report(*Line, *Flags);
  case Action::Exec:
    return execute(*Line);
  case Action::Sim:
    return simulate(*Line);
  case Action::Lsp:
    return serve(*Line, *Flags);
  case Action::Launch:
    return launch(Line->Operands);
  }
  llvm_unreachable("every action is handled");
}

int programMain(int Argc, char **Argv) {
  if (!prepareProcess())
    return ExitBadUsage;
  const Words Args(Argv + std::min(Argc, 1), Argv + Argc);
  const StringRef Role = Argc > 0 ? Argv[0] : "";
  const bool ForCXX = Role == "depragma-c++";
  if (!ForCXX && Role != "depragma-cc")
    return reportResult("depragma", runCommand(Args));
  return reportResult(
      Role, wrapCompiler(RealCompiler::fromEnvironment(ForCXX), Args));
}

} // namespace depragma
