//===- StaleCompanions.cpp - Companions that nothing needs ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A source that gets no kernels now may have got some in an earlier run. Its
// companion is still needed if a file names one of its symbols, or if it has a
// routine that other companions may call.
//
//===----------------------------------------------------------------------===//

#include "depragma/Compile/StaleCompanions.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace depragma {

/// The file's text, if it is a companion that depragma wrote.
static std::optional<std::string> readCompanion(const std::string &Path) {
  if (!sys::fs::is_regular_file(Path))
    return std::nullopt;
  std::optional<std::string> Code = expectedToOptional(readFile(Path));
  return Code && Code->starts_with("// The kernels of ") ? Code : std::nullopt;
}

/// The companions' symbols that the translated tree declares. Gives nothing if
/// a header that is not in the tree may declare more.
static Expected<std::optional<Words>>
declaredSymbols(const SourceTree &Tree, const TreeTranslation &Result,
                const TextStore &Texts) {
  Words Symbols;
  for (const TreeEntry &File : Tree.entries()) {
    if (File.Is == TreeEntry::Kind::Folder || !isCode(File))
      continue;
    const auto &Translated = Result.Files.at(&File).Text;
    Expected<std::string> Code =
        Translated ? Texts.get(*Translated) : readFile(File.Path);
    if (!Code)
      return Code.takeError();
    if (!Tree.hasFolder() && StringRef(*Code).contains("#include \""))
      return std::nullopt;
    for (const StringRef Macro : {"DP_DECLARE_LAUNCHER(", "DP_BIND_GLOBAL("})
      for (StringRef Rest = *Code; !(Rest = Rest.split(Macro).second).empty();)
        Symbols.emplace_back(Rest.take_front(Rest.find_first_of(",)")).trim());
  }
  return Symbols;
}

Expected<Words>
removeStaleCompanions(const SourceTree &Tree, const TreeTranslation &Result,
                      const TextStore &Texts,
                      function_ref<std::string(const TreeEntry &)> Destination,
                      std::vector<OutputFile> &Files) {
  Words Removed;
  std::optional<Words> Symbols;
  bool HasRead = false;
  for (const TreeEntry &File : Tree.entries()) {
    if (File.IsExcluded || File.Is != TreeEntry::Kind::File ||
        !isSource(File) || !Result.Files.at(&File).Kernels.Text.empty())
      continue;
    const std::string Path = Destination(File) + ".cu";
    if (const auto Earlier = readCompanion(File.Path + ".cu")) {
      if (!std::exchange(HasRead, true))
        if (Error E = declaredSymbols(Tree, Result, Texts).moveInto(Symbols))
          return E;
      const StringRef Code = *Earlier;
      if (!Symbols || Code.contains("extern \"C\" __device__") ||
          any_of(*Symbols, [&](StringRef Each) { return Code.contains(Each); }))
        continue;
      erase_if(Files,
               [&](const OutputFile &Each) { return Each.Path == Path; });
    }
    if (readCompanion(Path)) {
      Files.push_back({Path, "", "", OutputFile::Kind::Removed});
      Removed.push_back(Path);
    }
  }
  return Removed;
}

} // namespace depragma
