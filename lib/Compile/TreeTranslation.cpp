//===- TreeTranslation.cpp - Every file of a tree -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/TreeTranslation.h"
#include "depragma/Compile/RawTokens.h"
#include "depragma/Compile/TranslationQueue.h"
#include "depragma/Compile/Unreached.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {

/// Adds those of one unit's regions that no earlier unit had.
static void addRegions(RegionsByFile &ByFile,
                       std::vector<RegionReport> Regions) {
  erase_if(Regions, [&](const RegionReport &New) {
    return any_of(ByFile[New.Path], [&](const RegionReport &Old) {
      return Old.Directive == New.Directive && Old.Spelling == New.Spelling;
    });
  });
  for (RegionReport &New : Regions) {
    std::vector<RegionReport> &Known = ByFile[New.Path];
    const auto Place = partition_point(Known, [&](const RegionReport &Each) {
      return Each.Directive.Begin <= New.Directive.Begin;
    });
    Known.insert(Place, std::move(New));
  }
}

namespace {

/// A file and the flags to read it with.
struct Unit {
  /// Null for a source outside the tree.
  const TreeEntry *File;
  const Configuration *With;
  std::string Language = {};
};

/// What is known of a file that has been read.
struct FileState {
  /// Dropped once the printed file is in the `TextStore`.
  std::optional<FileVersion> Version;
  /// The first unit that read it, and the first that changed it.
  std::string FirstBy, ChangedBy;
  unsigned Pass = 0;
};

class TreeTranslator {
public:
  TreeTranslator(const CommandLine &Line, const SourceTree &Tree,
                 Configurations &Flags, TextStore &Texts,
                 std::vector<Diagnosis> &Log)
      : Line(Line), Tree(Tree), Flags(Flags), Texts(Texts),
        Warn(Line.Flags, errs(), Log),
        Queue(Line.Jobs, Line.Chosen == Action::Check),
        Progress(Tree.hasFolder()) {}

  Expected<TreeTranslation> run() {
    readAll(ownSources());
    // A source that was stored, and then turned out to be included by another,
    // is read again so that the two versions can be merged.
    readAll(std::exchange(Again, {}));
    ++Pass;
    readAll(otherSources());
    ++Pass;
    readAll(unreadFiles());
    for (const TreeEntry &File : Tree.entries())
      if (File.Is != TreeEntry::Kind::Folder)
        File.IsExcluded ? finishExcluded(File) : finish(File);
    reportUnparsed();
    if (!Failed && !Warn.failed())
      return std::move(Result);
    if (!Tree.hasFolder() || Line.Chosen != Action::Translate)
      return fromStatus(ExitBadInput);
    return inputError("nothing was written; give the tree's flags with '-p' or "
                      "after '--', and '--exclude' what is not to be built");
  }

private:
  auto ownedFiles() const {
    return make_filter_range(Tree.entries(), [this](const TreeEntry &File) {
      return Tree.findOwned(File.Real) == &File;
    });
  }

  std::string contents(const TreeEntry &File) {
    Expected<std::string> Code = readFile(File.Path);
    Failed |= !Code && reportResult("depragma", Code.takeError()) != ExitDone;
    return Code ? std::move(*Code) : "";
  }

  /// A named file is a source unless it is named like a header.
  bool isUnit(const TreeEntry &File) const {
    return isSource(File) ||
           (File.IsNamed && kindOf(File) != InputKind::Header);
  }

  /// Whether the unit's entry turns no family on, though another entry does.
  bool isSerial(const Unit &Each) const {
    return Each.With && !Each.With->IsParallel &&
           any_of(Flags.all(), std::mem_fn(&Configuration::IsParallel));
  }

  std::vector<Unit> ownSources() const {
    std::multimap<StringRef, const Configuration *> ByFile;
    for (const Configuration &Each : Flags.all())
      ByFile.emplace(Each.Real, &Each);
    std::vector<Unit> Units;
    for (const TreeEntry &File : ownedFiles()) {
      for (const auto &[Real, Each] : make_range(ByFile.equal_range(File.Real)))
        Units.push_back({&File, Each});
      if (Flags.all().empty() && isUnit(File))
        Units.push_back({&File, nullptr});
    }
    // A translation also serves serial builds. So their entries count only for
    // files that have no other, and come last, to give way in shared headers.
    std::vector<Unit> Ordered;
    DenseSet<const TreeEntry *> Parallel;
    for (const Unit &Each : Units)
      if (!isSerial(Each)) {
        Parallel.insert(Each.File);
        Ordered.push_back(Each);
      }
    copy_if(Units, std::back_inserter(Ordered),
            [&](const Unit &Each) { return !Parallel.contains(Each.File); });
    return Ordered;
  }

  bool isUnread(const TreeEntry &File) {
    return !Read.contains(&File) && !Unparsed.contains(&File) &&
           !Plain.contains(&File) && !Checked.contains(File.Real) &&
           (File.IsNamed || isSource(File) ||
            (kindOf(File) == InputKind::Header &&
             !findOpenDirectives(contents(File), Flags.enabled()).empty()));
  }

  std::vector<Unit> otherSources() {
    std::vector<Unit> Units;
    if (any_of(ownedFiles(), [&](const TreeEntry &File) {
          return !isUnit(File) && isUnread(File);
        }))
      for (const Configuration &Each : Flags.all())
        if (!Tree.findOwned(Each.Real))
          Units.push_back({nullptr, &Each});
    return Units;
  }

  std::vector<Unit> unreadFiles() {
    const bool HasC = any_of(ownedFiles(), [](const TreeEntry &File) {
      return kindOf(File) == InputKind::C;
    });
    const bool HasCXX = any_of(ownedFiles(), [](const TreeEntry &File) {
      return kindOf(File) == InputKind::CXX;
    });
    const std::string Given =
        parseCompileCommand(Line.Flags).finalLanguage().str();
    std::vector<Unit> Units;
    for (const TreeEntry &File : ownedFiles()) {
      // A named header may need a source that has failed.
      if (!isUnread(File) || (Failed && File.IsNamed && !isUnit(File)))
        continue;
      Unit &New = Units.emplace_back(&File, Flags.nearest(File.Real));
      if (isUnit(File) && !Given.ends_with("-header"))
        continue;
      const bool IsCXX =
          !Given.empty()
              ? Given.starts_with("c++")
              : (HasCXX && !HasC) ||
                    sys::path::extension(File.Path).contains_insensitive(
                        "pp") ||
                    looksLikeCXX(contents(File));
      New.Language = IsCXX ? "c++-header" : "c-header";
    }
    return Units;
  }

  void readAll(std::vector<Unit> Units) {
    Progress.expect(Units.size());
    for (const auto [Index, Each] : enumerate(Units)) {
      const bool IsListed =
          Each.With && (!Each.File || Each.With->Real == Each.File->Real);
      TranslateRequest Request = Flags.request(IsListed    ? Each.With->Path
                                               : Each.With ? Each.File->Real
                                                           : Each.File->Path,
                                               Each.With, Each.Language);
      // `check` on single files covers their headers too.
      if (Line.Chosen != Action::Check || Tree.hasFolder())
        Request.OwnsHeader = [this](StringRef Real) {
          return Tree.findOwned(Real) != nullptr;
        };
      if (Line.Explain || is_contained({"json", "html"}, Line.Format))
        Request.Explains = Detail::DecisionsAndKernels;
      else if (Line.At != 0)
        Request.Explains = Detail::Decisions;
      Request.DumpsPlan = Line.DumpPlan;
      if (Line.At != 0)
        Request.Only = {Line.At, Tree.entries().front().Real};
      const bool IsLast =
          Index + 1 == Units.size() || Units[Index + 1].File != Each.File;
      // `check` looks for mistakes that are no directives.
      const bool MayBePlain = Line.Chosen != Action::Check && Each.File &&
                              !Each.File->IsNamed && isSource(*Each.File);
      Queue.add(std::move(Request),
                !MayBePlain ? Screening::None
                : Pass == 0 ? Screening::OfBuild
                            : Screening::OfGuess,
                [this, &Each, IsLast](TranslationQueue::Outcome Output) {
                  Progress.clear();
                  receive(Each, std::move(Output));
                  if (IsLast && Pass == 0 && isSource(*Each.File) &&
                      !Included.contains(Each.File))
                    store(*Each.File);
                  Progress.advance();
                });
    }
    Queue.drain();
    Progress.clear();
  }

  std::string describe(const Unit &From) const {
    std::string Name =
        "'" + (From.File ? From.File->Path : From.With->Path) + "'";
    const auto IsSame = [&](const Configuration &Other) {
      return Other.Real == From.With->Real;
    };
    if (Pass == 2 || !From.With || count_if(Flags.all(), IsSame) == 1)
      return Name;
    return Name + " (" + llvm::join(From.With->Command, " ") + ")";
  }

  void print(const TranslationQueue::Outcome &Output) {
    errs() << Output.Diagnostics;
    for (const Diagnosis &Each : Output.Found.Printed)
      Warn.record(Each);
    Warn.report(Output.Found.Mistakes);
  }

  void receive(const Unit &From, TranslationQueue::Outcome Output) {
    Checked.insert_range(Output.Found.Included.keys());
    if (Output.IsPlain) {
      Plain.insert(From.File);
      ++Result.Units;
      return;
    }
    if (!Output.Result) {
      // A failure is no error if the flags were guessed, or no directive was
      // seen.
      const bool IsFault = From.File && (From.File->IsNamed ||
                                         (Pass == 0 && Output.SawDirective));
      if (IsFault && (From.With || From.File->IsNamed)) {
        print(Output);
        Failed = true;
      }
      if (From.File)
        Unparsed[From.File] = {std::move(Output),
                               IsFault && !From.With && !From.File->IsNamed};
      return;
    }
    if (!From.File || !Reread.contains(From.File)) {
      ++Result.Units;
      print(Output);
      for (const std::string &Dump : Output.Result->PlanDumps)
        if (Reported.insert(Dump).second)
          Result.Explanation += Dump;
      if (Line.Explain)
        for (const StringRef Remark : split(Output.Result->Explanation, '\n'))
          if (!Remark.empty() && Reported.insert(Remark).second)
            Result.Explanation += (Remark + "\n").str();
      addRegions(Result.Regions, std::move(Output.Result->Regions));
    }
    for (const OutsideDirective &Each : Output.Result->Outside)
      reportOutside(Each);
    for (FileVersion &Version : Output.Result->Files)
      if (const TreeEntry *File = Tree.findOwned(Version.Path))
        merge(*File, std::move(Version), From);
    if (Companion &Kernels = Output.Result->Kernels;
        From.File && !Kernels.Text.empty()) {
      Companion &Known = Result.Files[From.File].Kernels;
      if (!Known.Text.empty() && Known.Text != Kernels.Text)
        Warn.report(From.File->Path, 0, "",
                    "this file needs other kernels for " + describe(From) +
                        " than for " + Read[From.File].FirstBy);
      Known = std::move(Kernels);
    }
  }

  /// A build would drop the directive, unless the tree has its own runtime and
  /// flags. One report stands for all the headers of a folder.
  void reportOutside(const OutsideDirective &D) {
    if (Line.WithRuntime && !D.IsNeeded) {
      Result.KeepsDirectives = true;
      return;
    }
    if (!Reported
             .insert(D.IsNeeded || !Tree.hasFolder()
                         ? D.Path + ":" + std::to_string(D.Offset)
                         : folderPrefix(D.Path).str())
             .second)
      return;
    Warn.report(D.Path, D.Offset, D.IsNeeded ? "" : "outside",
                "this file is not among those being translated, so its "
                "directives stay as they are",
                Twine("translate it with them, ") +
                    (D.IsNeeded ? ""
                                : "give '--with-runtime' to leave those "
                                  "directives to the compiler, ") +
                    "or build with depragma-cc or depragma-c++, which "
                    "translate every header",
                /*IsError=*/Line.Chosen == Action::Translate ||
                    !Tree.hasFolder());
  }

  void merge(const TreeEntry &File, FileVersion Version, const Unit &From) {
    const auto [Place, IsNew] = Read.try_emplace(&File);
    FileState &Known = Place->second;
    // A guess at the flags does not overrule the real ones.
    if (!IsNew && Known.Pass < Pass)
      return;
    if (&File != From.File && Included.insert(&File).second && !IsNew &&
        !Known.Version) {
      Reread.insert(&File);
      for (const Unit &Each : ownSources())
        if (Each.File == &File)
          Again.push_back(Each);
    }
    const bool Changes = Version.Edited.has_value();
    Known.Pass = Pass;
    if (!Known.Version) {
      Known.Version = std::move(Version);
      Known.FirstBy = describe(From);
    } else if (const std::optional<unsigned> Offset =
                   Known.Version->merge(Version);
               Offset && !isSerial(From) && Reported.insert(File.Real).second) {
      Warn.report(File.Path, *Offset, "",
                  (Known.ChangedBy.empty() ? Known.FirstBy : Known.ChangedBy) +
                      " and " + describe(From) +
                      " need different translations of this",
                  "give them the same flags, leave one out with '--exclude', "
                  "or build with depragma-cc or depragma-c++");
    }
    if (Changes && Known.ChangedBy.empty())
      Known.ChangedBy = describe(From);
  }

  void put(const TreeEntry &File, StringRef Text) {
    Failed |=
        reportResult("depragma", Texts.put(Text).moveInto(
                                     Result.Files[&File].Text)) != ExitDone;
  }

  /// Prints a file that has been read for the last time, and frees its version.
  void store(const TreeEntry &File) {
    const auto Known = Read.find(&File);
    if (Known == Read.end() || !Known->second.Version)
      return;
    const FileVersion Version = *std::exchange(Known->second.Version, {});
    Result.Files[&File].Text.reset();
    if (!Version.Edited)
      return;
    Expected<std::string> Text = printFormatted(Version);
    if (!Text) {
      if (const std::string Why = toString(Text.takeError());
          Reported.insert(Why).second)
        Warn.report(File.Path, 0, "unparsed",
                    "cannot use this file's '.clang-format': " + Why);
      Text = Version.print();
    }
    put(File, *Text);
    Guards[&File] = findGuardedBranches(Version, Flags.enabled());
  }

  void finish(const TreeEntry &File) {
    if (Read.contains(&File)) {
      store(File);
      // Whoever names a file with its flags has chosen that one configuration.
      if (Tree.hasFolder() || !Flags.all().empty())
        for (const unsigned Offset : Guards[&File])
          reportUnreached(File, Offset, "no configuration reaches this branch",
                          "to translate it too, give one more '-p' with a "
                          "build that takes it");
    } else if (File.Is == TreeEntry::Kind::Link) {
      if (!Tree.holds(File.Real) && kindOf(File) != InputKind::Linkable &&
          sys::fs::is_regular_file(File.Real))
        if (const auto Found =
                findOpenDirectives(contents(File), Flags.enabled());
            !Found.empty())
          reportOutside({File.Real, Found.front()});
    } else if (kindOf(File) == InputKind::Fortran ||
               kindOf(File) == InputKind::Foreign) {
      const std::string Code = StringRef(contents(File)).lower();
      if (const size_t At =
              std::min({Code.find("$omp "), Code.find("$acc "),
                        Code.find("pragma omp "), Code.find("pragma acc ")});
          At != std::string::npos) {
        Result.KeepsDirectives |=
            Line.WithRuntime && kindOf(File) == InputKind::Fortran;
        Warn.report(File.Path, At, "outside",
                    "this file is neither C nor C++, so its directives stay "
                    "as they are",
                    "", /*IsError=*/!Tree.hasFolder());
      }
    } else if (const auto Problem = Unparsed.find(&File);
               Problem != Unparsed.end() && !File.IsNamed) {
      finishUnparsed(File, Problem->second.Output, Problem->second.IsFault);
    }
  }

  void finishUnparsed(const TreeEntry &File,
                      const TranslationQueue::Outcome &Output, bool IsFault) {
    if (IsFault) {
      print(Output);
      Failed = true;
      return;
    }
    const StringRef Diagnostics = Output.Diagnostics;
    const auto Lines = split(Diagnostics, '\n');
    const auto First =
        find_if(Lines, [](StringRef L) { return L.contains("error: "); });
    const std::string Why =
        ("the first error is " + (First == Lines.end() ? Diagnostics : *First))
            .str();
    const std::string Code = contents(File);
    const std::vector<unsigned> Directives =
        findOpenDirectives(Code, Flags.enabled());
    if (Directives.empty()) {
      WithoutDirectives.emplace_back(&File, Why);
      return;
    }
    if (Line.WithRuntime) {
      Result.KeepsDirectives = true;
      return Warn.report(File.Path, Directives.front(), "unreached",
                         "this file cannot be parsed, so its directives are "
                         "left to the compiler",
                         Why);
    }
    put(File, guardDirectives(Code, Directives, Flags.enabled()));
    reportUnreached(File, Directives.front(),
                    "no configuration reaches this file's directives", Why);
  }

  void finishExcluded(const TreeEntry &File) {
    if (Line.WithRuntime && isSource(File) &&
        !StringRef(File.Relative).contains(RuntimeFolderName) &&
        !StringRef(File.Relative).contains("CMakeFiles"))
      Result.KeepsDirectives |=
          !findOpenDirectives(contents(File), Flags.enabled()).empty();
  }

  /// Such files are usually for other systems, and come in large numbers.
  void reportUnparsed() {
    if (WithoutDirectives.empty())
      return;
    const auto &[File, Why] = WithoutDirectives.front();
    const size_t Others = WithoutDirectives.size() - 1;
    Warn.report(
        File->Path, 0, "unparsed",
        Others == 0
            ? "this file cannot be parsed and shows no directive, so it "
              "stays as it is"
            : "this file and " + std::to_string(Others) +
                  " more cannot be parsed and show no directive, so "
                  "they stay as they are",
        Why);
  }

  void reportUnreached(const TreeEntry &File, unsigned Offset, StringRef What,
                       StringRef Note) {
    ++Result.Guarded;
    Warn.report(File.Path, Offset, "unreached",
                What + "; an '#error' will stop a build that does", Note);
  }

  struct ParseFailure {
    TranslationQueue::Outcome Output;
    /// Whether it is an error, unless some other source includes the file.
    bool IsFault = false;
  };

  const CommandLine &Line;
  const SourceTree &Tree;
  Configurations &Flags;
  TextStore &Texts;
  FileReporter Warn;
  TreeTranslation Result;
  unsigned Pass = 0;
  bool Failed = false;
  std::map<const TreeEntry *, FileState> Read;
  std::map<const TreeEntry *, ParseFailure> Unparsed;
  std::map<const TreeEntry *, std::vector<unsigned>> Guards;
  /// The sources that cannot be parsed and show no directive, each with why.
  std::vector<std::pair<const TreeEntry *, std::string>> WithoutDirectives;
  /// `Plain` has the sources in which the preprocessor finds no directive.
  DenseSet<const TreeEntry *> Included, Reread, Plain;
  std::vector<Unit> Again;
  /// The real paths of the files that `check` has covered through a source.
  StringSet<> Checked;
  /// Keys of what has been reported, so that nothing is repeated.
  StringSet<> Reported;
  TranslationQueue Queue;
  ProgressBar Progress;
};

} // namespace

Expected<TreeTranslation> translateTree(const CommandLine &Line,
                                        const SourceTree &Tree,
                                        Configurations &Flags, TextStore &Texts,
                                        std::vector<Diagnosis> &Log) {
  return TreeTranslator(Line, Tree, Flags, Texts, Log).run();
}

} // namespace depragma
