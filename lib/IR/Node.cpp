//===- Node.cpp - Questions about nodes -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Facts/Expressions.h"
#include "depragma/IR/Module.h"

using namespace clang;

namespace depragma {

bool PrivateCopy::isPointee() const {
  return isSection() && typeOf(Variable)->isPointerType();
}

namespace ir {

const Node *Node::enclosingRegion() const {
  return !Parent || Parent->IsOutlined ? Parent : Parent->enclosingRegion();
}

template <class Entry>
static const Entry *findVariable(const std::vector<Entry> &All,
                                 const NamedDecl *D) {
  auto Found =
      llvm::find_if(All, [&](const Entry &Each) { return Each.Variable == D; });
  return Found == All.end() ? nullptr : &*Found;
}

const PrivateCopy *Node::findPrivate(const NamedDecl *D) const {
  return findVariable(Privates, D);
}

const Capture *Node::findCapture(const NamedDecl *D) const {
  return findVariable(Captures, D);
}

bool isRebound(const NamedDecl *Variable, const Node *Inside) {
  for (; Inside; Inside = Inside->Parent) {
    const PrivateCopy *Copy = Inside->findPrivate(Variable);
    if ((Copy && !Copy->InPlace) || Inside->findCapture(Variable))
      return true;
  }
  return false;
}

Access accessTo(const ValueDecl *Variable, const Node *Inside) {
  for (; Inside; Inside = Inside->Parent) {
    if (const PrivateCopy *Copy = Inside->findPrivate(Variable);
        Copy && !Copy->InPlace)
      return Copy->OnlySection && typeOf(Variable)->isArrayType()
                 ? Access::Decayed
                 : Copy->How;
    if (const Capture *Shared = Inside->findCapture(Variable))
      return Shared->How;
    if (Inside->IsOutlined)
      break;
  }
  return Access::Direct;
}

bool Module::isOnDevices(const NamedDecl *D) const {
  return OnDevices.contains(D) || isDeclaredAtUse(D);
}

bool Module::isDeclaredAtUse(const NamedDecl *D) const {
  const auto *Variable = dyn_cast_if_present<VarDecl>(D);
  if (!Variable || !Variable->hasGlobalStorage())
    return false;
  // An instantiation has the place of one of its template's declarations.
  return DeclaredAtUse.contains(D->getCanonicalDecl()) ||
         llvm::any_of(DeclaredAtUse, [&](const Decl *Pattern) {
           return Pattern->isTemplated() &&
                  llvm::any_of(Pattern->redecls(), [&](const Decl *Each) {
                    return Each->getLocation() == D->getLocation();
                  });
         });
}

bool Module::isThreadprivate(const NamedDecl *D) const {
  const auto *Variable = dyn_cast<VarDecl>(D);
  while (Variable && Variable->getInstantiatedFromStaticDataMember())
    Variable = Variable->getInstantiatedFromStaticDataMember();
  return Variable && (Variable->getTLSKind() != VarDecl::TLS_None ||
                      Threadprivate.contains(Variable->getCanonicalDecl()));
}

} // namespace ir

} // namespace depragma
