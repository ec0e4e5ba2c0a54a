//===- TreeTranslation.h - Every file of a tree -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Files are read in up to three passes, each for what the earlier ones left:
// 1. the tree's sources, under each of their configurations;
// 2. the database's other sources, which may include the tree's headers;
// 3. each file by itself, with the flags of the nearest source.
// A file that even then cannot be read gets an `#error` at each directive. A
// source in which the real preprocessor finds no directive is not parsed.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_COMPILE_TREETRANSLATION_H
#define DEPRAGMA_COMPILE_TREETRANSLATION_H

#include "depragma/Compile/Configurations.h"
#include "depragma/Compile/OutputFiles.h"
#include "depragma/Report/Diagnosis.h"
#include "llvm/ADT/MapVector.h"

namespace depragma {

struct TranslatedFile {
  /// Unset if the file stays as it is.
  std::optional<TextStore::Slice> Text;
  Companion Kernels;
};

/// By real paths, and then in the order of the text.
using RegionsByFile = llvm::MapVector<std::string, std::vector<RegionReport>,
                                      llvm::StringMap<unsigned>>;

struct TreeTranslation {
  std::map<const TreeEntry *, TranslatedFile> Files;
  /// How many translation units were read.
  unsigned Units = 0;
  /// How many branches and files have directives that got an `#error`.
  unsigned Guarded = 0;
  /// Whether some directives are left for the real compiler to build, on the
  /// runtime that is added to the tree.
  bool KeepsDirectives = false;
  std::string Explanation;
  /// The regions, if the command explains them. Each is reported for the first
  /// configuration that reaches it.
  RegionsByFile Regions;
};

/// Reads all that `Tree` owns, prints the diagnostics, and writes nothing but
/// to `Texts`. Every file is read, even after an error. `check` gets its
/// diagnostics in `Log` too.
llvm::Expected<TreeTranslation> translateTree(const CommandLine &Line,
                                              const SourceTree &Tree,
                                              Configurations &Flags,
                                              TextStore &Texts,
                                              std::vector<Diagnosis> &Log);

} // namespace depragma

#endif
