//===- Launcher.h - A region's kernels and their launcher -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_EMIT_GPU_LAUNCHER_H
#define DEPRAGMA_LIB_EMIT_GPU_LAUNCHER_H

#include "Printer.h"

namespace depragma::cuda {

/// Prints one instantiation of a region.
class LauncherPrinter {
public:
  /// The definitions take the names in `Reused`, as far as those go.
  LauncherPrinter(Module &M, const Launcher &Of, const Region &R,
                  llvm::ArrayRef<std::string> Reused = {})
      : M(M), Write(M.Write), AST(M.AST), Of(Of), R(R), Host(M),
        Reused(Reused) {}

  struct Code {
    /// The kernels, and then the launcher.
    std::vector<Text> Definitions;
    std::vector<std::string> Names;
    /// What the entry point does to queue that launcher is `Callee`, with these
    /// two around it.
    Text Before, Callee, After;
    /// Whether that is just what `DP_EXPORT_LAUNCHER` does.
    bool IsUsual = false;
  };
  Code run();

private:
  /// A variable of the launcher's, which it passes to the kernels that use it.
  struct Value {
    /// Null for `this`.
    Printer::Key What;
    /// Its name in the launcher and as a parameter, and in the user's code.
    std::string Name, InCode;
    Text Parameter;
    /// Declares `InCode` in a kernel, if that is another name.
    Text Alias = {};
  };

  /// One of the launcher's own parameters.
  struct Parameter {
    std::string Name, Declaration;
    /// The declaration from which `dp::call::start` can tell how to take the
    /// variable at `Position`. Empty if there is none.
    std::string Inferred = {};
    unsigned Position = 0;
  };

  // Arguments.cpp
  /// Adds a parameter, for which the entry point evaluates `Value`.
  void addParameter(Parameter Wanted, const Text &Value);
  /// Whether no parameter needs the entry point's help.
  bool infersParameters() const;
  void take(const Argument &Given);
  void takeThis(const Argument &Given);
  void takeValue(const Argument &Given, const clang::ValueDecl *Variable);
  void takeObject(const Argument &Given, const clang::ValueDecl *Variable);
  Text links(const Argument &Given) const;
  /// Adds a value that the launcher's own code can read too.
  void addHostValue(Printer::Key What, const std::string &Name, Text Parameter);

  // Plain.cpp
  void reach();

  // Launcher.cpp
  Text steps(const std::vector<Step> &All);
  Text fusion(const Step &Fused);
  Text repeat(const Step &Loop);
  void addLocal(const clang::ValueDecl *Variable);
  Text shape(const Shape &Planned, llvm::StringRef Kernel);
  Text fitted(const Shape &Planned, const Text &Wanted);
  Text launch(const Step &Planned);
  Text start(const Step &Planned, llvm::StringRef Kernel,
             llvm::ArrayRef<Text> Arguments);
  Text needs() const;
  /// The name of the next definition.
  std::string nextName(llvm::StringRef Wanted);
  void define(const Text &Head, llvm::ArrayRef<Text> Parameters,
              const Text &Body);

  Module &M;
  const Writer &Write;
  const clang::ASTContext &AST;
  const Launcher &Of;
  const Region &R;
  /// Prints the launcher's own code.
  Printer Host;
  std::vector<Value> Values;
  std::vector<Parameter> Own;
  /// What runs on the caller's thread, and what runs in the order of its queue.
  Text AtCall, Queued;
  /// The part of the former that gives the parameters their values.
  Text Takes;
  llvm::ArrayRef<std::string> Reused;
  Code Made;
  unsigned PartialCount = 0;
};

/// Templates.cpp: what goes before the definitions of `M.Generic`'s template,
/// and what follows their names where they use each other.
Text templateHead(Module &M);
Text templateNames(const Module &M);
/// Templates.cpp: turns the code of each instantiation into one template, if
/// they differ only in that template's arguments.
void mergeInstances(Module &M, const Launcher &Of,
                    llvm::MutableArrayRef<LauncherPrinter::Code> Instances);

} // namespace depragma::cuda

#endif
