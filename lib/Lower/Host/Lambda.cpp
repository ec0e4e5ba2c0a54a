//===- Lambda.cpp - A parallel region in C++ ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp parallel         auto f_parallel_1 = [&](long n) { ... };
//   { ... }               -->    dp_parallel(f_parallel_1, ..., n);
//
// The lambda stays in place, and so keeps templates, `this` and local types.
// Copies are its parameters, which the compiler holds in registers.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Analysis/Expressions.h"

using namespace clang;

namespace depragma::host {
namespace {

class LambdaWriter {
public:
  LambdaWriter(const Context &Cx, const Plan &P)
      : Cx(Cx), Write(Cx.Write), P(P), C(*P.Of) {}

  Text run() {
    PrivateCode Private = privatise(Cx, P);
    Outside = Private.Originals;
    for (const NamedDecl *D : variablyModified(P))
      for (auto [Name, Extent] :
           llvm::zip(extentsInRegion(Cx, D), measureExtents(Cx, C, D)))
        Outside.addLine(Write("const dp_size $name = $extent;", Name, Extent));
    Inside = redeclarations(Cx, P);
    for (const PrivateCopy &Copy : P.Privates) {
      if (Copy.ByValue && Copy.IsUsed)
        addParameter({Copy.Variable, Access::Copy, /*DropsRestrict=*/true,
                      !Copy.IsRead});
      else if (Copy.needsOriginal() &&
               typeOf(Copy.Variable)->isVariablyModifiedType())
        rebind(Copy.Variable, Cx.original(C, Copy.Variable));
    }
    for (const Capture &Shared : P.Captures)
      Shared.How == Access::Copy
          ? addParameter(Shared)
          : rebind(Shared.Variable, Shared.Variable->getName());
    for (const ValueDecl *Variable : P.Broadcast)
      Outside.addLine(Write("const void *$source = DP_ADDRESS($variable);",
                            Cx.nameFor(Variable, "original"),
                            Cx.lvalue(Variable, C.Parent)));
    Inside.addLine(copyIn(Cx, P, [&](const ValueDecl *Variable) {
      return Cx.nameFor(Variable, "original");
    }));

    FunctionNameCode Names = keepFunctionNames(Cx, P);
    Outside.addLine(Names.Outside);
    Text Body =
        Names.Before.addLine(teamCode(Cx, P, Private)).addLine(Names.After);
    const std::string &Name = Cx.nameOf(C);
    Arguments.insert(Arguments.begin(), {Name, launchOptions(Cx, C)});
    Text Launch = Write("dp_parallel($arguments);", Write.list(Arguments, 16));
    return Cx.block(C, Write(R"(
      $outside
      auto $name = [&]($parameters) $attributes{
        $inside
        $body
      };
      $launch)",
                             Outside, Name,
                             Write.list(Parameters, Name.size() + 18),
                             inheritedAttributes(C), Inside, Body, Launch));
  }

private:
  void addParameter(const Capture &Shared) {
    const ValueDecl *Variable = Shared.Variable;
    bool KeepType =
        !Shared.DropsRestrict || !Variable->getType().isRestrictQualified();
    Parameters.emplace_back((Shared.MayBeUnused ? "DP_UNUSED " : "") +
                            declareLike(Cx, C, Variable, Variable->getName(),
                                        /*KeepConst=*/KeepType));
    Arguments.emplace_back(Variable->getName());
  }

  /// Declares `Name` in the lambda as a reference to what it cannot capture.
  void rebind(const ValueDecl *Variable, StringRef Name) {
    std::string Handle = Cx.nameFor(Variable, "outer");
    std::string Lvalue = Cx.lvalue(Variable, C.Parent);
    if (!typeOf(Variable)->isVariablyModifiedType()) {
      Outside.addLine(Write("auto &$handle = $variable;", Handle, Lvalue));
      Inside.addLine(Write("DP_UNUSED auto &$name = $handle;", Name, Handle));
      return;
    }
    Outside.addLine(
        Write("void *$handle = DP_ADDRESS($variable);", Handle, Lvalue));
    Inside.addLine(Write("DP_UNUSED $reference = *($pointer)$handle;",
                         declareLike(Cx, C, Variable, ("&" + Name).str(), true),
                         declareLike(Cx, C, Variable, "*", true), Handle));
  }

  const Context &Cx;
  const Writer &Write;
  const Plan &P;
  const Construct &C;
  Text Outside, Inside;
  std::vector<Text> Parameters, Arguments;
};

} // namespace

Text outlineLambda(const Context &Cx, const Plan &P) {
  return LambdaWriter(Cx, P).run();
}

} // namespace depragma::host
