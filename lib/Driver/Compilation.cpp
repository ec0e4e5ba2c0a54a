//===- Compilation.cpp - One run of the real compiler ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Compilation.h"
#include "depragma/Driver/Cuda.h"
#include "depragma/Driver/Heap.h"
#include "depragma/Driver/HeldDiagnostics.h"
#include "depragma/Driver/OutputFiles.h"
#include "depragma/Driver/ParseFlags.h"
#include "depragma/Driver/Preprocessed.h"
#include "depragma/Toolchain/Arguments.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Installation.h"
#include "depragma/Translate.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace depragma {

static bool isStandardInput(const CompileArgument &Input) {
  return Input.value() == "-";
}

static std::string displayName(const CompileArgument &Input) {
  return isStandardInput(Input) ? "<stdin>" : Input.value().str();
}

/// Reports each of `Directives` as an error, and `Advice` after the last.
static Error refuse(ArrayRef<SeenDirective> Directives, StringRef Problem,
                    StringRef Advice) {
  if (Directives.empty())
    return Error::success();
  std::string Place;
  for (const SeenDirective &D : Directives) {
    Place = (D.File + ":" + Twine(D.Line) + ":1").str();
    WithColor::error(errs(), Place)
        << "'" << D.Opening << "' " << Problem << '\n';
  }
  WithColor::note(errs(), Place) << Advice << '\n';
  return fromStatus(ExitBadInput);
}

Error Compilation::translateSources(std::optional<Preprocessing> Known) {
  if (!Command.readsDirectives())
    return Error::success();
  Error Result = Error::success();
  for (const auto [Index, A] : enumerate(Command.Arguments))
    if (A.Role == ArgumentRole::Input)
      Result = joinErrors(std::move(Result),
                          translateInput(Index, A.isSource()
                                                    ? std::exchange(Known, {})
                                                    : std::nullopt));
  return Result;
}

std::optional<Translation>
Compilation::translateUnder(const CompilerDefaults &Defaults,
                            TranslateRequest Request, raw_ostream &Out) const {
  Request.Flags = flagsForParse(Command, Command.Enabled, Defaults);
  Request.Enabled = Command.Enabled;
  Request.LineDirectives = true;
  Request.IsForCompiler = true;
  Request.Kernels = CudaOptions(Command).kernels();
  return translate(Request, Out);
}

/// A source that is sure to need a parse gets it meanwhile, into `Early`.
Expected<Preprocessing>
Compilation::preprocess(size_t Index, const TranslateRequest &Request,
                        std::optional<Draft> &Early) const {
  const CompileArgument &Source = Command.Arguments[Index];
  ProcessOptions Options;
  std::optional<MemoryFile> Input;
  if (isStandardInput(Source)) {
    Expected<MemoryFile> File = MemoryFile::create(Translated.text(Index));
    if (!File)
      return File.takeError();
    Options.Input = Input.emplace(std::move(*File)).path();
  }
  std::optional<std::string> Text = Request.Contents;
  if (!Text && sys::fs::is_regular_file(Request.Path))
    Text = expectedToOptional(readFile(Request.Path));
  if (!Text || !mentionsDirective(*Text) ||
      !isSureToHaveDirective(*Text, Command.Enabled))
    return Preprocessing::run(Compiler, Command, Source, Options);
  const auto Warming = std::async(std::launch::async, warmHeap);
  const bool Colours = errs().has_colors();
  const auto Begin = [&](const CompilerDefaults &Defaults) {
    Draft &New = Early.emplace();
    New.Defaults = Defaults;
    New.Result = std::async(std::launch::async, [this, &New, Request, Colours] {
      HeldDiagnostics Held(New.Diagnostics, Colours);
      return translateUnder(New.Defaults, Request, Held);
    });
  };
  return Preprocessing::run(Compiler, Command, Source, Options, Begin);
}

Error Compilation::translateInput(size_t Index,
                                  std::optional<Preprocessing> Known) {
  const CompileArgument &Input = Command.Arguments[Index];
  if (Input.Kind == InputKind::Foreign)
    return inputError("'" + Input.value() +
                      "' is neither C nor C++, so its directives cannot be "
                      "translated; give it to its own compiler");
  // The directives in a header are found through the sources that include it.
  if (!Input.isSource() && Input.Kind != InputKind::Preprocessed)
    return Error::success();

  TranslateRequest Request;
  Request.Path = displayName(Input);
  if (isStandardInput(Input) || !Input.isSource()) {
    if (Error E = readFile(Input.value()).moveInto(Request.Contents))
      return E;
    if (isStandardInput(Input))
      Translated.keepStandardInput(Index, Request.Contents.value_or(""));
  } else if (sys::fs::file_status Status;
             !sys::fs::status(Input.value(), Status) &&
             Status.type() == sys::fs::file_type::fifo_file) {
    return inputError("'" + Input.value() +
                      "' is a pipe, which cannot be read twice; name it '-' "
                      "and give it on standard input");
  }

  if (!Input.isSource()) {
    std::vector<SeenDirective> Seen = findDirectives(
        Request.Contents.value_or(""), Request.Path, Command.Enabled);
    erase_if(Seen, [](const SeenDirective &D) { return D.isSimd(); });
    return refuse(Seen, "cannot be translated in preprocessed input",
                  "compile the source, or preprocess it with depragma");
  }

  std::optional<Draft> Early;
  Expected<Preprocessing> Preprocessed =
      Known ? std::move(*Known) : preprocess(Index, Request, Early);
  if (!Preprocessed)
    return Preprocessed.takeError();
  std::vector<SeenDirective> Seen =
      findDirectives(Preprocessed->text(), Request.Path, Command.Enabled);
  if (Seen.empty())
    return Error::success();

  const std::optional<CompilerDefaults> Told = Preprocessed->defaults();
  const CompilerDefaults Defaults =
      Told ? *Told : Compiler.askDefaults(Command, Input);
  std::optional<Translation> Result;
  if (Early && Early->Defaults == Defaults) {
    Result = Early->Result.get();
    errs() << Early->Diagnostics;
  } else {
    Result = translateUnder(Defaults, Request, errs());
  }
  if (!Result)
    return fromStatus(ExitBadInput);

  erase_if(Seen, [&](const SeenDirective &D) {
    return any_of(Result->Directives,
                  [&](const DirectiveSite &Site) { return D.isWithin(Site); });
  });
  Companions[Index] = std::move(Result->Kernels);
  if (Seen.empty())
    return Translated.add(Index, *Result, *Preprocessed, Defaults.IsClang);
  return refuse(Seen,
                "is seen by the real compiler but not by depragma, and would "
                "be ignored",
                "depragma reads the source as Clang does; look for an '#if' "
                "that tests the compiler, such as '#ifndef __clang__'");
}

Expected<Words> Compilation::arguments(const Staging &Staged) const {
  Words Arguments = Staged.Flags;
  append_range(Arguments, compileArguments(Command, Staged.Arguments));
  append_range(Arguments, prefixMapFlags(Staged.Aliases, Command));
  const CudaOptions Cuda(Command);
  if (!linksRuntime(Command, Cuda.Enabled))
    return Arguments;
  if (Cuda.Enabled) {
    Expected<Words> ForCuda = Cuda.linkFlags(Command);
    if (!ForCuda)
      return ForCuda.takeError();
    append_range(Arguments, *ForCuda);
  }
  append_range(Arguments, runtimeLinkFlags(Command));
  return Arguments;
}

static bool isStandardOutput(StringRef Path) {
  return is_contained({"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"},
                      Path);
}

static bool printsPreprocessed(const CompileCommand &Command) {
  const CompileArgument *Output = Command.last({"-o"});
  return Command.Stage == CompileStage::Preprocess &&
         (!Output || isStandardOutput(Output->value()));
}

/// Passes the file at `Path`, if there is one, through `Restore`.
static Error
restoreFile(StringRef Path, ArrayRef<PathAlias> Aliases,
            function_ref<std::string(StringRef, ArrayRef<PathAlias>)> Restore) {
  if (isStandardOutput(Path) || !sys::fs::is_regular_file(Path))
    return Error::success();
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  const OutputFile File = {Path.str(), Restore(*Text, Aliases), Path.str()};
  return File.Text == *Text ? Error::success() : writeFiles(File);
}

/// Takes the temporary paths out of the text files that the compiler wrote.
Error Compilation::restorePaths(const Staging &Staged) const {
  if (Staged.Aliases.empty() && Translated.inlined().empty())
    return Error::success();
  const auto RestoreRule = [&](StringRef Text, ArrayRef<PathAlias> Aliases) {
    std::string Rule = restoreInMakeRule(Text, Aliases);
    for (const std::string &Header : Translated.inlined())
      Rule = addToMakeRule(Rule, Header, Command.last({"-MP"}) != nullptr);
    return Rule;
  };
  for (const std::string &Path : dependencyFiles(Command))
    if (Error E = restoreFile(Path, Staged.Aliases, RestoreRule))
      return E;
  if (Staged.Process.Output) {
    Expected<std::string> Text = readFile(*Staged.Process.Output);
    if (!Text)
      return Text.takeError();
    if (Error E = writeStandardOutput(
            printsPreprocessed(Command)
                ? restoreInPreprocessed(*Text, Staged.Aliases)
                : RestoreRule(*Text, Staged.Aliases)))
      return E;
  }
  const CompileArgument *Output = Command.last({"-o"});
  if (Output && Command.Stage == CompileStage::Preprocess)
    return restoreFile(Output->value(), Staged.Aliases, restoreInPreprocessed);
  return Error::success();
}

Error Compilation::compile(const ScratchFolder &Scratch,
                           ArrayRef<std::string> Extra) const {
  Staging Staged;
  if (Error E = Translated.stage(Command, Scratch).moveInto(Staged))
    return E;
  if (!Staged.Aliases.empty() &&
      (printsPreprocessed(Command) ||
       any_of(dependencyFiles(Command), isStandardOutput)))
    Staged.Process.Output = Scratch.path("output");

  Words Arguments;
  if (Error E = arguments(Staged).moveInto(Arguments))
    return E;
  append_range(Arguments, Extra);
  CudaBuild Kernels(Command, Companions, Scratch);
  if (Error E = Kernels.prepare(Arguments))
    return E;
  const auto Trimming = std::async(std::launch::async, trimHeap);
  // A compile that fails may have written dependencies all the same.
  Error Result = Compiler.run(Arguments, Staged.Process);
  Result = joinErrors(std::move(Result), Kernels.finish(Compiler));
  return joinErrors(restorePaths(Staged), std::move(Result));
}

Error Compilation::compileAndLeave() const {
  if (!Translated.empty() || CudaOptions(Command).Enabled)
    return withScratch(
        [&](const ScratchFolder &Scratch) { return compile(Scratch); });
  Expected<Words> Arguments = arguments({});
  return Arguments ? Compiler.takeOver(*Arguments) : Arguments.takeError();
}

} // namespace depragma
