//===- Fidelity.cpp - Refuses what generated code would get wrong ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A few types cannot be written again exactly. Such a variable is refused where
// the construct could tell the difference.
//
//===----------------------------------------------------------------------===//

#include "depragma/Facts/Expressions.h"
#include "depragma/Plan/Plan.h"
#include "depragma/Plan/Rules.h"

using namespace clang;

namespace depragma {

static bool checkCopy(const Construct &C, const PrivateCopy &Copy,
                      const ParsedFile &File) {
  const QualType T = typeOf(Copy.Variable);
  const SourceLocation Where = C.Dir->Location;
  // Only the construct's own code can note which iteration assigned last.
  if (Copy.Conditional && Copy.Item &&
      (C.is(Leaf::For) || C.is(Leaf::Sections)))
    for (const Use &U : Copy.Uses)
      if (U.mayWrite() && !U.isUnseen() &&
          (U.Outlined || U.Within || U.Site != UseSite::Code))
        return File.Report.unsupported(
            U.Location, "assigning the conditional 'lastprivate' variable " +
                            quoted(Copy.Variable) +
                            " in an inner construct or a lambda");
  // C can fill an array only if it is not const.
  if (!File.isCxx() && Copy.First && T->isArrayType() &&
      T.isConstant(File.AST) && anyNode(C.Body, [&](const Stmt *S) {
        const auto *Choice = dyn_cast<GenericSelectionExpr>(S);
        return Choice && Choice->isExprPredicate() &&
               Choice->getControllingExpr()->getType()->isPointerType() &&
               anyNode(Choice->getControllingExpr(), [&](const Stmt *Part) {
                 return isa<DeclRefExpr>(Part) &&
                        namedVariable(cast<Expr>(Part)) == Copy.Variable;
               });
      }))
    return File.Report.unsupported(
        Where, "'_Generic' on a private copy of the const array " +
                   quoted(Copy.Variable));
  // A template's section is reached through a pointer.
  if (Copy.OnlySection && isOfUnknownKind(T) &&
      llvm::any_of(Copy.Uses,
                   [](const Use &U) { return U.Kind == UseKind::Type; }) &&
      llvm::any_of(C.Instances, [&](const auto &Instance) {
        return Instance[Copy.Item->Base.Slot]->getType()->isArrayType();
      }))
    return File.Report.unsupported(
        Where, "asking for the size of " + quoted(Copy.Variable) +
                   ", a template's array of which only a section is private,");
  return true;
}

/// Refuses a test of a type that could tell that a copy has lost `restrict`.
static bool checkRestrict(const Plan &P, const ParsedFile &File) {
  auto IsRestrict = [](const auto &Each) {
    return typeOf(Each.Variable).isRestrictQualified();
  };
  const bool MayLose = llvm::any_of(P.Privates, IsRestrict) ||
                       llvm::any_of(P.Captures, [&](const Capture &Shared) {
                         return Shared.How == Access::Copy &&
                                Shared.DropsRestrict && IsRestrict(Shared);
                       });
  return !MayLose || !anyNode(P.Body.Root, selectsOnRestrict) ||
         File.Report.unsupported(P.Of->Dir->Location,
                                 "a test of a type that points to a restrict "
                                 "pointer, where one is copied,");
}

/// The expression that a variable takes its type from, or null.
static const Expr *sourceOfType(const VarDecl *Variable) {
  if (const auto *TypeOf = Variable->getType()->getAs<TypeOfExprType>())
    return TypeOf->getUnderlyingExpr();
  if (const auto *Decltype = Variable->getType()->getAs<DecltypeType>())
    return Decltype->getUnderlyingExpr();
  return Variable->getType()->getContainedAutoType() ? Variable->getInit()
                                                     : nullptr;
}

/// Refuses what depends on telling a `_FloatN` type from the one it is an alias
/// of.
static bool checkFloatN(const Plan &P, const ParsedFile &File) {
  SourceLocation Where;
  for (const Use &U : P.Exposed)
    if (const auto *Variable = dyn_cast<VarDecl>(U.Decl);
        Variable && !isFloatN(Variable->getType()) &&
        computesWithFloatN(sourceOfType(Variable)))
      Where = U.Location;
  anyNode(P.Parent ? nullptr : P.Body.Root, [&](const Stmt *S) {
    if (selectsOnFloatN(S, File.SM))
      Where = S->getBeginLoc();
    return Where.isValid();
  });
  return Where.isInvalid() ||
         File.Report.unsupported(Where, "in a region, '_Generic' or 'typeof' "
                                        "on an expression of a '_FloatN' type");
}

/// Whether the variable's type comes from an expression with a bit-field that
/// is wider than `int`. In C, GCC gives that a type of its own, with no name.
static bool hasBitFieldType(const VarDecl *Variable, const ASTContext &AST) {
  return anyNode(sourceOfType(Variable), [&](const Stmt *S) {
    const FieldDecl *Field =
        isa<MemberExpr>(S) ? cast<Expr>(S)->getSourceBitField() : nullptr;
    return Field && Field->getBitWidthValue() > AST.getIntWidth(AST.IntTy) &&
           Field->getBitWidthValue() < AST.getIntWidth(Field->getType());
  });
}

/// Whether the variable's type comes from a floating constant or a bit-field,
/// perhaps by way of another such variable.
static bool hasTypeOfConstantOrField(const VarDecl *Variable) {
  return anyNode(sourceOfType(Variable), [&](const Stmt *S) {
    const auto *Other = dyn_cast_if_present<VarDecl>(variableAt(S));
    return isa<FloatingLiteral>(S) ||
           (isa<MemberExpr>(S) && cast<Expr>(S)->refersToBitField()) ||
           (Other && Other != Variable && hasTypeOfConstantOrField(Other));
  });
}

/// Whether the pragma names a macro that has had more than one meaning.
static bool namesChangedMacro(StringRef Pragma, const ParsedFile &File) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Pragma, Words, " (),");
  return llvm::any_of(Words, [&](StringRef Word) {
    const MacroDirective *Latest =
        File.PP.getLocalMacroDirectiveHistory(File.PP.getIdentifierInfo(Word));
    return Latest && Latest->getPrevious();
  });
}

/// Text that moves out of a C function has the function's layout pragmas
/// repeated around it. That does not work for these.
static bool checkLayoutPragmas(const Plan &P, const ParsedFile &File) {
  const Range Function{File.offsetOf(P.Of->OuterFunction->getBeginLoc()),
                       File.offsetOf(P.Of->OuterFunction->getEndLoc())};
  for (const TokenLog::Entry &E : File.Log.otherPragmas(Function)) {
    const StringRef Pragma = E.Pragma;
    if (Pragma.starts_with("options ") || Pragma.starts_with("align"))
      return File.Report.unsupported(
          File.location(E.Where.Begin),
          "in a function with a region, '#pragma options align'");
    if (!Pragma.starts_with("pack"))
      continue;
    for (const TokenLog::Entry &Other :
         File.Log.otherPragmas({0, Function.End}))
      if (StringRef(Other.Pragma).starts_with("pack") &&
          namesChangedMacro(Other.Pragma, File))
        return File.Report.unsupported(
            File.location(Other.Where.Begin),
            "around a region, '#pragma pack' with a macro that changes");
  }
  return true;
}

/// Where the value of `S` may point into a compound literal, if it may.
static const Stmt *findLiteralBehind(const Stmt *S) {
  const auto *E = dyn_cast_if_present<Expr>(S);
  if (!E || isa<CallExpr>(E) ||
      (E->isPRValue() && E->getType()->isArithmeticType()))
    return nullptr;
  const auto *Cast = dyn_cast<CastExpr>(E);
  if (Cast && Cast->getCastKind() == CK_LValueToRValue)
    return nullptr;
  if (isa<CompoundLiteralExpr>(E))
    return E;
  for (const Stmt *Child : E->children())
    if (const Stmt *Found = findLiteralBehind(Child))
      return Found;
  return nullptr;
}

/// In C, an expression's compound literals and declarations last until its
/// block ends. A statement with no braces gets a pair from the generated code.
static bool checkBareStatement(const Construct &C, const ParsedFile &File) {
  if (!isa_and_present<Expr>(C.Body) || C.isOutlined())
    return true;
  const Operation Op = asOperation(C.Body);
  if (const Stmt *Literal =
          Op.isBinary(OO_Equal) ? findLiteralBehind(Op.Right) : nullptr)
    return File.Report.unsupported(Literal->getBeginLoc(),
                                   "storing a compound literal's address in a "
                                   "construct's only statement");
  for (const TokenLog::Entry &E : File.Log.entries(C.Statement)) {
    if (!E.Tok.isOneOf(tok::kw_enum, tok::kw_struct, tok::kw_union))
      continue;
    const TokenLog::Entry *Next = std::next(&E);
    const bool IsNamed = Next->Tok.is(tok::identifier);
    if ((IsNamed || E.Tok.is(tok::kw_enum)) &&
        Next[IsNamed].Tok.is(tok::l_brace) &&
        !anyNode(C.Body, llvm::IsaPred<StmtExpr>))
      return File.Report.unsupported(
          E.Tok.getLocation(),
          "defining a type in a construct's only statement");
  }
  return true;
}

bool checkFidelity(const Plan &P, const ParsedFile &File) {
  if (!File.isCxx() && P.Of->isOutlined() && !checkLayoutPragmas(P, File))
    return false;
  auto HasOtherType = [&](const NamedDecl *D) {
    return File.Unit.ChangesTypes && isa<VarDecl>(D) &&
           hasTypeOfConstantOrField(cast<VarDecl>(D)) &&
           !File.Report.unsupported(
               P.Of->Dir->Location,
               "under '-fsingle-precision-constant' or '-funsigned-bitfields', "
               "the deduced type of " +
                   quoted(D));
  };
  if (llvm::any_of(P.Exposed,
                   [&](const Use &U) { return HasOtherType(U.Decl); }) ||
      llvm::any_of(P.Privates, [&](const PrivateCopy &Copy) {
        return HasOtherType(Copy.Variable);
      }))
    return false;
  for (const Use &U : P.Exposed)
    if (const auto *Variable = dyn_cast<VarDecl>(U.Decl);
        Variable && !File.isCxx() && P.Of->isOutlined() && isLocal(Variable) &&
        hasBitFieldType(Variable, File.AST))
      return File.Report.unsupported(
          U.Location,
          "in a region, a variable with the type of a wide bit-field");
  // `typeof` evaluates an operand whose type has a variable length in it.
  if (const Expr *X = P.Atomic ? P.Atomic->X.Value : nullptr;
      X && X->getType()->isVariablyModifiedType() &&
      X->HasSideEffects(File.AST))
    return File.Report.unsupported(
        X->getBeginLoc(),
        "an atomic pointer to variable-length rows, with side effects,");
  return (File.isCxx() || (checkFloatN(P, File) && checkRestrict(P, File) &&
                           checkBareStatement(*P.Of, File))) &&
         llvm::all_of(P.Privates, [&](const PrivateCopy &Copy) {
           return checkCopy(*P.Of, Copy, File);
         });
}

} // namespace depragma
