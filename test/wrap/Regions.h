//===- Regions.h - Regions that cannot change a result ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_WRAP_REGIONS_H
#define DEPRAGMA_TEST_WRAP_REGIONS_H

#include "Statements.h"
#include <string>
#include <vector>

namespace depragma::wrap {

enum class RegionKind { Parallel, Task, Target, Serial };

/// The variable that takes the value of a `return` out of a region.
constexpr llvm::StringLiteral ResultName = "wrapped_result";

struct Region {
  RegionKind Kind;
  /// The text that follows `#pragma`.
  std::string Directive;
  Extent Text;
  bool NeedsBraces;
  /// If the text is a `return` statement, the type of its value. The region
  /// then computes the value, and the function returns after the region.
  std::string ResultType;
};

/// Chooses regions of the given kinds for the main file. The same seed gives
/// the same regions. A region comes before those inside it, and the program
/// keeps its meaning with any subset of them.
std::vector<Region> chooseRegions(clang::ASTContext &Context,
                                  llvm::ArrayRef<RegionKind> Kinds,
                                  unsigned Seed);

} // namespace depragma::wrap

#endif
