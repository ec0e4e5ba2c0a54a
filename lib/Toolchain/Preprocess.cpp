//===- Preprocess.cpp - The real compiler's first look --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Preprocess.h"
#include "depragma/Toolchain/Installation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {

static constexpr const char *LongNamesFlag = "-fno-canonical-system-headers";

static Words preprocessArguments(const CompileCommand &Command,
                                 const CompileArgument &Source) {
  Words Arguments = runtimeReadFlags(Command.Enabled);
  append_range(Arguments, Command.spell([](const CompileArgument &A) {
    return A.Role == ArgumentRole::Other && A.Name != "--";
  }));
  // Warnings wait for the real run.
  append_values(Arguments, TranslatingFlag, "-UDEPRAGMA_SIMD", "-w", "-E");
  if (!Source.Language.empty())
    append_values(Arguments, "-x", Source.Language);
  Arguments.push_back(Source.value().str());
  return Arguments;
}

static std::optional<CompilerDefaults>
defaultsIn(const Question::Answer &Printed) {
  return readProbe(Printed.Output, Printed.Log, runtimeHeaderFolder());
}

static bool keepsLongNames(const RealCompiler &Compiler,
                           const CompileCommand &Command) {
  return Compiler.looksLikeGCC() &&
         !Command.last({LongNamesFlag, "-fcanonical-system-headers"});
}

std::optional<Question> Preprocessing::begin(const RealCompiler &Compiler,
                                             const CompileCommand &Command,
                                             const CompileArgument &Source,
                                             const ProcessOptions &Options) {
  Words Probing = {"-v", "-include", probeHeader()};
  // Each of these two flags saves an eighth of the time.
  if (Compiler.looksLikeGCC())
    Probing.emplace_back("-ftrack-macro-expansion=0");
  if (keepsLongNames(Compiler, Command))
    Probing.emplace_back(LongNamesFlag);
  append_range(Probing, preprocessArguments(Command, Source));
  return Compiler.ask(Probing, Options);
}

std::optional<Preprocessing>
Preprocessing::collect(Question &Begun, const RealCompiler &Compiler,
                       const CompileCommand &Command, DefaultsUser Meanwhile) {
  Preprocessing Result;
  Result.HasLongNames = keepsLongNames(Compiler, Command);
  const auto Peek = [&](const Question::Answer &SoFar) {
    const std::optional<CompilerDefaults> Defaults =
        SoFar.Output.empty() ? foreseeProbe(SoFar.Log, runtimeHeaderFolder())
                             : defaultsIn(SoFar);
    if (Defaults)
      Meanwhile(*Defaults);
    return Defaults.has_value();
  };
  auto Told = Begun.await(Meanwhile ? Peek : Question::Onlooker());
  if (!Told)
    return std::nullopt;
  Result.Printed = std::move(*Told);
  if (Result.mayHaveStrayed())
    return std::nullopt;
  return Result;
}

Expected<Preprocessing> Preprocessing::runPlainly(
    const RealCompiler &Compiler, const CompileCommand &Command,
    const CompileArgument &Source, const ProcessOptions &Options) {
  Preprocessing Result;
  if (Error E = Compiler.read(preprocessArguments(Command, Source), Options)
                    .moveInto(Result.Printed.Output))
    return E;
  return Result;
}

/// GCC knows a system header by its real path, where that is shorter.
static std::string shortName(const EnteredFile &File) {
  const std::string Real = File.IsSystem ? realPath(File.Name) : File.Name;
  return Real.size() < File.Name.size() ? Real : File.Name;
}

/// Whether the compile could read other headers than this run did. A header's
/// name decides where its `#include "a.h"` looks first.
bool Preprocessing::mayHaveStrayed() const {
  return HasLongNames &&
         any_of(findEnteredFiles(text()), [](const EnteredFile &File) {
           return File.IsSystem && sys::fs::is_symlink_file(File.Name) &&
                  !sys::fs::equivalent(sys::path::parent_path(File.Name),
                                       sys::path::parent_path(shortName(File)));
         });
}

std::vector<EnteredFile> Preprocessing::enteredFiles() const {
  std::vector<EnteredFile> Files = findEnteredFiles(text());
  const std::optional<CompilerDefaults> Known = defaults();
  if (!HasLongNames || !Known)
    return Files;
  for (EnteredFile &File : Files) {
    const auto Holds = [&](StringRef Folder) {
      return StringRef(File.Name).starts_with(Folder.rtrim('/').str() + "/");
    };
    // What a system header includes counts as one, but keeps its name.
    if (any_of(Known->IncludeFolders, Holds) &&
        none_of(Known->UserFolders, Holds))
      File.Name = shortName(File);
  }
  return Files;
}

std::optional<CompilerDefaults> Preprocessing::defaults() const {
  return defaultsIn(Printed);
}

std::optional<std::string> peekAtSource(const CompileArgument &Input) {
  if (!Input.isSource() || Input.value() == "-" ||
      !sys::fs::is_regular_file(Input.value()))
    return std::nullopt;
  return expectedToOptional(readFile(Input.value()));
}

/// Whether the word `omp` or `__omp__` comes before a colon anywhere.
static bool mentionsScope(StringRef Text) {
  for (size_t At = 0; (At = Text.find("omp", At + 1)) != StringRef::npos;)
    if (!isAlnum(Text[At - 1]) &&
        Text.substr(At + strlen("omp")).ltrim("_ \n").starts_with(":"))
      return true;
  return false;
}

bool mayHaveDirectives(StringRef Text) {
  return mentionsDirective(Text) || mentionsScope(Text);
}

} // namespace depragma
