//===- OutputFiles.h - Writing all files or none ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_OUTPUTFILES_H
#define DEPRAGMA_COMPILE_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"
#include <functional>
#include <optional>
#include <string>

namespace depragma {

struct OutputFile {
  std::string Path;
  std::string Text;
  /// The file whose mode a new file takes, or empty for the default mode. An
  /// existing file keeps its own mode.
  std::string Model;

  enum class Kind {
    Text,
    /// The bytes of `Model`, and its time of change.
    Copy,
    /// A symbolic link that holds `Text`.
    Link,
    Folder,
    /// The file that is at `Path` is to go.
    Removed,
  };
  Kind Is = Kind::Text;
  /// Whether the file mirrors `Model`: it always takes that file's mode, and it
  /// replaces a link at `Path` and does not follow it.
  bool Mirrors = false;
  /// If set, this is called for the text in place of `Text`.
  std::function<llvm::Expected<std::string>()> Load = nullptr;
};

/// Keeps texts until they are written: the first few in memory, and the others
/// in a temporary file that has no name, and so is gone with the process.
class TextStore {
public:
  struct Slice {
    uint64_t Offset, Size;
  };

  llvm::Expected<Slice> put(llvm::StringRef Text);
  llvm::Expected<std::string> get(Slice Where) const;

private:
  std::string Latest;
  /// How many bytes are in the file, before those of `Latest`.
  uint64_t Spilled = 0;
  int Descriptor = -1;
  std::optional<llvm::raw_fd_ostream> File;
};

/// Writes every file, or fails and leaves them all as they were. No reader ever
/// sees a part of one. Links are followed and missing folders are created.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

/// Writes to standard output, and fails if that takes less than all of `Text`.
llvm::Error writeStandardOutput(llvm::StringRef Text);

} // namespace depragma

#endif
