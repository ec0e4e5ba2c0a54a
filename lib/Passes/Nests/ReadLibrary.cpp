//===- ReadLibrary.cpp - What the reader knows of the standard library ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parse skips the bodies in system headers, so the functions of <math.h>,
// `std::min` and its kin, `std::vector`, `std::array` and `std::span` are known
// by name.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "clang/AST/DeclTemplate.h"

using namespace llvm;

namespace depragma::nest {

namespace {

struct MathFunction {
  StringRef Name;
  bool MaySetDomainError = false, MaySetRangeError = false;
  /// Whether a compiler that folds a call gets the library's very result.
  bool IsExact = false;
};

} // namespace

static constexpr MathFunction MathFunctions[] = {
    {"fabs", false, false, true},  {"floor", false, false, true},
    {"ceil", false, false, true},  {"trunc", false, false, true},
    {"round", false, false, true}, {"copysign", false, false, true},
    {"fmin", false, false, true},  {"fmax", false, false, true},
    {"sqrt", true, false, true},   {"exp", false, true},
    {"exp2", false, true},         {"expm1", false, true},
    {"sinh", false, true},         {"cosh", false, true},
    {"tanh", false, true},         {"erf", false, true},
    {"atan", false, true},         {"hypot", false, true},
    {"sin", true, false},          {"cos", true, false},
    {"asin", true, false}};

static const MathFunction *findMathFunction(StringRef Name) {
  const auto *Found = find_if(MathFunctions, [&](const MathFunction &Each) {
    return Name == Each.Name || Name == (Each.Name + "f").str();
  });
  return Found == std::end(MathFunctions) ? nullptr : Found;
}

bool isExactFunction(StringRef Name) { return findMathFunction(Name)->IsExact; }

/// The name of the library's own function that `E` calls, or nothing.
static StringRef libraryName(const clang::CallExpr *E, const ParsedFile &File) {
  const clang::FunctionDecl *Callee = E->getDirectCallee();
  if (!Callee || !Callee->getIdentifier() ||
      isa<clang::CXXMethodDecl>(Callee) || E->hasStoredFPFeatures())
    return {};
  const clang::FunctionDecl *Definition = Callee->getDefinition();
  if (Definition && !File.SM.isInSystemHeader(Definition->getLocation()))
    return {};
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  return Callee->getBuiltinID() != 0 ||
                 (Callee->isInStdNamespace() &&
                  File.SM.isInSystemHeader(Callee->getLocation()))
             ? Name
             : StringRef();
}

Value Reader::operand(const Value &V) {
  return V.Code->Is == Expr::Kind::Variable ? V : named(V, "operand");
}

std::optional<Value> Reader::mathematics(const clang::CallExpr *E) {
  const StringRef Name = libraryName(E, File);
  const MathFunction *Function =
      findMathFunction(Name == "abs" ? "fabs" : Name);
  if (!Function || E->getNumArgs() > 2 || !E->getType()->isRealFloatingType())
    return std::nullopt;
  const QualType T = number(E->getType());
  SetsDomainError |= Function->MaySetDomainError;
  SetsRangeError |= Function->MaySetRangeError;
  Expr Call{Expr::Kind::Call, T,
            (Function->Name + (T == AST.FloatTy ? "f" : "")).str()};
  D.HasFoldedParts |= all_of(E->arguments(), [&](const clang::Expr *Each) {
    return Each->isEvaluatable(AST);
  });
  const bool IsExtremum = Function->Name == "fmin" || Function->Name == "fmax";
  for (const clang::Expr *Argument : E->arguments()) {
    const Value Given = convert(value(Argument), T, /*IsWritten=*/true);
    // A literal stays in the call, since it fixes the order of the operands.
    Call.Operands.push_back(IsExtremum && !isLiteral(Given.Code)
                                ? operand(Given).Code
                                : Given.Code);
  }
  if (Function->Name == "fabs" || IsExtremum)
    return Value{make(Call)};
  // The call is a statement of its own, so that the others can be vectorised.
  if (Function->Name != "sqrt")
    return named({make(Call)}, Function->Name.str() + "_value");
  const ExprRef Root = named({Call.Operands[0]}, "root").Code;
  Call.Operands = {Root};
  Out->push_back({Stmt::Kind::Assign, Root, make(Call)});
  return Value{Root};
}

/// The specialisation of the standard library's `Name` that `T` is, or null.
static const clang::ClassTemplateSpecializationDecl *
asStandard(clang::QualType T, StringRef Name, const ParsedFile &File) {
  const auto *Class =
      dyn_cast_if_present<clang::ClassTemplateSpecializationDecl>(
          T->getAsCXXRecordDecl());
  return Class && Class->isInStdNamespace() && Class->getName() == Name &&
                 Class->isCompleteDefinition() &&
                 File.SM.isInSystemHeader(Class->getLocation()) &&
                 File.PP.isMacroDefined("__GLIBCXX__") &&
                 !File.PP.isMacroDefined("_GLIBCXX_ASSERTIONS")
             ? Class
             : nullptr;
}

/// The type of a `std::vector`'s elements. libstdc++'s holds pointers to its
/// beginning, its end and the end of its storage.
static clang::QualType vectorElement(clang::QualType T,
                                     const ParsedFile &File) {
  const auto *Vector = asStandard(T, "vector", File);
  if (!Vector ||
      File.AST.getTypeSize(T) != 3 * File.AST.getTypeSize(File.AST.VoidPtrTy) ||
      !asStandard(Vector->getTemplateArgs()[1].getAsType(), "allocator", File))
    return {};
  const clang::QualType Element = Vector->getTemplateArgs()[0].getAsType();
  return Element->isBooleanType() ? clang::QualType() : Element;
}

/// The member of a `std::span` that is its pointer, or else its size. One with
/// a fixed size has no bytes for that.
static const clang::FieldDecl *spanField(clang::QualType T, bool IsPointer,
                                         const ParsedFile &File) {
  const auto *Span = asStandard(T, "span", File);
  if (!Span || Span->getNumFields() != 2)
    return nullptr;
  const auto Found = find_if(Span->fields(), [&](const clang::FieldDecl *Each) {
    return Each->getType()->isPointerType() == IsPointer;
  });
  return Found == Span->field_end() ? nullptr : *Found;
}

Place Reader::partOfContainer(const Place &Container, QualType T,
                              QualType Stored, int64_t Offset,
                              StringRef Method) {
  Place Part = part(Container, T, Stored, Offset);
  if (From.isKept() && !Container.Lvalue.empty())
    Part.Lvalue = Container.Lvalue.in("@." + Method + "()");
  else if (From.isKept())
    fail("a kept copy would depend on the layout of " + quoted(T));
  return Part;
}

std::optional<Place> Reader::elementsOf(const Place &Container, QualType T) {
  if (T->isConstantArrayType() && !From.isKept())
    return firstElement(Container);
  if (const auto *Array = asStandard(T, "array", File);
      Array && (*Array->field_begin())->getType()->isArrayType()) {
    Place Elements = member(Container, *Array->field_begin());
    Elements.Name = Container.Name;
    return firstElement(Elements);
  }
  const QualType Element = vectorElement(T, File);
  const clang::FieldDecl *Start = spanField(T, /*IsPointer=*/true, File);
  if (Element.isNull() && !Start)
    return std::nullopt;
  const QualType Pointer =
      Start ? Start->getType() : AST.getPointerType(Element);
  return loadPointer(partOfContainer(Container, T, Pointer,
                                     Start ? offsetOf(Start) : 0, "data"),
                     Pointer);
}

Polynomial Reader::lengthOf(const Place &Container, QualType T) {
  if (const auto *Array = AST.getAsConstantArrayType(T))
    return Array->getSExtSize();
  if (const auto *Array = asStandard(T, "array", File); Array && !From.isKept())
    return Array->getTemplateArgs()[1].getAsIntegral().getExtValue();
  const auto Varies = [&] {
    fail("the size of '" + Container.Name + "' may differ by iteration");
    return 0;
  };
  if (const clang::FieldDecl *Size = spanField(T, /*IsPointer=*/false, File)) {
    if (Size->isZeroSize(AST) && !From.isKept())
      return asStandard(T, "span", File)
          ->getTemplateArgs()[1]
          .getAsIntegral()
          .getExtValue();
    const QualType Count = AST.getSizeType().getCanonicalType();
    Place Stored = partOfContainer(Container, T, Count, offsetOf(Size), "size");
    Stored.Name += "_size";
    const std::optional<Polynomial> Length = exactly(load(Stored, Count));
    return Length ? *Length : Varies();
  }
  const QualType Element = vectorElement(T, File);
  std::optional<SiteCode> Ends[2];
  for (const int Which : {0, 1})
    if (!Element.isNull() && !failed())
      Ends[Which] = readAtSite(
          part(Container, T, AST.VoidPtrTy, Which * sizeOf(AST.VoidPtrTy)),
          AST.VoidPtrTy);
  if (!Ends[0] || !Ends[1] || (From.isKept() && Container.Lvalue.empty()))
    return Varies();
  const SiteCode Size =
      From.isKept()
          ? Container.Lvalue.in("@.size()")
          : SiteCode{Ends[0]->Root, "dp_elements_between(" + Ends[0]->Pattern +
                                        ", " + Ends[1]->Pattern + ", " +
                                        std::to_string(sizeOf(Element)) + ")"};
  return exactly(input(Size, Container.Name + "_size", AST.LongLongTy))
      .value_or(0);
}

/// The container whose member function `E` calls, if it is one that is known.
static clang::QualType containerOf(const clang::CallExpr *E,
                                   const ParsedFile &File) {
  const auto *Method =
      dyn_cast_if_present<clang::CXXMethodDecl>(E->getDirectCallee());
  if (!Method)
    return {};
  const clang::QualType T = File.AST.getCanonicalTagType(Method->getParent());
  return asStandard(T, "array", File) || asStandard(T, "span", File) ||
                 !vectorElement(T, File).isNull()
             ? T
             : clang::QualType();
}

std::optional<Place> Reader::libraryPlace(const clang::CallExpr *E) {
  const QualType T = containerOf(E, File);
  const std::string Name = E->getDirectCallee()->getNameAsString();
  if (T.isNull() || (Name != "operator[]" && Name != "data"))
    return std::nullopt;
  std::optional<Place> First = elementsOf(objectOf(E), T);
  if (!First || Name == "data")
    return First;
  return advance(*First, E->getArg(E->getNumArgs() - 1));
}

std::optional<Value> Reader::libraryValue(const clang::CallExpr *E) {
  if (const QualType T = containerOf(E, File);
      !T.isNull() && E->getDirectCallee()->getNameAsString() == "size")
    return integer(number(E->getType()), lengthOf(objectOf(E), T));
  if (std::optional<Value> Result = mathematics(E))
    return Result;
  const StringRef Name = libraryName(E, File);
  if (!E->getType()->isArithmeticType())
    return std::nullopt;
  const auto Argument = [&](unsigned Index) {
    return operand(value(E->getArg(Index)));
  };
  const auto IfLess = [&](const Value &A, const Value &B, const Value &Then,
                          const Value &Else) {
    const Value Less = arithmetic(clang::BO_LT, AST.IntTy, A, B);
    return Value{
        operation(number(E->getType()), "?", {Less.Code, Then.Code, Else.Code}),
        chosen(Less, Then, Else)};
  };
  if (is_contained({"abs", "labs", "llabs"}, Name) &&
      E->getType()->isIntegerType()) {
    const Value A = Argument(0);
    const QualType T = A.Code->Type;
    return IfLess(A, zero(T), arithmetic(clang::BO_Sub, T, zero(T), A), A);
  }
  // GCC always multiplies for this power.
  if (is_contained({"pow", "powf"}, Name) && E->getNumArgs() == 2 &&
      !From.isKept() && !From.isForClang() &&
      isa<clang::IntegerLiteral, clang::FloatingLiteral>(
          E->getArg(1)->IgnoreParenImpCasts()) &&
      E->getDirectCallee()->getBuiltinID() != 0) {
    APFloat Power(0.0);
    if (E->getArg(1)->EvaluateAsFloat(Power, AST) && Power.isExactlyValue(2)) {
      const Value Base = Argument(0);
      return arithmetic(clang::BO_Mul, E->getType(), Base, Base);
    }
  }
  if (is_contained({"min", "max"}, Name) && E->getNumArgs() == 2 &&
      E->isGLValue()) {
    const Value A = Argument(0), B = Argument(1);
    return Name == "min" ? IfLess(B, A, B, A) : IfLess(A, B, B, A);
  }
  if (Name == "clamp" && E->getNumArgs() == 3) {
    const Value A = Argument(0), Low = Argument(1), High = Argument(2);
    return IfLess(A, Low, Low, IfLess(High, A, High, A));
  }
  return std::nullopt;
}

} // namespace depragma::nest
