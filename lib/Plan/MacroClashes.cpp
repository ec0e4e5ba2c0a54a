//===- MacroClashes.cpp - Macros that would spoil generated code ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generated code stands among the user's macros. It names the user's variables,
// repeats the expressions of clauses and loop headers, and has a few words of
// its own that do not start with `dp_`. A macro that would change any of those
// is an obstacle, which Prepare ends by undefining it around the construct.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/MacroState.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace depragma {

/// The words that the code for `P` may have, its macros' bodies included. Those
/// that a parenthesis may follow end with one.
static std::string generatedWords(const Plan &P, bool IsCxx) {
  const Construct &C = *P.Of;
  // Programs that say `#define float double` or `#define int long long` exist.
  std::string Words = "char short int long unsigned float double const ";
  if (C.sharesLoop() || C.is(Leaf::Sections))
    Words += "begin end last index ";
  if (!IsCxx)
    return Words;
  Words += "depragma detail plain private_t object_t ";
  if (C.isOutlined())
    Words += "region( ";
  if (P.Loops && llvm::any_of(P.Loops->Loops, std::mem_fn(&Loop::IsRangeBased)))
    Words += "begin( end( length_of( ";
  if (llvm::any_of(P.Privates, std::mem_fn(&PrivateCopy::First)))
    Words += "local value keep( keep_bytes( ";
  if (C.Dir->find(ClauseKind::Reduction) || P.Proof)
    Words += "initial reduce( combine( gang_reduce reducer_for declared "
             "declared_in_place private_array data( original( bytes( add mul "
             "bit_and bit_or bit_xor logical_and logical_or min max ";
  if (C.is(Leaf::Atomic))
    Words += "atomic operation relation truth compared_with ";
  if (C.is(Leaf::Target) || !P.Data.empty())
    Words += "mapped( snapshot( argument( argument_t pointer_or_mapped( "
             "pointer_or_mapped_t implicit_map( map_unless_pointer( "
             "map_if_pointer( map_or_pointee( section_map( shared_copy( "
             "key_of( type_key ";
  return Words;
}

/// A C region's text moves past the rest of its function, so what it does to
/// the preprocessor's stacks would come too late.
static void checkMovedText(Analysis &A, const Construct &C) {
  llvm::StringMap<SmallVector<SourceLocation>> Pushed;
  SourceLocation Unpaired;
  for (const TokenLog::Entry &E : A.File.Log.entries(C.Statement)) {
    StringRef Pragma = E.Pragma;
    const bool Pushes = Pragma.consume_front("push_macro");
    if (!Pushes && !Pragma.consume_front("pop_macro"))
      continue;
    SmallVector<SourceLocation> &Stack = Pushed[Pragma.trim(" ()")];
    if (Pushes)
      Stack.push_back(E.Tok.getLocation());
    else if (Stack.empty())
      Unpaired = E.Tok.getLocation();
    else
      Stack.pop_back();
  }
  for (const auto &Each : Pushed)
    if (!Each.second.empty())
      Unpaired = Each.second.front();
  if (Unpaired.isValid())
    A.File.Report.unsupported(Unpaired, "a 'push_macro' or 'pop_macro' whose "
                                        "partner is outside its region");
}

/// Has the numbers from `__COUNTER__` written out if the generated code moves
/// or repeats text that takes one.
static void fixCounters(Analysis &A, const Plan &P) {
  const Construct &C = *P.Of;
  auto Fix = [&](Range Where) {
    if (takesCounter(A.File, Where))
      A.InTheWay.Counters.insert(C.OuterFunction);
  };
  if (P.Atomic || (C.isOutlined() &&
                   (!A.File.isCxx() || C.Function->isConstexprSpecified())))
    Fix(C.Statement);
  if (P.Loops && C.sharesLoop())
    for (const Loop &L : (P.Doacross ? P.Doacross : P.Loops)->Loops)
      Fix(L.Header);
}

void findMacroClashes(Analysis &A, const Plan &P) {
  const Construct &C = *P.Of;
  auto Check = [&](const IdentifierInfo *Name, bool MayBeCalled) {
    const MacroInfo *Macro = activeMacro(A.File, Name, C.Dir->Location);
    if (Macro && (MayBeCalled || Macro->isObjectLike()))
      A.InTheWay.Clashes.insert({C.DirectiveText.Begin, Name});
  };
  // Generated code names a variable after the statement as well as before it.
  auto CheckVariable = [&](const NamedDecl *Variable) {
    const IdentifierInfo *Name = Variable->getIdentifier();
    Check(Name, /*MayBeCalled=*/false);
    const MacroInfo *Later =
        C.Body ? activeMacro(A.File, Name, C.Body->getEndLoc()) : nullptr;
    if (Later && Later->isObjectLike() &&
        Later != activeMacro(A.File, Name, C.Dir->Location))
      A.File.Report.unsupported(Later->getDefinitionLoc(),
                                "a macro that outlasts its construct, and has "
                                "the name of the construct's variable " +
                                    quoted(Variable) + ",");
  };
  auto CheckToken = [&](const Token &Tok) {
    if (isSelfReference(A.File, Tok))
      Check(Tok.getIdentifierInfo(), /*MayBeCalled=*/true);
  };
  const IdentifierTable &Known = A.File.AST.Idents;
  const std::string Words = generatedWords(P, A.File.isCxx());
  for (StringRef Word : llvm::split(Words, ' '))
    if (const auto Found = Known.find(Word.rtrim('(')); Found != Known.end())
      Check(Found->second, Word.ends_with("("));
  for (const Use &U : P.Exposed)
    if (isa<VarDecl, BindingDecl, FieldDecl>(U.Decl) &&
        (U.Site == UseSite::Generated || (C.isOutlined() && isLocal(U.Decl))))
      CheckVariable(U.Decl);
  for (const PrivateCopy &Copy : P.Privates)
    CheckVariable(Copy.Variable);
  forEachExpression(*C.Dir, [&](const Clause &, const Expression &E) {
    llvm::for_each(E.Tokens, CheckToken);
  });
  fixCounters(A, P);
  if (C.isOutlined() && !A.File.isCxx())
    checkMovedText(A, C);
  if (P.Atomic && !macroEffects(A.File, C.Statement).empty())
    A.File.Report.unsupported(C.Dir->Location,
                              "changing a macro inside an atomic statement");
  for (const Loop &L : P.Loops ? ArrayRef(P.Loops->Loops) : ArrayRef<Loop>())
    for (const TokenLog::Entry &E : A.File.Log.entries(L.Header))
      CheckToken(E.Tok);
}

} // namespace depragma
