//===- DeclareReduction.cpp - Code for `declare reduction` ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   declare reduction(top : T : omp_out = best(omp_out, omp_in))
//   -->   C: the functions top_reduction_combine and top_reduction_initialise
//         C++: the class top_reduction, which the runtime's templates take
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Frontend/PragmaState.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace depragma::host {

/// `E`, with `(*name)` for each of `Pointers`.
static std::string spell(const Context &Cx, const Expression &E,
                         ArrayRef<StringRef> Pointers = {}) {
  TokenLog::Replacements Replace;
  for (const Token &Tok : E.Tokens)
    if (Tok.is(tok::identifier) &&
        llvm::is_contained(Pointers, Tok.getIdentifierInfo()->getName()))
      Replace[Tok.getLocation()] =
          dereferenced(Tok.getIdentifierInfo()->getName());
  // To the user they are variables, and here they are references.
  for (ArrayRef<Token> Rest = E.Tokens; Rest.size() >= 4;
       Rest = Rest.drop_front())
    if (Rest[0].is(tok::kw_decltype) && Rest[2].is(tok::identifier) &&
        Rest[2].getIdentifierInfo()->getName().starts_with("omp_") &&
        Rest[3].is(tok::r_paren))
      for (const Token &Tok : Rest.take_front(4))
        Replace[Tok.getLocation()] =
            Tok.is(tok::kw_decltype) ? "dp_reduced" : "";
  return Cx.File.Log.spell(E, Replace);
}

/// What follows `omp_priv` and any `=` in an initialiser that declares it.
static Expression initialValue(const Expression &Initializer) {
  Expression Value = Initializer;
  const int Skipped = Value.Tokens[1].is(tok::equal) ? 2 : 1;
  Value.Before = Value.Tokens[Skipped - 1].getLocation();
  Value.Tokens.erase(Value.Tokens.begin(), Value.Tokens.begin() + Skipped);
  return Value;
}

static Text functionsFor(const Context &Cx, const Node &N,
                         const DeclaredReduction &R) {
  const Text Pragmas =
      N.Outline.Function.empty()
          ? Text()
          : blockPragmas(Cx.File, N.Outline.Function, N.DirectiveText.Begin);
  const Expression *Initializer = R.Initializer;
  std::string Type = spell(Cx, *R.TypeText);
  if (R.TypeText->Tokens.back().isOneOf(tok::star, tok::r_paren))
    Type = "__typeof__(" + Type + ")";
  Text Code = Cx.Write(R"(
    DP_UNUSED static void $combine(void *dp_out, void *dp_in) {
      $pragmas
      DP_UNUSED $type *omp_out = dp_out, *omp_in = dp_in;
      $combiner;
    })",
                       Cx.Free.get(Cx.nameOf(R) + "_combine"), Pragmas, Type,
                       spell(Cx, *R.Combiner, {"omp_out", "omp_in"}));
  // The copies are zeroed where they are made. The type may be incomplete here.
  if (!Initializer)
    return Code;
  const Text Initialise =
      R.DeclaresCopy
          ? Cx.Write(
                R"(
      $type dp_initial = $value;
      __builtin_memcpy(omp_priv, &dp_initial, sizeof dp_initial);)",
                Type,
                spell(Cx, initialValue(*Initializer), {"omp_priv", "omp_orig"}))
          : Text(spell(Cx, *Initializer, {"omp_priv", "omp_orig"}) + ";");
  return Code.addLine(Cx.Write(R"(
    DP_UNUSED static void $initialise($type *omp_priv, DP_UNUSED $type *omp_orig) {
      $pragmas
      $initialiser
    })",
                               Cx.Free.get(Cx.nameOf(R) + "_initialise"), Type,
                               Pragmas, Initialise));
}

static bool holdsAddress(QualType T) {
  const Type *Element = T->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  if (!Class)
    return Element->isPointerType() || Element->isReferenceType();
  auto Holds = [](const auto &Part) { return holdsAddress(Part.getType()); };
  return llvm::any_of(Class->bases(), Holds) ||
         llvm::any_of(llvm::make_pointee_range(Class->fields()), Holds);
}

bool isBuiltInPlace(const DeclaredReduction &R) {
  const Expression *Initializer = R.Initializer;
  if (Initializer && llvm::count_if(Initializer->Tokens, [](const Token &Tok) {
                       return Tok.is(tok::identifier) &&
                              Tok.getIdentifierInfo()->isStr("omp_priv");
                     }) > R.DeclaresCopy)
    return true;
  // Its constructor may point it into itself, and its copies would not follow.
  const CXXRecordDecl *Class = R.Type->getAsCXXRecordDecl();
  if (R.Type->isDependentType() || !Class || !Class->hasDefinition())
    return R.Type->isDependentType();
  return (Class->isTriviallyCopyable() &&
          !Class->hasTrivialDefaultConstructor() && holdsAddress(R.Type)) ||
         (!Class->hasSimpleCopyConstructor() &&
          !Class->hasSimpleMoveConstructor() &&
          llvm::none_of(Class->ctors(), [](const CXXConstructorDecl *Each) {
            return Each->isCopyOrMoveConstructor() && !Each->isDeleted() &&
                   Each->getAccess() == AS_public;
          }));
}

static Text initialiserFor(const Context &Cx, const DeclaredReduction &R) {
  const Expression *Initializer = R.Initializer;
  const bool Declares = R.DeclaresCopy;
  if (!isBuiltInPlace(R))
    return Cx.Write(
        R"(
      DP_UNUSED static dp_reduced dp_reduced_initial(DP_UNUSED dp_reduced &omp_orig) {
        dp_reduced $declaration;
        $statement
        return omp_priv;
      })",
        Declares ? spell(Cx, *Initializer) : "omp_priv = dp_reduced()",
        Initializer && !Declares ? spell(Cx, *Initializer) + ";" : "");
  std::string Arguments = "()";
  if (Declares) {
    const Expression Value = initialValue(*Initializer);
    Arguments = spell(Cx, Value);
    if (Initializer->Tokens[1].is(tok::equal) &&
        Value.Tokens.front().isNot(tok::l_brace))
      Arguments = "(" + Arguments + ")";
  }
  return Cx.Write(
      R"(
    DP_UNUSED static void dp_reduced_build(dp_reduced &omp_priv, DP_UNUSED dp_reduced &omp_orig) {
      DP_NEW_AT(omp_priv) dp_reduced$arguments;
      $statement
    })",
      Arguments, Initializer && !Declares ? spell(Cx, *Initializer) + ";" : "");
}

/// All its names start with `dp_`, or they could hide those that the user's
/// expressions mean.
static Text classFor(const Context &Cx, const DeclaredReduction &R) {
  Text Class = Cx.Write(R"(
    struct $name {
      using dp_reduced DP_UNUSED = $type;
      DP_UNUSED static void dp_reduced_combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
        $combiner;
      }
      $initialiser
    };)",
                        Cx.nameOf(R), spell(Cx, *R.TypeText),
                        spell(Cx, *R.Combiner), initialiserFor(Cx, R));
  // Another file may have a different class of the same name.
  return R.Marker->getDeclContext()->getRedeclContext()->isFileContext()
             ? "namespace {\n" + Class + "\n} // namespace"
             : Class;
}

Text lowerDeclaredReductions(const Context &Cx, const Node &N) {
  Text Result = comment(N.Spelling);
  for (const DeclaredReduction *R : N.get<ir::DeclareReduction>()->Reductions)
    Result.addLine(Cx.isCxx() ? classFor(Cx, *R) : functionsFor(Cx, N, *R));
  return Result;
}

} // namespace depragma::host
