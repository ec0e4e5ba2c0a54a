//===- RuntimeBundle.cpp - The runtime as a part of a tree ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/RuntimeBundle.h"
#include "Amalgamation.h"
#include "depragma/Compile/SourceTree.h"
#include "depragma/Toolchain/Installation.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace depragma {

/// Calls `Use` with each word of `Code` that may be a name of the runtime's,
/// and with the text that follows it.
static void forEachName(StringRef Code,
                        function_ref<void(StringRef, StringRef)> Use) {
  const auto InWord = [](char C) {
    return clang::isAsciiIdentifierContinue(C);
  };
  while (!(Code = Code.drop_until(InWord)).empty()) {
    const StringRef Word = Code.take_while(InWord);
    Code = Code.drop_front(Word.size());
    if (Word.contains('_') &&
        is_contained({"dp", "DP", "omp", "acc", "depragma"},
                     Word.split('_').first))
      Use(Word, Code);
  }
}

static void addNames(StringRef Code, StringSet<> &Names) {
  forEachName(Code, [&](StringRef Name, StringRef) { Names.insert(Name); });
}

std::string RuntimeBundle::adopt(StringRef Path, StringRef Text) {
  addNames(Text, Names);
  const bool IsHeader = !inputArgument(Path, "").isSource();
  // A header in such a folder is likely to be installed, away from the bundle.
  const bool IsPublic = IsHeader && is_contained(split(Path, '/'), "include");
  std::string Header = (RuntimeFolderName + "/include/depragma.h\"").str();
  for (size_t Depth = Path.count('/'); Depth > 0; --Depth)
    Header.insert(0, "../");
  Header = IsPublic ? "<depragma.h>" : '"' + Header;

  std::string Result = Text.str();
  for (const StringRef Installed : {"<depragma/rt.h>", "<depragma/rt/nest.h>"})
    if (const size_t At = Result.find(("#include " + Installed).str());
        At != std::string::npos && StringRef(Result).contains(Header))
      Result.erase(At, Result.find('\n', At) + 1 - At);
    else if (At != std::string::npos)
      Result.replace(Result.find('<', At), Installed.size(), Header);
  if (StringRef(Result).contains(Header)) {
    HasCXX |= classifyInput(Path, "") != InputKind::C;
    InPublicHeaders |= IsPublic;
  }
  return Result;
}

namespace {

/// Picks the runtime's files that a tree needs.
class Selection {
public:
  Selection(const RuntimeFiles &Files, const StringSet<> &Names, bool NeedsAll)
      : Files(Files), Wanted(Names),
        HasNests(Names.contains("dp_vector_level")),
        HasDevices(NeedsAll || mentionsDevices()) {
    for (const auto &[Path, Code] : Files)
      if (Path.ends_with(".h") && !isLeftOut(Path) &&
          (!Path.ends_with("/nest.h") || hasNests()))
        addCalls(Code);
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const auto &[Path, Code] : Files)
        if (Path.ends_with(".c") && !Sources.contains(Path) &&
            (Path == NoDevices
                 ? !HasDevices
                 : NeedsAll || (!isLeftOut(Path) && definesWanted(Code)))) {
          Sources.insert(Path);
          addNames(Code, Wanted);
          Grew = true;
        }
  }

  bool isLeftOut(StringRef Path) const {
    return (!HasDevices && isForDevices(Path)) || Path.starts_with("abi/") ||
           Path.ends_with("/profile.h");
  }
  bool hasNests() const { return HasNests; }
  const std::set<std::string> &sources() const { return Sources; }

private:
  static constexpr StringRef NoDevices = "drivers/no_devices.c";

  bool isForDevices(StringRef Path) const {
    static constexpr StringRef Folder = "include/depragma/rt/";
    if (!Path.starts_with(Folder) || Path.ends_with("/cxx.h"))
      return Path.starts_with("device/") || Path.starts_with("drivers/");
    return Path.ends_with("/device.h") ||
           any_of(split(Files.at(Path.str()), '\n'), [&](StringRef Line) {
             return Line.consume_front("#include \"") && !Line.contains('/') &&
                    isForDevices((Folder + Line.drop_back()).str());
           });
  }

  /// A definition starts in the first column, where a name is otherwise a type.
  bool definesWanted(StringRef Code) const {
    bool Found = false;
    for (const StringRef Line : split(Code, '\n'))
      if (!Line.empty() && (isAlpha(Line.front()) || Line.front() == '_') &&
          !Line.starts_with("static"))
        forEachName(Line, [&](StringRef Name, StringRef Rest) {
          Found |= Wanted.contains(Name) &&
                   (Rest.starts_with(" =") || Rest.find_first_of("([;,") == 0);
        });
    return Found;
  }

  /// Wants what a header's macros and inline functions use. A prototype is no
  /// use.
  void addCalls(StringRef Code) {
    for (const StringRef Line : split(Code, '\n'))
      if (Line.starts_with(" ") ? !Line.starts_with(" *")
                                : Line.starts_with("#") || Line.ends_with("}"))
        addNames(Line, Wanted);
  }

  bool mentionsDevices() const {
    StringSet<> OfHeaders, OfOthers;
    for (const auto &[Path, Code] : Files)
      if (isForDevices(Path) && Path.ends_with(".c") && definesWanted(Code))
        return true;
      else if (Path.starts_with("include/depragma/rt/") &&
               !Path.ends_with("/serial.h"))
        forEachName(Code, [&](StringRef Name, StringRef Rest) {
          if (Name.starts_with("DP_") || Rest.starts_with("("))
            (isForDevices(Path) ? OfHeaders : OfOthers).insert(Name);
        });
    return any_of(OfHeaders.keys(), [&](StringRef Name) {
      return Wanted.contains(Name) && !OfOthers.contains(Name);
    });
  }

  const RuntimeFiles &Files;
  StringSet<> Wanted;
  const bool HasNests, HasDevices;
  std::set<std::string> Sources;
};

} // namespace

/// Defines the routines among `Names` for code that declares them by itself.
static std::string plainRoutines(const RuntimeFiles &Files,
                                 const StringSet<> &Names) {
  std::string Code;
  for (const char *List :
       {"core/omp_routines.def", "device/acc_routines.def"}) {
    bool IsUsed = false;
    for (const StringRef Line : split(Files.at(List), '\n')) {
      if (!Line.starts_with(" ")) {
        IsUsed = false;
        forEachName(Line, [&](StringRef Name, StringRef Rest) {
          IsUsed |= !Line.starts_with("/") && Names.contains(Name) &&
                    !Name.ends_with("_t") && Rest.find_first_of(",)") == 0;
        });
      }
      if (IsUsed)
        Code += (Line + "\n").str();
    }
  }
  return Code;
}

std::string RuntimeBundle::settings() const {
  std::string Flags;
  // The compiler's own definitions give way to those that the parse had.
  if (KeepsDirectives)
    Flags = std::string(Enabled.OpenMP ? " -fopenmp -U_OPENMP" : "") +
            (Enabled.OpenACC ? " -fopenacc -U_OPENACC" : "");
  for (const std::string &Flag : runtimeCompileFlags(Enabled))
    if (!StringRef(Flag).contains("include/") && Flag != "-isystem")
      Flags += " " + Flag;
  return "# The flags that this tree was translated for.\n"
         "set(DEPRAGMA_FLAGS" +
         Flags +
         ")\n# The flags for src/depragma.c.\n"
         "set(DEPRAGMA_OWN_FLAGS -std=c11 -O2 -fPIC -fvisibility=hidden "
         "-fno-strict-aliasing -fno-fast-math -w)\n" +
         (InPublicHeaders ? "set(DEPRAGMA_IN_PUBLIC_HEADERS ON)\n" : "");
}

static constexpr StringRef HeaderOpening =
    R"(/* depragma.h - The parts of depragma's runtime that this tree uses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * `depragma translate --with-runtime` writes this file. */

#ifdef DEPRAGMA_TRANSLATES
/* New directives may need more than these parts. */
#include <depragma/rt.h>
#include <depragma/rt/nest.h>
#elif !defined(DP_BUNDLE_H)
#define DP_BUNDLE_H
#pragma GCC system_header

#if !defined(DEPRAGMA_OPENMP) && !defined(DEPRAGMA_OPENACC) &&                 \
    !defined(_OPENMP) && !defined(_OPENACC) && !defined(DEPRAGMA_SERIAL)
#define DEPRAGMA_SERIAL
#endif

)";

static constexpr StringRef SourceOpening =
    R"(// depragma.c - The parts of depragma's runtime that this tree uses
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `depragma translate --with-runtime` writes this file.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef DEPRAGMA_OPENMP
#define DEPRAGMA_OPENMP
#endif
#undef DEPRAGMA_TRANSLATES

#include "../include/depragma.h"
)";

/// The dynamic linker gives every copy of the runtime the first one's
/// functions. A copy with more parts would then work on two sets of state.
static constexpr const char *PartsCheck = R"(
#include <string.h>

static const char own_parts[] = "{0} ";
DP_EXPORT __attribute__((weak)) const char *dp_bundle_parts = own_parts;

__attribute__((constructor(101))) static void check_parts(void) {{
  for (const char *part = own_parts; *part; part += strcspn(part, " ") + 1)
    if (!memmem(dp_bundle_parts, strlen(dp_bundle_parts), part,
                strcspn(part, " ")))
      dp_fatal("two trees in this program carry different parts of the "
               "runtime; link the one with more parts first");
}
)";

/// Removes what an earlier release or run has left in `Folder`, and `Files` do
/// not replace. The licence's name at its top tells it from the user's files.
static void removeEarlierFiles(StringRef Folder,
                               std::vector<OutputFile> &Files) {
  StringSet<> Written;
  for (const OutputFile &File : Files)
    Written.insert(File.Path);
  std::error_code EC;
  for (sys::fs::recursive_directory_iterator Each(Folder, EC, false), End;
       !EC && Each != End; Each.increment(EC))
    if (Each->type() == sys::fs::file_type::regular_file &&
        !Written.contains(Each->path()))
      if (const auto Text = expectedToOptional(readFile(Each->path()));
          Text && StringRef(*Text).take_front(400).contains(
                      "Apache-2.0 WITH LLVM-exception"))
        Files.push_back({Each->path(), "", "", OutputFile::Kind::Removed});
}

Error RuntimeBundle::addFiles(StringRef Folder,
                              std::vector<OutputFile> &Files) const {
  Expected<RuntimeFiles> Runtime = readRuntimeFiles();
  if (!Runtime)
    return Runtime.takeError();
  const auto Add = [&](StringRef Name, std::string Text, StringRef Model) {
    Files.push_back({(Folder + "/" + Name).str(), std::move(Text),
                     installed(("share/depragma/runtime/" + Model).str())});
  };
  const auto Copy = [&](StringRef Name, const char *From) {
    Add(Name, Runtime->at(From), From);
  };

  const Selection Needed(*Runtime, Names, KeepsDirectives);
  Amalgamation Joined(*Runtime);
  const auto Unused =
      make_filter_range(make_first_range(*Runtime), [&](StringRef Path) {
        return Needed.isLeftOut(Path) || (!HasCXX && Path.contains("/cxx"));
      });
  for (const std::string &Path : Unused)
    Joined.leaveOut(Path);
  std::string Header = Joined.expand("include/depragma/rt.h");
  // The source may still need a type from one of those.
  for (const std::string &Path : Unused)
    Joined.admit(Path);
  if (Needed.hasNests())
    Header += Joined.expand("include/depragma/rt/nest.h");
  Add("include/depragma.h", (HeaderOpening + Header + "#endif\n").str(),
      "LICENSE");

  // Programs include the standards' headers by name, and without ours.
  std::string Source = SourceOpening.str();
  for (const auto &[IsOn, Name, Module] :
       {std::tuple(Enabled.OpenMP, "include/omp.h", "FindOpenMP.cmake"),
        {Enabled.OpenACC, "include/openacc.h", "FindOpenACC.cmake"}})
    if (IsOn) {
      Add(Name, Amalgamation(*Runtime).expand(Name), "LICENSE");
      Copy(Module, "FindFamily.cmake");
      Joined.leaveOut(Name);
      Source += std::string("#include \"../") + Name + "\"\n";
    }
  Source += "\n";
  // A header of the adapters redefines routines that the other layers define.
  for (const bool IsAdapter : {false, true})
    for (const StringRef Path : Needed.sources())
      if (Path.starts_with("abi/") == IsAdapter)
        Source += Joined.expand(Path);
  if (const std::string Plain = plainRoutines(*Runtime, Names);
      !KeepsDirectives && !Plain.empty())
    Source += Joined.expand("core/plain.h") + Plain;
  Source += formatv(PartsCheck, llvm::join(Needed.sources(), " "));
  Add("src/depragma.c", std::move(Source), "LICENSE");

  Add("flags.cmake", settings(), "LICENSE");
  for (const char *Name : {"CMakeLists.txt", "LICENSE", "launch"})
    Copy(Name, Name);
  removeEarlierFiles(Folder, Files);
  return Error::success();
}

} // namespace depragma
