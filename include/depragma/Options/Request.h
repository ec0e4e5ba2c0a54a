//===- Request.h - What a translation is asked to do ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_OPTIONS_REQUEST_H
#define DEPRAGMA_OPTIONS_REQUEST_H

#include "depragma/Options/Family.h"
#include "llvm/ADT/StringRef.h"
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace depragma {

class CompilerIdentity;
class Observer;

/// What becomes a CUDA kernel. Every region keeps its CPU version too.
enum class Offload {
  Nothing,
  /// OpenACC's compute regions, and OpenMP's `target` regions.
  Marked,
  /// Those, and each plain `parallel for` that can.
  All,
};

/// What the loop optimiser must know of the real compiler's flags.
struct Optimization {
  /// Whether they allow a floating-point result to change, as -ffast-math does.
  bool ReordersFloats = false;
  /// The value of `-ffp-contract=`, or empty.
  std::string Contraction;
  /// Whether the compiler may see every use of a global, as under -flto.
  bool IsWholeProgram = false;
  /// Whether other sources are compiled with the same translations of headers.
  bool SharesHeaders = false;
  /// False where each region must run as itself, to be timed or be a kernel.
  bool MayFuse = true;
};

/// How much `Translation::Regions` is to say.
enum class Detail {
  Nothing,
  Decisions,
  /// Also whether each region can be a kernel. For the CPU that takes a second
  /// translation.
  DecisionsAndKernels,
};

/// The outermost region that stands on a line.
struct RegionChoice {
  /// From 1, whatever `#line` says.
  unsigned Line = 0;
  /// The real path of a header. Empty for the source itself.
  std::string Path = {};
};

struct TranslateRequest {
  /// The source file, spelt as diagnostics and `#line` should name it.
  std::string Path;
  /// Stands in for the file on disk, if set.
  std::optional<std::string> Contents;
  /// Flags for Clang's driver: no program name, input, output or `-fopenmp`.
  /// They define `_OPENMP` and `_OPENACC` and find the runtime's headers.
  std::vector<std::string> Flags;
  /// The compiler that the parse poses as. If null, it is Clang itself.
  std::shared_ptr<CompilerIdentity> Compiler;
  /// The macros and folders that it is given, when it is asked whether an error
  /// of the parse is one of the program.
  std::vector<std::string> SearchFlags;
  Families Enabled;
  /// Maps every output line to its line in `Path`.
  bool LineDirectives = false;
  /// Whether the text is compiled at once, and not kept.
  bool IsForCompiler = false;
  /// Whether a flag that the parse lacks gives floating constants or bit-fields
  /// other types.
  bool ChangesTypes = false;
  /// Whether the flags turn on a warning that no outlining can avoid, such as
  /// `-Wshadow`. The generated code then turns it off.
  bool SilencesWarnings = false;
  /// Whether the output is parsed, and checked to mean what the input does.
  bool Verify = false;
  Offload Kernels = Offload::Nothing;
  /// Whether a region that has kernels can still run on the CPU.
  bool KeepsCpuVersions = true;
  /// Set if loops get optimised versions.
  std::optional<Optimization> Optimizes;
  /// The folder that relative paths start from, if not the current one.
  std::string Directory;
  /// Whether a header, by its real path, is to be rewritten for any flags to
  /// come. If unset, all are rewritten, for these flags alone.
  std::function<bool(llvm::StringRef)> OwnsHeader;
  /// If not null, this is set once a directive to translate has been read.
  bool *SawDirective = nullptr;
  Detail Explains = Detail::Nothing;
  /// Whether `Translation::PlanDumps` is filled in.
  bool DumpsPlan = false;
  /// If set, every other directive stays, and no other file changes. Nothing
  /// changes if there is no such region.
  std::optional<RegionChoice> Only;
  /// If not null, this is told of each step.
  Observer *Watcher = nullptr;
};

/// The first directive of a header that the request does not own, or one that
/// the owned files cannot do without.
struct OutsideDirective {
  std::string Path;
  unsigned Offset = 0;
  bool IsNeeded = false;
};

} // namespace depragma

#endif
