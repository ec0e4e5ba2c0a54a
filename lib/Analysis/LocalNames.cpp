//===- LocalNames.cpp - Block-scope names that a region needs -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A typedef, function or extern can simply be declared again. A struct, union
// or enum must move to file scope: declared twice it would be two types, and
// the compiler would assume that their objects do not alias.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"

using namespace clang;

namespace depragma {

/// Has the local tags in `T` moved, but for those declared in `Region`.
static void needType(Analysis &A, QualType T, const Construct *Region) {
  T = T.getCanonicalType();
  if (const TagDecl *Tag = T->getAsTagDecl()) {
    if (isLocal(Tag) && !(Region && A.isDeclaredWithin(Tag, *Region)))
      A.InTheWay.Locals.insert(Tag);
  } else if (const auto *Function = T->getAs<FunctionType>()) {
    needType(A, Function->getReturnType(), Region);
    if (const auto *Prototype = dyn_cast<FunctionProtoType>(Function))
      for (QualType Parameter : Prototype->param_types())
        needType(A, Parameter, Region);
  } else if (const auto *Atomic = T->getAs<AtomicType>()) {
    needType(A, Atomic->getValueType(), Region);
  } else if (T->isPointerType() || T->isArrayType()) {
    needType(A,
             T->isPointerType() ? T->getPointeeType()
                                : A.File.AST.getBaseElementType(T),
             Region);
  }
}

static void needName(Analysis &A, Plan &P, const NamedDecl *D) {
  const auto *Typedef = dyn_cast<TypedefNameDecl>(D);
  if (A.File.isCxx() &&
      !(Typedef && Typedef->getUnderlyingType()->isVariablyModifiedType()))
    return;
  if (isa<TagDecl, EnumConstantDecl>(D))
    A.InTheWay.Locals.insert(D);
  if (!Typedef && !isa<FunctionDecl>(D) && !D->isLocalExternDecl())
    return;
  if (!A.File.isCxx())
    needType(A,
             Typedef ? Typedef->getUnderlyingType()
                     : cast<ValueDecl>(D)->getType(),
             P.Of);
  if (!llvm::is_contained(P.Redeclared, D))
    P.Redeclared.push_back(D);
}

void planLocalNames(Analysis &A, Plan &P) {
  const Construct &C = *P.Of;
  if (C.isOutlined())
    for (const Use &U : P.Shared)
      if (isLocal(U.Decl) && !P.findCapture(U.Decl) &&
          (!U.Outlined ||
           (isa<TypedefNameDecl>(U.Decl) && cast<TypedefNameDecl>(U.Decl)
                                                ->getUnderlyingType()
                                                ->isVariablyModifiedType())))
        needName(A, P, U.Decl);
  const Construct *Region = C.isOutlined() ? &C : C.enclosingRegion();
  if (A.File.isCxx() || !Region)
    return;
  for (const Capture &Shared : P.Captures)
    needType(A, Shared.Variable->getType(), Region);
  for (const PrivateCopy &Copy : P.Privates)
    needType(A, Copy.Variable->getType(), Region);
  for (const PrivateCopy &Partial : P.Partials)
    needType(A, Partial.Variable->getType(), Region);
  if (!C.isOutlined())
    return;
  P.Function = A.Finder.function(C.Function);
  for (const ValueDecl *Variable : P.Broadcast)
    if (isLocal(Variable) && Variable->isLocalExternDecl())
      needName(A, P, Variable);
    else if (isLocal(Variable))
      A.InTheWay.Locals.insert(Variable);
}

void planLocalNames(Analysis &A, const DeclaredReduction &R) {
  const Construct &C = *R.Declaration;
  if (A.File.isCxx() || !C.Function)
    return;
  A.Result[C].Function = A.Finder.function(C.Function);
  CodeUses Inside = collectAllUses(R.Marker);
  for (const Use &U : Inside.Uses) {
    if (!isLocal(U.Decl) || Inside.Declared.contains(U.Decl))
      continue;
    if (isa<TypeDecl, EnumConstantDecl>(U.Decl))
      A.InTheWay.Locals.insert(U.Decl);
    else
      A.File.Report.error(U.Location,
                          "a reduction cannot use " + quoted(U.Decl) +
                              ", which is declared in this function");
  }
}

} // namespace depragma
