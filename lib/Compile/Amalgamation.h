//===- Amalgamation.h - Many of the runtime's files as one ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_COMPILE_AMALGAMATION_H
#define DEPRAGMA_LIB_COMPILE_AMALGAMATION_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include <map>

namespace depragma {

/// The texts of the installed runtime, by paths such as `core/loop.c` and
/// `include/omp.h`.
using RuntimeFiles = std::map<std::string, std::string>;

llvm::Expected<RuntimeFiles> readRuntimeFiles();

/// Joins files, with the text of each header in place of its first `#include`.
class Amalgamation {
public:
  explicit Amalgamation(const RuntimeFiles &Files) : Files(Files) {}

  /// From now on an `#include` of the file gives nothing.
  void leaveOut(llvm::StringRef Path) { Done.insert(Path); }
  /// Undoes that.
  void admit(llvm::StringRef Path) { Done.erase(Path); }
  /// The file's text. A source's own macros end with it.
  std::string expand(llvm::StringRef Path);

private:
  /// The file that `#include "Name"` means in `From`.
  std::string find(llvm::StringRef Name, llvm::StringRef From) const;

  const RuntimeFiles &Files;
  llvm::StringSet<> Done;
};

} // namespace depragma

#endif
