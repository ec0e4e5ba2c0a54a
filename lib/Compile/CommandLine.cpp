//===- CommandLine.cpp - The arguments of `depragma` ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/CommandLine.h"
#include "depragma/Compile/Cuda.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace depragma {

StringRef helpText() {
  return R"(depragma translates OpenMP and OpenACC directives to plain C, C++ and CUDA.

Usage:
  depragma translate PATH... [-o OUT | -i] [-- FLAGS]   rewrite files or trees
  depragma preview PATH... [--at LINE] [-- FLAGS]       show the same edits
  depragma check PATH... [-- FLAGS]                     report errors and races
  depragma run FILE... [-- FLAGS [-- ARGS]]             translate, build and run
  depragma exec -- PROGRAM ARGS...                      run a built program on
                                                        depragma's runtime
  depragma config [--cflags] [--libs] [-- FLAGS]        print the flags that
                                                        translated code needs
  depragma launch COMPILER ARGS...                      translate and compile
  depragma sim [--stats FILE] -- PROGRAM ARGS...        run and check a CUDA
                                                        program with no GPU
  depragma roofline FILE... [-- FLAGS [-- ARGS]]        say what bounds each
  depragma roofline --exec PROGRAM ARGS...              region's speed
  depragma lsp [-p BUILD] [-- FLAGS]                    serve an editor
  depragma-cc ARGS...,  depragma-c++ ARGS...            drop-in compilers

Options:
  -o OUT               write to the file OUT; with several files or a tree, into
                       the folder OUT (default: one file to standard output);
                       with preview, always one file
  -i                   rewrite the files in place
  -p BUILD             take the flags from BUILD/compile_commands.json; several
                       are merged (default: look for one, unless there is a --)
  --exclude GLOB       leave the files or folders that match untranslated
  --with-runtime       add the runtime's source, and the files that build it
  -j N                 translate N files at a time (default: one for each core)
  --at LINE            with preview: only the region on that line of one file
  --format=diff|json|yaml|html|text|sarif
                       with preview: its form (default: diff); with check:
                       sarif prints the diagnostics for code scanning too
  --explain            with check: say what is decided for each region, and why
  --dump-plan          with check: print the translator's internal plan
  --line-directives    add #line, so that compilers name the original lines
  --no-verify          with translate and preview: do not parse the output and
                       check that it means what the input does
  --optimize           with translate, preview and check: add faster versions of
                       loops, as the compilers do from -O2
  --openmp, --openacc  the directives to translate (default: those that FLAGS
                       turn on, or else both)
  --target=cpu|cuda    where regions run (default: cpu)
  --memory=managed|unified|mapped
                       with cuda: kernels can reach the heap and clauses copy
                       (default), clauses copy none of the heap, or kernels
                       reach only copies
  --offload=all|marked with cuda: whether a plain 'omp parallel for' may become
                       a kernel too (default), or only device regions
  --no-cpu-version     with cuda, for translate and preview: a region that has
                       kernels keeps no copy for the CPU, and needs a GPU
  --cuda-arch=LIST     with cuda: add machine code, as for sm_80,sm_90
  --nvcc-flag=FLAG     with cuda: one more flag for nvcc
  --serial             with config: the flags for a build without OpenMP and
                       OpenACC, which needs no library and no threads
  --nvccflags          with config: the flags for nvcc
  --stats FILE         with sim: write the counts as JSON
  --gpu=default|h100|small, --devices=N
                       with sim: the model and the number of the GPUs
  --unavailable=busy|old-driver|old-gpu
                       with sim: GPUs that cannot be used
  --pageable-access    with sim: kernels may use all the host's memory
  --no-concurrent-access
                       with sim: a device whose managed memory the host may not
                       touch while a kernel runs
  --json FILE, --html FILE
                       with roofline: also write the report in that form
  --compare FILE       with roofline: compare with an earlier JSON report
  --gpu NAME           with roofline: a100 (default), h100, v100, t4, rtx3060ti,
                       rtx4090, device, or a machine file
  --machine FILE       with roofline: take the processor's ceilings from FILE
  --ceilings           with roofline: show the ceilings, and run no program
  --measure            with roofline: measure the ceilings again
  --sim                with roofline: run kernels in the simulator, for no times
  --exec               with roofline: run a program that the drop-in compilers
                       have built with --depragma-profile
  -- FLAGS             the flags that the files are compiled with
  --help, --version

Environment:
  DEPRAGMA_CC, DEPRAGMA_CXX   the real compilers (default: cc and c++)
  DEPRAGMA_VERIFY=1           the compilers verify, as with --depragma-verify
  CUDACXX, CUDAHOSTCXX        nvcc, and its host compiler (default: g++)

Examples:
  depragma run pi.c
  depragma run solver.cpp -- -O3 -Iinclude -- --size 100
  depragma exec -- python3 solve.py
  depragma preview pi.c --at 12 | git apply
  depragma preview src --format html -o preview.html
  depragma check src --format sarif > depragma.sarif
  depragma roofline solver.c --html roofline.html -- -O3 -march=native
  depragma translate pi.c -o plain.c
  cc $(depragma config --cflags) plain.c $(depragma config --libs)
  depragma translate project -p project/build -o plain
  depragma-cc -fopenmp -O2 pi.c -o pi
  make CC=depragma-cc CXX=depragma-c++

Exit status: 0 done, 1 errors in the input, 2 wrong usage. 'run', 'exec',
'roofline' and 'sim' pass on the program's status.
)";
}

/// ", did you mean ...", if one of `Known` is close to `Word`.
static std::string suggestion(StringRef Word, ArrayRef<StringRef> Known) {
  for (const StringRef Candidate : Known)
    if (Candidate.size() > 2 && Word.edit_distance(Candidate) <= 2)
      return ("; did you mean '" + Candidate + "'?").str();
  return "; see 'depragma --help'";
}

static Error checkChoice(StringRef Option, StringRef Value,
                         ArrayRef<StringRef> Allowed) {
  if (is_contained(Allowed, Value))
    return Error::success();
  return usageError("'" + Option + "' takes '" +
                    join(Allowed.drop_back(), "', '") + "' or '" +
                    Allowed.back() + "', not '" + Value + "'");
}

/// Checks a setting that the compilers take too, as `--depragma-Name=Value`.
static Error checkSetting(StringRef Prefix, StringRef Name, StringRef Value) {
  const std::string Option = (Prefix + Name).str();
  if (Name == "cuda-arch")
    return checkArchitectures(Option, Value);
  if (Name == "nvcc-flag")
    return Value.empty() ? usageError("'" + Option + "' needs a value")
                         : Error::success();
  if (Name == "target")
    return checkChoice(Option, Value, {"cpu", "cuda"});
  if (Name == "memory")
    return checkChoice(Option, Value, {"managed", "unified", "mapped"});
  if (Name == "optimize")
    return checkChoice(Option, Value, {"on", "off"});
  if (Name == "offload")
    return checkChoice(Option, Value, {"all", "marked"});
  return usageError("unknown option '" + Option + "'");
}

Expected<CompileCommand> readCompilerArguments(ArrayRef<std::string> Args) {
  Expected<Words> Expanded = expandResponseFiles(Args);
  if (!Expanded)
    return Expanded.takeError();
  CompileCommand Command = parseCompileCommand(*Expanded);
  if (!Command.Refused.empty())
    return usageError("depragma has nothing that does what '" +
                      Command.Refused + "' does");
  for (const CompileArgument &A : Command.Arguments) {
    StringRef Setting = A.Spelling.front();
    if (Command.Enabled.any() && Setting == "-fsso-struct=big-endian")
      return usageError("'" + Setting +
                        "' would change the structs that "
                        "translated code shares with the runtime; use '#pragma "
                        "scalar_storage_order' around your own");
    if (A.Role != ArgumentRole::Own || !Setting.consume_front("--depragma-") ||
        is_contained({"profile", "verify", "explain", "openmp", "openacc"},
                     Setting))
      continue;
    const auto [Name, Value] = Setting.split('=');
    if (Error E = checkSetting("--depragma-", Name, Value))
      return E;
  }
  if (Command.ExpectsToolkit && CudaOptions(Command).Enabled)
    Command.append(toolkitHeaderFlags());
  return Command;
}

bool asksToVerify(const CompileCommand &Command) {
  return StringRef(std::getenv("DEPRAGMA_VERIFY")) == "1" ||
         any_of(Command.Arguments, [](const CompileArgument &A) {
           return A.Spelling.front() == "--depragma-verify";
         });
}

bool CommandLine::verifies() const {
  return (Chosen == Action::Translate || Chosen == Action::Preview) &&
         !NoVerify;
}

Families CommandLine::enabled(const CompileCommand &Command) const {
  if (Named.any())
    return Named;
  if (Command.Enabled.any())
    return Command.Enabled;
  return {!Command.last({"-fno-openmp"}), !Command.last({"-fno-openacc"})};
}

static Expected<Action> parseAction(StringRef Word) {
  if (const auto Chosen = StringSwitch<std::optional<Action>>(Word)
                              .Cases({"--help", "-h", "help"}, Action::Help)
                              .Case("--version", Action::Version)
                              .Case("translate", Action::Translate)
                              .Case("preview", Action::Preview)
                              .Case("check", Action::Check)
                              .Case("run", Action::Run)
                              .Case("exec", Action::Exec)
                              .Case("config", Action::Config)
                              .Case("launch", Action::Launch)
                              .Case("roofline", Action::Roofline)
                              .Case("sim", Action::Sim)
                              .Case("lsp", Action::Lsp)
                              .Default(std::nullopt))
    return *Chosen;
  return usageError(
      "unknown command '" + Word + "'" +
      suggestion(Word, {"translate", "preview", "check", "run", "exec",
                        "config", "launch", "roofline", "sim", "lsp"}));
}

/// Whether the operands are a program that is built, and its arguments.
static bool takesProgram(const CommandLine &Line) {
  return Line.Chosen == Action::Exec || Line.Chosen == Action::Sim || Line.Exec;
}

/// The options that `Chosen` takes.
static SmallVector<StringRef> optionsOf(Action Chosen) {
  if (Chosen == Action::Exec)
    return {};
  if (Chosen == Action::Sim)
    return {"--stats", "--no-concurrent-access"};
  SmallVector<StringRef> Options = {"--openmp",   "--openacc", "--target",
                                    "--memory",   "--offload", "--cuda-arch",
                                    "--nvcc-flag"};
  if (Chosen == Action::Translate)
    Options.append({"-o", "-i", "-j", "-p", "--exclude", "--line-directives",
                    "--with-runtime", "--no-verify", "--optimize",
                    "--no-cpu-version"});
  else if (Chosen == Action::Preview)
    Options.append({"-o", "-j", "-p", "--exclude", "--line-directives", "--at",
                    "--format", "--no-verify", "--optimize",
                    "--no-cpu-version"});
  else if (Chosen == Action::Check)
    Options.append({"-j", "-p", "--exclude", "--explain", "--dump-plan",
                    "--format", "--optimize"});
  else if (Chosen == Action::Lsp)
    Options.push_back("-p");
  else if (Chosen == Action::Roofline)
    Options.append({"--json", "--html", "--compare", "--machine", "--gpu",
                    "--exec", "--ceilings", "--measure", "--sim"});
  else if (Chosen == Action::Config)
    Options.append({"--cflags", "--libs", "--nvccflags", "--serial"});
  return Options;
}

static bool *switchFor(StringRef Name, CommandLine &Line) {
  return StringSwitch<bool *>(Name)
      .Case("-i", &Line.InPlace)
      .Case("--line-directives", &Line.LineDirectives)
      .Case("--with-runtime", &Line.WithRuntime)
      .Case("--no-verify", &Line.NoVerify)
      .Case("--no-cpu-version", &Line.NoCpuVersion)
      .Case("--optimize", &Line.Optimize)
      .Case("--dump-plan", &Line.DumpPlan)
      .Case("--explain", &Line.Explain)
      .Case("--no-concurrent-access", &Line.NoConcurrentAccess)
      .Case("--exec", &Line.Exec)
      .Case("--ceilings", &Line.Ceilings)
      .Case("--measure", &Line.Measure)
      .Case("--sim", &Line.Simulate)
      .Case("--cflags", &Line.CompileFlags)
      .Case("--libs", &Line.LinkFlags)
      .Case("--serial", &Line.Serial)
      .Case("--nvccflags", &Line.NvccFlags)
      .Case("--openmp", &Line.Named.OpenMP)
      .Case("--openacc", &Line.Named.OpenACC)
      .Default(nullptr);
}

/// Reads the option at the front of `Rest`, with its value.
static Error parseOption(StringRef ActionName, ArrayRef<std::string> &Rest,
                         CommandLine &Line) {
  const StringRef Word = Rest.consume_front();
  const bool IsLong = Word.starts_with("--");
  const StringRef Name = IsLong ? Word.split('=').first : Word.take_front(2);
  bool *Switch = switchFor(Name, Line);

  const SmallVector<StringRef> Known = optionsOf(Line.Chosen);
  if (!is_contained(Known, Name) ||
      (Switch != nullptr && !IsLong && Word != Name) || Word == "-pthread")
    return usageError("'" + ActionName + "' has no option '" + Word + "'" +
                      (IsLong || takesProgram(Line)
                           ? suggestion(Name, Known)
                           : "; the compiler's flags go after '--'"));

  if (Switch != nullptr) {
    *Switch = true;
    return Word == Name ? Error::success()
                        : usageError("'" + Name + "' takes no value");
  }

  StringRef Value = Word.substr(Name.size() + (IsLong ? 1 : 0));
  if (Word == Name && !Rest.empty() && Rest.front() != "--")
    Value = Rest.consume_front();
  if (Value.empty())
    return usageError("'" + Name + "' needs a value");
  if (Name == "-o" || Name == "--stats") {
    std::optional<std::string> &Path =
        Name == "-o" ? Line.Output : Line.Statistics;
    if (Path)
      return usageError("'" + Name + "' is given twice");
    Path = Value;
    return Error::success();
  }
  if (Name == "-p" || Name == "--exclude") {
    (Name == "-p" ? Line.Databases : Line.Excluded).emplace_back(Value);
    return Error::success();
  }
  if (is_contained({"--json", "--html", "--compare", "--machine", "--gpu"},
                   Name))
    return Line.Report.try_emplace(Name, Value).second
               ? Error::success()
               : usageError("'" + Name + "' is given twice");
  if (Name == "--format") {
    Line.Format = Value;
    return Line.Chosen == Action::Check
               ? checkChoice(Name, Value, {"text", "sarif"})
               : checkChoice(Name, Value, {"diff", "json", "yaml", "html"});
  }
  if (Name == "--at" && Line.At != 0)
    return usageError("'--at' is given twice; it picks one region");
  if (Name != "-j" && Name != "--at") {
    Line.Flags.push_back(("--depragma" + Name.substr(1) + "=" + Value).str());
    return checkSetting("--", Name.drop_front(2), Value);
  }
  if (unsigned &Number = Name == "-j" ? Line.Jobs : Line.At;
      Value.getAsInteger(10, Number) || Number == 0)
    return usageError("'" + Name + "' takes a positive number, not '" + Value +
                      "'");
  return Error::success();
}

/// Checks that the options and the files go together.
static Error checkOperands(StringRef ActionName, const CommandLine &Line) {
  if (Line.Chosen == Action::Config) {
    if (!Line.Operands.empty())
      return usageError("'config' takes no file, but was given '" +
                        Line.Operands.front() + "'");
    if (!Line.CompileFlags && !Line.LinkFlags && !Line.NvccFlags)
      return usageError("'config' needs '--cflags', '--libs' or '--nvccflags'");
    if (Line.Serial && (Line.Named.any() || Line.NvccFlags))
      return usageError("'--serial' goes with none of '--openmp', '--openacc' "
                        "and '--nvccflags'");
    if (Line.NvccFlags && (Line.CompileFlags || Line.LinkFlags))
      return usageError("'--nvccflags' is for nvcc, so it goes with neither "
                        "'--cflags' nor '--libs'");
    return Error::success();
  }
  if (Line.Chosen == Action::Lsp)
    return Line.Operands.empty() ? Error::success()
                                 : usageError("'lsp' takes no file; an editor "
                                              "starts it, and names the files");
  if ((Line.Explain || Line.DumpPlan) && Line.Format == "sarif")
    return usageError(Twine(Line.Explain ? "'--explain'" : "'--dump-plan'") +
                      " and '--format=sarif' cannot be used together");
  if (Line.Operands.empty() && !Line.Ceilings && !Line.Measure)
    return usageError("'" + ActionName + "' needs " +
                      (Line.Chosen == Action::Launch ? "a compiler"
                       : takesProgram(Line)          ? "a program"
                                                     : "a file") +
                      "; see 'depragma --help'");
  if (Line.NoCpuVersion && !is_contained(Line.Flags, "--depragma-target=cuda"))
    return usageError("'--no-cpu-version' needs '--target=cuda'");
  if (Line.NoCpuVersion && Line.Optimize)
    return usageError("'--no-cpu-version' and '--optimize' cannot be used "
                      "together");
  if (Line.Output && Line.InPlace)
    return usageError("'-o' and '-i' cannot be used together");
  if (Line.Chosen == Action::Translate && Line.Operands.size() > 1 &&
      !Line.InPlace && Line.Output.value_or("-") == "-")
    return usageError("several files need '-o FOLDER' or '-i'");
  return Error::success();
}

Expected<CommandLine> parseCommandLine(ArrayRef<std::string> Args) {
  if (Args.empty())
    return usageError("no command is given; see 'depragma --help'");
  const StringRef ActionName = Args.consume_front();
  CommandLine Line;
  if (Error E = parseAction(ActionName).moveInto(Line.Chosen))
    return E;
  if (Line.Chosen == Action::Help || Line.Chosen == Action::Version)
    return Line;

  while (!Args.empty()) {
    const StringRef Word = Args.front();
    if (Word == "--help" || Word == "-h")
      return CommandLine();
    if (Line.Chosen == Action::Launch) {
      Line.Operands = Args;
      break;
    }
    if (takesProgram(Line) && (Word == "--" || !Word.starts_with("-"))) {
      if (!Line.Operands.empty())
        return usageError("'--exec' runs a program that is built, so it goes "
                          "with no sources");
      Line.Operands = Args.drop_front(Word == "--" ? 1 : 0);
      break;
    }
    if (Word == "--") {
      Line.HasCompilerFlags = true;
      const ArrayRef<std::string> Flags = Args.drop_front().take_until(
          [](const std::string &Flag) { return Flag == "--"; });
      append_range(Line.Flags, Flags);
      Args = Args.drop_front(Flags.size() + 1);
      if (Args.empty())
        break;
      if (Line.Chosen != Action::Run && Line.Chosen != Action::Roofline)
        return usageError("only 'run' and 'roofline' take a second '--'");
      Line.ProgramArguments = Args.drop_front();
      break;
    }
    if (Word.size() < 2 || !Word.starts_with("-"))
      Line.Operands.push_back(Args.consume_front());
    else if (Error E = parseOption(ActionName, Args, Line))
      return E;
  }
  if (Error E = checkOperands(ActionName, Line))
    return E;
  return Line;
}

} // namespace depragma
