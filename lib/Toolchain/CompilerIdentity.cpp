//===- CompilerIdentity.cpp - What the real compiler says it is -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/CompilerIdentity.h"
#include "depragma/Toolchain/Installation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {

ArrayRef<StringRef> featureOperators() {
  static constexpr StringRef Names[] = {
      "__has_attribute",        "__has_builtin",
      "__has_c_attribute",      "__has_constexpr_builtin",
      "__has_cpp_attribute",    "__has_declspec_attribute",
      "__has_extension",        "__has_feature",
      "__has_warning",          "__is_identifier",
      "__is_target_arch",       "__is_target_environment",
      "__is_target_os",         "__is_target_variant_environment",
      "__is_target_variant_os", "__is_target_vendor"};
  return Names;
}

ArrayRef<StringRef> optionalBuiltinMacros() {
  static constexpr StringRef Names[] = {"__building_module", "__has_embed",
                                        "__FILE_NAME__"};
  return Names;
}

static bool isIdentityFlag(const CompileArgument &A) {
  static constexpr StringRef Names[] = {
      "--sysroot=", "-isysroot", "-stdlib=",         "--target=",
      "-nostdinc",  "-B",        "-nostdinc++",      "-nostdlibinc",
      "-specs=",    "-std=",     "--gcc-toolchain=", "--gcc-install-dir=",
      "-ansi",      "-undef",    "-pthread",         "-trigraphs"};
  // Each of these starts the flags that load code, or read or write more files.
  static constexpr StringRef Unsafe[] = {
      "-fplugin",      "-fpass-plugin",   "-fmodule",     "-fdump",
      "-fdiagnostics", "-fopt-info",      "-fprofile",    "-fcrash",
      "-fsave",        "-fcompare-debug", "-fproc-stat",  "-fcallgraph",
      "-ftest",        "-fstack-usage",   "-fpreprocess", "-foptimization",
      "-mllvm",        "-module"};
  const StringRef Flag = A.Spelling.front();
  if (A.Role != ArgumentRole::Other ||
      any_of(Unsafe, [&](StringRef Each) { return Flag.starts_with(Each); }))
    return false;
  return is_contained(Names, A.Name) || Flag.starts_with("-O") ||
         Flag.starts_with("-f") || Flag.starts_with("-m");
}

Words identityFlags(const CompileCommand &Command) {
  return Command.spell(isIdentityFlag);
}

/// Starts each line of output that holds a query, as a string, and its answer.
static constexpr StringRef AnswerTag = "\"depragma: ";

/// A line that prints `Value` as the answer to `Query`.
static std::string answerLine(StringRef Query, StringRef Value) {
  return (AnswerTag + toHex(Query) + "\" " + Value + "\n").str();
}

/// The file of the first run. Its queries are those of glibc's `sys/cdefs.h`,
/// which nearly every source includes.
static std::string firstQueries() {
  std::string Text;
  for (const StringRef Name :
       concat<const StringRef>(featureOperators(), optionalBuiltinMacros()))
    Text += ("#ifdef " + Name + "\n" + answerLine(Name, "1") + "#else\n" +
             answerLine(Name, "0") + "#endif\n")
                .str();
  const auto Add = [&](StringRef Operator, StringRef Operands) {
    Text += ("#ifdef " + Operator + "\n").str();
    for (const StringRef Operand : split(Operands, ' ')) {
      const std::string Query = (Operator + "(" + Operand + ")").str();
      Text += answerLine(Query, Query);
    }
    Text += "#endif\n";
  };
  Add("__has_attribute",
      "__alloc_align__ __always_inline__ __artificial__ __cold__ __const__ "
      "__copy__ __deprecated__ __format__ __format_arg__ __indirect_return__ "
      "__malloc__ __may_alias__ __noinline__ __nonnull__ __nonstring__ "
      "__nothrow__ __pure__ __returns_nonnull__ __returns_twice__ __unused__ "
      "__used__ __warn_unused_result__");
  Add("__has_builtin", "__builtin_expect __builtin_fclose");
  Add("__has_extension",
      "__attribute_deprecated_with_message__ c_generic_selections");
  return Text;
}

/// For a run that shows nothing, writes no dependencies, and logs in English.
static ProcessOptions queryOptions(StringRef Input, std::string &Output) {
  ProcessOptions Options = {
      .Errors = "",
      .InputText = Input,
      .OutputText = &Output,
      .Unset = {"LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"}};
  append_range(Options.Unset, DependencyVariables);
  return Options;
}

/// Takes out of `Flags` those that an error in `Log` names, and gives them.
static Words dropRefused(Words &Flags, StringRef Log) {
  std::string Errors;
  for (const StringRef Line : split(Log, '\n'))
    if (Line.contains("error: "))
      Errors += Line;
  Words Refused;
  Flags = parseCompileCommand(Flags).spell([&](const CompileArgument &A) {
    const StringRef Flag = A.Spelling.front();
    const auto IsQuoted = [&](StringRef Part) {
      return StringRef(Errors).contains(("'" + Part + "'").str());
    };
    if (!IsQuoted(Flag) && !IsQuoted(Flag.split('=').second))
      return true;
    Refused.push_back(Flag.str());
    return false;
  });
  return Refused;
}

std::shared_ptr<CompilerIdentity>
CompilerIdentity::ask(const RealCompiler &Compiler, Words Flags,
                      const CompileArgument &Source, Families Enabled) {
  // The runtime's folder comes first among the system's, and so marks where the
  // folders of a compiler script's `-I` flags end.
  Flags.insert(Flags.begin(), {"-pthread", "-isystem", runtimeHeaderFolder()});
  // The compile has this flag, and with it the attributes of OpenMP.
  if (Enabled.OpenMP)
    Flags.emplace_back("-fopenmp-simd");
  std::shared_ptr<CompilerIdentity> Result;
  consumeError(ScratchFolder::with([&](const ScratchFolder &Scratch) -> Error {
    // The extension matters, since `g++` takes a C file for C++.
    const StringRef Name = Source.Kind == InputKind::C ? "a.c" : "a.cpp";
    if (Error E = Scratch.write(Name, firstQueries()))
      return E;
    for (bool IsForOtherFlags = false;;) {
      Words Arguments = Flags;
      append_values(Arguments, "-w", "-E", "-dD", "-v");
      if (!Source.Language.empty())
        append_values(Arguments, "-x", Source.Language);
      Arguments.push_back(Scratch.path(Name));
      std::string Output, Log;
      ProcessOptions Options = queryOptions("", Output);
      Options.ErrorText = &Log;
      if (!errorToBool(Compiler.run(Arguments, Options))) {
        Result = std::make_shared<CompilerIdentity>(Transcript{
            Compiler.commandLine(Flags), Output, Log, IsForOtherFlags});
        return Error::success();
      }
      const Words Refused = dropRefused(Flags, Log);
      if (Refused.empty())
        return Error::success();
      IsForOtherFlags |= any_of(Refused, [](StringRef Flag) {
        return !Flag.starts_with("-f") && !Flag.starts_with("-O");
      });
    }
  }));
  return Result && !Result->defaults().Standard.empty() ? Result : nullptr;
}

CompilerIdentity::CompilerIdentity(Transcript Run)
    : Run(std::move(Run)), Macros(readPredefinedMacros(this->Run.Output)),
      Defaults(
          readCompilerDefaults(Macros, this->Run.Log, runtimeHeaderFolder())) {
  if (this->Run.IsForOtherFlags)
    Macros.clear();
  readAnswers(this->Run.Output);
}

void CompilerIdentity::readAnswers(StringRef Output) {
  for (StringRef Line : split(Output, '\n')) {
    if (Line = Line.trim(); !Line.consume_front(AnswerTag))
      continue;
    const auto [Query, Value] = Line.split("\" ");
    if (const StringRef Number = Value.trim();
        !Number.empty() && isDigit(Number.front()) && all_of(Number, isAlnum))
      Answers.emplace(fromHex(Query), Number);
  }
}

std::optional<std::string>
CompilerIdentity::knownAnswer(const std::string &Query) const {
  const std::scoped_lock Held(Lock);
  const auto Known = Answers.find(Query);
  return Known == Answers.end() ? std::nullopt : std::optional(Known->second);
}

std::optional<bool> CompilerIdentity::hasBuiltinMacro(StringRef Name) const {
  const std::optional<std::string> Known = knownAnswer(Name.str());
  return Known ? std::optional(*Known == "1") : std::nullopt;
}

Words CompilerIdentity::commandWith(ArrayRef<std::string> Flags) const {
  Words Command = Run.Command;
  append_range(Command, Flags);
  append_values(Command, "-w", "-x", Defaults.IsCXX ? "c++" : "c");
  return Command;
}

std::string CompilerIdentity::answer(const std::string &Query,
                                     function_ref<Words()> Likely) {
  if (std::optional<std::string> Known = knownAnswer(Query))
    return std::move(*Known);
  std::string Text = answerLine(Query, Query);
  for (const std::string &Other : Likely())
    if (!knownAnswer(Other))
      Text += answerLine(Other, Other);
  Words Command = commandWith({"-E", "-P"});
  Command.emplace_back("-");
  // A query that is malformed fails the run, and leaves the others answered.
  std::string Output;
  consumeError(runProcess(Command, queryOptions(Text, Output)));
  const std::scoped_lock Held(Lock);
  readAnswers(Output);
  return Answers.emplace(Query, "0").first->second;
}

// Before version 14, GCC obeys these pragmas only when it compiles, and not
// under `-E`. Its debug information lists each change of a macro, in order.
MacroDefinitions CompilerIdentity::macrosUnder(ArrayRef<std::string> Options) {
  MacroDefinitions Result = Macros;
  if (Options.empty() || Defaults.IsClang)
    return Result;
  const std::string Text = "#define dp_first\n#pragma GCC " +
                           join(Options, "\n#pragma GCC ") +
                           "\n#define dp_last\n";
  std::optional<std::string> Changes = knownAnswer(Text);
  if (!Changes) {
    Words Command = commandWith({"-S", "-g3", "-gdwarf-4", "-gstrict-dwarf",
                                 "-gno-toggle", "-fno-lto", "-o", "-"});
    Command.emplace_back("-");
    std::string Assembly;
    consumeError(runProcess(Command, queryOptions(Text, Assembly)));
    const std::scoped_lock Held(Lock);
    Changes = Answers[Text] =
        StringRef(Assembly).split("dp_first").second.split("\"dp_last").first;
  }
  // A definition is the string "NAME VALUE", and an `#undef` is "NAME".
  for (const StringRef Line : split(*Changes, '\n')) {
    const auto [Name, Value] =
        Line.split('"')
            .second.take_until([](char C) { return C == '"' || C == '\\'; })
            .split(' ');
    if (Value.empty())
      Result.erase(Name.str());
    else
      Result[Name.str()] = " " + Value.str();
  }
  return Result;
}

Expected<std::string> CompilerIdentity::preprocess(StringRef Path,
                                                   ArrayRef<std::string> Flags,
                                                   StringRef Folder) const {
  Words Command = commandWith(Flags);
  append_values(Command, "-E",
                ((Path.starts_with('-') ? "./" : "") + Path).str());
  std::string Output;
  ProcessOptions Options = queryOptions("", Output);
  Options.Folder = Folder;
  std::string Errors;
  Options.ErrorText = &Errors;
  if (errorToBool(runProcess(Command, Options)))
    return createStringError(Errors);
  return Output;
}

bool CompilerIdentity::accepts(StringRef Path,
                               const std::optional<std::string> &Text,
                               ArrayRef<std::string> Flags, StringRef Folder) {
  Words Command = commandWith(Flags);
  // The directives are for depragma to judge.
  append_values(Command, "-fsyntax-only", "-fno-openmp-simd");
  if (Text)
    append_values(Command, "-iquote",
                  (sys::path::has_parent_path(Path)
                       ? sys::path::parent_path(Path).str()
                       : "."),
                  "-");
  else
    Command.push_back(((Path.starts_with('-') ? "./" : "") + Path).str());
  Words Key = Command;
  append_values(Key, Folder.str(), Text.value_or(""));
  {
    const std::scoped_lock Held(Lock);
    if (const auto Known = Verdicts.find(Key); Known != Verdicts.end())
      return Known->second;
  }
  std::string Output;
  ProcessOptions Options = queryOptions(Text ? StringRef(*Text) : "", Output);
  Options.Folder = Folder;
  const bool Accepts = !errorToBool(runProcess(Command, Options));
  const std::scoped_lock Held(Lock);
  return Verdicts[Key] = Accepts;
}

CompilerDefaults defaultsOf(const CompilerIdentity *Identity,
                            const CompileArgument &Source) {
  return Identity ? Identity->defaults()
                  : CompilerDefaults{.IsCXX = Source.Kind == InputKind::CXX};
}

CompilerDefaults askDefaults(const RealCompiler &Compiler,
                             const CompileCommand &Command,
                             const CompileArgument &Source) {
  return defaultsOf(
      CompilerIdentity::ask(Compiler, identityFlags(Command), Source, {}).get(),
      Source);
}

} // namespace depragma
