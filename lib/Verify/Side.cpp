//===- Side.cpp - Keys that two parses agree on ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What has a name of its own in a namespace or a class is known by that name,
// as a linker knows it. A local is known by the input's token that declares
// it, and so is whatever C lets Prepare move to file scope. A type is known by
// its structure.
//
//===----------------------------------------------------------------------===//

#include "Side.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using llvm::hash_combine;

namespace depragma::verifier {

SourceLocation pairingToken(const NamedDecl *D) {
  const auto *Tag = dyn_cast<TagDecl>(D);
  return Tag && Tag->getBraceRange().isValid() ? Tag->getBraceRange().getBegin()
                                               : D->getLocation();
}

SourceLocation declaredAt(const NamedDecl *D) {
  // An instantiation has the parameters of its function's first declaration.
  if (const auto *Function = dyn_cast<FunctionDecl>(D->getDeclContext());
      Function && isa<ParmVarDecl>(D))
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern())
      for (const ParmVarDecl *Each : Pattern->parameters())
        if (Each->getDeclName() == D->getDeclName())
          return Each->getLocation();
  return D->getCanonicalDecl()->getLocation();
}

/// The arguments of `D` itself, if it is a specialisation.
static ArrayRef<TemplateArgument> ownArguments(const Decl *D) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D))
    return Class->getTemplateArgs().asArray();
  if (const auto *Variable = dyn_cast<VarTemplateSpecializationDecl>(D))
    return Variable->getTemplateArgs().asArray();
  const auto *Function = dyn_cast<FunctionDecl>(D);
  return Function && Function->getTemplateSpecializationArgs()
             ? Function->getTemplateSpecializationArgs()->asArray()
             : ArrayRef<TemplateArgument>();
}

static Key qualifierKey(QualType T) {
  return T.getQualifiers().getAsOpaqueValue();
}

const Token *Side::firstSource(const NamedDecl *D) const {
  const Token *First = nullptr;
  for (const Decl *Each : D->redecls())
    if (const Token *From = source(pairingToken(cast<NamedDecl>(Each)));
        From && (!First || From->getLocation() < First->getLocation()))
      First = From;
  return First;
}

Key Side::key(const NamedDecl *D) {
  if (const auto Found = Keys.find(D); Found != Keys.end())
    return Found->second;
  const Key Result = computeKey(D);
  return Keys[D] = Result;
}

Key Side::computeKey(const NamedDecl *D) {
  const bool IsCxx = Main.isCxx();
  const DeclContext *Parent = D->getDeclContext()->getRedeclContext();
  const auto *Function = dyn_cast<FunctionDecl>(D);
  const bool IsLinked =
      isa<FunctionDecl, VarDecl>(D) &&
      (D->isLocalExternDecl() || D->hasExternalFormalLinkage());
  const bool IsLocal = !D->isLocalExternDecl() &&
                       (Parent->isFunctionOrMethod() || isa<ParmVarDecl>(D));
  const bool GoesByToken = IsCxx ? IsLocal || !D->getDeclName() : !IsLinked;

  Key Result = key(ownArguments(D));
  if (IsCxx && Function && !Function->isExternC())
    Result = hash_combine(Result, key(Function->getType()));
  if (IsCxx && IsLocal)
    Result = hash_combine(Result, instantiation(Parent));
  else if (const auto *Owner = dyn_cast<NamedDecl>(Parent);
           IsCxx && Owner && !D->isLocalExternDecl() &&
           !(Function && Function->isExternC()))
    Result = hash_combine(Result, key(Owner));

  if (GoesByToken && !isa<NamespaceDecl>(D)) {
    if (const Token *From = firstSource(D))
      return hash_combine(Result, From);
    if (IsLocal || !D->getDeclName()) {
      const SourceManager &SM = Main.SM;
      const SourceLocation Where = SM.getExpansionLoc(D->getLocation());
      if (Where.isValid())
        Result = hash_combine(Result, SM.getFileOffset(Where),
                              llvm::sys::path::filename(SM.getFilename(Where)));
    }
  }
  const DeclarationName Name = D->getDeclName();
  if (!D->getIdentifier())
    return hash_combine(Result, Name.getNameKind(),
                        Name.getCXXOverloadedOperator());
  // Prepare may have renamed it.
  const Token *Written = source(D->getLocation());
  return hash_combine(Result, isa<TagDecl>(D),
                      Written && Written->is(tok::identifier) &&
                              !D->isImplicit()
                          ? Written->getIdentifierInfo()->getName()
                          : D->getName());
}

Key Side::instantiation(const DeclContext *Context) {
  if (!Context || Context->isFileContext())
    return 0;
  if (const auto Found = Instantiations.find(Context);
      Found != Instantiations.end())
    return Found->second;
  Key Result = instantiation(Context->getLexicalParent());
  if (!Result)
    Result = instantiation(Context->getParent());
  // A lambda that is not generic adds nothing, so outlining changes no key.
  if (const auto Arguments = ownArguments(cast<Decl>(Context));
      !Arguments.empty())
    Result = hash_combine(Result, key(Arguments));
  return Instantiations[Context] = Result;
}

Key Side::key(ArrayRef<TemplateArgument> Arguments) {
  Key Result = 0;
  for (const TemplateArgument &Each : Arguments)
    Result = hash_combine(Result, key(Each));
  return Result;
}

Key Side::key(const TemplateArgument &Argument) {
  switch (Argument.getKind()) {
  case TemplateArgument::Type:
    return key(Argument.getAsType());
  case TemplateArgument::Declaration:
    return key(Argument.getAsDecl());
  case TemplateArgument::Integral:
    return llvm::hash_value(Argument.getAsIntegral());
  case TemplateArgument::StructuralValue:
    return llvm::hash_value(Argument.getAsStructuralValue().getAsString(
        Main.AST, Argument.getStructuralValueType().getCanonicalType()));
  case TemplateArgument::Pack:
    return key(Argument.pack_elements());
  case TemplateArgument::Template:
    if (const TemplateDecl *D = Argument.getAsTemplate().getAsTemplateDecl();
        D && !isa<TemplateTemplateParmDecl>(D))
      return key(D);
    [[fallthrough]];
  default:
    return Argument.getKind();
  }
}

Key Side::key(QualType T) {
  T = T.getCanonicalType();
  const Type *Plain = T.getTypePtr();
  auto Found = Keys.find(Plain);
  if (Found == Keys.end()) {
    const Key Computed = computeKey(Plain);
    Found = Keys.try_emplace(Plain, Computed).first;
  }
  return hash_combine(Found->second, qualifierKey(T));
}

Key Side::computeKey(const Type *T) {
  // What depends on a template's parameters is compared in each instantiation.
  if (T->isDependentType())
    return 0;
  const Type::TypeClass Class = T->getTypeClass();
  if (const auto *Builtin = dyn_cast<BuiltinType>(T))
    return hash_combine(Class, Builtin->getKind());
  if (const auto *Tag = dyn_cast<TagType>(T))
    return key(Tag->getDecl());
  if (const auto *Array = dyn_cast<ConstantArrayType>(T))
    return hash_combine(Class, key(Array->getElementType()),
                        Array->getZExtSize());
  if (const auto *Array = dyn_cast<ArrayType>(T))
    return hash_combine(Class, key(Array->getElementType()));
  if (const auto *Vector = dyn_cast<VectorType>(T))
    return hash_combine(Class, key(Vector->getElementType()),
                        Vector->getNumElements());
  if (const auto *Complex = dyn_cast<ComplexType>(T))
    return hash_combine(Class, key(Complex->getElementType()));
  if (const auto *Atomic = dyn_cast<AtomicType>(T))
    return hash_combine(Class, key(Atomic->getValueType()));
  if (const auto *Integer = dyn_cast<BitIntType>(T))
    return hash_combine(Class, Integer->getNumBits(), Integer->isSigned());
  if (const auto *Member = dyn_cast<MemberPointerType>(T))
    return hash_combine(Class, key(Member->getPointeeType()),
                        key(Member->getMostRecentCXXRecordDecl()));
  if (const auto *Function = dyn_cast<FunctionType>(T)) {
    Key Result = hash_combine(Class, key(Function->getReturnType()));
    const auto *Prototype = dyn_cast<FunctionProtoType>(T);
    if (!Prototype)
      return Result;
    for (QualType Parameter : Prototype->param_types())
      Result = hash_combine(Result, key(Parameter));
    return hash_combine(Result, Prototype->isVariadic(),
                        Prototype->getMethodQuals().getAsOpaqueValue(),
                        Prototype->getRefQualifier());
  }
  const QualType Pointee = T->getPointeeType();
  return hash_combine(Class, Pointee.isNull() ? 0 : key(Pointee));
}

} // namespace depragma::verifier
