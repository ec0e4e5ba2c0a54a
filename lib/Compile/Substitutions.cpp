//===- Substitutions.cpp - Translated files in a compile ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/Substitutions.h"
#include "depragma/Compile/ParseFlags.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {

Error Substitutions::add(size_t Index, const Translation &Result,
                         StringRef Preprocessed, bool IsClang) {
  const FileVersion &Main = Result.Files.front();
  Sources[Index] = {Result.Text, Main.Path, Result.Changed};
  CanRemap = IsClang;
  append_range(Inclusions, Result.Inclusions);
  for (const std::string &Name : Result.Inlined)
    Inlined.emplace(sys::path::remove_leading_dotslash(Name));
  if (Result.Inclusions.empty())
    return Error::success();

  for (const EnteredFile &Each : findEnteredFiles(Preprocessed))
    Headers.try_emplace(realPath(Each.Name), Each.Name, Each.IsSystem)
        .first->second.Includers.insert(Each.IsForced ? ""
                                        : Each.Includer.empty()
                                            ? Main.Path
                                            : realPath(Each.Includer));
  for (const Inclusion &Each : Result.Inclusions)
    Headers.try_emplace(Each.Included, Each.Name);
  for (const FileVersion &File : Result.Files) {
    if (!File.Edited || !Headers.contains(File.Path))
      continue;
    const auto [Known, IsNew] = Changed.try_emplace(File.Path, File);
    if (!IsNew && Known->second.merge(File))
      return inputError(
          "'" + Main.Name + "' needs another translation of '" + File.Name +
          "' than the sources before it; compile them one by one");
  }
  return Error::success();
}

std::string Substitutions::print(const std::string &RealPath) const {
  FileVersion Version = Changed.at(RealPath);
  Version.Lines.renameFirstFile(Headers.at(RealPath).Name);
  return Version.print();
}

std::string Substitutions::fingerprint(const CompileCommand &Command) const {
  if (Sources.empty())
    return "";
  BLAKE3 Hash;
  const auto Add = [&](StringRef Text) {
    Hash.update(Text);
    Hash.update(StringRef("", 1));
  };
  for (const CompileArgument &A : Command.Arguments)
    if (A.Role != ArgumentRole::Output && A.Role != ArgumentRole::Dependency)
      for_each(A.Spelling, Add);
  for (const Source &Each : make_second_range(Sources))
    Add(Each.Text);
  for (const std::string &Path : make_first_range(Changed))
    Add(print(Path));
  Add(realPath("."));
  return toHex(Hash.final<12>(), /*LowerCase=*/true);
}

/// Takes out Clang's precompiled headers, which hold the untranslated text.
static void bypassPrecompiled(const CompileCommand &Command,
                              StagedCompile &Staged) {
  for (const auto [Index, A] : enumerate(Command.Arguments)) {
    if (A.Name == "-include") {
      Staged.Arguments[Index] = {"-Xclang", "-include", "-Xclang",
                                 A.value().str()};
    } else if (A.Name == "-include-pch") {
      Staged.Arguments[Index] = {"-Xclang", "-include", "-Xclang",
                                 precompiledSource(A.value())};
    } else if (A.Name == "-Xclang" && A.value() == "-include-pch") {
      // CMake gives the header as well.
      Staged.Arguments[Index] = Staged.Arguments[Index + 1] = {};
    }
  }
}

Error Substitutions::remap(const CompileCommand &Command,
                           const ScratchFolder &Scratch,
                           StagedCompile &Staged) const {
  unsigned Count = 0;
  const auto ReadAs = [&](StringRef Name, StringRef Text) {
    const std::string Copy = std::to_string(Count++);
    append_values(Staged.Flags, "-Xclang", "-remap-file", "-Xclang",
                  (Name + ";" + Scratch.path(Copy)).str());
    return Scratch.write(Copy, Text);
  };
  for (const auto &[Index, Input] : Sources) {
    const StringRef Name = Command.Arguments[Index].value();
    if (Name == "-")
      Staged.Process.InputText = Input.Text;
    else if (Error E =
                 Input.Changed ? ReadAs(Name, Input.Text) : Error::success())
      return E;
  }
  for (const std::string &Path : make_first_range(Changed))
    if (Error E = ReadAs(Headers.at(Path).Name, print(Path)))
      return E;
  if (!Changed.empty())
    bypassPrecompiled(Command, Staged);
  return Error::success();
}

/// Stages the files as copies, for a compiler that cannot remap them.
class Substitutions::Copier {
public:
  Copier(const Substitutions &All, const CompileCommand &Command,
         const ScratchFolder &Scratch, StagedCompile &Staged)
      : All(All), Command(Command), Scratch(Scratch), Staged(Staged) {}

  Error run() {
    SmallString<128> Folder;
    if (const std::error_code EC = sys::fs::current_path(Folder))
      return fileError("find", ".", EC);
    // The dot tells these paths from those that the user gave in full.
    Current = (Folder + "/./").str();
    for (const std::string &Path : make_first_range(All.Changed))
      if (Error E = addCopy(Path))
        return E;
    for (const std::string &Path : make_first_range(Copies))
      if (Error E = writeHeader(Path))
        return E;
    for (const auto &[Index, Input] : All.Sources)
      if (Error E = writeSource(Index, Input))
        return E;
    if (UsesCurrent)
      Staged.Aliases.push_back({Current, ""});
    return redirectForced();
  }

private:
  struct HeaderCopy {
    std::string Place, Text;
  };

  /// The folder of the file `Name`, as a full path.
  std::string anchor(StringRef Name) {
    UsesCurrent |= !sys::path::is_absolute(Name);
    return (sys::path::is_absolute(Name) ? "" : Current) +
           folderPrefix(Name).str();
  }

  /// Where the copy of `Name`, which holds `Text`, goes in the scratch folder.
  std::string place(StringRef Name, StringRef Kind, const std::string &Text) {
    // The copy lies so deep that `#include "../a.h"` finds nothing from there.
    // Other copies keep a short path, so that GCC breaks their make rules as it
    // usually does.
    size_t Depth = mayIncludeFromAbove(Text) ? count(anchor(Name), '/') : 0;
    const auto [Folder, IsNew] =
        Folders.try_emplace((Twine(Depth) + Kind + folderPrefix(Name)).str());
    if (IsNew) {
      Folder->second = std::to_string(Folders.size()) + "/";
      for (; Depth != 0; --Depth)
        Folder->second += "_/";
      Staged.Aliases.push_back(
          {Scratch.path(Folder->second), folderPrefix(Name).str()});
    }
    return Folder->second + sys::path::filename(Name).str();
  }

  /// Decides that a header is copied, and so is whatever includes it.
  Error addCopy(const std::string &Path) {
    const auto Found = All.Headers.find(Path);
    if (Found == All.Headers.end() || Copies.contains(Path))
      return Error::success();
    const Header &Original = Found->second;
    Expected<std::string> Text =
        All.Changed.contains(Path) ? All.print(Path) : readFile(Path);
    if (!Text)
      return Text.takeError();
    const std::string Place = place(Original.Name, "header ", *Text);
    Copies[Path] = {Place, std::move(*Text)};
    const std::string Quoted = '"' + Scratch.path(Place) + '"';
    std::set<std::string> Unmatched = Original.Includers;
    for (const std::string &Name : All.Inlined)
      Unmatched.erase(realPath(Name));
    for (const Inclusion &Each : All.Inclusions) {
      if (Each.Included != Path)
        continue;
      Unmatched.erase(Each.Includer);
      Redirects[Each.Includer][Each.Written] = Quoted;
      if (any_of(All.Inclusions, [&](const Inclusion &Other) {
            return Other.Written == Each.Written &&
                   Other.Includer == Each.Includer && Other.Included != Path;
          }))
        return inputError("'#include " + Each.Written + "' in '" +
                          Each.Includer + "' names several headers, and '" +
                          Original.Name +
                          "' leads to directives; that needs Clang as the "
                          "real compiler");
      if (Error E = addCopy(Each.Includer))
        return E;
    }
    if (Unmatched.empty())
      return Error::success();
    return inputError("the real compiler includes '" + Original.Name +
                      "' from '" + *Unmatched.begin() +
                      "' and depragma does not, so directives would be "
                      "ignored; look for an '#if' that tests the compiler");
  }

  /// Puts `Lines` at the start of a file, but after its byte-order mark.
  static std::string prepend(const std::string &Lines, StringRef Text) {
    Text.consume_front("\xEF\xBB\xBF");
    return Lines + Text.str();
  }
  static std::string firstLine(StringRef Name) {
    return "#line 1 " + stringLiteral(Name) + "\n";
  }

  Error write(const std::string &Copy, const std::string &Text, StringRef Name,
              const std::string &RealPath) {
    const std::string Anchor = anchor(Name);
    const AnchoredText Anchored =
        anchorIncludes(Text, Anchor, Redirects[RealPath]);
    if (Anchored.NeedsSearchPath)
      append_values(Staged.Flags, "-iquote", Anchor);
    return Scratch.write(Copy, Anchored.Text);
  }

  Error writeHeader(const std::string &Path) {
    const Header &Original = All.Headers.at(Path);
    const HeaderCopy &Copy = Copies.at(Path);
    const std::string Head =
        (Original.IsSystem ? "#pragma GCC system_header\n" : "") +
        firstLine(Original.Name);
    return write(Copy.Place, prepend(Head, Copy.Text), Original.Name, Path);
  }

  Error writeSource(size_t Index, const Source &Input) {
    const StringRef Name = Command.Arguments[Index].value();
    if (Name == "-") {
      Staged.Process.Input = Scratch.path("input");
      return Scratch.write(
          "input",
          anchorIncludes(Input.Text, "", Redirects[Input.RealPath]).Text);
    }
    if (!Input.Changed && Redirects[Input.RealPath].empty())
      return Error::success();
    const std::string Copy = place(Name, "source ", Input.Text);
    Staged.Arguments[Index] = {Scratch.path(Copy)};
    // GCC spares the main file this warning, but knows that file by its name.
    if (!All.CanRemap && none_of(Command.Arguments, [](const auto &A) {
          return A.Role == ArgumentRole::Input && A.Kind == InputKind::C;
        }))
      Staged.Arguments[Index].emplace_back("-Wno-subobject-linkage");
    return write(
        Copy, Input.Changed ? Input.Text : prepend(firstLine(Name), Input.Text),
        Name, Input.RealPath);
  }

  Error redirectForced() {
    for (const auto &[Written, Quoted] : Redirects[""]) {
      bool Found = false;
      for (const auto [Index, A] : enumerate(Command.Arguments)) {
        if (A.Name != "-include" || Written != '"' + A.value().str() + '"')
          continue;
        Staged.Arguments[Index] = {"-include",
                                   StringRef(Quoted).trim('"').str()};
        Found = true;
      }
      if (!Found)
        return inputError(Written + " leads to directives, so it must be "
                                    "given with a plain '-include'");
    }
    return Error::success();
  }

  const Substitutions &All;
  const CompileCommand &Command;
  const ScratchFolder &Scratch;
  StagedCompile &Staged;
  std::string Current;
  bool UsesCurrent = false;
  /// The scratch subfolder for each original folder.
  std::map<std::string, std::string> Folders;
  /// `Copies` and `Redirects` are keyed by the originals' real paths.
  std::map<std::string, HeaderCopy> Copies;
  std::map<std::string, IncludeRedirects> Redirects;
};

Expected<StagedCompile>
Substitutions::stage(const CompileCommand &Command,
                     const ScratchFolder &Scratch) const {
  // `-remap-file` ends the first name at a semicolon.
  const bool Remaps =
      CanRemap &&
      none_of(make_first_range(Sources),
              [&](size_t I) {
                return Command.Arguments[I].value().contains(';');
              }) &&
      none_of(make_first_range(Changed), [&](const std::string &Path) {
        return is_contained(Headers.at(Path).Name, ';');
      });
  StagedCompile Staged;
  if (Error E = Remaps ? remap(Command, Scratch, Staged)
                       : Copier(*this, Command, Scratch, Staged).run())
    return E;
  return Staged;
}

} // namespace depragma
