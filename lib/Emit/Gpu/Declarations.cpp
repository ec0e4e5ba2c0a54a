//===- Declarations.cpp - Local variables in CUDA -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   double row[n];   -->   dp::buffer<dp::thread, double> dp_row_buffer(n);
//                          double *row = dp_row_buffer.data;
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

std::string groupName(Level Of) {
  return Of == Level::Thread ? "dp::thread"
         : Of == Level::Warp ? "dp::warp"
                             : "dp::block";
}

/// Evaluates the extents of `T` once. A typedef has evaluated its own already.
Text Printer::declareExtents(QualType T) {
  Text Result;
  while (T->isVariablyModifiedType() && !isa<TypedefType, TypeOfExprType>(T)) {
    const auto *Varying = dyn_cast<VariableArrayType>(T);
    if (const Expr *Size = Varying ? Varying->getSizeExpr() : nullptr) {
      Text Value = expression(Size);
      auto [Entry, IsNew] = Bound.try_emplace(Size);
      if (IsNew)
        Entry->second.Name = M.freshName("dp_extent");
      Result.addLine(
          Write("const dp::size_t $name = $value;", Entry->second.Name, Value));
    }
    T = isa<ArrayType>(T)     ? cast<ArrayType>(T)->getElementType()
        : isa<PointerType>(T) ? T->getPointeeType()
                              : T.getSingleStepDesugaredType(AST);
  }
  return Result;
}

Text Printer::elementCount(QualType T) {
  std::vector<Text> Factors;
  for (const ArrayType *Array = AST.getAsArrayType(T); Array;
       Array = AST.getAsArrayType(Array->getElementType()))
    Factors.push_back(extent(Array));
  return Factors.empty() ? "1" : join(Factors, " * ");
}

Text Printer::namedLength(const Expr *E) {
  E = E->IgnoreImpCasts();
  return preferVerbatim(E, [&]() -> Text {
    if (isa<IntegerLiteral>(E))
      return literal(E);
    if (const auto *Ref = dyn_cast<DeclRefExpr>(E))
      return Ref->hasQualifier() || Bound.contains(Ref->getDecl())
                 ? ""
                 : M.integerConstant(Ref->getDecl());
    if (const auto *Enclosed = dyn_cast<ParenExpr>(E)) {
      Text Inner = namedLength(Enclosed->getSubExpr());
      return Inner.empty() ? Inner : "(" + Inner + ")";
    }
    const auto *Op = dyn_cast<BinaryOperator>(E);
    // An enumerator becomes a constant that may be promoted to another type.
    if (!Op || !(Op->isAdditiveOp() || Op->isMultiplicativeOp()) ||
        anyNode(Op, [](const Stmt *Part) {
          const auto *Ref = dyn_cast<DeclRefExpr>(Part);
          return Ref && Ref->getType()->isEnumeralType();
        }))
      return M.genericName(E);
    Text Left = namedLength(Op->getLHS()), Right = namedLength(Op->getRHS());
    return Left.empty() || Right.empty()
               ? Text()
               : operand(Op->getLHS(), Op, Left) + " " + Op->getOpcodeStr() +
                     " " + operand(Op->getRHS(), Op, Right);
  });
}

std::pair<QualType, std::string>
Printer::withNamedLengths(const ValueDecl *Variable, std::string Declarator) {
  QualType T = Variable->getType();
  const auto *Declared = dyn_cast<VarDecl>(Variable);
  if (!Declared || isa<ParmVarDecl>(Declared) ||
      !Declared->getTypeSourceInfo() || T->isVariablyModifiedType())
    return {typeOf(Variable), Declarator};
  for (TypeLoc Written = Declared->getTypeSourceInfo()->getTypeLoc();
       auto Array = Written.getUnqualifiedLoc().getAs<ConstantArrayTypeLoc>();
       Written = Array.getElementLoc()) {
    Text Length =
        Array.getSizeExpr() ? namedLength(Array.getSizeExpr()) : Text();
    if (Length.empty())
      break;
    Declarator += "[" + Length.str() + "]";
    T = AST.getAsArrayType(T)->getElementType();
  }
  return {T, Declarator};
}

Text Printer::allocate(const ValueDecl *Variable, StringRef Name,
                       Storage Memory) {
  QualType T = typeOf(Variable);
  std::string Reference = M.mutableType(T, ("&" + Name).str());
  // nvcc refuses `__shared__` for a type with a constructor.
  if (QualType Element = AST.getBaseElementType(T);
      Memory == Storage::Shared && Group == Level::Block &&
      Element->isScalarType() && !Element->isAnyComplexType() &&
      !isHalf(Element)) {
    const auto [Rest, Declarator] = withNamedLengths(Variable, Name.str());
    return Write(
        "$alignment$shared $declaration;",
        AST.getTypeSizeInChars(T).getQuantity() >= 256 ? "alignas(16) " : "",
        "__shared__", M.mutableType(Rest.getNonReferenceType(), Declarator));
  }
  if (Memory == Storage::Shared)
    return Write("$reference = $group::variable<$type, $number>();", Reference,
                 groupName(Group), M.mutableType(T),
                 std::to_string(++M.SharedCount));
  std::string Buffer = M.Cx.Free.get("dp_" + Name + "_buffer");
  if (!isVariableArray(T))
    return Write(R"(
      dp::buffer<$group, $type> $buffer(1);
      $reference = *$buffer.data;)",
                 groupName(Group), M.mutableType(T), Buffer, Reference);
  return Write(R"(
    dp::buffer<$group, $element> $buffer($count);
    $declaration = $value;)",
               groupName(Group), M.mutableType(AST.getBaseElementType(T)),
               Buffer, elementCount(T), M.type(T, Name),
               shaped(T, Buffer + ".data"));
}

/// Declares the variable without running a constructor.
Text Printer::unconstructed(const ValueDecl *Variable, StringRef Name) {
  return Write(R"(
    dp::cell<$type> $cell;
    auto &$name = *$cell;)",
               M.mutableType(typeOf(Variable)), M.Cx.nameFor(Variable, "cell"),
               Name);
}

Text Printer::declare(const VarDecl *Variable) {
  // A static one is declared in the namespace, when it is used.
  if (!Variable->hasLocalStorage())
    return {};
  QualType T = Variable->getType();
  M.use(T);
  M.destroy(T);
  Text Result = declareExtents(T);
  std::string Name = bind(Variable);
  const Expr *Init = Variable->getInit();
  const auto *Made = dyn_cast_if_present<CXXConstructExpr>(Init);
  if (Made && Made->getNumArgs() == 0 && !Made->requiresZeroInitialization() &&
      !isa<CXXTemporaryObjectExpr>(Made) &&
      (Group == Level::Thread || Made->getConstructor()->isTrivial())) {
    constructorArguments(Made);
    Init = nullptr;
  }
  Storage Memory = Code ? Code->storageOf(Variable) : Storage::Local;
  Result.addLine(collectiveCall(Init));
  const Execution *Own = Init ? executionOf(Init) : nullptr;
  bool ByLeader = Own && Own->Who == Execution::By::Leader;
  if (Memory == Storage::Local && !ByLeader && !(HasJumps && Init) &&
      (Init || !T.isConstant(AST))) {
    const auto [Rest, Declarator] = T->isArrayType()
                                        ? withNamedLengths(Variable, Name)
                                        : std::pair(T, Name);
    return Result.addLine(M.alignment(Variable) + M.type(Rest, Declarator) +
                          (Init ? " = " + initialiser(Init) : Text()) + ";");
  }
  if (Memory != Storage::Local)
    Result.addLine(allocate(Variable, Name, Memory));
  else if (Init && AST.getBaseElementType(T)->getAsCXXRecordDecl())
    Result.addLine(M.alignment(Variable) + unconstructed(Variable, Name));
  else
    Result.addLine(M.alignment(Variable) + M.mutableType(T, Name) + ";");
  auto Assign = [&] {
    if (T->isScalarType())
      return Write("$name = $value;", Name, expression(Init));
    Text Value = initialiser(Init);
    bool IsList = llvm::is_contained({'{', '"'}, Value.str().front());
    // A temporary would be as large as the variable, and on the stack.
    if (IsList && Memory == Storage::Heap)
      return Write("::new (dp::address(&$name)) dp::boxed<$type>{$value};",
                   Name, M.mutableType(T), Value);
    return Write(
        "dp::initialise($name, $value);", Name,
        !IsList ? Value
                : "dp::same<" + M.mutableType(T) + ">" +
                      (Value.str().front() == '"' ? "{" + Value + "}" : Value));
  };
  if (!Init)
    return Result;
  return Result.addLine(ByLeader ? byLeader(Init, Assign) : Assign());
}

Text Printer::declaration(const DeclStmt *S) {
  Text Result;
  std::string Specifiers;
  for (const Decl *D : S->decls()) {
    if (const auto *Typedef = dyn_cast<TypedefNameDecl>(D))
      Result.addLine(declareExtents(Typedef->getUnderlyingType()));
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (!Variable)
      continue;
    Text Line = declare(Variable);
    // Variables of one declaration stay in one, if they have the same type.
    std::string Plain = Line.str();
    std::string Own = Variable->getType()->isArithmeticType() &&
                              !llvm::is_contained(Plain, '\n') && !Plain.empty()
                          ? M.type(Variable->getType()) + " "
                          : "";
    if (!Own.empty() && Own == Specifiers &&
        Plain.starts_with(Own + M.localName(Variable)))
      Result = Text(Result.bytes().drop_back().vec()) + ", " +
               Text(Line.bytes().drop_front(Own.size()).vec());
    else
      Result.addLine(Line);
    Specifiers = Plain.starts_with(Own + M.localName(Variable)) ? Own : "";
    if (const auto *Whole = dyn_cast<DecompositionDecl>(Variable))
      for (const BindingDecl *Part : Whole->bindings())
        if (const VarDecl *Holder = Part->getHoldingVar())
          Result.addLine(declare(Holder));
  }
  return Result;
}

} // namespace depragma::cuda
