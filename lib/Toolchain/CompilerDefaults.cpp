//===- CompilerDefaults.cpp - What goes without saying --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/CompilerDefaults.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <array>

using namespace llvm;

namespace depragma {

/// The value of `Name` among the `#define` lines in `Macros`.
static std::optional<StringRef> macroValue(StringRef Macros, StringRef Name) {
  for (StringRef Line : split(Macros, '\n'))
    if (Line.consume_front("#define ") && Line.split(' ').first == Name)
      return Line.split(' ').second;
  return std::nullopt;
}

using Edition = std::pair<unsigned, StringRef>;

/// The standards, newest first, each after its earliest date.
static ArrayRef<Edition> editions(bool IsCXX) {
  // A draft's date is anything after the edition before it.
  static constexpr std::array<Edition, 6> CEditions = {{{202312, "2y"},
                                                        {201711, "23"},
                                                        {201710, "17"},
                                                        {201112, "11"},
                                                        {199901, "99"},
                                                        {0, "89"}}};
  static constexpr std::array<Edition, 7> CXXEditions = {{{202303, "++26"},
                                                          {202003, "++23"},
                                                          {201704, "++20"},
                                                          {201403, "++17"},
                                                          {201104, "++14"},
                                                          {201103, "++11"},
                                                          {0, "++98"}}};
  return IsCXX ? ArrayRef<Edition>(CXXEditions) : ArrayRef<Edition>(CEditions);
}

/// The newest standard that is no newer than `Date`, a version macro's value.
static StringRef standardOf(StringRef Date, bool IsCXX) {
  unsigned Number = 0;
  std::ignore = Date.consumeInteger(10, Number);
  return find_if(editions(IsCXX),
                 [&](const Edition &E) { return Number >= E.first; })
      ->second;
}

CompilerDefaults readCompilerDefaults(StringRef Macros, StringRef Log) {
  CompilerDefaults Defaults;
  const std::optional<StringRef> CXXDate = macroValue(Macros, "__cplusplus");
  Defaults.IsCXX = CXXDate.has_value();
  Defaults.IsClang = macroValue(Macros, "__clang__").has_value();
  if (macroValue(Macros, "__STDC__")) {
    const StringRef Date =
        CXXDate.value_or(macroValue(Macros, "__STDC_VERSION__").value_or(""));
    Defaults.Standard = ((macroValue(Macros, "__STRICT_ANSI__") ? "c" : "gnu") +
                         standardOf(Date, Defaults.IsCXX))
                            .str();
  }
  const StringRef List =
      Log.split("#include <...> search starts here:\n").second;
  for (StringRef Line : split(List, '\n')) {
    if (!Line.consume_front(" "))
      break;
    Defaults.IncludeFolders.push_back(Line.str());
  }
  return Defaults;
}

/// Sets the folders that come before `FirstSystemFolder` apart as the user's.
static std::optional<CompilerDefaults>
splitFolders(CompilerDefaults Defaults, StringRef FirstSystemFolder) {
  Words &Folders = Defaults.IncludeFolders;
  const auto First = find(Folders, FirstSystemFolder);
  if (First == Folders.end())
    return std::nullopt;
  Defaults.UserFolders.assign(Folders.begin(), First);
  Folders.erase(Folders.begin(), First);
  return Defaults;
}

std::optional<CompilerDefaults> readProbe(StringRef Output, StringRef Log,
                                          StringRef FirstSystemFolder) {
  SmallVector<StringRef> Pairs;
  SplitString(Output.split("depragma_probe").second.split(';').first, Pairs);
  if (Pairs.empty() || Pairs.size() % 2 != 0)
    return std::nullopt;
  std::string Macros;
  for (size_t I = 0; I < Pairs.size(); I += 2) {
    if (!Pairs[I].starts_with("\"__"))
      return std::nullopt;
    if (const StringRef Name = Pairs[I].trim('"'); Name != Pairs[I + 1])
      Macros += ("#define " + Name + " " + Pairs[I + 1] + "\n").str();
  }

  return splitFolders(readCompilerDefaults(Macros, Log), FirstSystemFolder);
}

/// The standard under which GCC `Major` runs `Command`, or nothing if unsure.
static std::string likelyStandard(StringRef Command, unsigned Major,
                                  bool IsCXX) {
  if (Command.contains(" -ansi"))
    return "";
  const StringRef Named = Command.rsplit(" -std=").second.split(' ').first;
  if (Named.empty() && Major >= 8 && Major <= 15)
    return IsCXX ? (Major < 11 ? "gnu++14" : "gnu++17")
                 : (Major < 15 ? "gnu17" : "gnu23");
  StringRef Year = Named;
  const bool IsKnown = (Year.consume_front("gnu") || Year.consume_front("c")) &&
                       is_contained(make_second_range(editions(IsCXX)), Year);
  return IsKnown ? Named.str() : "";
}

std::optional<CompilerDefaults> foreseeProbe(StringRef Log,
                                             StringRef FirstSystemFolder) {
  unsigned Major = 0;
  if (!Log.contains("\nEnd of search list.") ||
      Log.split("\ngcc version ").second.consumeInteger(10, Major))
    return std::nullopt;
  CompilerDefaults Defaults = readCompilerDefaults("", Log);
  const auto [Program, Rest] = Log.split(" -E -quiet ");
  Defaults.IsCXX = Program.ends_with("cc1plus");
  if (!Defaults.IsCXX && !Program.ends_with("cc1"))
    return std::nullopt;
  Defaults.Standard =
      likelyStandard(Rest.split('\n').first, Major, Defaults.IsCXX);
  if (Defaults.Standard.empty())
    return std::nullopt;
  return splitFolders(std::move(Defaults), FirstSystemFolder);
}

CompilerDefaults CompilerDefaults::guess(const CompileArgument &Source) {
  CompilerDefaults Defaults;
  Defaults.IsCXX = Source.Kind == InputKind::CXX;
  return Defaults;
}

} // namespace depragma
