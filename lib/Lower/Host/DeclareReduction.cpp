//===- DeclareReduction.cpp - Code for `declare reduction` ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   declare reduction(top : T : omp_out = best(omp_out, omp_in))
//   -->   C: the functions top_reduction_combine and top_reduction_initialise
//         C++: the class top_reduction, which the runtime's templates take
//
//===----------------------------------------------------------------------===//

#include "Host.h"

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
            Tok.is(tok::kw_decltype) ? Cx.Free.get("dp_reduced") : "";
  return Cx.File.Log.spell(E, Replace);
}

static Text functionsFor(const Context &Cx, const DeclaredReduction &R) {
  const Directive &D = *R.Declaration->Dir;
  const Clause *Initializer = D.find(ClauseKind::Initializer);
  std::string Type = spell(Cx, *R.TypeText);
  if (R.TypeText->Tokens.back().isOneOf(tok::star, tok::r_paren))
    Type = "__typeof__(" + Type + ")";
  Text Initialise = "__builtin_memset(omp_priv, 0, sizeof *omp_priv);";
  if (declaresPrivateCopy(D))
    Initialise = Cx.Write(R"(
      $type *dp_copy = omp_priv;
      {
        $type $initializer;
        *dp_copy = omp_priv;
      })",
                          Type, spell(Cx, Initializer->Value, {"omp_orig"}));
  else if (Initializer)
    Initialise = spell(Cx, Initializer->Value, {"omp_priv", "omp_orig"}) + ";";
  return Cx.Write(R"(
    DP_UNUSED static void $combine(void *dp_out, void *dp_in) {
      DP_UNUSED $type *omp_out = dp_out, *omp_in = dp_in;
      $combiner;
    }
    DP_UNUSED static void $initialise($type *omp_priv, DP_UNUSED $type *omp_orig) {
      $initialiser
    })",
                  Cx.Free.get(Cx.nameOf(R) + "_combine"), Type,
                  spell(Cx, R.clause().Value, {"omp_out", "omp_in"}),
                  Cx.Free.get(Cx.nameOf(R) + "_initialise"), Initialise);
}

static Text classFor(const Context &Cx, const DeclaredReduction &R) {
  const Directive &D = *R.Declaration->Dir;
  const Clause *Initializer = D.find(ClauseKind::Initializer);
  std::string Alias = Cx.Free.get("dp_reduced");
  Text Initialise = Cx.Write("$alias omp_priv = $alias();", Alias);
  if (declaresPrivateCopy(D))
    Initialise =
        Cx.Write("$alias $initializer;", Alias, spell(Cx, Initializer->Value));
  else if (Initializer)
    Initialise.addLine(spell(Cx, Initializer->Value) + ";");
  Text Class = Cx.Write(R"(
    struct $name {
      using $alias DP_UNUSED = $type;
      using type DP_UNUSED = $alias;
      DP_UNUSED static void combine($alias &omp_out, DP_UNUSED $alias &omp_in) {
        $combiner;
      }
      DP_UNUSED static $alias initial(DP_UNUSED $alias &omp_orig) {
        $initialiser
        return omp_priv;
      }
    };)",
                        Cx.nameOf(R), Alias, spell(Cx, *R.TypeText),
                        spell(Cx, R.clause().Value), Initialise);
  // Another file may have a different class of the same name.
  return R.Marker->getDeclContext()->getRedeclContext()->isFileContext()
             ? "namespace {\n" + Class + "\n} // namespace"
             : Class;
}

Text lowerDeclaredReductions(const Context &Cx, const Construct &C) {
  Text Result = comment(C.Dir->Spelling);
  for (const DeclaredReduction &R : Cx.Plans.Reductions.declared())
    if (R.Declaration == &C)
      Result.addLine(Cx.isCxx() ? classFor(Cx, R) : functionsFor(Cx, R));
  return Result;
}

} // namespace depragma::host
