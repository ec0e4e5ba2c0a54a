//===- SourceTree.h - The files that a command names ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_SOURCETREE_H
#define DEPRAGMA_COMPILE_SOURCETREE_H

#include "depragma/Compile/CommandLine.h"
#include "llvm/ADT/StringMap.h"

namespace depragma {

struct TreeEntry {
  enum class Kind { File, Link, Folder };

  Kind Is = Kind::File;
  /// As the user would name it.
  std::string Path;
  /// Its place in the output folder.
  std::string Relative;
  /// Its real path. For a link, the real path of the target.
  std::string Real;
  /// Whether it is an operand, and was not found in a folder.
  bool IsNamed = false;
  /// Whether it is only copied, whatever it holds.
  bool IsExcluded = false;
};

/// What the file is, by its name.
InputKind kindOf(const TreeEntry &File);
/// Whether it is a C or C++ source, and whether it is that or a header.
bool isSource(const TreeEntry &File);
bool isCode(const TreeEntry &File);

class SourceTree {
public:
  /// Lists the operands of `Line`, and all that is in those that are folders.
  static llvm::Expected<SourceTree> scan(const CommandLine &Line,
                                         const CompileCommand &Flags);

  /// In the order of the operands, and within a folder by name.
  llvm::ArrayRef<TreeEntry> entries() const { return Entries; }
  bool hasFolder() const { return !Folders.empty(); }
  /// The file with this real path, if it may be rewritten.
  const TreeEntry *findOwned(llvm::StringRef Real) const;
  /// Whether this real path is of an operand, or is under one.
  bool holds(llvm::StringRef Real) const;
  /// What the copy of a link must hold, to lead to the same file or its copy.
  llvm::Expected<std::string> linkTarget(const TreeEntry &Link) const;

private:
  class Scanner;

  std::vector<TreeEntry> Entries;
  /// The operands that are folders.
  std::vector<TreeEntry> Folders;
  llvm::StringMap<size_t> Owned;
};

/// The folder that `--with-runtime` adds.
inline constexpr llvm::StringLiteral RuntimeFolderName = "depragma-runtime";

} // namespace depragma

#endif
