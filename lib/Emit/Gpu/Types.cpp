//===- Types.cpp - C's and C++'s types in CUDA ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   double _Complex z; enum colour c; double (*a)[n];
//   -->   dp::complex<double> z; int c; dp::rows<double *> a;
//
//===----------------------------------------------------------------------===//

#include "Module.h"

using namespace clang;

namespace depragma::cuda {

static std::string qualifiers(Qualifiers Of) {
  return spaced(
      spaced(Of.hasConst() ? "const" : "", Of.hasVolatile() ? "volatile" : ""),
      Of.hasRestrict() ? "__restrict__" : "");
}

/// A template's member types and the library's internal names are less readable
/// than the types that they stand for.
static bool isWorthKeeping(const TypedefNameDecl *Typedef) {
  QualType T = Typedef->getUnderlyingType();
  return Typedef->getDeclContext()->getRedeclContext()->isFileContext() &&
         !Typedef->getName().starts_with("_") && !T->isArrayType() &&
         !T->isFunctionType() && !T->isVoidType();
}

std::string Module::alias(const TypedefNameDecl *Typedef) {
  Typedef = Typedef->getCanonicalDecl();
  QualType T = Typedef->getUnderlyingType();
  const RecordDecl *Record = T->getAsRecordDecl();
  if (Record && !T.hasQualifiers() &&
      (Record->getTypedefNameForAnonDecl() == Typedef ||
       Record->getIdentifier() == Typedef->getIdentifier()))
    return recordName(Record);
  if (!Aliases.contains(Typedef)) {
    std::string Meaning = type(T);
    Aliases[Typedef] =
        Write("using $name = $type;", globalName(Typedef), Meaning);
  }
  return globalName(Typedef);
}

std::string Module::leafType(QualType T) {
  if (const RecordDecl *Record = T->getAsRecordDecl()) {
    // In C a variable may have a tag's name, and in C++ it would hide the tag.
    bool IsTagged = !Cx.isCxx() && Record->getIdentifier();
    return (!IsTagged           ? ""
            : Record->isUnion() ? "union "
                                : "struct ") +
           recordName(Record);
  }
  if (QualType Integer = arithmeticType(T, AST); Integer != T)
    return type(Integer);
  if (const auto *Complex = T->getAs<ComplexType>())
    return "dp::complex<" + type(Complex->getElementType()) + ">";
  if (isHalf(T))
    return "dp::half";
  if (T->isNullPtrType())
    return "decltype(nullptr)";
  if (T->isBooleanType())
    return "bool";

  return T->isSpecificBuiltinType(BuiltinType::UInt)
             ? "unsigned"
             : T.getCanonicalType().getUnqualifiedType().getAsString(
                   AST.getPrintingPolicy());
}

std::string Module::type(QualType T, StringRef Declarator) {
  assert(isRepresentable(T) && "planning refuses other types");
  if (T->isVariablyModifiedType()) {
    QualType Fixed = fixedPart(T, AST);
    assert(!Fixed->isVariablyModifiedType());
    std::string Name = type(AST.getPointerType(Fixed));
    for (size_t Rows = dimensions(T, AST).size() - T->isArrayType(); Rows > 0;
         --Rows)
      Name.insert(0, "dp::rows<").append(">");
    return Name + (Name.back() == '*' || Declarator.empty() ? "" : " ") +
           Declarator.str();
  }
  const Type *Node = T.getTypePtr();
  std::string Qualifiers = qualifiers(T.getLocalQualifiers());
  if (std::string Name = genericName(Node); !Name.empty())
    return spaced(spaced(Qualifiers, Name), Declarator);
  if (const auto *Typedef = dyn_cast<TypedefType>(Node);
      Typedef && isWorthKeeping(Typedef->getDecl()))
    return spaced(spaced(Qualifiers, alias(Typedef->getDecl())), Declarator);
  if (QualType Plainer = T.getSingleStepDesugaredType(AST); Plainer != T)
    return type(Plainer, Declarator);
  if (T->isPointerType())
    return type(T->isFunctionPointerType() ? AST.VoidTy : T->getPointeeType(),
                "*" + spaced(Qualifiers, Declarator));
  if (T->isReferenceType())
    return type(T.getNonReferenceType(),
                (T->isLValueReferenceType() ? "&" : "&&") + Declarator.str());
  if (const ArrayType *Array = AST.getAsArrayType(T)) {
    const auto *Sized = dyn_cast<ConstantArrayType>(Array);
    bool Binds = Declarator.starts_with("*") || Declarator.starts_with("&");
    use(Array->getElementType());
    return type(Array->getElementType(),
                (Binds ? "(" + Declarator + ")" : Twine(Declarator)).str() +
                    "[" + (Sized ? std::to_string(Sized->getZExtSize()) : "") +
                    "]");
  }
  return spaced(spaced(Qualifiers, leafType(T)), Declarator);
}

std::string Module::mutableType(QualType T, StringRef Declarator) {
  Qualifiers Dropped;
  use(T);
  return type(AST.getUnqualifiedArrayType(T, Dropped), Declarator);
}

std::string Module::alignment(const ValueDecl *Variable) {
  unsigned Bytes = extraAlignment(Variable);
  return Bytes ? "alignas(" + std::to_string(Bytes) + ") " : "";
}

void Module::use(QualType T) {
  T = T.getNonReferenceType();
  if (T->isPointerType())
    T = T->getPointeeType();
  if (const RecordDecl *Record = AST.getBaseElementType(T)->getAsRecordDecl())
    define(Record);
}

} // namespace depragma::cuda
