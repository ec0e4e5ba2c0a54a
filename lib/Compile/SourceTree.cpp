//===- SourceTree.cpp - The files that a command names --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/SourceTree.h"
#include "depragma/Compile/Program.h"
#include "depragma/Compile/Relocation.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace depragma {

InputKind kindOf(const TreeEntry &File) {
  static constexpr StringRef Fragments[] = {".inc", ".inl", ".ipp", ".tpp",
                                            ".txx", ".icc", ".ii",  ".i"};
  return is_contained(Fragments, sys::path::extension(File.Path))
             ? InputKind::Header
             : classifyInput(File.Path, "");
}

bool isSource(const TreeEntry &File) {
  return is_contained({InputKind::C, InputKind::CXX}, kindOf(File));
}

bool isCode(const TreeEntry &File) {
  return isSource(File) || kindOf(File) == InputKind::Header;
}

static std::string joinPath(StringRef Folder, StringRef Name) {
  return (Folder + (Folder.empty() || Folder.ends_with("/") ? "" : "/") + Name)
      .str();
}

/// The rest of `Path` after `Folder`, if it is that folder or is under it.
static std::optional<StringRef> below(StringRef Path, StringRef Folder) {
  if (Path.consume_front(Folder.rtrim('/')) &&
      (Path.empty() || Path.consume_front("/")))
    return Path;
  return std::nullopt;
}

/// Each of `Paths` relative to the deepest folder that is or holds them all.
static Expected<Words> relativeToCommonFolder(ArrayRef<std::string> Paths) {
  Words Result;
  for (const std::string &Path : Paths) {
    SmallString<128> Full(Path);
    if (const std::error_code EC = fs::make_absolute(Full))
      return fileError("find", Path, EC);
    sys::path::remove_dots(Full, /*remove_dot_dot=*/true);
    Result.push_back(fs::is_directory(Path) ? joinPath(Full, "")
                                            : std::string(Full));
  }
  std::string Common = folderPrefix(Result.front()).str();
  for (const StringRef Path : Result)
    while (!Path.starts_with(Common))
      Common = folderPrefix(StringRef(Common).drop_back()).str();
  for (std::string &Path : Result)
    Path = StringRef(Path).drop_front(Common.size()).rtrim('/').str();
  return Result;
}

class SourceTree::Scanner {
public:
  Scanner(const CommandLine &Line, SourceTree &Tree)
      : Line(Line), Tree(Tree), Output(realPath(Line.Output.value_or(""))) {}

  Error run(const CompileCommand &Flags) {
    for (const std::string &Text : Line.Excluded) {
      StringRef Trimmed = StringRef(Text).rtrim('/');
      Trimmed.consume_front("./");
      Expected<GlobPattern> Pattern = GlobPattern::create(Trimmed);
      if (!Pattern)
        return usageError("'--exclude=" + Text +
                          "': " + toString(Pattern.takeError()));
      Patterns.push_back(std::move(*Pattern));
    }
    Words Places;
    if (Error E = relativeToCommonFolder(Line.Operands).moveInto(Places))
      return E;
    for (const auto [Path, Place] : zip_equal(Line.Operands, Places)) {
      TreeEntry Operand{TreeEntry::Kind::File, Path, Place, realPath(Path),
                        true};
      if (fs::is_directory(Path)) {
        Operand.Is = TreeEntry::Kind::Folder;
        Tree.Folders.push_back(Operand);
      } else if (Error E = findSource(Path, Flags).takeError()) {
        return E;
      }
      if (Error E = add(std::move(Operand)))
        return E;
    }
    return Error::success();
  }

private:
  bool isExcluded(const TreeEntry &Entry) const {
    const StringRef Name = sys::path::filename(Entry.Path);
    // These folders hold sources that are not the user's.
    if (!Entry.IsNamed && Entry.Is == TreeEntry::Kind::Folder &&
        is_contained<StringRef>(
            {".git", "CMakeFiles", "meson-private", RuntimeFolderName}, Name))
      return true;
    return any_of(Patterns, [&](const GlobPattern &Pattern) {
      return Pattern.match(Name) || Pattern.match(Entry.Relative) ||
             Pattern.match(sys::path::remove_leading_dotslash(Entry.Path));
    });
  }

  Error add(TreeEntry Entry) {
    if (!Added.insert(Entry.Relative).second)
      return Error::success();
    Entry.IsExcluded |= isExcluded(Entry);
    if (Entry.Is == TreeEntry::Kind::File && !Entry.IsExcluded)
      Tree.Owned.try_emplace(Entry.Real, Tree.Entries.size());
    Tree.Entries.push_back(Entry);
    const bool IsCopied = Line.Output && Line.Chosen == Action::Translate;
    return Entry.Is == TreeEntry::Kind::Folder &&
                   (IsCopied || !Entry.IsExcluded)
               ? addContents(Entry)
               : Error::success();
  }

  Error addContents(const TreeEntry &Folder) {
    std::error_code EC;
    std::map<std::string, fs::file_type> Contents;
    for (fs::directory_iterator Each(Folder.Path, EC, false), End;
         !EC && Each != End; Each.increment(EC))
      Contents.emplace(sys::path::filename(Each->path()), Each->type());
    if (EC)
      return fileError("read", Folder.Path, EC);
    for (const auto &[Name, Type] : Contents) {
      TreeEntry Entry{TreeEntry::Kind::File,
                      joinPath(Folder.Path == "." ? "" : Folder.Path, Name),
                      joinPath(Folder.Relative, Name),
                      joinPath(Folder.Real, Name),
                      false,
                      Folder.IsExcluded};
      // A run that was killed as it wrote may have left `.depragma-` files.
      if (Entry.Real == Output || Name.starts_with(".depragma-"))
        continue;
      if (Type == fs::file_type::directory_file) {
        Entry.Is = TreeEntry::Kind::Folder;
      } else if (Type == fs::file_type::symlink_file) {
        Entry.Is = TreeEntry::Kind::Link;
        Entry.Real = realPath(Entry.Real);
      } else if (Type != fs::file_type::regular_file) {
        continue;
      }
      if (Error E = add(std::move(Entry)))
        return E;
    }
    return Error::success();
  }

  const CommandLine &Line;
  SourceTree &Tree;
  std::string Output;
  std::vector<GlobPattern> Patterns;
  StringSet<> Added;
};

Expected<SourceTree> SourceTree::scan(const CommandLine &Line,
                                      const CompileCommand &Flags) {
  SourceTree Tree;
  if (Error E = Scanner(Line, Tree).run(Flags))
    return E;
  return Tree;
}

const TreeEntry *SourceTree::findOwned(StringRef Real) const {
  const auto Found = Owned.find(Real);
  return Found == Owned.end() ? nullptr : &Entries[Found->second];
}

bool SourceTree::holds(StringRef Real) const {
  return Owned.contains(Real) || any_of(Folders, [&](const TreeEntry &Folder) {
           return below(Real, Folder.Real).has_value();
         });
}

Expected<std::string> SourceTree::linkTarget(const TreeEntry &Link) const {
  std::error_code EC;
  const std::filesystem::path Target =
      std::filesystem::read_symlink(Link.Path, EC);
  if (EC)
    return fileError("read", Link.Path, EC);
  const std::filesystem::path Home =
      std::filesystem::path("/") / folderPrefix(Link.Relative).str();
  const bool Leaves = (Home.relative_path() / Target)
                          .lexically_normal()
                          .native()
                          .starts_with("..");
  if (!fs::exists(Link.Path) ||
      (Target.is_relative() && !Leaves && holds(Link.Real)))
    return Target.native();
  for (const TreeEntry &Folder : Folders)
    if (const std::optional<StringRef> Rest = below(Link.Real, Folder.Real))
      return std::filesystem::path("/" + joinPath(Folder.Relative, *Rest))
          .lexically_relative(Home)
          .native();
  return Target.is_absolute() ? Target.native() : Link.Real;
}

} // namespace depragma
