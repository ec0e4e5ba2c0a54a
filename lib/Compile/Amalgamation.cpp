//===- Amalgamation.cpp - Many of the runtime's files as one --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Amalgamation.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Installation.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {

Expected<RuntimeFiles> readRuntimeFiles() {
  RuntimeFiles Files;
  for (const auto &[From, To] :
       {std::pair(installed("share/depragma/runtime"), ""),
        {runtimeHeaderFolder(), "include/"}}) {
    std::error_code EC;
    for (sys::fs::recursive_directory_iterator Each(From, EC), End;
         !EC && Each != End; Each.increment(EC))
      if (sys::fs::is_regular_file(Each->path()))
        if (Error E =
                readFile(Each->path())
                    .moveInto(Files[To + Each->path().substr(From.size() + 1)]))
          return E;
    if (EC)
      return fileError("read", From, EC);
  }
  return Files;
}

std::string Amalgamation::find(StringRef Name, StringRef From) const {
  for (const StringRef Folder : {sys::path::parent_path(From), StringRef(),
                                 StringRef("abi"), StringRef("include")}) {
    SmallString<64> Path(Folder);
    sys::path::append(Path, Name);
    sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    if (Files.contains(std::string(Path)))
      return std::string(Path);
  }
  llvm_unreachable("the runtime includes only its own files in quotes");
}

std::string Amalgamation::expand(StringRef Path) {
  if (Done.contains(Path))
    return "";
  const StringRef Code = Files.at(Path.str());
  // The others, such as the lists of routines, may be read more than once.
  if (Code.contains("_H\n#define "))
    Done.insert(Path);
  std::string Result, Undefines;
  for (const StringRef Line : split(Code, '\n')) {
    StringRef Rest = Line;
    if (Rest.consume_front("#include \"")) {
      Result += expand(find(Rest.split('"').first, Path));
      continue;
    }
    if (!Line.empty() || !Result.ends_with("\n\n"))
      Result += (Line + "\n").str();
    // A reserved name stands in for one that other compilers have built in.
    if (Path.ends_with(".c") && Rest.consume_front("#define ") &&
        !Rest.starts_with("_"))
      Undefines +=
          ("#undef " + Rest.take_front(Rest.find_first_of(" (")) + "\n").str();
  }
  return Undefines.empty() ? Result : Result + Undefines + "\n";
}

} // namespace depragma
