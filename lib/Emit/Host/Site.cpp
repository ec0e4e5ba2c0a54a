//===- Site.cpp - What stands in the place of a device region -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
//   DP_MAP(&dp_on, DP_SECTION(DP_TO, a, 0, n), DP_OBJECT(DP_REDUCTION, sum));
//   DP_LAUNCH(&dp_on, f_parallel_1_cuda, f_parallel_1, dp_gangs(DP_ALL_CORES),
//       n, a, DP_SHARED(sum));
//
// The macros of `rt/site.h` work out from one list of names what the launcher
// and the CPU's version each get. Where a name is not enough, the site has what
// they would expand to.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/MacroState.h"
#include "depragma/Frontend/PragmaState.h"

using namespace clang;

namespace depragma::host {

bool isPlainName(const Context &Cx, const Node &N, const ValueDecl *Variable) {
  return Variable->getIdentifier() && !Variable->isParameterPack() &&
         !Variable->getIdentifier()->hadMacroDefinition() &&
         ir::accessTo(Variable, N.Parent) != Access::Macro &&
         Cx.lvalue(Variable, N.Parent) == Variable->getName();
}

/// The argument for which `DP_ARGUMENT` gives `Value`. Empty if `Variable`
/// makes none.
static Text argumentFor(const Context &Cx, const Node &N,
                        const ValueDecl *Variable, StringRef Value) {
  // In C++ the macro binds a reference, as a launcher's list does anyway.
  const auto *Object = dyn_cast<VarDecl>(Variable);
  if (!isPlainName(Cx, N, Variable) ||
      !(Cx.Kernels.isKernel(N) || (Object && !Object->isStaticDataMember())))
    return {};
  const std::string Name = Variable->getName().str();
  const QualType T = typeOf(Variable);
  auto IsCall = [&](StringRef Function) {
    return Value ==
           Cx.Write("depragma::$function(&dp_on, $name)", Function, Name).str();
  };
  if (Cx.isCxx() ? IsCall("mapped")
                 : Value == onDevice(Cx, Transfer::Mapped, "&" + Name))
    return "DP_SHARED(" + Name + ")";
  const bool IsAddress = (T->isPointerType() && !T->isFunctionPointerType()) ||
                         (T->isArrayType() && !Cx.isCxx());
  const bool IsNumber =
      !T->isDependentType() && (T->isArithmeticType() || T->isEnumeralType());
  return (IsAddress && Value == onDevice(Cx, Transfer::Pointer, Name)) ||
                 (IsNumber && Value == Name) || IsCall("argument")
             ? Name
             : "";
}

std::optional<NamedArguments> nameArguments(const Context &Cx, const Node &N,
                                            ArrayRef<Text> Values) {
  if (!N.is<ir::Launch>() || Values.empty() ||
      Values.size() > MostNamedArguments)
    return std::nullopt;
  std::vector<const ValueDecl *> Candidates, Passed;
  for (const Capture &Shared : N.Captures)
    Candidates.push_back(Shared.Variable);
  for (const PrivateCopy &Copy : N.Privates)
    Candidates.push_back(Copy.Variable);
  NamedArguments Given;
  for (const Text &Value : Values) {
    auto Found = llvm::find_if(Candidates, [&](const ValueDecl *Variable) {
      return !argumentFor(Cx, N, Variable, Value.str()).empty();
    });
    if (Found == Candidates.end())
      return std::nullopt;
    Given.Names.push_back(argumentFor(Cx, N, *Found, Value.str()));
    Given.Order.push_back(Passed.size());
    Passed.push_back(*Found);
  }
  if (!Cx.Kernels.isKernel(N))
    return Given;
  // The launcher must take the same variables, and decides their order.
  ArrayRef<gpu::HostValue> Taken = Cx.Kernels.find(N)->variables();
  if (!launcherNames(Cx, N) || Taken.size() != Passed.size())
    return std::nullopt;
  for (auto [Each, Index] : llvm::zip(Taken, Given.Order))
    Index = llvm::find(Passed, Each.Variable) - Passed.begin();
  if (llvm::is_contained(Given.Order, Passed.size()))
    return std::nullopt;
  Given.Names = Given.arrange(Given.Names);
  return Given;
}

std::vector<Text> NamedArguments::arrange(ArrayRef<Text> Items) const {
  std::vector<Text> Arranged;
  Arranged.reserve(Order.size());
  for (size_t Index : Order)
    Arranged.push_back(Items[Index]);
  return Arranged;
}

Text macroCall(const Context &Cx, const Node &N, StringRef Macro,
               ArrayRef<Text> Arguments) {
  // No `#line` can go among the arguments, and a profile needs their line.
  if (Cx.File.Unit.IsForCompiler)
    return Macro + Text("(") + join(Arguments, ", ") + ");";
  const SourceFile &Source = Cx.File.Source;
  const size_t Indent =
      Source.indentAt(N.Body ? N.Body.Where.Begin : N.DirectiveText.Begin)
          .size() +
      Source.indentUnit().size();
  return Cx.Write.call(Macro, Arguments, Indent) + ";";
}

/// The site that ends in `Macro`, whose other arguments follow the device.
static Text launchBy(const Context &Cx, const Node &N, StringRef Macro,
                     std::vector<Text> Arguments, ArrayRef<Text> Names) {
  Arguments.insert(Arguments.begin(), Cx.Write("&dp_on"));
  Arguments.push_back(evaluateGrid(Cx, N));
  llvm::append_range(Arguments, Names);
  return beginOffload(Cx, N).addLine(macroCall(Cx, N, Macro, Arguments));
}

Text deviceSite(const Context &Cx, const Node &N, const NamedArguments &Given) {
  if (!Cx.Kernels.isKernel(N))
    return launchBy(Cx, N, "DP_RUN", {N.Name}, Given.Names);
  const gpu::Launcher &Call = *Cx.Kernels.find(N);
  return Call.Key.empty()
             ? launchBy(Cx, N, "DP_LAUNCH", {Call.Function, N.Name},
                        Given.Names)
             : launchBy(Cx, N, "DP_LAUNCH_INSTANCE",
                        {Call.Function, "(" + Call.Key + ")", N.Name},
                        Given.Names);
}

Text deviceSite(const Context &Cx, const Node &N, const Text &OnCpu) {
  return beginOffload(Cx, N)
      .addLine(unlessKernel(Cx, N, OnCpu))
      .addLine(endOffload(Cx, N));
}

/// An expression that uses `Named`, and does nothing.
static Text mention(const Context &Cx, const Node &N, const ValueDecl *Named) {
  const Text Name = Cx.lvalue(Named, N.Parent);
  const DeclContext *Home = Named->getDeclContext()->getRedeclContext();
  if (!Cx.isCxx() || Home->lookup(Named->getDeclName()).isSingleResult())
    return "(void)" + Name;
  const QualType Pointer = Cx.File.AST.getPointerType(Named->getType());
  return Cx.Types.canName(Pointer) && !Cx.Types.mayBeHidden(Pointer)
             ? "(void)" + Cx.cast(Cx.Types.declare({Pointer, {}}, ""), Name)
             : Text();
}

Text lowerKernelsAlone(const Context &Cx, const Node &N) {
  const gpu::Launcher &Call = *Cx.Kernels.find(N);
  // These lines come before the statement that is replaced.
  if (N.Loops && N.Body.Hints.empty())
    for (Range Hint : N.Loops->Loops.front().Hints)
      Cx.Out.remove(Hint);
  std::vector<Text> Mentions;
  for (const ValueDecl *Each : Call.Mentions)
    if (Text Use = mention(Cx, N, Each); !Use.empty())
      Mentions.push_back(std::move(Use));
  Text Code = Mentions.empty() ? Text() : Cx.Write.list(Mentions, 8) + ";";
  Code.addLine(evaluateBounds(Cx, N));
  const Text Stop = "DP_NO_CPU_VERSION();";
  const std::optional<std::vector<Text>> Names = launcherNames(Cx, N);
  Code.addLine(
      !N.offloads() ? unlessKernel(Cx, N, Stop)
      : Names && Call.Key.empty()
          ? launchBy(Cx, N, "DP_LAUNCH_KERNELS", {Call.Function}, *Names)
          : deviceSite(Cx, N, Stop));
  return Cx.block(N, Code.addLine(macroEffects(Cx.File, N.Body.Where))
                         .addLine(layoutEffects(Cx.File, N.Body.Where)));
}

} // namespace depragma::host
