//===- Constants.cpp - Constants and globals in a companion ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   static const double weights[2] = {1. / 4, 3. / 4};
//   -->   __device__ const double weights[2] = {0.25, 0.75};
//
//===----------------------------------------------------------------------===//

#include "Printer.h"
#include "depragma/Basic/Print.h"

using namespace clang;

namespace depragma::cuda {

static std::string floating(const llvm::APFloat &Value, StringRef Type) {
  std::string Sign = Value.isNegative() ? "-" : "";
  if (!Value.isFinite())
    return Sign + Type.str() + (Value.isNaN() ? "(NAN)" : "(INFINITY)");
  // The fewest digits that give the same value back.
  SmallString<32> Digits;
  for (unsigned Precision = 1; Precision <= 17; ++Precision) {
    Digits.clear();
    Value.toString(Digits, Precision, /*FormatMaxPadding=*/6);
    if (llvm::APFloat(Value.getSemantics(), Digits).bitwiseIsEqual(Value))
      break;
  }
  if (Digits.find_first_of(".E") == StringRef::npos)
    Digits += ".0";
  return StringRef(Digits).lower() + (Type == "float" ? "f" : "");
}

static std::string integer(const llvm::APSInt &Value, QualType T,
                           const ASTContext &AST) {
  if (T->isBooleanType())
    return Value.isZero() ? "false" : "true";
  unsigned Width = AST.getIntWidth(T);
  std::string Suffix = Width >= 32 && Value.isUnsigned() ? "u" : "";
  if (Width > 32)
    Suffix += T->isSpecificBuiltinType(BuiltinType::LongLong) ||
                      T->isSpecificBuiltinType(BuiltinType::ULongLong)
                  ? "ll"
                  : "l";
  if (Value.isSigned() && Value.isMinSignedValue() && Width >= 32)
    return "(" +
           toString(
               Value + llvm::APSInt(llvm::APInt(Value.getBitWidth(), 1), false),
               10) +
           Suffix + " - 1)";
  return toString(Value, 10) + Suffix;
}

std::string Module::stringPointer(const clang::StringLiteral *String) {
  QualType Character = AST.getBaseElementType(String->getType());
  std::string Plain = stringLiteral(String->getBytes());
  return arithmeticType(Character, AST) == Character
             ? Plain
             : "((" + type(AST.getPointerType(Character)) + ")" + Plain + ")";
}

std::string Module::value(const APValue &Value, QualType T) {
  use(T);
  if (Value.isInt())
    return integer(Value.getInt(), T, AST);
  if (isHalf(T))
    return "dp::half_with_bits(0x" +
           toString(Value.getFloat().bitcastToAPInt(), 16, false) + ")";
  if (const clang::StringLiteral *String = stringOf(Value))
    return "(" + mutableType(T) + ")" + stringLiteral(String->getBytes());
  if (Value.isFloat())
    return floating(Value.getFloat(),
                    type(T.getCanonicalType().getUnqualifiedType()));
  if (Value.isComplexFloat()) {
    QualType Real = T->castAs<ComplexType>()->getElementType();
    return mutableType(T) + "(" +
           value(APValue(Value.getComplexFloatReal()), Real) + ", " +
           value(APValue(Value.getComplexFloatImag()), Real) + ")";
  }
  if (Value.isLValue() && Value.isNullPointer())
    return "nullptr";
  std::optional<ConstantParts> Planned = partsOf(Value, T, AST);
  assert(Planned && "planning refuses other constants");
  std::vector<Text> Parts;
  if (Value.isUnion() && !Planned->empty())
    return "{." + localName(Value.getUnionField()) + " = " +
           value(*Planned->front().first, Planned->front().second) + "}";
  for (auto [Part, Type] : *Planned)
    Parts.emplace_back(value(*Part, Type));
  // The filler is written out unless it is zero.
  if (Value.isArray() && Value.hasArrayFiller()) {
    Text Filler = Parts.back();
    bool IsZero =
        Filler.str().find_first_of("123456789INt\"") == std::string::npos;
    Parts.resize(IsZero ? Parts.size() - 1 : Value.getArraySize(), Filler);
  }
  return "{" + Write.list(Parts, 40).str() + "}";
}

std::string Module::constant(const EnumConstantDecl *Enumerator) {
  const std::string &Name = globalName(Enumerator);
  std::string Declaration = type(Enumerator->getType(), Name);
  Scalars.try_emplace(Enumerator,
                      Write("constexpr $declaration = $value;", Declaration,
                            toString(Enumerator->getInitVal(), 10)));
  return Name;
}

std::string Module::integerConstant(const ValueDecl *Named) {
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Named))
    return constant(Enumerator);
  const auto *Variable = dyn_cast<VarDecl>(Named);
  const VarDecl *Definition = nullptr;
  QualType T = Named->getType().getCanonicalType();
  if (!Variable || !T->isIntegerType() || !isRepresentable(T) ||
      !Variable->getAnyInitializer(Definition) || !Definition->evaluateValue())
    return "";
  const std::string &Name = globalName(Variable);
  Scalars.try_emplace(Variable->getCanonicalDecl(),
                      Write("constexpr $declaration = $value;",
                            mutableType(T, Name),
                            value(*Definition->evaluateValue(), T)));
  return Name;
}

std::string Module::tableOf(const VarDecl *Definition) {
  const std::string &Name = globalName(Definition);
  if (!Reached.insert(Definition).second)
    return Name;
  use(Definition->getType());
  Text Value = Printer(*this).initialiser(Definition->getInit());
  Objects[Definition] =
      alignment(Definition) + Write("static __device__ $declaration = $value;",
                                    type(Definition->getType(), Name), Value);
  return Name;
}

std::string Module::global(const ValueDecl *Variable, bool NeedsAddress) {
  const auto &[Definition, Value, Bytes, OnHost] = Code.Globals.at(Variable);
  if (!OnHost.empty())
    return hostConstant(Variable);
  if (!Definition) {
    auto [Slot, IsNew] = Slots.try_emplace(Variable, globalName(Variable));
    QualType T = typeOf(cast<VarDecl>(Variable)->getMostRecentDecl());
    use(T);
    // It comes before the classes, whose members' initialisers may use it.
    if (IsNew)
      Scalars[Variable] =
          Write("static __device__ $declaration;",
                type(AST.getPointerType(T), globalName(Variable)));
    return "(*" + globalName(Variable) + ")";
  }
  if (!Value)
    return tableOf(Definition);
  QualType T = Definition->getType();
  const std::string &Name = globalName(Variable);
  if (!Bytes.empty()) {
    std::vector<Text> Numbers;
    Numbers.reserve(Bytes.size());
    for (uint8_t Each : Bytes)
      Numbers.emplace_back(std::to_string(Each));
    Text Line =
        Write("static __device__ const dp::cell<$type> $name = {{$bytes}};",
              mutableType(T), Name, Write.list(Numbers, 40));
    Objects[Variable] = alignment(Definition) + Line;
    return "(*(" + type(AST.getPointerType(T)) + ")" + Name + ".bytes)";
  }
  // nvcc's constants can be neither of a class nor made by such a cast.
  bool IsWrittenOut = isHalf(T) || stringOf(*Value);
  if (IsWrittenOut && !NeedsAddress)
    return "(" + value(*Value, T) + ")";
  bool IsScalar = !IsWrittenOut && T->isScalarType() && !T->isAnyComplexType();
  auto &Section = IsScalar ? Scalars : Objects;
  if (!Section.contains(Variable) || (IsScalar && NeedsAddress)) {
    Text Line = Write("$specifiers $declaration = $value;",
                      !IsScalar      ? "static __device__"
                      : NeedsAddress ? "static __device__ constexpr"
                                     : "constexpr",
                      IsScalar ? mutableType(T, Name) : type(T, Name),
                      value(*Value, T));
    Section[Variable] = alignment(Definition) + Line;
  }
  return Name;
}

std::string Module::lockFor(StringRef Critical) {
  std::string Name = ("dp_critical_" + Critical).str();
  const IdentifierInfo *Key = Cx.File.PP.getIdentifierInfo(Name);
  Objects.try_emplace(Key, Write("DP_PROGRAM_LOCK($name);", Name));
  return "*" + Name;
}

} // namespace depragma::cuda
