//===- LineMarkers.h - The files in a preprocessor's output -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_LINEMARKERS_H
#define DEPRAGMA_TOOLCHAIN_LINEMARKERS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace depragma {

/// The path in a line marker's string literal.
std::string unquotePath(llvm::StringRef Literal);

/// A header that the real compiler reads.
struct EnteredFile {
  std::string Name;
  /// Empty for the source itself.
  std::string Includer;
  /// Whether it comes from the command line, as with `-include`.
  bool IsForced = false;
  bool IsSystem = false;
};

/// Lists them in order, from the line markers in the output of `cc -E`.
std::vector<EnteredFile> findEnteredFiles(llvm::StringRef Text);

} // namespace depragma

#endif
