//===- Configurations.cpp - How each source is compiled -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/Configurations.h"
#include "depragma/Compile/Cuda.h"
#include "depragma/Compile/ParseFlags.h"
#include "depragma/Compile/Relocation.h"
#include "depragma/Report/Sarif.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace depragma {

static constexpr StringRef DatabaseName = "compile_commands.json";

static std::string resolve(StringRef Folder, StringRef Path) {
  SmallString<128> Full(Path);
  sys::path::make_absolute(Folder, Full);
  return std::string(Full);
}

static CompileCommand argumentsOf(const Configuration &Entry) {
  return parseCompileCommand(ArrayRef(Entry.Command).drop_front());
}

/// The families that the entry turns on, for directives or for translated code.
static Families familiesOf(const Configuration &Entry) {
  const Families Named = argumentsOf(Entry).Enabled;
  return {Named.OpenMP || is_contained(Entry.Command, "-DDEPRAGMA_OPENMP"),
          Named.OpenACC || is_contained(Entry.Command, "-DDEPRAGMA_OPENACC")};
}

/// The entry's source, as its command takes it.
static CompileArgument sourceOf(const Configuration &Entry,
                                const CompileCommand &Command) {
  for (const CompileArgument &A : Command.Arguments)
    if (A.Role == ArgumentRole::Input &&
        realPath(resolve(Entry.Directory, A.value())) == Entry.Real)
      return A;
  return inputArgument(Entry.Path, Command.finalLanguage());
}

/// The words of an entry's command, less any launchers before the compiler.
static Words commandOf(const json::Object &Entry) {
  Words Command;
  if (const json::Value *Arguments = Entry.get("arguments")) {
    json::Path::Root Root;
    if (!json::fromJSON(*Arguments, Command, Root))
      return {};
  } else {
    Command = splitCommandLine(Entry.getString("command").value_or(""));
  }
  while (Command.size() > 1 && !Command[1].starts_with('-') &&
         (isLauncher(Command[0]) || Command[0] == "launch" ||
          Command[1] == "launch"))
    Command.erase(Command.begin());
  return Command;
}

/// The entry's folder or response file, if that no longer exists.
static std::string missingFrom(const Configuration &Entry) {
  if (!fs::is_directory(Entry.Directory))
    return Entry.Directory;
  // A response file that could be read has been expanded already.
  for (const StringRef Word : Entry.Command)
    if (Word.starts_with("@"))
      return resolve(Entry.Directory, Word.drop_front());
  return "";
}

// Clang's own reader refuses keys that it does not know, and takes a file that
// was cut off for a short one.
Error Configurations::load(const std::string &Path) {
  Expected<std::string> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  StringRef Text = *Bytes;
  Text.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> Database = json::parse(asUnicode(Text));
  if (!Database)
    return inputError("'" + Path +
                      "' is not JSON: " + toString(Database.takeError()));
  const std::string Refusal = "'" + Path + "' is not a compilation database: ";
  if (!Database->getAsArray())
    return inputError(Refusal + "it must be a list");

  const std::string Home = folderPrefix(realPath(Path)).str();
  for (const auto [Index, Value] : enumerate(*Database->getAsArray())) {
    const json::Object *Each = Value.getAsObject();
    const Words Command = Each ? commandOf(*Each) : Words();
    const auto Directory = Each ? Each->getString("directory") : std::nullopt;
    const auto File = Each ? Each->getString("file") : std::nullopt;
    if (Command.empty() || !Directory || !File)
      return inputError(
          Refusal + "entry " + Twine(Index + 1) +
          " needs 'directory', 'file', and 'command' or 'arguments'");
    Configuration New;
    New.Directory = resolve(Home, *Directory);
    New.Path = resolve(New.Directory, *File);
    New.Real = realPath(New.Path);
    if (Error E =
            expandResponseFiles(Command, New.Directory).moveInto(New.Command))
      return E;
    if (!New.Command.empty() && fs::exists(New.Real) &&
        sourceOf(New, argumentsOf(New)).isSource())
      Entries.push_back(std::move(New));
  }
  Databases.push_back(Path);
  return Error::success();
}

/// Where builds in or of `Folder` leave their databases, the likeliest first.
static Words usualPlaces(StringRef Folder) {
  Words Builds;
  std::error_code EC;
  for (fs::directory_iterator Each(Folder, EC), End; !EC && Each != End;
       Each.increment(EC))
    if (const StringRef Name = sys::path::filename(Each->path());
        Name.contains_insensitive("build") || Name == "out")
      Builds.push_back(Each->path());
  sort(Builds, [](StringRef A, StringRef B) {
    return std::pair(!A.ends_with("/build"), A) <
           std::pair(!B.ends_with("/build"), B);
  });
  Builds.insert(Builds.begin(), Folder.str());
  for (std::string &Path : Builds)
    Path = resolve(Path, DatabaseName);
  return Builds;
}

Error Configurations::search(StringRef Start, EntryTest Suits) {
  for (StringRef Folder = Start; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    for (const std::string &Path : usualPlaces(Folder)) {
      // Anyone can leave a file in the likes of /tmp.
      if (!fs::is_regular_file(Path) ||
          (fs::getPermissions(Folder).get() & fs::sticky_bit) != 0)
        continue;
      if (Error E = load(Path))
        return E;
      if (any_of(Entries, Suits))
        return Error::success();
      Entries.clear();
      Databases.clear();
    }
    if (fs::exists(Folder + "/.git"))
      break;
  }
  return Error::success();
}

Expected<Configurations> Configurations::loadAll(StringRef Start,
                                                 ArrayRef<EntryTest> Tests) && {
  for (const std::string &Path : Line->Databases) {
    const size_t Before = Entries.size();
    if (Error E =
            load(fs::is_directory(Path)
                     ? (StringRef(Path).rtrim('/') + "/" + DatabaseName).str()
                     : Path))
      return E;
    if (Entries.size() == Before)
      return inputError("'" + Databases.back() +
                        "' lists no C or C++ source that exists");
  }
  for (const EntryTest Suits : Tests)
    if (Entries.empty() && !Line->HasCompilerFlags)
      if (Error E = search(Start, Suits))
        return E;

  for (const Configuration &Entry : Entries) {
    if (const std::string Missing = missingFrom(Entry); !Missing.empty()) {
      WithColor::warning(errs(), "depragma")
          << "the compilation database is stale: the entry for '" << Entry.Path
          << "' needs '" << Missing << "', which does not exist\n";
      break;
    }
  }

  CompileCommand Together = *Flags;
  for (Configuration &Entry : Entries) {
    const Families Its = familiesOf(Entry);
    SilencesWarnings |= hasUnavoidableWarning(argumentsOf(Entry));
    Entry.IsParallel = Its.any();
    Together.Enabled.OpenMP |= Its.OpenMP;
    Together.Enabled.OpenACC |= Its.OpenACC;
  }
  Enabled = Line->enabled(Together);
  return std::move(*this);
}

/// The families that a part of the tree was translated for, and that the rest
/// must therefore have too.
static Families earlierFamilies(const SourceTree &Tree) {
  for (const TreeEntry &File : Tree.entries()) {
    if (File.IsExcluded || File.Is != TreeEntry::Kind::File || !isCode(File))
      continue;
    const std::string Code =
        expectedToOptional(readFile(File.Path)).value_or("");
    const StringRef Listed =
        StringRef(Code).split("\nDP_TRANSLATED_FOR(").second.split(')').first;
    if (!Listed.empty())
      return {Listed.contains("DP_OPENMP"), Listed.contains("DP_OPENACC")};
  }
  return {};
}

Expected<Configurations> Configurations::read(const CommandLine &Line,
                                              const CompileCommand &Flags,
                                              const SourceTree &Tree) {
  const bool HasOnlyHeaders =
      Tree.hasFolder() && none_of(Tree.entries(), [](const TreeEntry &Each) {
        return inputArgument(Each.Path, "").isSource();
      });
  const auto IsInTree = [&](const Configuration &Each) {
    return HasOnlyHeaders || Tree.holds(Each.Real);
  };
  Expected<Configurations> Result =
      Configurations(Line, Flags)
          .loadAll(Tree.entries().front().Real, {IsInTree});
  if (Result && !Line.Named.any())
    if (const Families Earlier = earlierFamilies(Tree); Earlier.any())
      Result->Enabled = Earlier;
  return Result;
}

Expected<Configurations> Configurations::read(const CommandLine &Line,
                                              const CompileCommand &Flags,
                                              StringRef Real) {
  const auto IsListed = [&](const Configuration &Each) {
    return Each.Real == Real;
  };
  const auto IsAny = [](const Configuration &) { return true; };
  return Configurations(Line, Flags).loadAll(Real, {IsListed, IsAny});
}

const Configuration *Configurations::nearest(StringRef Real) const {
  const auto Shared = [&](const Configuration &Entry) {
    return std::pair(classifyInput(Entry.Path, "") == classifyInput(Real, ""),
                     llvm::mismatch(Real, Entry.Real).first - Real.begin());
  };
  return Entries.empty() ? nullptr
                         : &*max_element(Entries, [&](auto &A, auto &B) {
                             return Shared(A) < Shared(B);
                           });
}

/// Whether a database's program may be run to ask for its identity. A script
/// of the project's could do anything with such arguments.
static bool isInstalledCompiler(StringRef Program) {
  static const Regex Name(
      "(cc|cxx|CC|\\+\\+|clang|icx|icpx|nvc)([-.][-.a-z0-9]+)?$");
  return Name.match(Program) &&
         (!Program.contains('/') ||
          (sys::path::is_absolute(Program) &&
           sys::path::parent_path(Program).ends_with("/bin")));
}

std::shared_ptr<CompilerIdentity>
Configurations::identity(StringRef Compiler, const CompileCommand &Command,
                         const CompileArgument &Source) {
  const bool IsCXX = Source.Kind == InputKind::CXX;
  Words Key = identityFlags(Command);
  append_values(Key, Compiler.str(), Source.Language, IsCXX ? "c++" : "c");
  const auto [Known, IsNew] = Identities.try_emplace(Key);
  if (!IsNew)
    return Known->second;
  // A translation needs no real compiler, but poses as one if one is found.
  std::optional<RealCompiler> Real;
  if (isInstalledCompiler(Compiler))
    Real = expectedToOptional(RealCompiler::named(Compiler));
  if (!Real)
    Real = expectedToOptional(
        RealCompiler::fromEnvironment(IsCXX || Compiler.contains("++")));
  if (Real)
    Known->second =
        CompilerIdentity::ask(*Real, identityFlags(Command), Source, Enabled);
  return Known->second;
}

TranslateRequest Configurations::request(StringRef Path,
                                         const Configuration *From,
                                         StringRef Language) {
  CompileCommand Command = From ? argumentsOf(*From) : CompileCommand();
  const CompileArgument Source =
      From && From->Path == Path
          ? sourceOf(*From, Command)
          : inputArgument(Path, Language.empty() ? Flags->finalLanguage()
                                                 : Language.split('-').first);
  append_range(Command.Arguments, Flags->Arguments);
  Command.Enabled = Enabled;
  // The build's `-Werror` is meant for the real compiler's warnings.
  if (From)
    erase_if(Command.Arguments, [&](const CompileArgument &A) {
      return A.Spelling.front() == "-Werror" &&
             !is_contained(Line->Flags, "-Werror");
    });

  TranslateRequest Request =
      makeRequest(Command, Source,
                  identity(From ? From->Command.front() : "", Command, Source));
  Request.Path = Path;
  Request.SilencesWarnings |= SilencesWarnings;
  Request.Directory = From ? From->Directory : "";
  Request.LineDirectives = Line->LineDirectives;
  Request.Verify = Line->verifies();
  if (Line->Optimize)
    Request.Optimizes = optimizationFor(Command);
  Request.Kernels = CudaOptions(*Flags).kernels();
  Request.KeepsCpuVersions = !Line->NoCpuVersion;
  if (!Language.empty())
    append_values(Request.Flags, "-x", Language.str());
  return Request;
}

} // namespace depragma
