//===- MemoryFile.h - Files that are on no disk -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_MEMORYFILE_H
#define DEPRAGMA_TOOLCHAIN_MEMORYFILE_H

#include "llvm/Support/Error.h"
#include <utility>

namespace depragma {

/// A file that is on no disk, for one of another program's standard streams.
/// It costs far less than a scratch folder, and a kill leaves nothing behind.
class MemoryFile {
public:
  static llvm::Expected<MemoryFile> create(llvm::StringRef Text = "");
  /// The ends of a new pipe: one to read, and one to write.
  static llvm::Expected<std::pair<MemoryFile, MemoryFile>> createPipe();
  /// Takes over a descriptor that `keepOpen` gave.
  static MemoryFile adopt(int Descriptor);
  MemoryFile(MemoryFile &&Other) noexcept
      : Descriptor(std::exchange(Other.Descriptor, -1)) {}
  MemoryFile &operator=(MemoryFile &&Other) noexcept {
    std::swap(Descriptor, Other.Descriptor);
    return *this;
  }
  ~MemoryFile();

  int descriptor() const { return Descriptor; }
  /// Its name for `readFile` and `ProcessOptions`. No other program can use it.
  std::string path() const;
  /// Gives up its descriptor, which then outlasts `replaceProcess`.
  int keepOpen();

private:
  explicit MemoryFile(int Descriptor) : Descriptor(Descriptor) {}
  int Descriptor;
};

} // namespace depragma

#endif
