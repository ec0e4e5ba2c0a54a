//===- Plugin.cpp - The entry point for Clang -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Count.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Process.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace depragma::count {
namespace {

struct FlattenPass : PassInfoMixin<FlattenPass> {
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    flatten(
        M,
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
    return PreservedAnalyses::none();
  }
};

struct InstrumentPass : PassInfoMixin<InstrumentPass> {
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Analyses*/) {
    instrument(M,
               Remarks(sys::Process::GetEnv("DEPRAGMA_REMARKS").value_or("")));
    return PreservedAnalyses::none();
  }
};

} // namespace

static void addPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel /*Level*/) {
        Passes.addPass(FlattenPass());
        Passes.addPass(GlobalDCEPass());
        Passes.addPass(InstrumentPass());
      });
}

} // namespace depragma::count

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "depragma-count", "1",
          depragma::count::addPasses};
}
