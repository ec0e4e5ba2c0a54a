//===- Preprocess.cpp - The real compiler's first look --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Preprocess.h"
#include "depragma/Toolchain/Installation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <climits>

using namespace llvm;

namespace depragma {

static constexpr const char *LongNamesFlag = "-fno-canonical-system-headers";

Words preprocessorFlags(const CompileCommand &Command, bool IsQuiet) {
  Words Arguments = runtimeReadFlags(Command.Enabled);
  append_range(Arguments, Command.spell([&](const CompileArgument &A) {
    // Some of these would send the log to a file.
    if (IsQuiet && A.Name.starts_with("-fdiagnostics-"))
      return false;
    return A.Role == ArgumentRole::Other && A.Name != "--";
  }));
  append_values(Arguments, TranslatingFlag, "-UDEPRAGMA_SIMD");
  return Arguments;
}

static Words preprocessArguments(const CompileCommand &Command,
                                 const CompileArgument &Source, bool IsQuiet) {
  Words Arguments = preprocessorFlags(Command, IsQuiet);
  // The compile has this flag, and with it the attributes of OpenMP.
  if (Command.Enabled.OpenMP)
    Arguments.emplace_back("-fopenmp-simd");
  // Warnings wait for the real run.
  append_values(Arguments, "-w", "-E");
  if (!Source.Language.empty())
    append_values(Arguments, "-x", Source.Language);
  Arguments.push_back(Source.value().str());
  return Arguments;
}

static bool keepsLongNames(const RealCompiler &Compiler,
                           const CompileCommand &Command) {
  return Compiler.looksLikeGCC() &&
         !Command.last({LongNamesFlag, "-fcanonical-system-headers"});
}

/// GCC knows a system header by its real path, where that is shorter.
static std::string shortName(const EnteredFile &File) {
  const std::string Real = File.IsSystem ? realPath(File.Name) : File.Name;
  return Real.size() < File.Name.size() ? Real : File.Name;
}

/// Whether the compile could read other headers than the run that kept long
/// names and printed `Text`. A header's name decides where its
/// `#include "a.h"` looks first.
static bool mayHaveStrayed(StringRef Text) {
  return any_of(findEnteredFiles(Text), [](const EnteredFile &File) {
    return File.IsSystem && sys::fs::is_symlink_file(File.Name) &&
           !sys::fs::equivalent(sys::path::parent_path(File.Name),
                                sys::path::parent_path(shortName(File)));
  });
}

/// Whether a preprocessor printed a source's text, and not something else, such
/// as its macros. It then has a line marker.
static bool isPreprocessed(StringRef Text) {
  return Text.starts_with("# ") || Text.starts_with("#line ") ||
         Text.contains("\n# ");
}

/// The target of a make rule that GCC is told to print after the text. No
/// source can know it.
static std::string closingTarget() {
  return "depragma-end-" + std::to_string(sys::Process::getProcessId());
}

static std::string closingMark() { return "\n" + closingTarget() + ":"; }

std::optional<Question> Preprocessing::begin(const RealCompiler &Compiler,
                                             const CompileCommand &Command,
                                             const CompileArgument &Source,
                                             const ProcessOptions &Options,
                                             bool ForSkimming) {
  Words Arguments;
  // GCC expands the macros in a directive only if its family is on.
  if (Compiler.looksLikeGCC() && Command.Enabled.OpenMP)
    Arguments.emplace_back("-fopenmp");
  if (Compiler.looksLikeGCC() && Command.Enabled.OpenACC)
    Arguments.emplace_back("-fopenacc");
  // This saves an eighth of the time.
  if (keepsLongNames(Compiler, Command))
    Arguments.emplace_back(LongNamesFlag);
  // Before version 8, GCC would overwrite a file called `-`. It refuses the
  // name of this warning first.
  if (Compiler.looksLikeGCC() && ForSkimming)
    append_values(Arguments, "-Wcast-function-type", "-MMD", "-MF", "-", "-MT",
                  closingTarget());
  append_range(Arguments,
               preprocessArguments(Command, Source, /*IsQuiet=*/true));
  return Compiler.ask(Arguments, Options);
}

/// How much of `Text` holds no start of a closing mark or of anything that
/// `mayHaveDirectives` would find with more text. The latter is one word, any
/// amount of space and punctuation, and up to three letters.
static size_t settledSize(StringRef Text) {
  static constexpr size_t LastLetters = 3, LongestWord = 32;
  size_t Size = Text.size() - std::min(Text.size(), LastLetters);
  while (Size != 0 && !isAlnum(Text[Size - 1]))
    --Size;
  return Size - std::min(Size, LongestWord);
}

bool Preprocessing::skim(Question &Begun, StringRef Source,
                         const RealCompiler &Compiler,
                         const CompileCommand &Command) {
  const std::string Mark = closingMark();
  size_t Settled = 0;
  StringRef Text;
  bool MayHave = false;
  const bool IsKnown = Begun.listen([&] {
    const StringRef Output = Begun.output();
    Text = Output.take_front(Output.find(Mark, Settled));
    MayHave = mayHaveDirectives(Text.substr(Settled));
    Settled = settledSize(Text);
    // The whole rule is read, or the preprocessor could block on the pipe.
    return MayHave || (Text.size() < Output.size() && Output.ends_with("\n") &&
                       !Output.ends_with("\\\n"));
  });
  return !MayHave && (IsKnown || (Begun.await() && !Begun.mayBeIncomplete())) &&
         isPreprocessed(Text) && !hasOptionPragma(Text) &&
         !importsClangModule(Source, Text) &&
         !(keepsLongNames(Compiler, Command) && mayHaveStrayed(Text));
}

std::optional<Preprocessing>
Preprocessing::collect(Question Begun, const RealCompiler &Compiler,
                       const CompileCommand &Command) {
  if (!Begun.await())
    return std::nullopt;

  Preprocessing Result;
  Result.HasLongNames = keepsLongNames(Compiler, Command);
  Result.IsWhole = !Begun.mayBeIncomplete();
  Result.Text = std::move(Begun).takeOutput();
  if (const size_t End = StringRef(Result.Text).find(closingMark());
      End != StringRef::npos)
    Result.Text.resize(End + 1);
  if (!isPreprocessed(Result.Text) ||
      (Result.HasLongNames && mayHaveStrayed(Result.Text)))
    return std::nullopt;
  return Result;
}

Expected<Preprocessing> Preprocessing::runPlainly(
    const RealCompiler &Compiler, const CompileCommand &Command,
    const CompileArgument &Source, const ProcessOptions &Options) {
  Preprocessing Result;
  // Only a pipe tells whether the output is complete.
  if (std::optional<Question> Run = Compiler.ask(
          preprocessArguments(Command, Source, /*IsQuiet=*/true), Options);
      Run && Run->await()) {
    Result.IsWhole = !Run->mayBeIncomplete() && isPreprocessed(Run->output());
    Result.Text = std::move(*Run).takeOutput();
    return Result;
  }
  if (Error E =
          Compiler
              .read(preprocessArguments(Command, Source, /*IsQuiet=*/false),
                    Options)
              .moveInto(Result.Text))
    return E;
  return Result;
}

std::vector<EnteredFile>
Preprocessing::enteredFiles(const CompilerDefaults &Known) const {
  std::vector<EnteredFile> Files = findEnteredFiles(text());
  if (!HasLongNames)
    return Files;
  for (EnteredFile &File : Files) {
    const auto Holds = [&](StringRef Folder) {
      return StringRef(File.Name).starts_with(Folder.rtrim('/').str() + "/");
    };
    // What a system header includes counts as one, but keeps its name.
    if (any_of(Known.IncludeFolders, Holds) &&
        none_of(Known.UserFolders, Holds))
      File.Name = shortName(File);
  }
  return Files;
}

std::optional<std::string> peekAtSource(const CompileArgument &Input) {
  if (!Input.isSource() || Input.value() == "-" ||
      !sys::fs::is_regular_file(Input.value()))
    return std::nullopt;
  return expectedToOptional(readFile(Input.value()));
}

/// Whether the word `omp` or `__omp__` comes anywhere before a colon, or before
/// a line marker, which a colon may follow.
static bool mentionsScope(StringRef Text) {
  for (size_t At = 0; (At = Text.find("omp", At + 1)) != StringRef::npos;) {
    const StringRef Rest = Text.substr(At + strlen("omp")).ltrim("_ \t\r\n");
    if (!isAlnum(Text[At - 1]) &&
        (Rest.starts_with(":") || Rest.starts_with("#")))
      return true;
  }
  return false;
}

/// Whether `Code` has the words of the pragma that imports a module.
static bool mentionsImport(StringRef Code) {
  for (size_t At = 0; (At = Code.find("module")) != StringRef::npos;) {
    static constexpr StringRef Space = " \t\r\n\\";
    const bool FollowsClang =
        Code.take_front(At).rtrim(Space).ends_with("clang");
    Code = Code.drop_front(At + strlen("module"));
    if (FollowsClang && Code.ltrim(Space).starts_with("import"))
      return true;
  }
  return false;
}

bool importsClangModule(StringRef Source, StringRef Text) {
  // GCC ignores that pragma, and spells this name with a hyphen.
  if (Text.take_front(PATH_MAX).contains("\"<command-line>\""))
    return false;
  // Clang's output has only the imports that stand for an `#include`.
  StringSet<> Read;
  return mentionsImport(Text) || mentionsImport(Source) ||
         any_of(findEnteredFiles(Text), [&](const EnteredFile &File) {
           return Read.insert(File.Name).second &&
                  sys::fs::is_regular_file(File.Name) &&
                  mentionsImport(
                      expectedToOptional(readFile(File.Name)).value_or(""));
         });
}

bool hasOptionPragma(StringRef Text) {
  return Text.contains("#pragma GCC target") ||
         Text.contains("#pragma GCC optimize");
}

bool mayHaveDirectives(StringRef Text) {
  return mentionsDirective(Text) || mentionsScope(Text);
}

} // namespace depragma
