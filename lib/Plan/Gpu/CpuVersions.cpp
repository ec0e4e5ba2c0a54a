//===- CpuVersions.cpp - Which regions can do with only their kernels -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Planning.h"

using namespace clang;

namespace depragma::gpu {

/// Whether the kernels refer to a variable or a class's virtual functions that
/// the real compiler emits only for the code that uses them.
static bool needsHostCode(const DeviceCode &Code) {
  return !Code.Symbols.empty() ||
         llvm::any_of(llvm::make_first_range(Code.Addresses),
                      llvm::IsaPred<CXXRecordDecl>) ||
         llvm::any_of(Code.Globals, [](const auto &Each) {
           const auto *Variable = dyn_cast<VarDecl>(Each.first);
           return !Each.second.Definition && Variable &&
                  (Variable->isStaticLocal() ||
                   Variable->isStaticDataMember() ||
                   isa<VarTemplateSpecializationDecl>(Variable));
         });
}

/// Whether the program itself may ask for the CPU there. A worksharing loop
/// does, since a team of one thread never launches.
static bool asksForCpu(const ir::Node &Region) {
  if (const auto *Data = Region.get<ir::Map>())
    return Data->On.If || Data->On.Self ||
           Data->On.Is == ir::DeviceChoice::Kind::Ancestor;
  return !Region.IsOutlined || Region.get<ir::Fork>()->If;
}

/// Whether `D` is a function or a global that a compiler would call unused.
static bool isInternal(const NamedDecl *D) {
  const auto *Function = dyn_cast<FunctionDecl>(D);
  const bool IsPlain =
      Function ? !Function->getPrimaryTemplate() &&
                     Function->getFriendObjectKind() == Decl::FOK_None
               : isa<VarDecl>(D) && !isa<VarTemplateSpecializationDecl>(D);
  return IsPlain && D->getIdentifier() && !D->isExternallyVisible() &&
         D->getDeclContext()->getRedeclContext()->isFileContext();
}

static void findMentions(Launcher &Alone) {
  auto Add = [&](const NamedDecl *D) {
    D = cast<NamedDecl>(D->getCanonicalDecl());
    if (isInternal(D) && !llvm::is_contained(Alone.Mentions, D) &&
        !llvm::is_contained(Alone.Values,
                            HostValue{HostValue::Kind::Object, D}))
      Alone.Mentions.push_back(cast<ValueDecl>(D));
  };
  anyNode(Alone.Of->Body.Root, [&](const Stmt *S) {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
      Add(Ref->getDecl());
    else if (const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(S))
      llvm::for_each(Lookup->decls(), Add);
    return false;
  });
}

void dropCpuVersions(Program &Planned) {
  if (needsHostCode(Planned.Code))
    return;
  for (Launcher &Each : Planned.Launchers) {
    Each.IsAlone = Each.Verdict.IsKernel && !asksForCpu(*Each.Of) &&
                   llvm::none_of(Each.Instances, [](const Region &R) {
                     return bool(R.Refused);
                   });
    if (Each.IsAlone)
      findMentions(Each);
  }
}

} // namespace depragma::gpu
