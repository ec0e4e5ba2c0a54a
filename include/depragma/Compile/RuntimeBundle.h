//===- RuntimeBundle.h - The runtime as a part of a tree --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `--with-runtime` adds one source, one header, and the few files that build
// them. The two are made of those of the runtime's files that the tree needs,
// which is judged by the names that its files mention.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_COMPILE_RUNTIMEBUNDLE_H
#define DEPRAGMA_COMPILE_RUNTIMEBUNDLE_H

#include "depragma/Compile/OutputFiles.h"
#include "depragma/Options/Family.h"
#include "llvm/ADT/StringSet.h"

namespace depragma {

class RuntimeBundle {
public:
  /// With `KeepsDirectives` the real compiler is to build some directives, so
  /// the runtime needs the interfaces of libgomp and libomp.
  RuntimeBundle(Families Enabled, bool KeepsDirectives)
      : Enabled(Enabled), KeepsDirectives(KeepsDirectives) {}

  /// Notes what a file of the tree uses, and returns its `Text` with the
  /// bundle's header in place of the installed ones. `Path` starts from the
  /// folder that gets the bundle.
  std::string adopt(llvm::StringRef Path, llvm::StringRef Text);
  /// Adds the bundle's files, and removes those of an earlier bundle.
  llvm::Error addFiles(llvm::StringRef Folder,
                       std::vector<OutputFile> &Files) const;

private:
  std::string settings() const;

  Families Enabled;
  bool KeepsDirectives;
  /// The runtime's names that the tree mentions.
  llvm::StringSet<> Names;
  bool HasCXX = false, InPublicHeaders = false;
};

} // namespace depragma

#endif
