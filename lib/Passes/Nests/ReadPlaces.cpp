//===- ReadPlaces.cpp - Lvalues, pointers, loads and stores ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each scalar of a local object becomes a variable. Each member of an array of
// structs becomes an array of its own:
//
//   p[i].y    -->    p_y[3 * i], where p_y points to p[0].y
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"

using namespace llvm;

namespace depragma::nest {

void Reader::checkAccess(QualType T) {
  if (T.isVolatileQualified() || T.hasAddressSpace())
    fail("it uses " + quoted(T));
  for (const auto *Alias = T->getAs<clang::TypedefType>(); Alias;
       Alias = Alias->desugar()->getAs<clang::TypedefType>()) {
    const clang::TypedefNameDecl *Name = Alias->getDecl();
    if (hasOwnMeaning(Name) || Name->hasAttr<clang::AlignedAttr>())
      fail("it uses " + quoted(T) + ", which has attributes");
    if (!From.isKept() || File.SM.isInSystemHeader(Name->getLocation()))
      continue;
    if (Name->getDeclContext()->isTranslationUnit() && T->isBuiltinType())
      D.Typedefs.emplace(
          Name->getName(),
          Name->getUnderlyingType().getCanonicalType().getAsString(
              AST.getPrintingPolicy()));
    else if (const std::string Why = findUnsettled(From, Name); !Why.empty())
      fail(Why);
  }
}

std::vector<Polynomial> Reader::lengthsOf(QualType T, const SiteCode &Lvalue) {
  std::vector<Polynomial> Lengths;
  SiteCode Part = Lvalue;
  for (const auto *Level = AST.getAsArrayType(T); Level;
       Level = AST.getAsArrayType(Level->getElementType())) {
    const auto *Fixed = dyn_cast<clang::ConstantArrayType>(Level);
    if (Fixed && (!From.isKept() || Lvalue.empty())) {
      Lengths.emplace_back(Fixed->getSExtSize());
    } else if (const auto *Sized = dyn_cast<clang::VariableArrayType>(Level);
               Lvalue.empty() && Sized && Sized->getSizeExpr() &&
               !From.isKept() && Sized->getSizeExpr()->isEvaluatable(AST)) {
      // In C, a `const int` makes no constant length.
      Lengths.emplace_back(
          Sized->getSizeExpr()->EvaluateKnownConstInt(AST).getExtValue());
    } else if (Lvalue.empty() || From.IsInstance ||
               isa<clang::IncompleteArrayType>(Level)) {
      fail("it has an array whose length is not known");
      Lengths.emplace_back(0);
    } else {
      Lengths.push_back(
          exactly(input(Part.in("DP_ELEMENTS_IN(@)"), "length", AST.LongLongTy))
              .value_or(0));
    }
    Part = Part.in("(@)[0]");
  }
  return Lengths;
}

Place Reader::newLocal(const void *Key, const std::string &Name, QualType T) {
  Object &Own = Objects.emplace_back();
  Own.Key = Key;
  return {.In = &Own, .Lengths = lengthsOf(T, {}), .Name = Name};
}

Place Reader::advance(Place P, const Polynomial &By) {
  if (By == 0)
    return P;
  if (P.IsAlone)
    fail("a pointer leaves the member that it points to");
  Polynomial Distance = By;
  for (const Polynomial &Length : P.Lengths)
    Distance = Distance * Length;
  P.Index = P.Index + Distance;
  P.Lvalue = {};
  if (const auto Number = By.asConstant();
      Number && *Number > 0 && P.In->Is == Object::Kind::Local)
    P.Name += std::to_string(*Number);
  if (!isAffine(P.Index))
    fail("a subscript of '" + P.Name + "' multiplies counters");
  return P;
}

Place Reader::advance(Place P, const clang::Expr *By, bool Subtracts) {
  const std::optional<Polynomial> Count =
      exactly(value(By), /*IsSubscript=*/true);
  if (!Count && !failed())
    fail("the subscript " + describe(By) + " is no sum of counters");
  return advance(std::move(P), Count.value_or(0) * (Subtracts ? -1 : 1));
}

Place Reader::firstElement(Place Array) {
  if (!Array.Lengths.empty())
    Array.Lengths.erase(Array.Lengths.begin());
  if (!Array.Lvalue.empty())
    Array.Lvalue = Array.Lvalue.in("(@)[0]");
  Array.IsInMember |= std::exchange(Array.IsAlone, false);
  return Array;
}

Place Reader::part(Place Whole, QualType WholeType, QualType T,
                   int64_t Offset) {
  const QualType Unit = AST.getBaseElementType(T);
  if (failed() || Unit->isIncompleteType() || sizeOf(Unit) == 0)
    return fail("it uses a member with no size"), Whole;
  const int64_t Alignment = AST.getTypeAlignInChars(Unit).getQuantity();
  if (Offset % Alignment != 0 ||
      AST.getTypeAlignInChars(WholeType).getQuantity() < Alignment)
    fail("it uses the packed " + quoted(WholeType));
  if (Whole.In->Is == Object::Kind::Local) {
    Whole.Offset = byteOf(Whole, WholeType);
    Whole.Index = 0;
  } else if (Whole.In->Is == Object::Kind::Rows) {
    fail("the rows of '" + Whole.Name + "' hold structs");
  } else if (Whole.Index != 0 && sizeOf(WholeType) % sizeOf(Unit) != 0) {
    fail("it uses a struct inside the elements of '" + Whole.Name + "'");
  }
  Whole.Index = Whole.Index * (sizeOf(WholeType) / sizeOf(Unit));
  Whole.Offset += Offset;
  Whole.Lengths = lengthsOf(T, {});
  Whole.Lvalue = {};
  Whole.IsAlone = true;
  return Whole;
}

Place Reader::member(Place Whole, const clang::FieldDecl *Field) {
  const clang::RecordDecl *Record = Field->getParent();
  if (Record->isUnion() || Field->isBitField() ||
      Field->isAnonymousStructOrUnion() || Record->isInvalidDecl() ||
      Record->hasAttr<clang::MayAliasAttr>())
    return fail("it uses a union, a bit-field or the like"), Whole;
  const QualType T = Field->getType();
  const std::string Name =
      (Whole.Name.empty() ? "" : Whole.Name + "_") + Field->getName().str();
  if (From.isKept()) {
    if (const std::string Why = findUnsettled(From, Field); !Why.empty())
      fail(Why);
    if (Whole.Lvalue.empty() || T->isReferenceType())
      return fail("a kept copy would depend on the layout of " +
                  quoted(Record)),
             Whole;
    const SiteCode Lvalue = Whole.Lvalue.in("@." + Field->getName());
    Object *Own = outerObject(Lvalue.in("DP_ADDRESS(@)"));
    if (Whole.In->ExistsUpTo == INT64_MAX)
      Own->ExistsUpTo = INT64_MAX;
    return {Own, 0, 0, 0, lengthsOf(T, Lvalue), Lvalue, Name, true};
  }
  const QualType Stored =
      T->isReferenceType() ? AST.getPointerType(T.getNonReferenceType()) : T;
  Place Result = part(std::move(Whole), AST.getCanonicalTagType(Record), Stored,
                      offsetOf(Field));
  Result.Name = Name;
  return T->isReferenceType() ? loadPointer(Result, Stored) : Result;
}

Place Reader::base(Place Whole, const clang::CastExpr *Cast) {
  QualType T = Cast->getSubExpr()->getType();
  T = T->isPointerType() ? T->getPointeeType() : T;
  for (const clang::CXXBaseSpecifier *Step : Cast->path()) {
    if (Step->isVirtual() || From.isKept())
      return unknownPlace(Cast);
    Whole = part(Whole, T, Step->getType(),
                 AST.getASTRecordLayout(T->getAsCXXRecordDecl())
                     .getBaseClassOffset(Step->getType()->getAsCXXRecordDecl())
                     .getQuantity());
    T = Step->getType();
  }
  return Whole;
}

static bool isToBase(const clang::CastExpr *Cast) {
  return Cast->getCastKind() == clang::CK_DerivedToBase ||
         Cast->getCastKind() == clang::CK_UncheckedDerivedToBase;
}

Place Reader::place(const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (failed())
    return unknownPlace(E);
  if (const auto *Name = dyn_cast<clang::DeclRefExpr>(E))
    return variable(Name);
  if (const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(E))
    return advance(pointer(Element->getBase()), Element->getIdx());
  if (const auto *Member = dyn_cast<clang::MemberExpr>(E)) {
    const auto *Field = dyn_cast<clang::FieldDecl>(Member->getMemberDecl());
    if (!Field)
      return unknownPlace(E);
    if (Frames.size() == 1 && namedVariable(E) == Field &&
        ir::isRebound(asPlanned(Field), &From.N))
      return outerVariable(Field);
    return member(Member->isArrow() ? pointer(Member->getBase())
                                    : place(Member->getBase()),
                  Field);
  }
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(E);
      Unary && Unary->getOpcode() == clang::UO_Deref)
    return pointer(Unary->getSubExpr());
  if (const auto *Call = dyn_cast<clang::CallExpr>(E))
    return call(Call);
  if (const auto *Cast = dyn_cast<clang::CastExpr>(E); Cast && E->isGLValue())
    return isToBase(Cast) ? base(place(Cast->getSubExpr()), Cast)
           : Cast->getCastKind() == clang::CK_NoOp ? place(Cast->getSubExpr())
                                                   : unknownPlace(E);
  const clang::Expr *Start = E->isPRValue() ? E : nullptr;
  if (const auto *Temporary = dyn_cast<clang::MaterializeTemporaryExpr>(E))
    Start = Temporary->getSubExpr();
  if (const auto *Literal = dyn_cast<clang::CompoundLiteralExpr>(E))
    Start = Literal->getInitializer();
  if (!Start)
    return unknownPlace(E);
  const Place Own = newLocal(E, "value", E->getType());
  initialise(Own, E->getType(), Start);
  return Own;
}

Place Reader::pointer(const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (failed() || !E->getType()->isPointerType())
    return unknownPlace(E);
  if (isa<clang::CXXThisExpr>(E))
    return thisObject();
  if (const auto *Call = dyn_cast<clang::CallExpr>(E))
    return call(Call);
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(E);
      Unary && Unary->getOpcode() == clang::UO_AddrOf)
    return place(Unary->getSubExpr());
  if (const auto *Sum = dyn_cast<clang::BinaryOperator>(E);
      Sum && Sum->isAdditiveOp()) {
    const bool IsLeft = Sum->getLHS()->getType()->isPointerType();
    return advance(pointer(IsLeft ? Sum->getLHS() : Sum->getRHS()),
                   IsLeft ? Sum->getRHS() : Sum->getLHS(),
                   Sum->getOpcode() == clang::BO_Sub);
  }
  const auto *Cast = dyn_cast<clang::CastExpr>(E);
  if (!Cast)
    return unknownPlace(E);
  const clang::Expr *Operand = Cast->getSubExpr();
  if (Cast->getCastKind() == clang::CK_LValueToRValue)
    return loadPointer(place(Operand), E->getType());
  if (Cast->getCastKind() == clang::CK_ArrayToPointerDecay)
    return firstElement(place(Operand));
  if (isToBase(Cast))
    return base(pointer(Operand), Cast);
  return Cast->getCastKind() == clang::CK_NoOp &&
                 !E->getType()->isVariablyModifiedType()
             ? pointer(Operand)
             : unknownPlace(E);
}

int64_t Reader::byteOf(const Place &P, QualType T) {
  if (const std::optional<int64_t> Index = P.Index.asConstant())
    return P.Offset + *Index * sizeOf(AST.getBaseElementType(T));
  const SymbolId Counter = P.Index.isLost() ? 0 : P.Index.symbols().back();
  const std::string Why = "it has the local array '" + P.Name + "'";
  if (LoopOf.contains(Counter) && D.trips(Counter).asConstant())
    learn(LoopOf[Counter], Lesson::Unrolls, Why);
  fail(Why);
  return 0;
}

Slot *Reader::slotAt(const Place &P, QualType T, bool MustExist) {
  const auto Found = P.In->Slots.find(byteOf(P, T));
  if (Found != P.In->Slots.end())
    return &Found->second;
  const std::string Why =
      "an iteration may read the '" + P.Name + "' of the one before";
  if (MustExist && !P.In->IsScratch)
    learn(P.In->Key, Lesson::KeepsItsScope, Why);
  if (MustExist)
    fail(Why);
  return nullptr;
}

Access Reader::accessTo(const Place &P, QualType T) {
  const Object &In = *P.In;
  const auto [Entry, IsNew] =
      Arrays.try_emplace({P.In, P.Offset}, D.Arrays.size());
  if (IsNew) {
    const bool HasRows = In.Is == Object::Kind::Rows;
    const std::string Type =
        T.getAsString(AST.getPrintingPolicy()) + (HasRows ? " *" : "");
    const bool IsDirect = !HasRows && P.Offset == 0 && !In.Pointee.isNull() &&
                          AST.hasSameUnqualifiedType(In.Pointee, T);
    D.Arrays.push_back({fresh(P.Name), T,
                        IsDirect ? In.Address
                                 : In.Address.in("DP_AT(" + Type + ", @, " +
                                                 Twine(P.Offset) + ")"),
                        In.Number, HasRows, false, /*IsReadAtSite=*/true});
  }
  D.Arrays[Entry->second].IsInMember |= P.IsInMember;
  if (D.Arrays[Entry->second].Element != T)
    fail("it uses '" + P.Name + "' as two types");
  return {Entry->second, P.Index, P.Row};
}

Value Reader::load(const Place &P, QualType Written) {
  const QualType T = number(Written);
  if (failed())
    return zero(AST.IntTy);
  if (P.In->Is == Object::Kind::Local) {
    const Slot *Found = slotAt(P, T, /*MustExist=*/true);
    if (Found && (!Found->Number.Code || Found->Number.Code->Type != T))
      fail("it uses '" + P.Name + "' as two types");
    return failed() ? zero(T) : Found->Number;
  }
  if (P.IsAlone || isScalarVariable(P))
    if (const std::optional<SiteCode> Code = readAtSite(P, T))
      return input(*Code, P.Name, T);
  const Access Element = accessTo(P, T);
  D.Arrays[Element.Array].IsReadAtSite = false;
  return {make({.Is = Expr::Kind::Load, .Type = T, .Element = Element})};
}

Place Reader::loadPointer(const Place &P, QualType T) {
  checkAccess(T);
  if (failed())
    return unknownPlace(nullptr);
  if (P.In->Is == Object::Kind::Local) {
    const Slot *Found = slotAt(P, T, /*MustExist=*/true);
    if (Found && Found->Pointee)
      return *Found->Pointee;
    fail("the pointer '" + P.Name + "' has no known value");
    return unknownPlace(nullptr);
  }
  const QualType Pointee = T->getPointeeType();
  if (const std::optional<SiteCode> Code = readAtSite(P, AST.VoidPtrTy)) {
    const bool IsNamed = !P.Lvalue.empty() && !From.IsInstance;
    Object *Own = outerObject(*Code);
    Own->Pointee = IsNamed ? Pointee : QualType();
    const SiteCode Lvalue = IsNamed ? Code->in("(*@)") : SiteCode();
    return {Own, 0, 0, 0, lengthsOf(Pointee, Lvalue), Lvalue, P.Name};
  }
  if (P.In->Is == Object::Kind::Rows || !Pointee->isArithmeticType() ||
      D.isClamped(P.Index) || Conditions > 0 ||
      any_of(Counters,
             [&](SymbolId Counter) { return D.hasCounter(D.trips(Counter)); }))
    return fail("it follows the pointers in '" + P.Name + "'"),
           unknownPlace(nullptr);
  // The check reads the table, so the loop must be sure to read it too.
  for (const SymbolId Counter : Counters)
    D.Assumed.push_back(D.trips(Counter) - 1);
  Object *Table =
      outerObject(P.In->Address.in("DP_AT(char, @, " + Twine(P.Offset) + ")"));
  Table->Is = Object::Kind::Rows;
  return {.In = Table, .Row = P.Index, .Name = P.Name};
}

/// Returns the slot that an assignment changes, or null if it makes a new one.
Slot *Reader::slotToAssign(const Place &P, QualType T) {
  Slot *Old = slotAt(P, T, /*MustExist=*/false);
  if (Old && Old->Counts)
    learn(Old->Counts, Lesson::IsNotCounted, "it assigns a loop's counter");
  if (PureFrom > 0 && (Old ? Old->CallDepth < PureFrom : P.In->IsScratch))
    fail("a call with effects is an operand");
  if (!Old || (!Old->Number.Known && !Old->Pointee))
    return Old;
  // Nothing that is read from here on can run before this assignment.
  if (Old->Scope == Scope)
    return nullptr;
  learn(P.In->Key, Lesson::Changes, "the pointer '" + P.Name + "' moves");
  return nullptr;
}

void Reader::store(const Place &P, QualType Written, const Value &V) {
  const QualType T = number(Written);
  if (failed())
    return;
  if (P.In->Is != Object::Kind::Local) {
    if (isScalarVariable(P))
      return learn(P.In->Variable, Lesson::IsAssigned, "it assigns its inputs");
    if (PureFrom > 0)
      return fail("a call with effects is an operand");
    if (D.isClamped(P.Index))
      return fail("it writes '" + P.Name + "' at a clamped or wrapped index");
    const Access Element = accessTo(P, T);
    Array &Into = D.Arrays[Element.Array];
    Into.IsWritten = true;
    Into.IsReadAtSite = false;
    if (Into.Pointer == P.In->Address && P.In->Pointee.isConstQualified())
      fail("it casts 'const' away");
    Out->push_back(
        {Stmt::Kind::Assign,
         make({.Is = Expr::Kind::Load, .Type = T, .Element = Element}),
         V.Code});
    return;
  }
  if (Slot *Old = slotToAssign(P, T)) {
    if (Old->Number.Code->Type != T)
      fail("it uses '" + P.Name + "' as two types");
    Out->push_back({Stmt::Kind::Assign, Old->Number.Code, V.Code});
    return;
  }
  const bool Changes = knows(P.In->Key, Lesson::Changes);
  const ExprRef Own = make({.Is = Expr::Kind::Variable,
                            .Type = T,
                            .Variable = addVariable(P.Name, T)});
  Out->push_back({Stmt::Kind::Assign, Own, V.Code, true});
  P.In->Slots[byteOf(P, T)] = {{Own, Changes ? std::nullopt : V.Known},
                               {},
                               Scope,
                               static_cast<unsigned>(Frames.size())};
}

void Reader::storePointer(const Place &P, const Place &Pointee) {
  if (isScalarVariable(P))
    learn(P.In->Variable, Lesson::IsAssigned, "it assigns its inputs");
  if (P.In->Is != Object::Kind::Local || slotToAssign(P, AST.VoidPtrTy))
    fail("it stores a pointer");
  if (!failed())
    P.In->Slots[byteOf(P, AST.VoidPtrTy)] = {
        {}, Pointee, Scope, static_cast<unsigned>(Frames.size())};
}

} // namespace depragma::nest
