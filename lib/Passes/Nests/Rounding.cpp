//===- Rounding.cpp - Whether the compiler will round a nest alike --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A nest has the user's operations, but a compiler may fuse a product with a
// sum, or work out a constant by other means than the processor's. It must do
// that in the nest exactly where it does in the user's loop.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

namespace depragma::nest {

/// Whether the nest writes two members of a struct, or two nearby elements.
static bool storesNeighbours(const Nest &Of) {
  const std::map<Access, bool> All = accessesIn(Of.Code);
  for (const auto &[A, IsWritten] : All)
    for (const auto &[B, IsAlso] : All)
      if (IsWritten && IsAlso && A != B &&
          Of.Arrays[A.Array].Object == Of.Arrays[B.Array].Object &&
          (A.Array != B.Array || (A.Index - B.Index).asConstant()))
        return true;
  return false;
}

static bool anyExpr(const Nest &Of,
                    llvm::function_ref<bool(const Expr &)> Test) {
  bool Result = false;
  forEachExpr(Of.Code, [&](const Expr &E, bool) { Result |= Test(E); });
  return Result;
}

static bool isPlace(const Expr &E) {
  return E.Is == Expr::Kind::Variable || E.Is == Expr::Kind::Load;
}

static bool converts(const Expr &E, bool ToInteger) {
  return E.Is == Expr::Kind::Cast && E.Type->isIntegerType() == ToInteger &&
         E.Operands[0]->Type->isIntegerType() != ToInteger;
}

static bool isTruncated(const Expr &E, const Holdings<bool> &Held) {
  return converts(E, /*ToInteger=*/true) || (isPlace(E) && Held.of(E)) ||
         llvm::any_of(E.Operands, [&](const ExprRef &Operand) {
           return isTruncated(*Operand, Held);
         });
}

/// Whether a floating-point number may become an integer and then one again.
static bool truncatesAndReturns(const Draft &D) {
  Holdings<bool> Held;
  Held.settle(D, [&](const Expr &E) {
    return E.Type->isIntegerType() && isTruncated(E, Held);
  });
  return anyExpr(D, [&](const Expr &E) {
    return converts(E, /*ToInteger=*/false) &&
           isTruncated(*E.Operands[0], Held);
  });
}

static bool isExtremum(const Expr &E) {
  return E.Is == Expr::Kind::Call && E.Text.starts_with("fm");
}

static bool mayBeMinusZero(const Expr &E, const Holdings<bool> &Held) {
  const auto May = [&](const ExprRef &Operand) {
    return mayBeMinusZero(*Operand, Held);
  };
  if (E.Type->isIntegerType() || E.Text.starts_with("fabs"))
    return false;
  if (E.Is == Expr::Kind::Constant)
    return E.Text.starts_with("-0");
  if (E.Is == Expr::Kind::Variable)
    return Held.of(E);
  if (E.Is == Expr::Kind::Cast)
    // A negative double may be too small for a float.
    return May(E.Operands[0]) || (E.Type != E.Operands[0]->Type &&
                                  E.Operands[0]->Type->isSpecificBuiltinType(
                                      clang::BuiltinType::Double));
  if (E.Text == "+")
    return llvm::all_of(E.Operands, May);
  if (E.Text == "-" && E.Operands.size() == 2)
    return May(E.Operands[0]);
  if (E.Text == "?")
    return llvm::any_of(llvm::drop_begin(E.Operands), May);
  return !(isExtremum(E) || E.Text.starts_with("sqrt")) ||
         llvm::any_of(E.Operands, May);
}

/// Whether `fmin` or `fmax` may get 0 and -0. The result then depends on the
/// order of the operands, which a compiler picks unless it knows just one.
static bool mayCompareZeros(const Draft &D, const Subject &From,
                            const Folding &Folds) {
  Holdings<bool> Held;
  for (const auto [Number, V] : llvm::enumerate(D.Variables))
    // A reduction starts from its operator's identity.
    if (!V.Value.empty() && (!V.IsReturned || !From.N.findPrivate(V.Value.Root)
                                                   ->Reduces.value_or(Reducer())
                                                   .Declared.empty()))
      Held.raise({.Is = Expr::Kind::Variable,
                  .Type = V.Type,
                  .Variable = static_cast<unsigned>(Number)},
                 true);
  const auto May = [&](const Expr &E) { return mayBeMinusZero(E, Held); };
  Held.settle(D, May);
  return anyExpr(D, [&](const Expr &E) {
    return isExtremum(E) && May(E) &&
           llvm::none_of(llvm::seq(2), [&](int Side) {
             return isLiteral(E.Operands[Side]) &&
                    (Folds.of(*E.Operands[Side]) != Known::AsZero ||
                     Folds.of(*E.Operands[1 - Side]) < Known::AsZero);
           });
  });
}

/// Whether Clang may know both factors of a product that it would fuse with the
/// sum `E`. With FMA it then rounds the product. Without, it fuses the two only
/// if it knows the other term too.
static bool mayFoldProduct(const Expr &E, const Folding &Folds, bool HasFma) {
  if (!E.Type->isRealFloatingType() || E.Operands.size() != 2 ||
      (E.Text != "+" && E.Text != "-"))
    return false;
  return llvm::any_of(llvm::seq(2), [&](int Side) {
    ExprRef Term = E.Operands[Side];
    while (Term->Is == Expr::Kind::Operator && Term->Operands.size() == 1)
      Term = Term->Operands[0];
    return Term->Text == "*" && !isLiteral(Term) &&
           llvm::all_of(Term->Operands,
                        [&](const ExprRef &Factor) {
                          return Folds.of(*Factor) == Known::AsAnything;
                        }) &&
           (HasFma || Folds.of(*E.Operands[1 - Side]) >= Known::AsZero);
  });
}

/// Whether a compiler may work out the call `E`, and get another result than
/// the library's.
static bool mayFoldCall(const Expr &E, const Folding &Folds) {
  return E.Is == Expr::Kind::Call && !isExactFunction(E.Text) &&
         Folds.of(E) >= Known::AsZero &&
         llvm::any_of(E.Operands, [&](const ExprRef &Argument) {
           return Folds.of(*Argument) == Known::AsAnything;
         });
}

std::string limitRounding(Draft &D, const Subject &From,
                          const Optimization &How) {
  const ParsedFile &File = From.file();
  if (D.HasFloats && How.ReordersFloats)
    return "the flags let the compiler reorder its arithmetic";
  const bool IsClang = From.isForClang();
  // Where it may vectorise a branch, GCC 12 turns `(double)(int)-0.5` into
  // -0.0.
  if (!IsClang && truncatesAndReturns(D))
    return "GCC could drop a conversion to an integer and back";
  const Folding Folds(D, From);
  if (mayCompareZeros(D, From, Folds))
    return "the compiler decides the sign of 'fmin' or 'fmax' of 0 and -0";
  if (anyExpr(D, [&](const Expr &E) { return mayFoldCall(E, Folds); }))
    return "the compiler may fold one of its calls of <math.h>";
  if (!D.Multiplies)
    return {};
  const clang::LangOptions &Language = File.AST.getLangOpts();
  const bool HasFma = File.PP.isMacroDefined("__FMA__") ||
                      File.PP.isMacroDefined("__FMA4__") ||
                      File.PP.isMacroDefined("__AVX512F__");
  // Clang's default is to fuse within an expression, as it is written.
  const bool FusesFreely =
      How.Contraction == "fast" || (How.Contraction != "off" && !IsClang &&
                                    (Language.GNUMode || Language.CPlusPlus));
  if (HasFma && (FusesFreely || (D.HasFoldedParts && How.Contraction != "off")))
    return "the compiler could fuse other multiplications and additions; "
           "-ffp-contract=off would allow it";
  if ((IsClang || From.isKept()) && !FusesFreely && How.Contraction != "off" &&
      anyExpr(D,
              [&](const Expr &E) { return mayFoldProduct(E, Folds, HasFma); }))
    return "Clang rounds a product of constants in its own way; "
           "-ffp-contract=off would allow it";
  // GCC 12.2 fuses a complex product even under -ffp-contract=off. It finds one
  // by the stores of its two parts.
  const bool MayBeComplex = !IsClang && storesNeighbours(D);
  if (HasFma && MayBeComplex)
    return "GCC could fuse its products as those of complex numbers";
  D.MayUseAvx512 = !(IsClang ? FusesFreely : MayBeComplex);
  return {};
}

} // namespace depragma::nest
