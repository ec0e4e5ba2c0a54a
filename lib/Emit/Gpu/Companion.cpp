//===- Companion.cpp - A file's kernels -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Companion.h"
#include "Launcher.h"
#include "depragma/Basic/Print.h"

using namespace clang;

namespace depragma::cuda {

static std::string instanceName(const FunctionDecl *Function) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  PrintingPolicy Policy = Function->getASTContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Function->getNameForDiagnostic(Out, Policy, true);
  return Name;
}

/// The kernels and the launcher of each instantiation, and then the entry point
/// that picks one.
static Text printLauncher(Module &M, const Launcher &Of) {
  std::vector<LauncherPrinter::Code> Instances;
  Instances.reserve(Of.Instances.size());
  for (const Region &R : Of.Instances)
    Instances.push_back(R.Refused ? LauncherPrinter::Code()
                                  : LauncherPrinter(M, Of, R).run());
  if (!M.Cx.File.Unit.IsForCompiler)
    mergeInstances(M, Of, Instances);
  std::vector<Text> Parts;
  Text Body;
  const bool IsUsual = Of.Key.empty() && Instances.front().IsUsual;
  llvm::DenseSet<uint64_t> Listed;
  for (const auto &[R, Own] : llvm::zip(Of.Instances, Instances)) {
    llvm::append_range(Parts, Own.Definitions);
    const Text Launch = Own.Before + Own.Callee + Own.After;
    if (Of.Key.empty())
      Body = Launch;
    else if (R.Key && Listed.insert(R.Key->Value).second)
      Body.addLine(M.Write(R"(
        case $key: { $name
          $launch
          break;
        })",
                           "0x" + llvm::utohexstr(R.Key->Value, true),
                           comment(instanceName(R.Function)), Launch));
  }
  if (!Of.Key.empty())
    Body = M.Write(R"(
      switch (dp_call.number(0)) {
      $cases
      default:
        dp_call.has_no_kernel($region);
      })",
                   Body, stringLiteral(Of.Name));
  Text Entry = IsUsual ? M.Write("DP_EXPORT_LAUNCHER($name, $version);",
                                 Of.Function, Of.Version)
                       : M.Write(R"(
    DP_ENTRY_POINT($name, $version) {
      $body
    })",
                                 Of.Function, Of.Version, Body);
  return join(Parts, "\n\n") + (IsUsual ? "\n" : "\n\n") +
         Entry.blame(Of.Of->DirectiveText.Begin);
}

/// Finishes the companion. Returns what goes at the end of the translated file.
static Text printModule(Module &M, KernelCode &Result) {
  const Context &Cx = M.Cx;
  const Writer &Write = M.Write;
  Text Epilogue;
  M.defineFunctions();
  for (const auto &[Variable, Name] : M.Slots) {
    std::string Symbol =
        llvm::join_items("_", "dp_slot", Name, Cx.Kernels.Hash);
    M.add(Write("DP_EXPORT_SLOT($symbol, $name);", Symbol, Name));
    Result.StandIn.addLine(Write(R"(
      static __device__ void *$pointer;
      DP_EXPORT_SLOT($symbol, $pointer);)",
                                 Symbol + "_pointer", Symbol));
    const std::string OnHost = M.Code.Symbols.lookup(Variable);
    Epilogue.addLine(OnHost.empty()
                         ? Write("DP_BIND_GLOBAL($symbol, $variable);", Symbol,
                                 Cx.lvalue(Variable, nullptr))
                         : Write("DP_BIND_SYMBOL($symbol, $variable);", Symbol,
                                 stringLiteral(OnHost)));
  }
  if (Text Values = M.offerHostValues(); !Values.empty())
    Epilogue.addLine("#include <depragma/rt/host_values.h>").addLine(Values);
  if (Cx.Kernels.ManagesGlobals)
    Epilogue.addLine(
        Write("DP_MANAGE_GLOBALS(dp_manage_$hash);", Cx.Kernels.Hash));
  for (const auto &[Macro, Value] : M.MacroValues)
    Epilogue.addLine(
        Write("DP_SAME_IN_KERNELS($macro, $value);", Macro->getName(), Value));
  for (const auto &[Macro, Spelling] : Cx.Kernels.Settings)
    if (!M.MacroValues.contains(&Cx.File.AST.Idents.get(Macro)))
      Epilogue.addLine(Write("DP_SPELT_IN_KERNELS($macro, $spelling);", Macro,
                             stringLiteral(Spelling)));
  Result.Namespace = "kernels_" + Cx.Kernels.Hash;
  Result.Code = M.print(Result.Namespace);
  Result.Relocatable = M.HasImports || !Cx.Kernels.Exports.empty();
  return Epilogue;
}

KernelCode lowerKernels(const Context &Cx) {
  const Program &Planned = Cx.Kernels;
  const SourceFile &Source = Cx.File.Source;
  // Each edit replaces a token, so that it moves with the text around it.
  for (const auto &[First, Last, Key] : Planned.Lambdas) {
    Cx.Out.replace(First, "depragma::keyed(" + Key + ", " + Source.text(First));
    Cx.Out.replace(Last, Source.text(Last) + ")");
  }
  KernelCode Result;
  Module M(Cx);
  for (const FunctionDecl *Routine : Planned.Exports)
    M.exportRoutine(Routine);
  bool NeedsKeys = !Planned.Lambdas.empty();
  Text Launchers;
  for (const Launcher &Each : Planned.Launchers) {
    if (!Each.Verdict.IsKernel)
      continue;
    M.add(Result.Outcomes[Each.Of].Kernels = printLauncher(M, Each));
    NeedsKeys |= !Each.Key.empty();
    Launchers.addLine(Cx.Write("DP_DECLARE_LAUNCHER($name, $version);",
                               Each.Function, Each.Version));
    Result.StandIn.addLine(
        Cx.Write("DP_LAUNCHER void $symbol(dp_cuda_call *) {}", Each.symbol()));
  }
  Text Epilogue = Launchers.empty() && Planned.Exports.empty()
                      ? Text()
                      : printModule(M, Result);
  if (!Epilogue.empty())
    appendToFile(Cx, Epilogue);
  if (NeedsKeys)
    Result.Declarations = "#include <depragma/rt/instance.h>";
  else if (Cx.IR.Nodes.empty() && !Epilogue.empty())
    Result.Declarations = "/* Its routines are in the companion too. */";
  Result.Declarations.addLine(Launchers);
  return Result;
}

} // namespace depragma::cuda
