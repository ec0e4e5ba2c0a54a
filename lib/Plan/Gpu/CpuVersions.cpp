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

/// The function or global that `S` names, if the compiler would warn of one
/// that is unused, and its name alone can stand for it.
static const ValueDecl *internalAt(const Stmt *S) {
  const ValueDecl *Named = nullptr;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    Named = Ref->hadMultipleCandidates() ? nullptr : Ref->getDecl();
  else if (const auto *Lookup = dyn_cast<UnresolvedLookupExpr>(S);
           Lookup && Lookup->getNumDecls() == 1)
    Named = dyn_cast<ValueDecl>(*Lookup->decls_begin());
  if (!isa_and_present<FunctionDecl, VarDecl>(Named) || !Named->getIdentifier())
    return nullptr;
  const DeclContext *Home = Named->getDeclContext()->getRedeclContext();
  const DeclContext::lookup_result Found = Home->lookup(Named->getDeclName());
  return Home->isFileContext() && !Named->isExternallyVisible() &&
                 Found.isSingleResult() && isa<ValueDecl>(Found.front())
             ? cast<ValueDecl>(Named->getCanonicalDecl())
             : nullptr;
}

void dropCpuVersions(Program &Planned) {
  if (needsHostCode(Planned.Code))
    return;
  for (Launcher &Each : Planned.Launchers) {
    Each.IsAlone = Each.Verdict.IsKernel && !asksForCpu(*Each.Of) &&
                   llvm::none_of(Each.Instances, [](const Region &R) {
                     return bool(R.Refused);
                   });
    if (!Each.IsAlone)
      continue;
    anyNode(Each.Of->Body.Root, [&](const Stmt *S) {
      if (const ValueDecl *Named = internalAt(S);
          Named && !llvm::is_contained(Each.Mentions, Named) &&
          !llvm::is_contained(Each.Values,
                              HostValue{HostValue::Kind::Object, Named}))
        Each.Mentions.push_back(Named);
      return false;
    });
  }
}

} // namespace depragma::gpu
