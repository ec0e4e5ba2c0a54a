//===- ReadInputs.cpp - What a nest takes from the code around it ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The site evaluates each scalar and pointer that the loop only reads, and
// passes it. A member may be private, so it is read by its offset:
//
//   m.data[i]    -->    f_nest_1(..., DP_FIELD(void *, DP_ADDRESS(m), 8))
//
// The site's text must also compile in the instantiations that the nest is not
// for, so in a template it assumes nothing of a variable's type.
//
//===----------------------------------------------------------------------===//

#include "Reader.h"

using namespace llvm;

namespace depragma::nest {

const clang::ValueDecl *
Reader::asPlanned(const clang::ValueDecl *Variable) const {
  // A parameter's instance has the place of its function's first declaration.
  const auto IsSame = [&](const clang::ValueDecl *Other) {
    return Other == Variable ||
           (From.IsInstance &&
            Other->getDeclName() == Variable->getDeclName() &&
            (Other->getLocation() == Variable->getLocation() ||
             (isa<clang::ParmVarDecl>(Other) &&
              isa<clang::ParmVarDecl>(Variable))));
  };
  for (const ir::Node *Around = &From.N; Around; Around = Around->Parent) {
    for (const PrivateCopy &Copy : Around->Privates)
      if (IsSame(Copy.Variable))
        return Copy.Variable;
    for (const Capture &Shared : Around->Captures)
      if (IsSame(Shared.Variable))
        return Shared.Variable;
  }
  return Variable;
}

bool Reader::isOffloaded() const {
  for (const ir::Node *Around = &From.N; Around; Around = Around->Parent)
    if (Around->offloads())
      return true;
  return false;
}

Object *Reader::outerObject(const SiteCode &Address) {
  Object *&Known = ByAddress[Address];
  if (!Known) {
    Known = &Objects.emplace_back();
    Known->Is = Object::Kind::Outer;
    Known->Number = Objects.size();
    Known->Address = Address;
  }
  return Known;
}

Place Reader::thisObject() {
  if (const std::optional<Place> &This = Frames.back().This)
    return *This;
  // In a lambda that is called, `this` is a capture.
  if (Frames.size() > 1 || (isOffloaded() && From.IsInstance))
    return fail("it uses 'this' from another function"), unknownPlace(nullptr);
  const SiteCode This{nullptr, isOffloaded() ? "dp_this" : "@"};
  Object *Own = outerObject(This);
  Own->ExistsUpTo = INT64_MAX;
  return {.In = Own, .Lvalue = From.isKept() ? This.in("(*@)") : SiteCode()};
}

/// Gives a variable that the loop assigns a place in the nest.
Place Reader::assignedVariable(const clang::ValueDecl *Variable) {
  const clang::ValueDecl *Planned = asPlanned(Variable);
  const PrivateCopy *Copy = From.N.findPrivate(Planned);
  const QualType T = typeOf(Variable);
  Place Own = newLocal(Variable, Variable->getName().str(), T);
  if (Copy && Copy->Reduces && !Copy->InPlace && T->isArithmeticType()) {
    const unsigned Number = addVariable(Own.Name, number(T));
    D.Variables[Number].Value = {Planned, "@"};
    D.Variables[Number].IsReturned = true;
    Own.In->Slots[0].Number = {make(
        {.Is = Expr::Kind::Variable, .Type = number(T), .Variable = Number})};
    return Own;
  }
  const bool IsDeadAfter =
      Copy && !Copy->InPlace
          ? !Copy->Last && !Copy->Reduces && !Copy->Escapes
          : !From.IsInstance && isAutomatic(Variable) &&
                !From.Facts.isLiveAfter(From.N.Site, From.N.Function, Variable);
  if (!IsDeadAfter || From.N.Loops->hasCounter(Planned))
    fail("it assigns " + quoted(Variable) + ", whose value may be used later");
  Own.In->IsScratch = true;
  return Own;
}

Place Reader::outerVariable(const clang::ValueDecl *Variable) {
  if (const auto Known = Outer.find(Variable); Known != Outer.end())
    return Known->second;
  if (From.isKept())
    if (const std::string Why = findUnsettled(From, Variable); !Why.empty())
      fail(Why);
  const clang::ValueDecl *Planned = asPlanned(Variable);
  const QualType T = typeOf(Variable);
  const PrivateCopy *Copy = From.N.findPrivate(Planned);
  const bool IsPrivate = Copy && !Copy->InPlace && !Copy->isSection();
  if (knows(Variable, Lesson::IsAssigned) ||
      (IsPrivate && !Copy->First && !Copy->Reduces && !Copy->IsCounter &&
       !Copy->Last && T->isRecordType() && T.isTriviallyCopyableType(AST) &&
       !T->getAsRecordDecl()->isInStdNamespace()))
    return Outer[Variable] = assignedVariable(Variable);

  const bool IsRebound = ir::isRebound(Planned, &From.N);
  const FunctionFacts &Function = From.Facts.of(From.N.OuterFunction);
  const bool IsGlobal = !IsRebound && !isLocal(Variable);
  if (IsGlobal &&
      (!Variable->getDeclContext()->getRedeclContext()->isFileContext() ||
       Variable->isWeak() || T->isIncompleteType() ||
       !Function.declarationsOf(Variable->getIdentifier()).empty() ||
       !File.SM.isBeforeInTranslationUnit(
           Variable->getCanonicalDecl()->getLocation(),
           From.N.OuterFunction->getBeginLoc())))
    fail("it cannot name " + quoted(Variable) + " where it stands");
  if (!IsRebound && (From.M.isOnDevices(Variable) ||
                     From.M.OnDevices.contains(Variable->getCanonicalDecl())))
    fail("devices have their own copies of " + quoted(Variable));
  // No template can take such a type, and the site's code is made of them.
  if (From.IsInstance && T->isVariablyModifiedType())
    fail("it uses " + quoted(Variable) + ", which has a variable length");
  if (failed())
    return unknownPlace(nullptr);

  const SiteCode Lvalue{Planned, "@"};
  // An array that a region is given may have become a pointer.
  const bool Decays = T->isArrayType() && !From.IsInstance;
  Object *Own = outerObject(
      Decays ? Lvalue
             : Lvalue.in(From.IsInstance ? "::depragma::dp_address_of(@)"
                                         : "DP_ADDRESS(@)"));
  Own->Variable = Variable;
  Own->ExistsUpTo = INT64_MAX;
  if (Decays)
    Own->Pointee = AST.getAsArrayType(T)->getElementType();
  const depragma::Access How = ir::accessTo(Planned, &From.N);
  if (T->isArrayType() && From.IsInstance &&
      (How == depragma::Access::Decayed || isOffloaded()))
    fail("it uses a copy of the array " + quoted(Variable));
  Own->IsReachable =
      !From.Uses.Unreachable.contains(canonical(Variable)) &&
      (!T->isScalarType() ||
       (How != depragma::Access::Copy && How != depragma::Access::Loaded &&
        !(IsPrivate && !Copy->Escapes) && !From.N.Loops->hasCounter(Planned) &&
        !Variable->getType().isConstQualified() &&
        (From.IsInstance || Function.isExposed(Planned))));
  Place Result{.In = Own, .Lvalue = Lvalue, .Name = Variable->getName().str()};
  if (T->isArrayType()) {
    const auto *Fixed = AST.getAsConstantArrayType(T);
    Result.Lengths =
        lengthsOf(AST.getAsArrayType(T)->getElementType(), Lvalue.in("@[0]"));
    Result.Lengths.insert(Result.Lengths.begin(),
                          Fixed ? Fixed->getSExtSize() : 0);
  }
  return Outer[Variable] = Result;
}

/// Whether the lambda that is being read has captured the very value that the
/// variable's name has at the site.
bool Reader::isCapturedAsItIs(const clang::VarDecl *Variable) const {
  const clang::CXXRecordDecl *Closure = Frames.back().Closure;
  if (!Closure || From.IsInstance || isOffloaded() ||
      Variable->getDeclContext() != From.N.Function)
    return false;
  const FunctionFacts &Function = From.Facts.of(From.N.OuterFunction);
  // If only the nest made the region refer to a number, a compiler would no
  // longer know its value afterwards.
  const bool IsFixed =
      Variable->getType()->isScalarType() &&
      (Variable->getType()->isPointerType() ||
       Variable->getType().isConstQualified() ||
       ir::isRebound(Variable, &From.N) ||
       !From.Facts.isLiveAfter(From.N.Site, From.N.Function, Variable)) &&
      !From.Facts.isEverWritten(From.N.OuterFunction, Variable);
  const auto *Capture =
      find_if(Closure->captures(), [&](const clang::LambdaCapture &Each) {
        return Each.capturesVariable() && Each.getCapturedVar() == Variable;
      });
  for (const ir::Node *Around = &From.N; Around; Around = Around->Parent)
    // A task may outlive the variable, while its copy of the closure does not.
    if (Around->findPrivate(Variable) || Around->is<ir::Task>())
      return false;
  return Capture != Closure->captures_end() && !Variable->isInitCapture() &&
         Function.declarationsOf(Variable->getIdentifier()).size() == 1 &&
         (Capture->getCaptureKind() == clang::LCK_ByRef ||
          (IsFixed && Closure->getLambdaCallOperator()->isConst()));
}

Place Reader::variable(const clang::DeclRefExpr *E) {
  const auto *Variable = dyn_cast<clang::VarDecl>(E->getDecl());
  if (const auto Known = Frames.back().Names.find(Variable);
      Known != Frames.back().Names.end())
    return Known->second;
  if (!Variable || isa<clang::VarTemplateSpecializationDecl>(Variable) ||
      (Variable->getStorageClass() == clang::SC_Register &&
       (Variable->hasAttrs() || !Variable->getType()->isScalarType())))
    return unknownPlace(E);
  // The site would read it even where it has no value.
  if (Conditions > 0 && Variable->isLocalVarDecl() &&
      Variable->hasLocalStorage() && !Variable->hasInit() &&
      Variable->getType()->isScalarType() && !Outer.contains(Variable) &&
      !knows(Variable, Lesson::IsAssigned) &&
      !ir::isRebound(asPlanned(Variable), &From.N)) {
    learn(Variable, Lesson::IsAssigned,
          quoted(Variable) + " may have no value");
    return unknownPlace(nullptr);
  }
  // A lambda need not have captured a constant object.
  if (E->isNonOdrUse() && isLocal(Variable) &&
      !Variable->getType()->isScalarType())
    return unknownPlace(E);
  if (isCapturedAsItIs(Variable))
    return outerVariable(Variable);
  // A function that is called sees neither the caller's locals nor its copies.
  if (Frames.size() > 1 &&
      (isLocal(Variable) || Variable->isDeprecated() ||
       ir::isRebound(asPlanned(Variable), &From.N) ||
       any_of(Variable->redecls(), [&](const clang::VarDecl *Each) {
         return ir::isRebound(Each, &From.N);
       })))
    return unknownPlace(E);
  return outerVariable(Variable);
}

/// Makes the site read `P` only if the loop would. Returns false if it cannot.
bool Reader::guard(const Place &P) {
  if (P.Offset <= P.In->ExistsUpTo && P.Index == 0)
    return true;
  if (Conditions > 0 || any_of(Counters, [&](SymbolId Counter) {
        return D.hasCounter(D.Symbols[Counter].A) ||
               D.hasCounter(D.Symbols[Counter].B);
      }))
    return false;
  const auto Add = [&](const Polynomial &Positive) {
    if (!D.hasCounter(Positive) && Positive.asConstant().value_or(0) <= 0 &&
        !is_contained(D.Guards, Positive))
      D.Guards.push_back(Positive);
  };
  // The counts are right only if the bounds have not wrapped around.
  for (const Polynomial &Each : D.Assumed)
    Add(Each + 1);
  for (const SymbolId Counter : Counters)
    Add(D.trips(Counter));
  if (P.Index == 0)
    P.In->ExistsUpTo = P.Offset;
  return true;
}

std::optional<SiteCode> Reader::readAtSite(const Place &P, QualType T) {
  const std::optional<int64_t> Index = P.Index.asConstant();
  if (!Index || P.In->Is != Object::Kind::Outer ||
      Learnt.Written.contains({P.In->Address, P.Offset}) || !guard(P))
    return std::nullopt;
  Hoisted.emplace_back(P.In, P.Offset);
  if (P.In->IsReachable)
    D.ReadAtSite.push_back(accessTo(P, T));
  const std::string Type = T.getAsString(AST.getPrintingPolicy());
  if (P.Lvalue.empty() || (From.IsInstance && !isScalarVariable(P)))
    return P.In->Address.in("DP_FIELD(" + Type + ", @, " +
                            Twine(P.Offset + *Index * sizeOf(T)) + ")");
  return From.IsInstance
             ? P.Lvalue.in("::depragma::dp_bits_as<" + Type + ">(@)")
             : P.Lvalue;
}

Value Reader::input(const SiteCode &Code, const std::string &Name, QualType T) {
  Value &Known = Inputs[Code];
  if (Known.Code)
    return Known;
  if (T->isBooleanType())
    D.Flags.insert(D.Symbols.size());
  if (T->isIntegerType())
    return Known = integer(T, addSymbol({Name, Symbol::Kind::Input, Code}));
  const unsigned Number = addVariable(Name, T);
  D.Variables[Number].Value = Code;
  return Known = {
             make({.Is = Expr::Kind::Variable, .Type = T, .Variable = Number})};
}

Value Reader::isSet(const clang::Expr *Pointer) {
  const Place P = pointer(Pointer);
  if (P.In->Is != Object::Kind::Outer || P.In->Variable || P.Offset != 0 ||
      P.Index != 0)
    return unknownValue(Pointer);
  const Value IsSet =
      input(P.In->Address.in("(@ != DP_NULL)"), "has_" + P.Name, AST.IntTy);
  D.Flags.insert(IsSet.Code->Value.symbols().front());
  return IsSet;
}

} // namespace depragma::nest
