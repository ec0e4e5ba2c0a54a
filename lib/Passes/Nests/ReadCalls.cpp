//===- ReadCalls.cpp - Inlined calls, and objects that are copied ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Arguments and results pass through variables, so an expression never reaches
// across a call. That matters where the compiler fuses within an expression.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace depragma::nest {

static constexpr size_t MaxCallDepth = 8;
static constexpr int64_t MaxObjectBytes = 256;

void Reader::forEachScalar(
    const Place &P, const Place &Other, QualType T,
    function_ref<void(const Place &, const Place &, QualType)> Visit) {
  if (failed())
    return;
  if (T->isScalarType())
    return Visit(P, Other, T);
  const clang::RecordDecl *Record = T->getAsRecordDecl();
  const auto *Class = dyn_cast_if_present<clang::CXXRecordDecl>(Record);
  const auto *Array = AST.getAsConstantArrayType(T);
  if ((!Record && !Array) || sizeOf(T) > MaxObjectBytes ||
      (Class && (Class->getNumBases() > 0 || Class->isDynamicClass() ||
                 (Class->isLambda() && !Class->field_empty()))))
    return fail("it makes or copies a " + quoted(T));
  if (Array) {
    for (int64_t Index = 0; Index < Array->getSExtSize(); ++Index)
      forEachScalar(advance(firstElement(P), Index),
                    advance(firstElement(Other), Index),
                    Array->getElementType(), Visit);
    return;
  }
  for (const clang::FieldDecl *Field : Record->fields())
    if (Field->getType()->isReferenceType())
      fail("it makes or copies a " + quoted(T));
    else
      forEachScalar(member(P, Field), member(Other, Field), Field->getType(),
                    Visit);
}

void Reader::copy(const Place &To, const Place &Source, QualType T) {
  forEachScalar(To, Source, T,
                [&](const Place &Into, const Place &Old, QualType Type) {
                  if (Type->isPointerType())
                    storePointer(Into, loadPointer(Old, Type));
                  else
                    store(Into, Type, load(Old, Type));
                });
}

void Reader::clear(const Place &P, QualType T) {
  forEachScalar(P, P, T, [&](const Place &Into, const Place &, QualType Type) {
    store(Into, Type, {zero(Type).Code});
  });
}

void Reader::construct(const Place &P, const clang::CXXConstructExpr *E) {
  const clang::CXXConstructorDecl *Maker = E->getConstructor();
  if (E->requiresZeroInitialization())
    clear(P, E->getType());
  if (Maker->isTrivial() && Maker->isCopyOrMoveConstructor())
    copy(P, place(E->getArg(0)), E->getType());
  // Whether a copy is elided must make no difference.
  else if (!E->getType().isTriviallyCopyableType(AST) ||
           (E->getType()->isArrayType() && !Maker->isTrivial()))
    unknownPlace(E);
  else if (!Maker->isTrivial())
    inlineBody(Maker, {E->getArgs(), E->getNumArgs()}, P);
}

void Reader::initialise(const Place &P, QualType T,
                        const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (failed())
    return;
  if (T->isPointerType())
    return storePointer(P, pointer(E));
  if (T->isScalarType())
    return store(P, T, value(E));
  if (const auto *Construction = dyn_cast<clang::CXXConstructExpr>(E))
    return construct(P, Construction);
  if (isa<clang::ImplicitValueInitExpr>(E))
    return clear(P, T);
  if (const auto *Cast = dyn_cast<clang::CastExpr>(E);
      Cast && is_contained({clang::CK_NoOp, clang::CK_LValueToRValue,
                            clang::CK_ConstructorConversion},
                           Cast->getCastKind()))
    return initialise(P, T, Cast->getSubExpr());
  if (E->isGLValue() || isa<clang::CallExpr>(E))
    return copy(P, place(E), T);
  const auto *List = dyn_cast<clang::InitListExpr>(E);
  const auto *Array = AST.getAsConstantArrayType(T);
  const clang::RecordDecl *Record = T->getAsRecordDecl();
  if (List && List->isTransparent())
    return initialise(P, T, List->getInit(0));
  if (List && Array && sizeOf(T) <= MaxObjectBytes) {
    for (int64_t Index = 0; Index < Array->getSExtSize(); ++Index)
      initialise(advance(firstElement(P), Index), Array->getElementType(),
                 Index < List->getNumInits() ? List->getInit(Index)
                                             : List->getArrayFiller());
  } else if (List && Record && Record->getNumFields() == List->getNumInits()) {
    for (const auto [Field, Start] : zip(Record->fields(), List->inits()))
      if (Field->getType()->isReferenceType() ||
          isa<clang::CXXDefaultInitExpr>(Start))
        unknownPlace(E);
      else
        initialise(member(P, Field), Field->getType(), Start);
  } else {
    unknownPlace(E);
  }
}

void Reader::assignObject(const clang::Expr *To, const clang::Expr *Source) {
  const QualType T = To->getType();
  const Place Whole = newLocal(Source, "value", T);
  initialise(Whole, T, Source);
  copy(place(To), Whole, T);
}

void Reader::returnValue(const clang::ReturnStmt *Return) {
  const clang::Expr *E = Return->getRetValue();
  const clang::FunctionDecl *Function = Frames.back().Function;
  const QualType T = Function->getReturnType();
  if (T->isVoidType())
    return E ? effect(E) : void();
  const bool IsLast =
      llvm::cast<clang::CompoundStmt>(Function->getBody())->body_back() ==
          Return &&
      !Frames.back().Result;
  if (!E || (!IsLast && !Frames.back().Result))
    return (void)unknownPlace(Return);
  if (T->isReferenceType() || T->isPointerType()) {
    const Place Named = T->isPointerType() ? pointer(E) : place(E);
    Frames.back().Result = Named;
    return;
  }
  const Place Result = IsLast ? newLocal(Function, "result", T)
                              : Frames.back().Result.value_or(Place());
  initialise(Result, T, E);
  Frames.back().Result = Result;
}

/// Whether the body that the parse has is the one that the program will run,
/// and is compiled as the nest will be.
static bool isInlinable(const clang::FunctionDecl *Function,
                        const Subject &From) {
  const ParsedFile &File = From.file();
  const clang::LangOptions &Language = File.AST.getLangOpts();
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Function);
  const clang::FunctionDecl *Pattern =
      Function->getTemplateInstantiationPattern();
  const bool MayBeInterposed =
      Function->isExternallyVisible() && Language.PICLevel != 0 &&
      !Language.PIE && !Pattern &&
      !(Language.CPlusPlus && Function->isInlined()) &&
      Function->getVisibility() == clang::DefaultVisibility;
  return isa_and_present<clang::CompoundStmt>(Function->getBody()) &&
         !Function->isInvalidDecl() && !Function->isVariadic() &&
         Function->hasPrototype() && !Function->isWeak() &&
         !Function->isMultiVersion() && !MayBeInterposed &&
         (Language.CPlusPlus || !Function->isInlined() ||
          !Function->isExternallyVisible() ||
          !Function->hasAttr<clang::GNUInlineAttr>()) &&
         !Function->hasAttr<clang::NoInlineAttr>() &&
         !(Method &&
           (Method->isVirtual() || Method->isExplicitObjectMemberFunction())) &&
         From.M.BoundCalls.empty() &&
         File.Unit.Attributes.of(Pattern ? Pattern : Function).empty();
}

Place Reader::inlineBody(const clang::FunctionDecl *Declared,
                         ArrayRef<const clang::Expr *> Arguments,
                         std::optional<Place> This,
                         const clang::CXXRecordDecl *Closure) {
  const clang::FunctionDecl *Function = Declared->getDefinition();
  const bool IsWhole = std::exchange(MayHaveEffects, false);
  if (!Function || !isInlinable(Function, From) ||
      Frames.size() > MaxCallDepth ||
      Arguments.size() != Function->getNumParams())
    fail("it calls " + quoted(Declared));
  if (From.isKept())
    fail("a kept copy of " + quoted(Declared) + " would miss later changes");
  if (failed())
    return unknownPlace(nullptr);

  Frame Callee;
  Callee.This = std::move(This);
  Callee.Function = Function;
  Callee.Closure = Closure;
  for (const auto [Parameter, Argument] :
       zip(Function->parameters(), Arguments)) {
    const QualType T = Parameter->getType();
    if (T->isVariablyModifiedType() || Parameter->needsDestruction(AST))
      fail("it calls " + quoted(Declared));
    if (T->isReferenceType()) {
      Callee.Names[Parameter] = place(Argument);
      continue;
    }
    const Place Own = newLocal(Parameter, Parameter->getName().str(), T);
    initialise(Own, T, Argument);
    for (auto &[Offset, Part] : Own.In->Slots)
      ++Part.CallDepth;
    Callee.Names[Parameter] = Own;
  }
  Frames.push_back(std::move(Callee));
  const SaveAndRestore Pure(
      PureFrom, IsWhole ? PureFrom : static_cast<unsigned>(Frames.size()));
  const QualType T = Function->getReturnType();
  unsigned Returns = 0;
  anyNode(Function->getBody(), [&](const clang::Stmt *S) {
    Returns += isa<clang::ReturnStmt>(S);
    return false;
  });
  const auto *Body = llvm::cast<clang::CompoundStmt>(Function->getBody());
  if (const ArrayRef<const clang::Stmt *> All(Body->body_begin(),
                                              Body->body_end());
      T->isArithmeticType() && Returns > 1 && onlyReturns(All) &&
      !Body->hasStoredFPFeatures()) {
    const Place Result = newLocal(Function, "result", T);
    store(Result, T, returned(All, T));
    Frames.pop_back();
    return Result;
  }
  if (!T->isVoidType() && !T->isReferenceType() && !T->isPointerType() &&
      (Returns != 1 || !isa<clang::ReturnStmt>(Body->body_back()))) {
    Frames.back().Result = newLocal(Function, "result", T);
    clear(Frames.back().Result.value_or(Place()), T);
  }
  const unsigned Running = newFlag("running");
  Frames.back().Running = Running;
  if (const auto *Maker = dyn_cast<clang::CXXConstructorDecl>(Function)) {
    for (const clang::CXXCtorInitializer *Start : Maker->inits())
      if (const clang::FieldDecl *Field = Start->getMember();
          Field && !Field->getType()->isReferenceType())
        initialise(member(thisObject(), Field), Field->getType(),
                   Start->getInit());
      else
        fail("it calls " + quoted(Declared));
  }
  statement(Body);
  Cleared.erase(Running);
  const std::optional<Place> Result = Frames.back().Result;
  Frames.pop_back();
  if (!Result && !T->isVoidType())
    fail("it calls " + quoted(Declared));
  return Result ? *Result : unknownPlace(nullptr);
}

Place Reader::objectOf(const clang::CallExpr *E) {
  const auto *Member = dyn_cast<clang::CXXMemberCallExpr>(E);
  const clang::Expr *Whole =
      Member ? Member->getImplicitObjectArgument() : E->getArg(0);
  return Whole->getType()->isPointerType() ? pointer(Whole) : place(Whole);
}

Place Reader::call(const clang::CallExpr *E) {
  const clang::FunctionDecl *Callee = E->getDirectCallee();
  const bool IsWhole = E == WholeCall;
  if (failed() || !Callee || E->hasStoredFPFeatures())
    return unknownPlace(E);
  if (std::optional<Place> Known = libraryPlace(E))
    return *Known;
  ArrayRef<const clang::Expr *> Arguments(E->getArgs(), E->getNumArgs());
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
  const bool IsOperator = isa<clang::CXXOperatorCallExpr>(E);
  if (Method && Method->isTrivial() && IsOperator && IsWhole) {
    assignObject(Arguments[0], Arguments[1]);
    return place(Arguments[0]);
  }
  std::optional<Place> This;
  if (Method && Method->isInstance() && !Method->getParent()->isLambda())
    This = objectOf(E);
  else if (Method &&
           (IsOperator ? Arguments[0] : E->getCallee())->HasSideEffects(AST))
    return unknownPlace(E);
  const auto *Named = dyn_cast_if_present<clang::VarDecl>(
      IsOperator && Frames.size() == 1 ? namedVariable(Arguments[0]) : nullptr);
  const bool IsOwnLambda =
      Named && Named->isLocalVarDecl() && Named->hasLocalStorage() &&
      Named->getDeclContext() == From.N.Function && Named->getInit() &&
      isa<clang::LambdaExpr>(Named->getInit()->IgnoreUnlessSpelledInSource());
  if (Method && IsOperator)
    Arguments = Arguments.drop_front();
  MayHaveEffects = IsWhole;
  return inlineBody(Callee, Arguments, This,
                    IsOwnLambda && Method ? Method->getParent() : nullptr);
}

} // namespace depragma::nest
