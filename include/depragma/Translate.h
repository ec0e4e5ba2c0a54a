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
#include "depragma/Edit/FileVersion.h"
#include "depragma/Explain/Region.h"
#include "llvm/Support/raw_ostream.h"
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
  /// Whether the output is parsed, and checked to mean what the input does.
  bool Verify = false;
  Offload Kernels = Offload::Nothing;
  /// The folder that relative paths start from, if not the current one.
  std::string Directory;
  /// Whether a header, by its real path, is to be rewritten for any flags to
  /// come. If unset, all are rewritten, for these flags alone.
  std::function<bool(llvm::StringRef)> OwnsHeader;
  /// If not null, this is set once a directive to translate has been read.
  bool *SawDirective = nullptr;
  Detail Explains = Detail::Nothing;
  /// If set, every other directive stays, and no other file changes. Nothing
  /// changes if there is no such region.
  std::optional<RegionChoice> Only;
  /// If not null, this is told of each step.
  Observer *Watcher = nullptr;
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
  /// What will do in its place and leave every region on the CPU, unless it is
  /// relocatable.
  std::string StandIn;
};

/// The first directive of a header that the request does not own, or one that
/// the owned files cannot do without.
struct OutsideDirective {
  std::string Path;
  unsigned Offset = 0;
  bool IsNeeded = false;
};

/// One `#include`. Files are known by their real paths.
struct Inclusion {
  /// Empty for `-include`.
  std::string Includer;
  /// The header's name with its quotes or brackets, or the macro for it.
  std::string Written;
  std::string Included;
  /// The path by which the parse found it.
  std::string Name;
};

struct Translation {
  std::string Text;
  /// False if `Text` is the input, byte for byte.
  bool Changed = false;
  std::vector<DirectiveSite> Directives;
  /// A line for each loop, with what was decided and why.
  std::string Explanation;
  /// By file, and then in the order of the text.
  std::vector<RegionReport> Regions;
  Companion Kernels;
  /// The source, and then the headers: those that are owned or, if the request
  /// does not say, those that change.
  std::vector<FileVersion> Files;
  /// Every `#include`, if the request owns no header by name and one changes.
  std::vector<Inclusion> Inclusions;
  /// The headers whose text has taken the place of their `#include` lines, by
  /// their names in the parse. That is never done to an owned header.
  std::vector<std::string> Inlined;
  std::vector<OutsideDirective> Outside;
};

/// Translates a source and its headers, and writes nothing. Diagnostics go to
/// `Diagnostics`, in colour if that stream has colours. Gives nothing after an
/// error.
std::optional<Translation> translate(const TranslateRequest &Request,
                                     llvm::raw_ostream &Diagnostics);

} // namespace depragma

#endif
