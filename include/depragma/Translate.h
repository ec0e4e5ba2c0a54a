//===- Translate.h - The pipeline, from a source file to text ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   source --Frontend--> constructs --Analysis--> plans --Lower--> edits
//      ^                                  |
//      +------------- Prepare <-----------+
//
// Prepare runs only where the source as written cannot take the edits, as when
// a macro hides a directive. It rewrites that spot, and the file is read again.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_TRANSLATE_H
#define DEPRAGMA_TRANSLATE_H

#include "depragma/Directive/Family.h"
#include "llvm/Support/raw_ostream.h"
#include <optional>
#include <string>
#include <vector>

namespace depragma {

/// What becomes a CUDA kernel. Every region keeps its CPU version too.
enum class Offload {
  Nothing,
  /// OpenACC's compute regions, and OpenMP's `target` regions.
  Marked,
  /// Those, and each plain `parallel for` that can.
  All,
};

struct TranslateRequest {
  /// The source file, spelt as diagnostics and `#line` should name it.
  std::string Path;
  /// Stands in for the file on disk, if set.
  std::optional<std::string> Contents;
  /// Flags for Clang's driver: no program name, input, output or `-fopenmp`.
  /// They define `_OPENMP` and `_OPENACC` and find the runtime's headers.
  std::vector<std::string> Flags;
  Families Enabled;
  /// Maps every output line to its line in `Path`.
  bool LineDirectives = false;
  Offload Kernels = Offload::Nothing;
};

/// The lines that one directive, or the macro use that makes it, stands on, as
/// a preprocessor's line markers would give them.
struct DirectiveSite {
  std::string File;
  unsigned FirstLine = 0;
  unsigned LastLine = 0;
};

/// The `.cu` that goes with a translated file. It includes only
/// `depragma/cuda.cuh`, and needs none of the file's own flags.
struct Companion {
  /// Empty if the file has no code for a GPU.
  std::string Text;
  /// Whether it calls routines in other files, or offers its own to them.
  bool Relocatable = false;
};

struct Translation {
  std::string Text;
  /// False if `Text` is the input, byte for byte.
  bool Changed = false;
  std::vector<DirectiveSite> Directives;
  /// A line for each loop, with what was decided and why.
  std::string Explanation;
  Companion Kernels;
};

/// Translates one file and writes none. Diagnostics go to `Diagnostics`, in
/// colour if that stream has colours. Gives nothing after an error.
std::optional<Translation> translate(const TranslateRequest &Request,
                                     llvm::raw_ostream &Diagnostics);

} // namespace depragma

#endif
