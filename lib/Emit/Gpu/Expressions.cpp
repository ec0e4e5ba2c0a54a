//===- Expressions.cpp - Expressions in CUDA ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Printer.h"
#include "depragma/Basic/Print.h"

using namespace clang;

namespace depragma::cuda {

std::string Printer::bind(const NamedDecl *D) {
  return (Bound[D] = {M.localName(D)}).Name;
}

std::optional<std::string> Printer::lookUp(Key What) {
  auto Found = Bound.find(What);
  if (Found == Bound.end())
    return std::nullopt;
  if (Found->second.IsFromOutside)
    Needed.insert(What);
  return Found->second.Name;
}

Text Printer::expression(const Expr *E) {
  M.use(E->getType());
  M.noteMacroValue(E);
  if (auto Found = StagedNames.find(E); Found != StagedNames.end())
    return Found->second;
  if (auto Found = Bound.find(E);
      Found != Bound.end() && Found->second.IsFromOutside)
    return lookUp(E).value_or("");
  if (TallyUpdates.contains(E))
    return tallyUpdate(E);
  return preferVerbatim(E, [&] { return printExpression(E); });
}

/// The operator that `E` is printed with, if any.
static Operation printedOperation(const Expr *E) {
  E = E->IgnoreImplicit();
  return isa<BinaryOperator, UnaryOperator, CXXOperatorCallExpr>(E)
             ? asOperation(E)
             : Operation();
}

static bool isPostfix(const Operation &Op) {
  return Op.Postfix || llvm::is_contained(
                           {OO_None, OO_Call, OO_Subscript, OO_Arrow}, Op.Kind);
}

Text Printer::operand(const Expr *E, const Expr *Outer, const Text &Printed) {
  Operation Inner = printedOperation(E);
  Operation Around = printedOperation(Outer);
  bool GroupsLeft = Around.Kind != OO_Equal && Around.compounded() == OO_None;
  bool IsLoose =
      isPostfix(Around) ||
      (Inner.Right && (!Around.Right || (Inner.Kind == Around.Kind &&
                                         (E == Around.Right) == GroupsLeft)));
  return !isPostfix(Inner) && IsLoose ? "(" + Printed + ")" : Printed;
}

Text Printer::printExpression(const Expr *E) {
  using Kind = Lowering::Kind;
  if (std::string Name = M.genericName(E); !Name.empty())
    return Name;
  const Lowering &Planned = M.Code.Lowerings.at(E);
  const auto *Call = dyn_cast<CallExpr>(E);
  Text Inner = Planned.Operand ? expression(Planned.Operand) : Text();
  switch (Planned.As) {
  case Kind::Direct:
    return direct(E);
  case Kind::Constant:
    return literal(E);
  case Kind::Operand:
    return Inner;
  case Kind::Parenthesised:
    return "(" + Inner + ")";
  case Kind::Cast:
    return E->isGLValue() ? Write("static_cast<$type>($value)",
                                  M.type(Call->getCallReturnType(AST)), Inner)
                          : castTo(E->getType(), Inner);
  case Kind::Intrinsic:
    return Planned.Name + "(" + Inner + ")";
  case Kind::Replaced:
    return Planned.Name;
  case Kind::Library:
    return libraryCall(Call, Planned);
  case Kind::Wrapping:
    return wrapping(E);
  case Kind::Unfused:
    return unfused(cast<BinaryOperator>(E));
  case Kind::Dispatched:
    return dispatched(E);
  case Kind::Address:
    return M.hostAddress(cast<DeclRefExpr>(E)->getDecl());
  case Kind::Atomic:
    return atomicBuiltin(cast<AtomicExpr>(E), Planned.Name, Inner);
  }
  llvm_unreachable("each kind is handled");
}

Text Printer::direct(const Expr *E) {
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return conversion(Cast);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(Call);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(E))
    return construction(Made);
  if (isHalfArithmetic(E))
    return "dp::half(" + unrounded(E) + ")";
  if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
    const Expr *Left = Binary->getLHS();
    const Expr *Right = Binary->getRHS();
    if (Binary->getOpcode() == BO_Cmp)
      return ordering(Binary);
    return operand(Left, E, expression(Left)) +
           (Binary->isCommaOp() ? "" : " ") + Binary->getOpcodeStr() + " " +
           operand(Right, E,
                   Binary->isCompoundAssignmentOp() ? unrounded(Right)
                                                    : expression(Right));
  }
  switch (E->getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return reference(cast<DeclRefExpr>(E));
  case Stmt::MemberExprClass:
    return member(cast<MemberExpr>(E));
  case Stmt::UnaryOperatorClass:
    return unary(cast<UnaryOperator>(E));
  case Stmt::ArraySubscriptExprClass:
    return Write("$array[$index]",
                 expression(cast<ArraySubscriptExpr>(E)->getLHS()),
                 expression(cast<ArraySubscriptExpr>(E)->getRHS()));
  case Stmt::ConditionalOperatorClass: {
    const auto *Choice = cast<ConditionalOperator>(E);
    return Write("$test ? $yes : $no", expression(Choice->getCond()),
                 expression(Choice->getTrueExpr()),
                 expression(Choice->getFalseExpr()));
  }
  case Stmt::BinaryConditionalOperatorClass: {
    const auto *Choice = cast<BinaryConditionalOperator>(E);
    return Write("$first ?: $second", expression(Choice->getCommon()),
                 expression(Choice->getFalseExpr()));
  }
  case Stmt::CXXThisExprClass:
    NeedsThis = true;
    return This;
  case Stmt::MaterializeTemporaryExprClass: {
    const Expr *Value = cast<MaterializeTemporaryExpr>(E)->getSubExpr();
    // A constant is a variable in the companion. The cast keeps a reference
    // from binding to that variable.
    return isa<DeclRefExpr>(Value->IgnoreParenImpCasts()) &&
                   Value->getType()->isScalarType()
               ? castTo(Value->getType().getUnqualifiedType(),
                        expression(Value))
               : expression(Value);
  }
  case Stmt::CXXBindTemporaryExprClass:
    M.destroy(E->getType());
    return expression(cast<CXXBindTemporaryExpr>(E)->getSubExpr());
  case Stmt::CXXDefaultInitExprClass:
    M.useDefaultInitialiser(cast<CXXDefaultInitExpr>(E)->getField());
    return expression(cast<CXXDefaultInitExpr>(E)->getExpr());
  case Stmt::InitListExprClass:
  case Stmt::CXXParenListInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass: {
    const auto *List = dyn_cast<InitListExpr>(E);
    if (List && List->getNumInits() == 1 &&
        (List->isTransparent() || List->isGLValue()))
      return "(" + exactly(List->getInit(0)) + ")";
    std::string Type = M.mutableType(E->getType());
    return (isValidAsciiIdentifier(Type) ? Type : "dp::same<" + Type + ">") +
           initialiser(E);
  }
  case Stmt::CompoundLiteralExprClass: {
    const Expr *Value = cast<CompoundLiteralExpr>(E)->getInitializer();
    return E->isLValue() ? storedTemporary(E, Value) : expression(Value);
  }
  case Stmt::CXXStdInitializerListExprClass: {
    const Expr *Array = cast<CXXStdInitializerListExpr>(E)->getSubExpr();
    return Write("dp::list_of<$type>($array)", M.mutableType(E->getType()),
                 storedTemporary(Array, Array->IgnoreImplicit()));
  }
  case Stmt::LambdaExprClass:
    return closure(cast<LambdaExpr>(E));
  case Stmt::StmtExprClass:
    return "(" + statement(cast<StmtExpr>(E)->getSubStmt()) + ")";
  case Stmt::UnaryExprOrTypeTraitExprClass:
    return sizeOf(cast<UnaryExprOrTypeTraitExpr>(E)->getTypeOfArgument());
  case Stmt::CXXNewExprClass:
    return allocation(cast<CXXNewExpr>(E));
  case Stmt::CXXDeleteExprClass: {
    const auto *Delete = cast<CXXDeleteExpr>(E);
    M.destroy(Delete->getDestroyedType());
    return (Delete->isArrayForm() ? "delete[] " : "delete ") +
           expression(Delete->getArgument());
  }
  case Stmt::StringLiteralClass: {
    Text Plain = stringLiteral(cast<clang::StringLiteral>(E)->getBytes());
    QualType Character = AST.getBaseElementType(E->getType());
    return arithmeticType(Character, AST) == Character
               ? Plain
               : Write("(*($array)$string)",
                       M.type(AST.getPointerType(E->getType())), Plain);
  }
  default:
    llvm_unreachable("planning admits no other kind of expression");
  }
}

/// A constant, as the user spelt it if CUDA reads that alike.
Text Printer::literal(const Expr *E) {
  // nvcc may take a character for another number, or for another type.
  if (isa<CharacterLiteral>(E) && arithmeticType(AST.CharTy, AST) != AST.CharTy)
    return castTo(E->getType(), evaluated(E));
  if (!isa<IntegerLiteral, FloatingLiteral, CharacterLiteral>(E) ||
      E->getExprLoc().isInvalid() || isHalf(E->getType()))
    return evaluated(E);
  SmallString<32> Buffer;
  const SourceManager &SM = AST.getSourceManager();
  StringRef Spelling = Lexer::getSpelling(SM.getSpellingLoc(E->getExprLoc()),
                                          Buffer, SM, AST.getLangOpts());
  // The compiler makes up some literals, at the places of other tokens.
  bool IsWritten = Spelling.starts_with(isa<CharacterLiteral>(E) ? "'" : ".") ||
                   (isDigit(Spelling.front()) && !isa<CharacterLiteral>(E));
  uint64_t Number = 0;
  if (const auto *Integer = dyn_cast<IntegerLiteral>(E))
    IsWritten &= !StringRef(Spelling).consumeInteger(0, Number) &&
                 Integer->getValue() == Number;
  bool HasNewSuffix = !isa<CharacterLiteral>(E) &&
                      Spelling.find_first_of("zZwWiIjJ_") != StringRef::npos;
  return IsWritten && !HasNewSuffix ? Text(Spelling) : evaluated(E);
}

Text Printer::evaluated(const Expr *E) {
  Expr::EvalResult Result;
  E->EvaluateAsRValue(Result, AST, /*InConstantContext=*/true);
  std::string Value = M.value(Result.Val, E->getType());
  return Value.front() == '-'   ? "(" + Value + ")"
         : Value.front() == '{' ? M.mutableType(E->getType()) + Value
                                : Value;
}

Text Printer::variable(const ValueDecl *Variable, bool NeedsAddress) {
  std::optional<std::string> Name = lookUp(Variable);
  return Name ? *Name : M.global(Variable, NeedsAddress);
}

Text Printer::reference(const DeclRefExpr *Ref) {
  const ValueDecl *D = Ref->getDecl();
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(D))
    return M.constant(Enumerator);
  if (const auto *Part = dyn_cast<BindingDecl>(D); Part && !Bound.contains(D))
    return expression(Part->getBinding());
  const ValueDecl *Variable = namedVariable(Ref);

  bool IsHidden = Ref->hasQualifier() && !Bound.contains(Variable) &&
                  D->getDeclContext()->isTranslationUnit() &&
                  M.Code.Globals.at(Variable).Definition;
  return (IsHidden ? "gpu::" : "") +
         variable(Variable, Ref->isNonOdrUse() == NOUR_None && M.Cx.isCxx());
}

Text Printer::member(const MemberExpr *Member) {
  const ValueDecl *D = Member->getMemberDecl();
  if (const ValueDecl *Variable = namedVariable(Member))
    if (std::optional<std::string> Name = lookUp(Variable))
      return *Name;
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(D))
    return M.constant(Enumerator);
  if (const auto *Static = dyn_cast<VarDecl>(D))
    return variable(Static->getCanonicalDecl(), !Member->isNonOdrUse());
  const auto *Method = dyn_cast<CXXMethodDecl>(D);
  std::string Name = Method ? M.function(Method) : M.localName(D);
  // The members of an anonymous struct or union are those of its parent.
  const MemberExpr *Outer = Member;
  for (const MemberExpr *Inner = nullptr;
       (Inner = dyn_cast<MemberExpr>(Outer->getBase())) &&
       isa<FieldDecl>(Inner->getMemberDecl()) &&
       cast<FieldDecl>(Inner->getMemberDecl())->isAnonymousStructOrUnion();)
    Outer = Inner;
  const Expr *Base = Outer->getBase();
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Base->IgnoreParens());
  while (Cast && Cast->getCastKind() == CK_NoOp)
    Cast = dyn_cast<ImplicitCastExpr>(Cast->getSubExpr());
  // A derived class may hide the name, or have several bases with the member.
  if (Cast && !Cast->path_empty() && (Method || Member->hasQualifier())) {
    const Type *Named =
        Member->getQualifier().getKind() == NestedNameSpecifier::Kind::Type
            ? Member->getQualifier().getAsType()
            : nullptr;
    Name =
        "gpu::" +
        M.recordName(Named && !Method ? Named->getAsRecordDecl()
                                      : cast<RecordDecl>(D->getDeclContext())) +
        "::" + Name;
  }
  const auto *Self = dyn_cast<CXXThisExpr>(Base->IgnoreParenImpCasts());
  if (Self && Self->isImplicit() && This == "this" && !Member->hasQualifier())
    return Name;
  return operand(Base, Member, expression(Base)) +
         (Outer->isArrow() ? "->" : ".") + Name;
}

Text Printer::unary(const UnaryOperator *Op) {
  const Expr *Operand = Op->getSubExpr();
  QualType T = Operand->getType();
  StringRef Symbol = UnaryOperator::getOpcodeStr(Op->getOpcode());
  Text Value = operand(Operand, Op, expression(Operand));
  switch (Op->getOpcode()) {
  case UO_Extension:
    return Value;
  case UO_Real:
  case UO_Imag:
    if (!T->isAnyComplexType())
      return Op->getOpcode() == UO_Real ? Value : castTo(T, "0");
    return parenthesised(Value) + (Op->getOpcode() == UO_Real ? ".re" : ".im");
  case UO_AddrOf:
    if (isVariableArray(T))
      return shaped(Op->getType(), "dp::address(" + Value + ")");
    return "&" + Value;
  default:
    if (Op->isPostfix())
      return Value + Symbol;
    return Symbol +
           Text(Value.str().front() == Symbol.back() && Symbol != "*" &&
                        Symbol != "!"
                    ? " "
                    : "") +
           Value;
  }
}

Text Printer::extent(const ArrayType *Array) {
  if (const auto *Sized = dyn_cast<ConstantArrayType>(Array))
    return std::to_string(Sized->getZExtSize());
  const auto *Varying = cast<VariableArrayType>(Array);
  std::optional<std::string> Name = lookUp(Varying->getSizeExpr());
  return Name ? Text(*Name) : parenthesised(expression(Varying->getSizeExpr()));
}

Text Printer::shaped(QualType T, const Text &Start) {
  std::vector<Text> Parts{Write(
      "($type)$start", M.type(AST.getPointerType(fixedPart(T, AST))), Start)};
  std::vector<const ArrayType *> Arrays = dimensions(T, AST);
  for (const ArrayType *Array : llvm::drop_begin(Arrays, T->isArrayType()))
    Parts.push_back(extent(Array));
  return Parts.size() == 1 ? Parts.front()
                           : "dp::shaped(" + join(Parts, ", ") + ")";
}

Text Printer::sizeOf(QualType T) {
  if (!isVariableArray(T))
    return "sizeof(" + M.type(T) + ")";
  Text Size = sizeOf(fixedPart(T, AST));
  for (const ArrayType *Array : dimensions(T, AST))
    Size += " * " + extent(Array);
  return "(" + Size + ")";
}

Text Printer::initialiser(const Expr *E) {
  const auto *Full = dyn_cast<ExprWithCleanups>(E);
  const Expr *Inner = Full ? Full->getSubExpr() : E;
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(Inner))
    return "{}";
  if (const auto *Parens = dyn_cast<CXXParenListInitExpr>(Inner)) {
    if (const Expr *Filler = Parens->getArrayFiller())
      initialiser(Filler);
    return list(Inner, Parens->getInitExprs());
  }
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Inner)) {
    M.useDefaultInitialiser(Default->getField());
    return initialiser(Default->getExpr());
  }
  // C lets a string fill an array, and leaves out the null.
  if (const auto *String =
          dyn_cast<clang::StringLiteral>(Inner->IgnoreParens());
      String && String->getCharByteWidth() == 1) {
    const ConstantArrayType *Array =
        AST.getAsConstantArrayType(String->getType());
    std::vector<Text> Characters;
    for (char C : String->getBytes().take_front(Array->getZExtSize()))
      Characters.push_back(castTo(Array->getElementType().getUnqualifiedType(),
                                  std::to_string(C)));
    if (Characters.size() == Array->getZExtSize())
      return "{" + Write.list(Characters, 30) + "}";
    return preferVerbatim(
        String, [&] { return Text(stringLiteral(String->getBytes())); });
  }
  const auto *List = dyn_cast<InitListExpr>(Inner);
  if (!List)
    return expression(E);
  if (List->isStringLiteralInit() || List->isTransparent())
    return initialiser(List->getInit(0));
  // Printing the filler defines the constructor that nvcc calls for the rest.
  if (List->hasArrayFiller())
    initialiser(List->getArrayFiller());
  return preferVerbatim(List, [&] { return list(List, List->inits()); });
}

Text Printer::list(const Expr *E, ArrayRef<Expr *> Elements) {
  M.use(E->getType());
  while (!Elements.empty() && isa<ImplicitValueInitExpr>(Elements.back()))
    Elements = Elements.drop_back();
  std::vector<Text> Parts;
  for (const Expr *Each : Elements) {
    // C++ allows no narrowing conversion in braces.
    std::optional<llvm::APSInt> Small =
        constantValue(Each->IgnoreImpCasts(), AST);
    bool IsExact = Small && Small->isNonNegative() && *Small < 2 << 6 &&
                   !Each->getType()->isBooleanType();
    Parts.push_back(isa<ImplicitCastExpr>(Each) && !IsExact
                        ? exactly(Each)
                        : initialiser(Each));
  }
  const auto *List = dyn_cast<InitListExpr>(E);
  const FieldDecl *Member = List ? List->getInitializedFieldInUnion() : nullptr;
  if (Member && Member->getFieldIndex() > 0 && !Parts.empty())
    return Write("{.$member = $value}", M.localName(Member), Parts.front());
  return "{" + Write.list(Parts, 30) + "}";
}

/// An object with no name that may outlive its expression, as C's compound
/// literals and the elements of a `std::initializer_list` do.
Text Printer::storedTemporary(const Expr *Object, const Expr *Value) {
  QualType T = Object->getType();
  auto [Entry, IsNew] = Literals.try_emplace(Object);
  if (IsNew) {
    std::string Name = M.freshName("dp_literal");
    Entry->second = {Name,
                     Write("dp::cell<$type> $name;", M.mutableType(T), Name)};
  }
  std::string Name = Entry->second.first;
  return Write("(dp::initialise(*$name, $value), *$name)", Name,
               expression(Value));
}

Text Printer::literalStorage() const {
  Text Result;
  for (const auto &[Name, Declaration] : llvm::make_second_range(Literals))
    Result.addLine(Declaration);
  return Result;
}

} // namespace depragma::cuda
