//===- Preprocess.cpp - The real compiler's first look --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Preprocess.h"
#include "depragma/Toolchain/Installation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <cstdlib>
#include <unistd.h>

using namespace llvm;

namespace depragma {

static constexpr const char *LongNamesFlag = "-fno-canonical-system-headers";
/// Holds the length of the log, `HasLongNames`, and the descriptor of a file
/// that has the log and then the text.
static constexpr const char *BequestVariable = "DEPRAGMA_PREPROCESSED";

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
defaultsIn(const RealCompiler::Answer &Printed) {
  return readProbe(Printed.Output, Printed.Log, runtimeHeaderFolder());
}

Expected<Preprocessing> Preprocessing::run(const RealCompiler &Compiler,
                                           const CompileCommand &Command,
                                           const CompileArgument &Source,
                                           const ProcessOptions &Options,
                                           DefaultsUser Meanwhile) {
  const Words Arguments = preprocessArguments(Command, Source);
  Preprocessing Result;
  Words Probing = {"-v", "-include", probeHeader()};
  // Each of these two flags saves an eighth of the time.
  if (Compiler.looksLikeGCC()) {
    Probing.emplace_back("-ftrack-macro-expansion=0");
    Result.HasLongNames =
        !Command.last({LongNamesFlag, "-fcanonical-system-headers"});
    if (Result.HasLongNames)
      Probing.emplace_back(LongNamesFlag);
  }
  append_range(Probing, Arguments);

  const auto Peek = [&](const RealCompiler::Answer &SoFar) {
    const std::optional<CompilerDefaults> Defaults =
        SoFar.Output.empty() ? foreseeProbe(SoFar.Log, runtimeHeaderFolder())
                             : defaultsIn(SoFar);
    if (Defaults)
      Meanwhile(*Defaults);
    return Defaults.has_value();
  };
  if (auto Told = Compiler.ask(Probing, Options,
                               Meanwhile ? Peek : RealCompiler::Onlooker())) {
    Result.Printed = std::move(*Told);
    if (!Result.mayHaveStrayed())
      return Result;
  }
  // Errors are shown by a second run, with no log around them.
  Result = {};
  if (Error E =
          Compiler.read(Arguments, Options).moveInto(Result.Printed.Output))
    return E;
  return Result;
}

/// GCC knows a system header by its real path, where that is shorter.
static std::string shortName(const EnteredFile &File) {
  SmallString<128> Real;
  return File.IsSystem && !sys::fs::real_path(File.Name, Real) &&
                 Real.size() < File.Name.size()
             ? Real.str().str()
             : File.Name;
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
  if (HasLongNames)
    for (EnteredFile &File : Files)
      File.Name = shortName(File);
  return Files;
}

std::optional<CompilerDefaults> Preprocessing::defaults() const {
  return defaultsIn(Printed);
}

Error Preprocessing::bequeath() const {
  Expected<MemoryFile> File = MemoryFile::create(Printed.Log + Printed.Output);
  if (!File)
    return File.takeError();
  const std::string Note = (Twine(Printed.Log.size()) + " " +
                            Twine(HasLongNames) + " " + Twine(File->keepOpen()))
                               .str();
  setenv(BequestVariable, Note.c_str(), /*replace=*/1);
  return Error::success();
}

std::optional<Preprocessing> Preprocessing::inherit() {
  const std::string Note = sys::Process::GetEnv(BequestVariable).value_or("");
  unsetenv(BequestVariable);
  SmallVector<StringRef> Fields;
  SplitString(Note, Fields);
  size_t LogSize = 0;
  int Descriptor = 0;
  if (Fields.size() != 3 || !to_integer(Fields[0], LogSize) ||
      !to_integer(Fields[2], Descriptor))
    return std::nullopt;
  std::optional<std::string> Text =
      expectedToOptional(readFile(MemoryFile(Descriptor).path()));
  if (!Text)
    return std::nullopt;
  Preprocessing Result;
  Result.HasLongNames = Fields[1] == "1";
  Result.Printed.Log = Text->substr(0, LogSize);
  Result.Printed.Output = std::move(Text->erase(0, LogSize));
  return Result;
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
