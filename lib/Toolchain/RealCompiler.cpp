//===- RealCompiler.cpp - The compiler that makes the code ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/RealCompiler.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <cstdlib>

using namespace llvm;

namespace depragma {

static bool isWrapper(StringRef Path) {
  return is_contained({"depragma-cc", "depragma-c++"},
                      sys::path::filename(realPath(Path)));
}

bool isLauncher(StringRef Program) {
  return is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache"},
                      sys::path::filename(Program));
}

Error limitNesting() {
  static constexpr const char *Variable = "DEPRAGMA_NESTING";
  static constexpr unsigned Limit = 8;
  unsigned Depth = 0;
  to_integer(sys::Process::GetEnv(Variable).value_or("0"), Depth);
  if (Depth >= Limit)
    return usageError("the real compiler calls depragma again and again; name "
                      "another in DEPRAGMA_CC or DEPRAGMA_CXX");
  setenv(Variable, std::to_string(Depth + 1).c_str(), /*replace=*/1);
  return Error::success();
}

/// Looks `Name` up as a shell would, but passes over links to the wrappers,
/// which may stand first on `PATH` under a compiler's name.
static std::optional<std::string> findProgram(StringRef Name) {
  if (Name.contains('/'))
    return sys::fs::can_execute(Name) && !isWrapper(Name)
               ? std::optional(Name.str())
               : std::nullopt;
  const std::string Folders =
      sys::Process::GetEnv("PATH").value_or("/usr/bin:/bin");
  for (const StringRef Folder : split(Folders, ':'))
    if (auto Path =
            findProgram(((Folder.empty() ? "." : Folder) + "/" + Name).str()))
      return Path;
  return std::nullopt;
}

RealCompiler::RealCompiler(const std::string &Path) : Program({Path}) {
  const std::string Real = realPath(Path);
  const StringRef Name = sys::path::filename(Real);
  LooksLikeGCC =
      !Name.contains("clang") && (Name.contains("gcc") || Name.contains("g++"));
}

Expected<RealCompiler> RealCompiler::named(StringRef Name) {
  if (std::optional<std::string> Path = findProgram(Name))
    return RealCompiler(*Path);
  if (const auto Path = sys::findProgramByName(Name.empty() ? "/" : Name);
      Path && isWrapper(*Path))
    return usageError("'" + Name + "' is depragma itself, not a real compiler");
  return usageError("cannot find the compiler '" + Name + "'");
}

Expected<RealCompiler>
RealCompiler::consumeFrom(ArrayRef<std::string> &Command) {
  Expected<RealCompiler> Compiler = named(Command.consume_front());
  while (Compiler && !Command.empty() && !Command.front().starts_with('-') &&
         isLauncher(Compiler->Program.back()))
    Compiler->Program.push_back(Command.consume_front());
  return Compiler;
}

Expected<RealCompiler> RealCompiler::fromEnvironment(bool ForCXX) {
  const StringRef Variable = ForCXX ? "DEPRAGMA_CXX" : "DEPRAGMA_CC";
  const std::string Setting = sys::Process::GetEnv(Variable).value_or("");
  // The whole may be one path, with spaces or quotes in it.
  const Words Named = !Setting.empty() && findProgram(Setting)
                          ? Words{Setting}
                          : splitCommandLine(Setting);
  if (!Named.empty()) {
    Expected<RealCompiler> Compiler = named(Named.front());
    if (!Compiler)
      return usageError(Variable + ": " + toString(Compiler.takeError()));
    append_range(Compiler->Program, drop_begin(Named));
    return Compiler;
  }

  static constexpr std::array CNames = {"cc", "gcc", "clang"};
  static constexpr std::array CXXNames = {"c++", "g++", "clang++"};
  for (const char *Name : ForCXX ? CXXNames : CNames)
    if (std::optional<std::string> Path = findProgram(Name))
      return RealCompiler(*Path);
  return usageError(Twine("there is no ") + (ForCXX ? "C++" : "C") +
                    " compiler on PATH; install one, or name it in " +
                    Variable);
}

Words RealCompiler::commandLine(ArrayRef<std::string> Arguments) const {
  Words Command = Program;
  append_range(Command, Arguments);
  return Command;
}

static bool fitsSystemLimits(ArrayRef<std::string> Command) {
  return sys::commandLineFitsWithinSystemLimits(
      Command.front(), SmallVector<StringRef>(Command));
}

Error RealCompiler::run(ArrayRef<std::string> Arguments,
                        const ProcessOptions &Options) const {
  const Words Command = commandLine(Arguments);
  if (fitsSystemLimits(Command))
    return runProcess(Command, Options);
  return ScratchFolder::with([&](const ScratchFolder &Scratch) {
    Expected<std::string> File = Scratch.writeResponseFile(Arguments);
    return File ? runProcess(commandLine(*File), Options) : File.takeError();
  });
}

Error RealCompiler::takeOver(ArrayRef<std::string> Arguments) const {
  const Words Command = commandLine(Arguments);
  return fitsSystemLimits(Command) ? replaceProcess(Command) : run(Arguments);
}

// Bear knows neither depragma's names nor the copies that GCC is given. It does
// record the command that follows a launcher's name, and it keeps the first
// command for each source and output. So `true` is run under such a name.
void RealCompiler::showToBear(const CompileCommand &Command) const {
  if (!sys::Process::GetEnv("INTERCEPT_REPORT_DESTINATION"))
    return;
  Words Shown = commandLine(Command.spell(
      [](const CompileArgument &A) { return A.Role != ArgumentRole::Own; }));
  Shown.erase(Shown.begin(), find_if_not(Shown, isLauncher));
  // The compile goes on whatever becomes of the record.
  consumeError(ScratchFolder::with([&](const ScratchFolder &Scratch) {
    Shown.insert(Shown.begin(), Scratch.path("distcc"));
    std::ignore = sys::fs::create_link("/bin/true", Shown.front());
    return runProcess(Shown, {.Input = "", .Output = "", .Errors = ""});
  }));
}

} // namespace depragma
