//===- TranslateFiles.cpp - The commands `translate` and `check` ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Commands.h"
#include "depragma/Driver/Cuda.h"
#include "depragma/Driver/Failure.h"
#include "depragma/Driver/OutputFiles.h"
#include "depragma/Driver/ParseFlags.h"
#include "depragma/Driver/Relocation.h"
#include "depragma/Translate.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace depragma {

Expected<CompileArgument> findSource(StringRef Path,
                                     const CompileCommand &Flags) {
  if (Path == "-")
    return usageError("standard input cannot be translated; name a file");
  sys::fs::file_status Status;
  if (const std::error_code EC = sys::fs::status(Path, Status))
    return fileError("read", Path, EC);
  if (sys::fs::is_directory(Status))
    return usageError("'" + Path +
                      "' is a folder, and trees are not supported yet; name "
                      "its source files");
  if (!sys::fs::is_regular_file(Status))
    return inputError("'" + Path + "' is not a regular file");

  CompileArgument Source;
  Source.Role = ArgumentRole::Input;
  Source.Spelling = Source.Values = {Path.str()};
  Source.Language = Flags.finalLanguage();
  Source.Kind = classifyInput(Path, Source.Language);
  if (Source.Kind == InputKind::Header)
    return usageError("'" + Path +
                      "' is a header, and headers are not supported yet");
  if (!Source.isSource())
    return inputError("'" + Path +
                      "' is not named like a C or C++ source; if it is one, "
                      "add '-- -x c' or '-- -x c++'");
  return Source;
}

/// Each of `Paths` relative to the deepest folder that holds them all.
static Expected<Words> relativeToCommonFolder(ArrayRef<std::string> Paths) {
  Words Result;
  for (const std::string &Path : Paths) {
    SmallString<128> Full(Path);
    if (const std::error_code EC = sys::fs::make_absolute(Full))
      return fileError("find", Path, EC);
    sys::path::remove_dots(Full, /*remove_dot_dot=*/true);
    Result.emplace_back(Full);
  }
  std::string Common = folderPrefix(Result.front()).str();
  for (const StringRef Path : Result)
    while (!Path.starts_with(Common))
      Common = folderPrefix(StringRef(Common).drop_back()).str();
  for (std::string &Path : Result)
    Path.erase(0, Common.size());
  return Result;
}

/// Where each file's translation goes. Empty for standard output.
static Expected<Words> chooseDestinations(const CommandLine &Line) {
  if (Line.InPlace)
    return Line.Operands;
  const std::string Output = Line.Output.value_or("-");
  if (Output == "-")
    return Words();

  Words Paths = {Output};
  if (Line.Operands.size() > 1 || Output.ends_with('/') ||
      sys::fs::is_directory(Output)) {
    if (Error E = relativeToCommonFolder(Line.Operands).moveInto(Paths))
      return E;
    for (std::string &Path : Paths)
      Path = (StringRef(Output).rtrim('/') + "/" + Path).str();
  }
  for (const std::string &Path : Paths)
    if (sys::fs::exists(Path))
      for (const std::string &Input : Line.Operands)
        if (sys::fs::equivalent(Path, Input))
          return usageError("'-o' would overwrite the input '" + Input +
                            "'; '-i' rewrites files in place");
  return Paths;
}

static Expected<std::vector<TranslateRequest>>
makeRequests(const CommandLine &Line, const CompileCommand &Flags) {
  std::vector<TranslateRequest> Requests;
  std::map<InputKind, Words> FlagsByKind;
  for (const std::string &Path : Line.Operands) {
    Expected<CompileArgument> Source = findSource(Path, Flags);
    if (!Source)
      return Source.takeError();
    TranslateRequest &Request = Requests.emplace_back();
    Request.Path = Path;
    Request.Enabled = Line.enabled(Flags);
    Request.LineDirectives = Line.LineDirectives;
    Request.Kernels = CudaOptions(Flags).kernels();

    Words &ParseFlags = FlagsByKind[Source->Kind];
    if (ParseFlags.empty()) {
      // These commands need no compiler, but follow one where there is one.
      const std::optional<RealCompiler> Compiler = expectedToOptional(
          RealCompiler::fromEnvironment(Source->Kind == InputKind::CXX));
      ParseFlags =
          flagsForParse(Flags, Request.Enabled,
                        Compiler ? Compiler->askDefaults(Flags, *Source)
                                 : CompilerDefaults::guess(*Source));
    }
    Request.Flags = ParseFlags;
  }
  return Requests;
}

namespace {

/// Holds one file's diagnostics, so that those of two files never mix.
class HeldDiagnostics : public raw_string_ostream {
public:
  HeldDiagnostics(std::string &Text, bool Colours)
      : raw_string_ostream(Text), Colours(Colours) {
    enable_colors(Colours);
  }
  bool has_colors() const override { return Colours; }

private:
  bool Colours;
};

} // namespace

/// Translates every file, even after an error, and reports in their order.
static std::vector<std::optional<Translation>>
translateAll(ArrayRef<TranslateRequest> Requests, unsigned Jobs) {
  std::vector<std::optional<Translation>> Results(Requests.size());
  if (Jobs == 1 || Requests.size() == 1) {
    for (auto [Request, Result] : zip_equal(Requests, Results))
      Result = translate(Request, errs());
    return Results;
  }

  const bool Colours = errs().has_colors();
  DefaultThreadPool Pool(hardware_concurrency(Jobs));
  std::vector<std::shared_future<std::string>> Reports;
  for (size_t I = 0; I != Requests.size(); ++I)
    Reports.push_back(Pool.async([&, I] {
      std::string Report;
      HeldDiagnostics Diagnostics(Report, Colours);
      Results[I] = translate(Requests[I], Diagnostics);
      return Report;
    }));
  for (const std::shared_future<std::string> &Report : Reports)
    errs() << Report.get();
  return Results;
}

Error translateFiles(const CommandLine &Line, const CompileCommand &Flags) {
  std::vector<TranslateRequest> Requests;
  if (Error E = makeRequests(Line, Flags).moveInto(Requests))
    return E;
  Words Destinations;
  if (Error E = chooseDestinations(Line).moveInto(Destinations))
    return E;

  std::vector<Translation> Results;
  for (std::optional<Translation> &Result : translateAll(Requests, Line.Jobs)) {
    if (!Result)
      return fromStatus(ExitBadInput);
    Results.push_back(std::move(*Result));
  }
  if (Line.Chosen == Action::Check) {
    std::string Explanations;
    for (const Translation &Result : Results)
      Explanations += Line.Explain ? Result.Explanation : "";
    return writeStandardOutput(Explanations);
  }
  if (Destinations.empty())
    return writeStandardOutput(
        Results.front().Text +
        companionListing(Line.Operands.front(), Results.front().Kernels));

  std::vector<OutputFile> Files;
  for (auto [Source, Destination, Result] :
       zip_equal(Line.Operands, Destinations, Results)) {
    if (Result.Changed || !Line.InPlace)
      Files.push_back({Destination, std::move(Result.Text), Source});
    addCompanionFile(Files, Destination, Source, Result.Kernels);
  }
  return writeFiles(Files);
}

} // namespace depragma
