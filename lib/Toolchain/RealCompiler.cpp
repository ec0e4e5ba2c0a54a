//===- RealCompiler.cpp - The compiler that makes the code ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/RealCompiler.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace depragma {

static bool isWrapper(StringRef Path) {
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real))
    return false;
  const StringRef Name = sys::path::filename(Real);
  return Name == "depragma-cc" || Name == "depragma-c++";
}

bool isLauncher(StringRef Program) {
  return is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache"},
                      sys::path::filename(Program));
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

Expected<RealCompiler> RealCompiler::named(StringRef Name) {
  if (std::optional<std::string> Path = findProgram(Name))
    return RealCompiler({*Path});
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
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Named;
  // A path may have spaces in it.
  if (findProgram(Setting))
    Named.push_back(Setting.c_str());
  else
    cl::TokenizeGNUCommandLine(Setting, Saver, Named);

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
      return RealCompiler({*Path});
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

Expected<std::string> RealCompiler::read(ArrayRef<std::string> Arguments,
                                         ProcessOptions Options) const {
  Expected<MemoryFile> Output = MemoryFile::create();
  if (!Output)
    return Output.takeError();
  Options.Output = Output->path();
  // A question must leave no dependencies behind.
  append_range(Options.Unset, DependencyVariables);
  if (Error E = run(Arguments, Options))
    return E;
  return readFile(Output->path());
}

std::optional<RealCompiler::Answer>
RealCompiler::ask(ArrayRef<std::string> Arguments,
                  ProcessOptions Options) const {
  const std::optional<MemoryFile> Log =
      expectedToOptional(MemoryFile::create());
  if (!Log)
    return std::nullopt;
  Options.Errors = Log->path();
  append_values(Options.Unset, "LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES");
  Answer Result;
  if (errorToBool(read(Arguments, Options).moveInto(Result.Output)) ||
      errorToBool(readFile(Log->path()).moveInto(Result.Log)))
    return std::nullopt;
  return Result;
}

Error RealCompiler::takeOver(ArrayRef<std::string> Arguments) const {
  const Words Command = commandLine(Arguments);
  return fitsSystemLimits(Command) ? replaceProcess(Command) : run(Arguments);
}

bool RealCompiler::looksLikeGCC() const {
  SmallString<128> Real;
  if (sys::fs::real_path(Program.front(), Real))
    return false;
  const StringRef Name = sys::path::filename(Real);
  return !Name.contains("clang") &&
         (Name.contains("gcc") || Name.contains("g++"));
}

/// The value of `Name` among the `#define` lines in `Macros`.
static std::optional<StringRef> macroValue(StringRef Macros, StringRef Name) {
  for (StringRef Line : split(Macros, '\n'))
    if (Line.consume_front("#define ") && Line.split(' ').first == Name)
      return Line.split(' ').second;
  return std::nullopt;
}

/// The newest standard that is no newer than `Date`, a version macro's value.
static StringRef standardOf(StringRef Date, bool IsCXX) {
  using Edition = std::pair<unsigned, StringRef>;
  // A draft's date is anything after the edition before it.
  static constexpr std::array<Edition, 6> CEditions = {{{202312, "2y"},
                                                        {201711, "23"},
                                                        {201710, "17"},
                                                        {201112, "11"},
                                                        {199901, "99"},
                                                        {0, "89"}}};
  static constexpr std::array<Edition, 7> CXXEditions = {{{202303, "++26"},
                                                          {202003, "++23"},
                                                          {201704, "++20"},
                                                          {201403, "++17"},
                                                          {201104, "++14"},
                                                          {201103, "++11"},
                                                          {0, "++98"}}};
  unsigned Number = 0;
  std::ignore = Date.consumeInteger(10, Number);
  const ArrayRef<Edition> Editions =
      IsCXX ? ArrayRef<Edition>(CXXEditions) : ArrayRef<Edition>(CEditions);
  return find_if(Editions, [&](const Edition &E) { return Number >= E.first; })
      ->second;
}

CompilerDefaults readCompilerDefaults(StringRef Macros, StringRef Log) {
  CompilerDefaults Defaults;
  const std::optional<StringRef> CXXDate = macroValue(Macros, "__cplusplus");
  Defaults.IsCXX = CXXDate.has_value();
  Defaults.IsClang = macroValue(Macros, "__clang__").has_value();
  if (macroValue(Macros, "__STDC__")) {
    const StringRef Date =
        CXXDate.value_or(macroValue(Macros, "__STDC_VERSION__").value_or(""));
    Defaults.Standard = ((macroValue(Macros, "__STRICT_ANSI__") ? "c" : "gnu") +
                         standardOf(Date, Defaults.IsCXX))
                            .str();
  }
  const StringRef List =
      Log.split("#include <...> search starts here:\n").second;
  for (StringRef Line : split(List, '\n')) {
    if (!Line.consume_front(" "))
      break;
    Defaults.IncludeFolders.push_back(Line.str());
  }
  return Defaults;
}

std::optional<CompilerDefaults> readProbe(StringRef Output, StringRef Log,
                                          StringRef FirstSystemFolder) {
  SmallVector<StringRef> Pairs;
  SplitString(Output.split("depragma_probe").second.split(';').first, Pairs);
  if (Pairs.empty() || Pairs.size() % 2 != 0)
    return std::nullopt;
  std::string Macros;
  for (size_t I = 0; I < Pairs.size(); I += 2) {
    if (!Pairs[I].starts_with("\"__"))
      return std::nullopt;
    if (const StringRef Name = Pairs[I].trim('"'); Name != Pairs[I + 1])
      Macros += ("#define " + Name + " " + Pairs[I + 1] + "\n").str();
  }

  CompilerDefaults Defaults = readCompilerDefaults(Macros, Log);
  Words &Folders = Defaults.IncludeFolders;
  const auto First = find(Folders, FirstSystemFolder);
  if (First == Folders.end())
    return std::nullopt;
  Defaults.UserFolders.assign(Folders.begin(), First);
  Folders.erase(Folders.begin(), First);
  return Defaults;
}

CompilerDefaults CompilerDefaults::guess(const CompileArgument &Source) {
  CompilerDefaults Defaults;
  Defaults.IsCXX = Source.Kind == InputKind::CXX;
  return Defaults;
}

Words flagsThatMoveDefaults(const CompileCommand &Command) {
  return Command.spell([](const CompileArgument &A) {
    static constexpr StringRef Names[] = {"--sysroot=",
                                          "-isysroot",
                                          "-stdlib=",
                                          "--target=",
                                          "-nostdinc",
                                          "-nostdinc++",
                                          "-nostdlibinc",
                                          "-m32",
                                          "-m64",
                                          "-mx32",
                                          "-B",
                                          "-specs=",
                                          "--gcc-toolchain=",
                                          "--gcc-install-dir="};
    return is_contained(Names, A.Name);
  });
}

CompilerDefaults
RealCompiler::askDefaults(const CompileCommand &Command,
                          const CompileArgument &Source) const {
  // The user's folders must stay out of the answer.
  Words Arguments = flagsThatMoveDefaults(Command);
  append_values(Arguments, "-E", "-dM", "-v");
  if (!Source.Language.empty())
    append_values(Arguments, "-x", Source.Language);

  CompilerDefaults Defaults = CompilerDefaults::guess(Source);
  consumeError(ScratchFolder::with([&](const ScratchFolder &Scratch) -> Error {
    const StringRef Name = Source.Kind == InputKind::C ? "a.c" : "a.cpp";
    if (Error E = Scratch.write(Name, ""))
      return E;
    Arguments.push_back(Scratch.path(Name));
    if (const auto Told = ask(Arguments, {.Input = "", .Unset = {"CPATH"}}))
      Defaults = readCompilerDefaults(Told->Output, Told->Log);
    return Error::success();
  }));
  return Defaults;
}

} // namespace depragma
