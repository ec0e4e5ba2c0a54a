//===- TranslateFiles.cpp - `translate`, `preview` and `check` ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "depragma/Compile/Cuda.h"
#include "depragma/Compile/Relocation.h"
#include "depragma/Compile/RuntimeBundle.h"
#include "depragma/Compile/StaleCompanions.h"
#include "depragma/Compile/TreeTranslation.h"
#include "depragma/Report/Sarif.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

using namespace llvm;

namespace depragma {

namespace {

/// Decides where each file goes, and writes it there.
class TreeWriter {
public:
  TreeWriter(const CommandLine &Line, const SourceTree &Tree)
      : Line(Line), Tree(Tree), Output(Line.Output.value_or("-")),
        ToFolder(Tree.hasFolder() || Line.Operands.size() > 1 ||
                 Line.WithRuntime || Output.ends_with('/') ||
                 sys::fs::is_directory(Output)) {}

  /// Checks the destination, before any work is done.
  Error check() const {
    if (Line.InPlace)
      return Error::success();
    if (Output == "-")
      return ToFolder ? usageError("a tree needs '-o FOLDER' or '-i'")
                      : Error::success();
    for (const TreeEntry &Entry : Tree.entries())
      if (const std::string Path = destination(Entry);
          Entry.Is != TreeEntry::Kind::Link && sys::fs::exists(Path) &&
          (Tree.findOwned(realPath(Path)) ||
           sys::fs::equivalent(Path, Entry.Path)))
        return usageError("'-o' would overwrite the input '" + Entry.Path +
                          "'; '-i' rewrites files in place");
    return Error::success();
  }

  Error write(TreeTranslation &Result, TextStore &Texts,
              Families Enabled) const {
    if (!Line.InPlace && Output == "-") {
      const TreeEntry &Only = Tree.entries().front();
      const TranslatedFile &File = Result.Files[&Only];
      Expected<std::string> Text =
          File.Text ? Texts.get(*File.Text) : readFile(Only.Path);
      if (!Text)
        return Text.takeError();
      return writeStandardOutput(*Text +
                                 companionListing(Only.Path, File.Kernels));
    }
    RuntimeBundle Runtime(Enabled, Result.KeepsDirectives);
    std::vector<OutputFile> Files;
    for (const TreeEntry &Entry : Tree.entries()) {
      TranslatedFile &File = Result.Files[&Entry];
      if (Error E = Line.WithRuntime ? adopt(Entry, File, Texts, Runtime)
                                     : Error::success())
        return E;
      if (Error E = add(Entry, File, Texts, Files))
        return E;
    }
    if (Line.WithRuntime)
      if (Error E = Runtime.addFiles(runtimeFolder(), Files))
        return E;
    Expected<Words> Removed = removeStaleCompanions(
        Tree, Result, Texts,
        [this](const TreeEntry &Entry) { return destination(Entry); }, Files);
    if (!Removed)
      return Removed.takeError();
    if (Error E = writeFiles(Files))
      return E;
    for (const std::string &Path : *Removed)
      errs() << "depragma: removed '" << Path << "', which nothing needs\n";
    return Error::success();
  }

private:
  std::string destination(const TreeEntry &Entry) const {
    if (Line.InPlace)
      return Entry.Path;
    return ToFolder
               ? (StringRef(Output).rtrim('/') + "/" + Entry.Relative).str()
               : Output;
  }

  /// The folder that gets the runtime's.
  StringRef home() const {
    const TreeEntry &First = Tree.entries().front();
    return !Line.InPlace                         ? StringRef(Output)
           : First.Is == TreeEntry::Kind::Folder ? StringRef(First.Path)
                                                 : folderPrefix(First.Real);
  }

  std::string runtimeFolder() const {
    return (home().rtrim('/') + "/" + RuntimeFolderName).str();
  }

  /// Makes a file use the runtime that is added to the tree.
  Error adopt(const TreeEntry &Entry, TranslatedFile &File, TextStore &Texts,
              RuntimeBundle &Runtime) const {
    if (Entry.Is != TreeEntry::Kind::File || isInRuntimeFolder(Entry) ||
        (!File.Text && !isCode(Entry)))
      return Error::success();
    Expected<std::string> Text =
        File.Text ? Texts.get(*File.Text) : readFile(Entry.Path);
    if (!Text)
      return Text.takeError();
    const std::filesystem::path Place =
        Line.InPlace ? std::filesystem::path(Entry.Real)
                           .lexically_relative(realPath(home()))
                     : std::filesystem::path(Entry.Relative);
    const std::string Adopted =
        Runtime.adopt(Place.lexically_normal().string(), *Text);
    return Adopted == *Text ? Error::success()
                            : Texts.put(Adopted).moveInto(File.Text);
  }

  static bool isInRuntimeFolder(const TreeEntry &Entry) {
    return is_contained(split(Entry.Relative, '/'), RuntimeFolderName);
  }

  Error add(const TreeEntry &Entry, const TranslatedFile &Translated,
            const TextStore &Texts, std::vector<OutputFile> &Files) const {
    if (Line.WithRuntime && isInRuntimeFolder(Entry))
      return Error::success();
    OutputFile File = {destination(Entry), "", Entry.Path};
    File.Mirrors = !Line.InPlace && !Entry.IsNamed;
    addCompanionFile(Files, File.Path, Entry.Path, Translated.Kernels);
    if (const std::optional<TextStore::Slice> Place = Translated.Text) {
      File.Load = [&Texts, Place] { return Texts.get(*Place); };
    } else if (Line.InPlace) {
      return Error::success();
    } else if (Entry.Is == TreeEntry::Kind::Link) {
      File.Is = OutputFile::Kind::Link;
      if (Error E = Tree.linkTarget(Entry).moveInto(File.Text))
        return E;
    } else {
      File.Is = Entry.Is == TreeEntry::Kind::Folder ? OutputFile::Kind::Folder
                                                    : OutputFile::Kind::Copy;
    }
    Files.push_back(std::move(File));
    return Error::success();
  }

  const CommandLine &Line;
  const SourceTree &Tree;
  std::string Output;
  bool ToFolder;
};

} // namespace

static std::string counted(size_t Count, StringRef One, StringRef Several) {
  return (Twine(Count) + " " + (Count == 1 ? One : Several)).str();
}

static void printSummary(const CommandLine &Line, const SourceTree &Tree,
                         const Configurations &Flags,
                         const TreeTranslation &Result) {
  const size_t Changed = count_if(Result.Files, [](const auto &Each) {
    return Each.second.Text.has_value();
  });
  const size_t All = count_if(Tree.entries(), [](const TreeEntry &Entry) {
    return Entry.Is != TreeEntry::Kind::Folder;
  });
  const bool Writes = Line.Chosen == Action::Translate;
  errs() << "depragma: read "
         << counted(Result.Units, "translation unit", "translation units");
  if (!Flags.databases().empty())
    errs() << " with " << llvm::join(Flags.databases(), " and ");
  errs() << (Writes ? "; rewrote " : "; would rewrite ")
         << counted(Changed, "file", "files");
  if (Writes && Line.Output)
    errs() << " and copied " << All - Changed;
  if (Writes && Result.KeepsDirectives)
    errs() << "; the compiler builds the directives that are left";
  if (Result.Guarded != 0)
    errs() << "; " << counted(Result.Guarded, "place was", "places were")
           << " not reached";
  errs() << '\n';
}

/// The remarks on loops, and then the regions.
static std::string explanation(const TreeTranslation &Result) {
  std::string Lines = Result.Explanation;
  for (const std::vector<RegionReport> &OfFile :
       make_second_range(Result.Regions))
    for (const RegionReport &Each : OfFile)
      Lines += describe(Each);
  return Lines;
}

Error translateFiles(const CommandLine &Line, const CompileCommand &Flags) {
  Expected<SourceTree> Tree = SourceTree::scan(Line, Flags);
  if (!Tree)
    return Tree.takeError();
  if (Line.WithRuntime && CudaOptions(Flags).Enabled)
    return usageError(
        "'--with-runtime' is not supported yet with '--target=cuda'");
  const bool Writes = Line.Chosen == Action::Translate;
  const TreeWriter Writer(Line, *Tree);
  const bool Previews = Line.Chosen == Action::Preview;
  if (Error E = Writes     ? Writer.check()
                : Previews ? checkPreview(Line, *Tree)
                           : Error::success())
    return E;
  Expected<Configurations> Builds = Configurations::read(Line, Flags, *Tree);
  if (!Builds)
    return Builds.takeError();

  TextStore Texts;
  std::vector<Diagnosis> Log;
  Expected<TreeTranslation> Result =
      translateTree(Line, *Tree, *Builds, Texts, Log);
  if (Line.Format == "sarif")
    if (Error E = writeStandardOutput(formatSarif(Log, bool(Result))))
      return joinErrors(std::move(E), Result.takeError());
  if (!Result)
    return Result.takeError();
  if (Error E = Writes     ? Writer.write(*Result, Texts, Builds->enabled())
                : Previews ? writePreview(Line, Flags, *Tree, *Result, Texts)
                           : writeStandardOutput(explanation(*Result)))
    return E;
  if (Tree->hasFolder())
    printSummary(Line, *Tree, *Builds, *Result);
  return Error::success();
}

} // namespace depragma
