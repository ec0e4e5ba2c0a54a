//===- Preprocessed.h - Directives in a preprocessor's output ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DRIVER_PREPROCESSED_H
#define DEPRAGMA_DRIVER_PREPROCESSED_H

#include "depragma/Translate.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace depragma {

/// A directive that the real compiler sees.
struct SeenDirective {
  std::string File;
  unsigned Line = 0;
  /// How it starts, such as `#pragma omp parallel` or `[[omp::directive]]`.
  std::string Opening;

  /// Whether `-fopenmp-simd` gives it its meaning.
  bool isSimd() const;
  bool isWithin(const DirectiveSite &Site) const;
};

/// Finds the directives of the `Enabled` families in `Text`, the output of
/// `cc -E` for `File`. System headers' `declare simd` lines are left out.
std::vector<SeenDirective>
findDirectives(const std::string &Text, llvm::StringRef File, Families Enabled);

/// Reports each of `Directives` as an error, and `Advice` after the last.
llvm::Error refuse(llvm::ArrayRef<SeenDirective> Directives,
                   llvm::StringRef Problem, llvm::StringRef Advice);

/// Says that some of the text which `File` is compiled with cannot be searched.
void warnOfUnseen(llvm::StringRef File, const llvm::Twine &Reason);

/// Whether `Code`, a source as it was written, has a directive of the `Enabled`
/// families that no `#if` can take away.
bool isSureToHaveDirective(const std::string &Code, Families Enabled);

} // namespace depragma

#endif
