//===- OutputFiles.h - Writing all files or none ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DRIVER_OUTPUTFILES_H
#define DEPRAGMA_DRIVER_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace depragma {

struct OutputFile {
  std::string Path;
  std::string Text;
  /// The file whose mode a new file takes. One that exists keeps its own.
  std::string Model;
};

/// Writes every file, or fails and leaves them all as they were. No reader ever
/// sees a part of one. Links are followed and missing folders are created.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

/// Writes to standard output, and fails if that takes less than all of `Text`.
llvm::Error writeStandardOutput(llvm::StringRef Text);

} // namespace depragma

#endif
