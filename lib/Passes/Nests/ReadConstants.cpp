//===- ReadConstants.cpp - Literals and constant expressions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"
#include "llvm/ADT/StringExtras.h"
#include <charconv>

using namespace llvm;

namespace depragma::nest {

Value Reader::literal(QualType T, const clang::APValue &Number) {
  std::string Text;
  std::optional<Form> Known;
  if (Number.isInt()) {
    const APSInt &Int = Number.getInt();
    if (Int.isRepresentableByInt64())
      Known = Form{Int.getExtValue()};
    Text = toString(Int, 10);
    if (T != AST.IntTy || Int.isMinSignedValue())
      Text =
          "(" + T.getAsString(AST.getPrintingPolicy()) + ")" +
          (Int.getSignificantBits() < 32 && Known
               ? Text
               : toString(APInt(Int.extend(65)).trunc(64), 10, false) + "ULL");
  } else if (Number.isFloat() && !Number.getFloat().isNaN()) {
    const APFloat &Real = Number.getFloat();
    const char *Suffix = T == AST.FloatTy ? "f" : "";
    std::array<char, 32> Digits{};
    Text.assign(Digits.begin(),
                T == AST.FloatTy ? std::to_chars(Digits.begin(), Digits.end(),
                                                 Real.convertToFloat())
                                       .ptr
                                 : std::to_chars(Digits.begin(), Digits.end(),
                                                 Real.convertToDouble())
                                       .ptr);
    if (Real.isInfinity())
      Text = (Twine(Real.isNegative() ? "-" : "") + "__builtin_inf" + Suffix +
              "()")
                 .str();
    else
      Text += (Text.find_first_of(".e") == std::string::npos ? ".0" : "") +
              std::string(Suffix);
  } else {
    fail("it has a constant that is no plain number");
  }
  return {make({Expr::Kind::Constant, T, Text}), Known};
}

Value Reader::zero(QualType T) {
  T = T == AST.IntTy ? T : number(T);
  return T->isIntegerType()
             ? integer(T, 0)
             : literal(T,
                       clang::APValue(APFloat(AST.getFloatTypeSemantics(T))));
}

Value Reader::integer(QualType T, const Polynomial &P) {
  if (const std::optional<int64_t> Constant = P.asConstant())
    return literal(T, clang::APValue(AST.MakeIntValue(*Constant, T)));
  // An unsigned 64-bit input is held as a signed one.
  const bool Wraps = T->isUnsignedIntegerType() && AST.getIntWidth(T) == 64;
  return {make({.Is = Expr::Kind::Integer, .Type = T, .Value = P}),
          Form{P, Wraps}};
}

/// Whether the constant `E` can be evaluated as the real compiler would, which
/// is not so for a call whose result depends on the compiler.
static bool isPortable(const clang::Expr *E) {
  return !anyNode(E, [](const clang::Stmt *S) {
    const auto *Call = dyn_cast<clang::CallExpr>(S);
    const clang::FunctionDecl *Callee =
        Call ? Call->getDirectCallee() : nullptr;
    if (!Call)
      return isa<clang::SourceLocExpr, clang::StmtExpr>(S);
    const auto *Method = dyn_cast_if_present<clang::CXXMethodDecl>(Callee);
    const StringRef Name = Method && Method->getParent()->isInStdNamespace()
                               ? Method->getParent()->getName()
                           : Callee && Callee->getIdentifier()
                               ? Callee->getName()
                               : "";
    return Name != "numeric_limits" && !Name.starts_with("__builtin_inf") &&
           !Name.starts_with("__builtin_huge_val");
  });
}

std::optional<Value> Reader::constant(const clang::Expr *E) {
  const QualType T = E->getType();
  const auto *Name = dyn_cast<clang::DeclRefExpr>(E);
  const auto *Variable =
      Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
  // Floating-point operators are left to the real compiler.
  if (!isa<clang::IntegerLiteral, clang::FloatingLiteral,
           clang::CharacterLiteral, clang::CXXBoolLiteralExpr,
           clang::UnaryExprOrTypeTraitExpr, clang::CallExpr>(E) &&
      !(Name && (!Variable ||
                 (T.isConstQualified() && !isa<clang::ParmVarDecl>(Variable)))))
    return std::nullopt;
  clang::Expr::EvalResult Result;
  if (!T->isArithmeticType() || T->isEnumeralType() || !isPortable(E) ||
      (Variable &&
       (Variable->isWeak() ||
        (Variable->getInit() && !isPortable(Variable->getInit())))) ||
      !E->EvaluateAsRValue(Result, AST) || Result.HasSideEffects ||
      Result.HasUndefinedBehavior)
    return std::nullopt;
  if (From.isKept() && (Name || isa<clang::UnaryExprOrTypeTraitExpr>(E))) {
    // Its value may come from other declarations, so it is left as a name.
    if (Variable)
      return std::nullopt;
    fail("another build may give " + describe(E) + " another value");
  }
  return literal(number(T), Result.Val);
}

} // namespace depragma::nest
