//===- Kernels.h - Planning a file's kernels --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_PLAN_KERNELS_H
#define DEPRAGMA_PLAN_KERNELS_H

#include "depragma/IR/Kernels.h"
#include "depragma/Plan/Plan.h"

namespace depragma::gpu {

/// Decides which regions and routines of a finished module run on a GPU, and
/// how. `Gpu/Planning.h` lists the steps.
Program planKernels(const ParsedFile &File, const FilePlan &Plans,
                    Offload Wanted, bool KeepsCpuVersions);

/// The first and last tokens of each lambda in the unit that must carry a key.
/// Their files are edited, and the macros that they are in must be expanded.
std::vector<clang::SourceLocation> findLambdaEnds(const ParsedFile &File,
                                                  Offload Wanted);

/// Lists the instantiations of a template's loop that have a key.
class LoopInstances {
public:
  LoopInstances(const ParsedFile &File, const FilePlan &Plans)
      : File(File), Plans(Plans) {}

  std::vector<ir::LoopInstance> operator()(const ir::Node &N) const;

private:
  const ParsedFile &File;
  const FilePlan &Plans;
  mutable std::optional<
      std::vector<std::pair<const Directive *, const clang::FunctionDecl *>>>
      Holders;
};

/// Whether `C` is a `parallel for` or a `for` that `--offload=all` may move to
/// a GPU.
bool isPlainLoop(const Construct &C);

} // namespace depragma::gpu

#endif
