//===- Templates.cpp - One kernel for a template's instantiations ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   __global__ void f_parallel_1(float *a)        template <class T>
//   __global__ void f_parallel_1_2(int *a)   -->  __global__ void
//                                                 f_parallel_1(T *a)
//
// Each instantiation is planned and printed by itself. It is then printed again
// with a parameter's name wherever the template put in that parameter's
// argument. If all give one text, instantiating that text gives each of them
// back.
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace depragma::cuda {

/// Qualifiers and declarators would not come out the same behind a name.
static bool canBeNamed(const TemplateArgument &Given) {
  if (Given.getKind() == TemplateArgument::Integral)
    return Given.getIntegralType()->isBuiltinType() &&
           Given.getAsIntegral().getBitWidth() <= 64;
  if (Given.getKind() != TemplateArgument::Type)
    return false;
  QualType T = Given.getAsType();
  return !T.hasQualifiers() && !T->isIncompleteType() && isRepresentable(T) &&
         (T->isArithmeticType() || T->isRecordType());
}

std::vector<Module::TemplateParameter>
Module::parametersOf(const Region &R) const {
  std::vector<TemplateParameter> Found;
  auto Add = [&](const TemplateDecl *Template,
                 const TemplateArgumentList &All) {
    for (auto [Parameter, Given] :
         llvm::zip(*Template->getTemplateParameters(), All.asArray())) {
      auto HasName = [&](const Argument &Each) {
        return Each.Variable &&
               Each.Variable->getDeclName() == Parameter->getDeclName();
      };
      if (Parameter->getIdentifier() && !Parameter->isImplicit() &&
          canBeNamed(Given) && plainName(Parameter) == Parameter->getName() &&
          !Taken.contains(Parameter->getName()) &&
          llvm::none_of(R.Arguments, HasName) &&
          llvm::none_of(Found, [&](const TemplateParameter &Earlier) {
            return Earlier.Name == Parameter->getName();
          }))
        Found.push_back({Parameter->getName().str(), Given});
    }
  };
  for (const DeclContext *Scope = R.Function; Scope; Scope = Scope->getParent())
    if (const auto *Function = dyn_cast<FunctionDecl>(Scope);
        Function && Function->getPrimaryTemplate() &&
        Function->isTemplateInstantiation())
      Add(Function->getPrimaryTemplate(),
          *Function->getTemplateSpecializationArgs());
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Scope);
             Class &&
             isa<ClassTemplateDecl *>(
                 Class->getSpecializedTemplateOrPartial()) &&
             !Class->isExplicitSpecialization())
      Add(Class->getSpecializedTemplate(), Class->getTemplateArgs());
  return Found;
}

std::string Module::genericName(const Type *T) const {
  if (const auto *Put = dyn_cast<SubstTemplateTypeParmType>(T))
    for (const auto &[Name, Given] : Generic)
      if (Given.getKind() == TemplateArgument::Type &&
          Put->getReplacedParameter()->getName() == Name &&
          AST.hasSameType(Given.getAsType(), Put->getReplacementType()))
        return Name;
  return "";
}

std::string Module::genericName(const Expr *E) const {
  if (const auto *Put = dyn_cast<SubstNonTypeTemplateParmExpr>(E))
    for (const auto &[Name, Given] : Generic)
      if (Given.getKind() == TemplateArgument::Integral &&
          Put->getParameter()->getName() == Name &&
          AST.hasSameType(Given.getIntegralType(), E->getType()) &&
          llvm::APSInt::isSameValue(Given.getAsIntegral(),
                                    E->EvaluateKnownConstInt(AST)))
        return Name;
  return "";
}

/// Gives `<...>` with `Spell` of each, or nothing if there are no parameters.
static Text angled(
    ArrayRef<Module::TemplateParameter> All,
    llvm::function_ref<std::string(const Module::TemplateParameter &)> Spell) {
  return All.empty()
             ? ""
             : "<" + llvm::join(llvm::map_to_vector(All, Spell), ", ") + ">";
}

Text templateHead(Module &M) {
  const Text List = angled(M.Generic, [&](const auto &Each) {
    return Each.Argument.getKind() == TemplateArgument::Type
               ? "class " + Each.Name
               : M.type(Each.Argument.getIntegralType().getCanonicalType(),
                        Each.Name);
  });
  return List.empty() ? List : "template " + List;
}

Text templateNames(const Module &M) {
  return angled(M.Generic, [](const auto &Each) { return Each.Name; });
}

static Text templateArguments(Module &M, const Region &R) {
  return angled(M.parametersOf(R), [&](const auto &Each) {
    const TemplateArgument &Given = Each.Argument;
    return Given.getKind() == TemplateArgument::Type
               ? M.type(Given.getAsType())
               : M.value(APValue(Given.getAsIntegral()),
                         Given.getIntegralType());
  });
}

void mergeInstances(Module &M, const Launcher &Of,
                    MutableArrayRef<LauncherPrinter::Code> Instances) {
  if (Of.Key.empty())
    return;
  // What the kernels refer to is defined already, and must not be generic.
  Module Scratch = M;
  std::optional<LauncherPrinter::Code> Common;
  for (const auto &[R, Own] : llvm::zip(Of.Instances, Instances)) {
    if (R.Refused)
      continue;
    Scratch.Generic = M.parametersOf(R);
    if (Scratch.Generic.empty())
      return;
    LauncherPrinter::Code Again =
        LauncherPrinter(Scratch, Of, R, Common ? Common->Names : Own.Names)
            .run();
    if (!Common)
      Common = std::move(Again);
    else if (join(Again.Definitions, "\n").str() !=
             join(Common->Definitions, "\n").str())
      return;
  }
  if (!Common)
    return;
  M.takeMacros(Scratch);
  for (const auto &[R, Own] : llvm::zip(Of.Instances, Instances)) {
    if (R.Refused)
      continue;
    Own.Definitions = std::exchange(Common->Definitions, {});
    Own.Callee = Common->Callee + templateArguments(M, R);
  }
}

} // namespace depragma::cuda
