//===- Declarations.cpp - Declares things of a given type -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Emit/Declarations.h"
#include "depragma/Basic/Writer.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace depragma {

/// `Source` without qualifiers, parentheses and attributes.
static TypeLoc bare(TypeLoc Source) {
  while (Source &&
         (Source.getAs<QualifiedTypeLoc>() || Source.getAs<ParenTypeLoc>() ||
          Source.getAs<AttributedTypeLoc>() ||
          Source.getAs<MacroQualifiedTypeLoc>()))
    Source = Source.getNextTypeLoc();
  return Source;
}

WrittenType WrittenType::of(const NamedDecl *D) {
  if (const auto *Typedef = dyn_cast<TypedefNameDecl>(D))
    return {Typedef->getUnderlyingType(),
            Typedef->getTypeSourceInfo()->getTypeLoc()};
  const auto *Declared = dyn_cast<DeclaratorDecl>(D);
  const TypeSourceInfo *Info =
      Declared ? Declared->getTypeSourceInfo() : nullptr;
  TypeLoc Source = Info ? bare(Info->getTypeLoc()) : TypeLoc();
  return {typeOf(cast<ValueDecl>(D)), Source && Source.getAs<ReferenceTypeLoc>()
                                          ? Source.getNextTypeLoc()
                                          : Source};
}

WrittenType WrittenType::element() const {
  TypeLoc Outer = bare(Source);
  TypeLoc Inner =
      Outer && (Outer.getAs<PointerTypeLoc>() || Outer.getAs<ArrayTypeLoc>())
          ? Outer.getNextTypeLoc()
          : TypeLoc();
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return {Array->getElementType().withCVRQualifiers(Type.getCVRQualifiers()),
            Inner};
  return {Type->getPointeeType(), Inner};
}

WrittenType WrittenType::withoutConst(const ASTContext &AST) const {
  if (!AST.getBaseElementType(Type).isConstQualified())
    return withoutRestrict();
  Qualifiers Had;
  QualType Plain = AST.getUnqualifiedArrayType(Type, Had);
  return {Had.hasVolatile() ? Plain.withVolatile() : Plain, Source};
}

WrittenType WrittenType::withoutRestrict() const {
  if (!Type.isRestrictQualified() || Type->isArrayType())
    return *this;
  return {Type.getUnqualifiedType().withCVRQualifiers(Type.getCVRQualifiers() &
                                                      ~Qualifiers::Restrict),
          Source};
}

TypePrinter::TypePrinter(const ParsedFile &File)
    : File(File), Policy(File.AST.getLangOpts()) {
  Policy.SuppressUnwrittenScope = true;
  for (const Decl *D : File.declarations())
    if (isa<FunctionDecl>(D) && !D->isImplicit() &&
        D->getLexicalDeclContext()->isTranslationUnit())
      if (std::optional<Range> Where =
              File.Log.expansionRange(D->getBeginLoc()))
        FunctionStarts.push_back(Where->Begin);
  llvm::sort(FunctionStarts);
}

namespace {

/// Finds the parts of a type that have no name outside its function.
class NameChecker : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitTypedefType(const TypedefType *T) override {
    HasLocal |= isLocal(T->getDecl());
    return true;
  }
  bool VisitTagType(const TagType *T) override {
    HasUnnamed |= !T->getDecl()->getIdentifier();
    return true;
  }
  bool VisitTypeOfExprType(const TypeOfExprType * /*T*/) override {
    return !(HasLocal = true);
  }

  bool HasLocal = false;
  bool HasUnnamed = false;
};

} // namespace

bool TypePrinter::canName(QualType T) const {
  NameChecker Checker;
  while (isa<TypeOfExprType, AutoType>(T) &&
         T.getSingleStepDesugaredType(File.AST) != T)
    T = T.getSingleStepDesugaredType(File.AST);
  Checker.TraverseType(T);
  return !Checker.HasUnnamed;
}

bool TypePrinter::mayBeHidden(StringRef Code) const {
  for (const std::string &Word : wordsOf(Code)) {
    const auto Known = File.AST.Idents.find(Word);
    if (Known != File.AST.Idents.end() &&
        Known->second->getTokenID() == tok::identifier &&
        (HasUsingDirective || LocalNames.contains(Known->second) ||
         Known->second->hadMacroDefinition()))
      return true;
  }
  return false;
}

/// False for sugar that must be taken off to print the type.
bool TypePrinter::hasOwnName(const Type *T) const {
  if (const auto *Typedef = dyn_cast<TypedefType>(T)) {
    const TypedefNameDecl *Name = Typedef->getDecl();
    // Analysis has cleared the way for a typedef that says more than its type.
    bool MayBeHidden = !isLocal(Name) && !hasOwnMeaning(Name) &&
                       LocalNames.contains(Name->getIdentifier()) &&
                       canName(Name->getUnderlyingType());
    return !T->isVariablyModifiedType() &&
           (File.isCxx() || (!isLocal(Name) && !MayBeHidden));
  }
  return !isa<ParenType, AttributedType, MacroQualifiedType, TypeOfExprType,
              TypeOfType, AutoType, AdjustedType, PredefinedSugarType>(T) ||
         T->getLocallyUnqualifiedSingleStepDesugaredType().getTypePtr() == T;
}

std::optional<StringRef> TypePrinter::portableText(SourceRange R) const {
  const TokenLog::Entry *First = File.Log.find(R.getBegin());
  const TokenLog::Entry *Last = File.Log.find(R.getEnd());
  if (!First || !Last || First > Last)
    return std::nullopt;
  MacroUses Beyond;
  Range Where = File.Log.textOf(*First, *Last, Beyond);
  StringRef Written = File.Source[Where];
  if (!Beyond.empty() || Written.contains('\n'))
    return std::nullopt;
  // The text may be repeated before the function that it is in.
  auto Next = llvm::upper_bound(FunctionStarts, Where.Begin);
  unsigned TopLevelStart =
      Next == FunctionStarts.begin() ? Where.Begin : *std::prev(Next);
  for (const TokenLog::Entry &E : ArrayRef(First, Last + 1)) {
    if (E.Tok.isOneOf(tok::kw_static, tok::kw_extern, tok::kw_register,
                      tok::kw_typedef, tok::kw_const, tok::kw_volatile,
                      tok::l_brace) ||
        File.SM.isWrittenInScratchSpace(
            File.SM.getSpellingLoc(E.Tok.getLocation())))
      return std::nullopt;
    for (SourceLocation Use : File.Log.macrosAround(E.Tok.getLocation()))
      if (!File.Log.isStable(Use, TopLevelStart))
        return std::nullopt;
  }
  return Written;
}

std::string TypePrinter::arraySize(const ArrayType *Array,
                                   TypeLoc Source) const {
  const auto *Constant = dyn_cast<ConstantArrayType>(Array);
  if (!Constant)
    return "";
  ArrayTypeLoc Written = Source ? Source.getAs<ArrayTypeLoc>() : ArrayTypeLoc();
  const Expr *Size = Written ? Written.getSizeExpr() : nullptr;
  auto IsPortable = [&](const Stmt *S, auto &Recurse) -> bool {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
      return !isLocal(Ref->getDecl()) &&
             !LocalNames.contains(Ref->getDecl()->getIdentifier());
    return isa<IntegerLiteral, CharacterLiteral, ParenExpr, ConstantExpr,
               ImplicitCastExpr, UnaryOperator, BinaryOperator,
               ConditionalOperator>(S) &&
           llvm::all_of(S->children(), [&](const Stmt *Child) {
             return Recurse(Child, Recurse);
           });
  };
  if (Size && IsPortable(Size, IsPortable))
    if (std::optional<StringRef> Text = portableText(Size->getSourceRange()))
      return Text->str();
  return std::to_string(Constant->getZExtSize());
}

std::string spaced(StringRef Left, StringRef Right) {
  return (Left + (Left.empty() || Right.empty() ? "" : " ") + Right).str();
}

std::string TypePrinter::declareLeaf(WrittenType T,
                                     StringRef Declarator) const {
  TypeLoc Source = bare(T.Source);
  bool IsNamed = isa<BuiltinType, TypedefType>(T.Type);
  if (IsNamed && Source && Source.getTypePtr() == T.Type.getTypePtr() &&
      Source.getBeginLoc().isMacroID())
    if (std::optional<StringRef> Macro = portableText(Source.getSourceRange()))
      return spaced(
          spaced(T.Type.getLocalQualifiers().getAsString(Policy), *Macro),
          Declarator);
  NameChecker Checker;
  Checker.TraverseType(T.Type);
  std::string Result;
  llvm::raw_string_ostream Out(Result);
  (Checker.HasLocal && !File.isCxx() ? T.Type.getCanonicalType() : T.Type)
      .print(Out, Policy, Declarator);
  return Result;
}

std::string TypePrinter::declare(WrittenType T, StringRef Declarator,
                                 ArrayRef<std::string> Extents) const {
  const Type *Node = T.Type.getTypePtr();
  // A parameter of a named array type, such as `va_list`, whose elements may
  // have no name.
  if (const auto *Decayed = dyn_cast<DecayedType>(Node)) {
    QualType Original = Decayed->getOriginalType();
    if (isa<TypedefType>(Original) && Original->isArrayType() &&
        hasOwnName(Original.getTypePtr()))
      return "__typeof__(**(" + declare({Original, {}}, "*") + ")0) *" +
             Declarator.str();
  }
  if (!hasOwnName(Node)) {
    const auto *Typedef = dyn_cast<TypedefType>(Node);
    return declare(
        {T.Type.getSingleStepDesugaredType(File.AST),
         Typedef ? WrittenType::of(Typedef->getDecl()).Source : T.Source},
        Declarator, Extents);
  }
  if (isa<PointerType>(Node))
    return declare(T.element(),
                   "*" + spaced(T.Type.getLocalQualifiers().getAsString(Policy),
                                Declarator),
                   Extents);
  std::string Inner = Declarator.starts_with("*") || Declarator.starts_with("&")
                          ? ("(" + Declarator + ")").str()
                          : Declarator.str();
  if (const auto *Function = dyn_cast<FunctionType>(Node)) {
    if (Function->getCallConv() == CC_C)
      return declareLeaf(T, Inner);
    // After a declarator, a calling convention would apply to the wrong level.
    const FunctionType *Plain = File.AST.adjustFunctionType(
        Function, Function->getExtInfo().withCallingConv(CC_C));
    return spaced(
        "__typeof__(__attribute__((" +
            FunctionType::getNameForCallConv(Function->getCallConv()).str() +
            ")) " + declareLeaf({QualType(Plain, 0), {}}, "") + ")",
        Declarator);
  }
  const auto *Array = dyn_cast<ArrayType>(Node);
  if (!Array || isa<DependentSizedArrayType>(Array))
    return declareLeaf(T, Array ? StringRef(Inner) : Declarator);
  std::string Size = isa<VariableArrayType>(Array)
                         ? Extents.consume_front()
                         : arraySize(Array, bare(T.Source));
  return declare(T.element(), Inner + "[" + Size + "]", Extents);
}

std::vector<std::string> TypePrinter::measureExtents(QualType T,
                                                     std::string Lvalue) const {
  std::vector<std::string> Result;
  for (;
       T->isVariablyModifiedType() && (T->isArrayType() || T->isPointerType());
       T = WrittenType{T, {}}.element().Type) {
    if (isa_and_present<VariableArrayType>(T->getAsArrayTypeUnsafe()))
      Result.push_back("DP_EXTENT(" + Lvalue + ")");
    Lvalue.insert(0, "*");
  }
  return Result;
}

} // namespace depragma
