//===- HeldPointers.cpp - Pointers inside the objects that a region uses --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   forall(n, [=](int i) { y[i] = 0; });    the closure holds the pointer y
//
// OpenMP 5.2, section 13.8, has a lambda's pointers lead to the device's data.
// Programs that were written for managed memory expect that of any struct. No
// clause can name such a pointer, so the map of its holder is marked, and the
// runtime finds the pointer by the holder's layout. The rest of this file tells
// the runtime what references lead to.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma {

using Form = DataItem::Form;

/// Whether `Test` holds for `T`, or for the type of any part of it.
static bool anyPart(QualType T, llvm::function_ref<bool(QualType)> Test) {
  T = QualType(T->getBaseElementTypeUnsafe(), 0);
  const RecordDecl *Record = T->getAsRecordDecl();
  if (!Record || !Record->getDefinition())
    return Test(T);
  const auto *Class = dyn_cast<CXXRecordDecl>(Record->getDefinition());
  return llvm::any_of(Record->getDefinition()->fields(),
                      [&](const FieldDecl *Field) {
                        return anyPart(Field->getType(), Test);
                      }) ||
         (Class && llvm::any_of(Class->bases(), [&](const auto &Base) {
            return anyPart(Base.getType(), Test);
          }));
}

bool mayHoldPointers(QualType T) {
  return anyPart(T, [](QualType Part) {
    return Part->isReferenceType() || Part->isDependentType() ||
           (Part->isPointerType() && !Part->isFunctionPointerType());
  });
}

/// Whether the program has no way to set the pointers in a device's copy.
static bool isClosureLike(QualType T) {
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  return (Class && Class->isLambda()) ||
         anyPart(T, [](QualType Part) { return Part->isReferenceType(); });
}

/// The kind of copy that a referent gets, if it needs one.
static unsigned referentFlags(QualType T) {
  return (isReadOnly(T) ? 0U : MapFrom) |
         (mayHoldPointers(T) ? MapHoldsPointers : 0U);
}

bool hasFixedSize(QualType T) {
  return !T->isIncompleteType() && !T->isFunctionType() &&
         !T->isVariablyModifiedType() && !T->isDependentType();
}

namespace {

class HolderMarker {
public:
  HolderMarker(Analysis &A, Plan &P) : A(A), P(P), C(*P.Of) {}

  void run() {
    for (DataItem Item : std::exchange(P.Data, {})) {
      markDeclared(Item);
      const bool IsHolder =
          !C.is(Leaf::Update) && !C.is(Leaf::ExitData) && mark(Item);
      P.Data.push_back(Item);
      if (!IsHolder)
        continue;
      addLayout(typesOf(Item));
      if (isWhole(Item) && Item.Iterators.empty())
        addReferents(Item, objectType(Item));
    }
  }

private:
  void markDeclared(DataItem &Item) const {
    const auto *Variable = dyn_cast_if_present<VarDecl>(Item.Variable);
    if (Variable && !Variable->isStaticLocal() && Item.Is == Form::Written &&
        A.Result.isDeclaredAtUse(Variable))
      Item.Flags |=
          MapDeclares | (mayBeUnordered(A, Variable) ? MapUnordered : 0U);
  }

  static bool hasOneElement(const Construct &C, const ListItem &Item) {
    return llvm::all_of(Item.Subscripts, [&](const Subscript &S) {
      const auto *Length = dyn_cast_if_present<IntegerLiteral>(C[S.Length]);
      return !S.IsSection || (Length && Length->getValue().isOne());
    });
  }

  /// The type of the one object that the item maps, or null.
  QualType objectType(const DataItem &Item) const {
    if (Item.Is == Form::This) {
      const DeclContext *Method = C.Function;
      while (asLambda(Method))
        Method = asLambda(Method)->getDeclContext();
      return isa<CXXMethodDecl>(Method)
                 ? cast<CXXMethodDecl>(Method)->getFunctionObjectParameterType()
                 : QualType();
    }
    if (Item.Is == Form::OwnerObject)
      return Item.Owner->getType()->getPointeeType();
    if (!llvm::is_contained(
            {Form::Written, Form::OwnMember, Form::ByType, Form::UnlessPointer},
            Item.Is) ||
        (Item.Flags & (MapAttach | MapDetach | MapMoves)))
      return {};
    if (!Item.Item)
      return typeOf(Item.Variable);
    return hasOneElement(C, *Item.Item)
               ? elementOf(C[Item.Item->Base]->getType(),
                           Item.Item->Subscripts.size())
               : QualType();
  }

  /// What that many subscripts make of a `T`, or null.
  static QualType elementOf(QualType T, size_t Subscripts) {
    for (size_t I = 0; I < Subscripts; ++I) {
      if (!T->isPointerType() && !T->isArrayType())
        return {};
      T = QualType(T->getPointeeOrArrayElementType(), 0);
    }
    return T;
  }

  static bool isWhole(const DataItem &Item) {
    return Item.Is != Form::OwnerObject &&
           (!Item.Item || Item.Item->Subscripts.empty());
  }

  /// `objectType` in each instantiation.
  ObjectTypes typesOf(const DataItem &Item) const {
    const QualType Written = objectType(Item);
    ObjectTypes Types{.AreInstances = Written->isDependentType(),
                      .Repeats = !isWhole(Item)};
    if (!Types.AreInstances) {
      Types.Each = {Written};
      return Types;
    }
    if (Item.Is != Form::This && Item.Is != Form::OwnerObject && !Item.Item) {
      for (const Use &U : A.Facts.usesInInstances(C, Item.Variable))
        Types.Each.push_back(U.Ref->getType());
      return Types;
    }
    const Expr *Pattern = Item.Is == Form::This          ? nullptr
                          : Item.Is == Form::OwnerObject ? Item.Owner
                                                         : C[Item.Item->Base];
    const size_t Subscripts = Pattern && Item.Is != Form::OwnerObject
                                  ? Item.Item->Subscripts.size()
                                  : 1;
    for (const IfStmt *Marker : markersOf(*C.Dir, A.File))
      anyNode(Marker, [&](const Stmt *S) {
        const auto *E = dyn_cast<Expr>(S);
        if (E && (Pattern ? E->getSourceRange() == Pattern->getSourceRange() &&
                                !isa<ImplicitCastExpr>(E)
                          : isa<CXXThisExpr>(E)))
          if (QualType T = elementOf(E->getType(), Subscripts); !T.isNull())
            Types.Each.push_back(T);
        return false;
      });
    return Types;
  }

  /// Returns whether a compute region may look for pointers in the item.
  bool mark(DataItem &Item) const {
    const QualType T = objectType(Item);
    const bool IsUnknown =
        !T.isNull() &&
        isOfUnknownKind(QualType(T->getBaseElementTypeUnsafe(), 0)) &&
        Item.Is != Form::This;
    if (T.isNull() || T->isPointerType() || !mayHoldPointers(T) ||
        (IsUnknown && (!isWhole(Item) || T->isArrayType())))
      return false;
    // Between regions, the program may set the pointers of any other struct.
    if (!C.is(Leaf::Target)) {
      Item.Flags |= !(Item.Flags & MapTo) ? 0U
                    : IsUnknown           ? MapIfClosure
                    : isClosureLike(T)    ? MapHoldsPointers
                                          : 0U;
      return false;
    }
    // In OpenACC, a firstprivate pointer too leads to the device's data.
    if (IsUnknown && (Item.Flags & MapSnapshot))
      Item.Flags |= MapIfAdapted | (C.Dir->isOpenACC() ? MapIfPointer : 0U);
    else if (Item.Is != Form::ByType && Item.Is != Form::UnlessPointer)
      Item.Flags |= IsUnknown ? MapIfHolder : MapHoldsPointers;
    return true;
  }

  /// Describes the last item.
  void addLayout(const ObjectTypes &Types) {
    const std::string Text = layoutOf(A, Types);
    if (Text.empty())
      return;
    const ASTContext &AST = A.File.AST;
    P.Data.push_back(
        {Form::String, MapLayout, nullptr, nullptr,
         clang::StringLiteral::Create(
             AST, Text, StringLiteralKind::Ordinary, /*Pascal=*/false,
             AST.getStringLiteralArrayType(AST.CharTy, Text.size()),
             C.Dir->Location)});
  }

  /// OpenMP 5.2, section 5.8.3: a reference member brings its referent along.
  void addReferents(const DataItem &Item, QualType T) {
    const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
    if (!Class || !Class->hasDefinition() || Class->isLambda())
      return;
    for (const FieldDecl *Field : Class->fields()) {
      if (!Field->getType()->isReferenceType() ||
          !hasFixedSize(typeOf(Field)) ||
          (Field->getAccess() != AS_public && Item.Is != Form::This))
        continue;
      P.Data.push_back({Form::Referent, MapTo | referentFlags(typeOf(Field)),
                        Item.Item, Item.Variable});
      P.Data.back().Member = Field;
      if (mayHoldPointers(typeOf(Field)))
        addLayout({{typeOf(Field)}});
    }
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
};

} // namespace

void markHolders(Analysis &A, Plan &P) { HolderMarker(A, P).run(); }

/// How the code around a lambda names what the lambda captures by reference.
/// Empty if that has no name.
static std::string nameOfReferent(const LambdaCapture &Captured) {
  if (Captured.capturesThis())
    return "*this";
  const ValueDecl *Variable = Captured.getCapturedVar();
  if (Variable->isInitCapture())
    Variable = namedVariable(cast<VarDecl>(Variable)->getInit());
  if (!Variable || (Variable != Captured.getCapturedVar() &&
                    (!isa<VarDecl>(Variable) || !isLocal(Variable))))
    return "";
  // The elements of a pack share its name.
  const FunctionDecl *Pattern =
      isa<ParmVarDecl>(Variable)
          ? cast<FunctionDecl>(Variable->getDeclContext())
                ->getTemplateInstantiationPattern()
          : nullptr;
  const bool IsInPack =
      Pattern && llvm::any_of(Pattern->parameters(), [&](const auto *Each) {
        return Each->isParameterPack() &&
               Each->getDeclName() == Variable->getDeclName();
      });
  return Variable->getName().str() + (IsInPack ? "..." : "");
}

static bool isInInstance(const DeclContext *Scope) {
  const auto *Function = dyn_cast_if_present<FunctionDecl>(Scope);
  return Scope && ((Function && Function->isTemplateInstantiation()) ||
                   isa<ClassTemplateSpecializationDecl>(Scope) ||
                   isInInstance(Scope->getParent()));
}

/// The types of what a lambda captures by reference, by name.
using Referents = std::map<std::string, ObjectTypes>;

/// Adds those of one instantiation. It is an error if a device would follow a
/// pointer in one that cannot be noted.
static void addReferents(Analysis &A, const CXXRecordDecl *Closure,
                         Referents &To) {
  const bool IsOutside = !A.File.hasRecord(Closure->getLocation());
  for (auto [Field, Captured] :
       llvm::zip(Closure->fields(), Closure->captures())) {
    const QualType T = Field->getType()->getPointeeType();
    if (T.isNull() || !hasFixedSize(T) ||
        !(Captured.capturesThis() || Field->getType()->isReferenceType()))
      continue;
    const std::string Name = nameOfReferent(Captured);
    if (!IsOutside && !Name.empty()) {
      To[Name].Each.push_back(T);
      To[Name].AreInstances = isInInstance(Closure);
    } else if (mayHoldPointers(T)) {
      A.File.Report.error(
          Captured.getLocation(),
          Twine("a device calls this lambda, which reaches a pointer through "
                "a reference; ") +
              (IsOutside ? "translate this header too, as one of your own, or "
                           "capture by copy"
                         : "capture a local variable"));
      return;
    }
  }
}

/// Adds the classes that are, or that references lead to, in a `T`.
static void addClasses(QualType T, llvm::SetVector<const CXXRecordDecl *> &To) {
  const CXXRecordDecl *Class =
      T.getNonReferenceType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || !To.insert(Class->getDefinition()))
    return;
  for (const FieldDecl *Field : Class->getDefinition()->fields())
    addClasses(Field->getType(), To);
  for (const CXXBaseSpecifier &Base : Class->bases())
    addClasses(Base.getType(), To);
}

/// The lambdas of system headers that the unit's regions are given.
/// `DeviceReach` leaves those out.
static llvm::SetVector<const CXXRecordDecl *>
findSystemClosures(const ParsedFile &File) {
  llvm::SetVector<const CXXRecordDecl *> Classes;
  llvm::DenseSet<const Decl *> Locals;
  const auto Add = [&](const Stmt *S) {
    if (const auto *Declares = dyn_cast<DeclStmt>(S))
      Locals.insert_range(Declares->decls());
    else if (const auto *This = dyn_cast<CXXThisExpr>(S))
      addClasses(This->getType()->getPointeeType(), Classes);
    else if (const auto *Ref = dyn_cast<DeclRefExpr>(S);
             Ref && !Locals.contains(Ref->getDecl()))
      addClasses(Ref->getType(), Classes);
    return false;
  };
  for (const PreprocessorRecord &Record : File.Unit.Files)
    for (const Directive &D : Record.Directives)
      if (D.is(Leaf::Target))
        for (const IfStmt *Marker : markersOf(D, File))
          anyNode(Marker->getElse(), Add);
  Classes.remove_if([&](const CXXRecordDecl *Each) {
    return !Each->isLambda() || !File.SM.isInSystemHeader(Each->getLocation());
  });
  return Classes;
}

void planCapturingLambdas(Analysis &A, const DeviceReach &Reach) {
  std::map<SourceLocation, std::pair<SourceLocation, Referents>> ByPlace;
  llvm::SetVector<const CXXRecordDecl *> Closures;
  if (A.File.isCxx() && !A.Result.Tree.Only &&
      (!A.File.isHeader() || A.File.SM.isInSystemHeader(A.File.location(0))))
    Closures = findSystemClosures(A.File);
  Closures.insert_range(Reach.Closures);
  for (const CXXRecordDecl *Closure : Closures) {
    const SourceLocation Start = Closure->getLocation();
    // An editor's precompiled headers are translated when they are opened.
    const bool IsLeftOut = !A.File.isHeader() && !A.Result.Tree.Only &&
                           !A.File.hasRecord(Start) &&
                           !A.File.SM.isLoadedSourceLocation(Start);
    if (Closure->isDependentContext() ||
        !(IsLeftOut || A.File.Log.expansionRange(Start)))
      continue;
    auto &[End, Found] = ByPlace[Start];
    End = Closure->getLambdaCallOperator()->getEndLoc();
    addReferents(A, Closure, Found);
  }
  for (const auto &[Start, Rest] : ByPlace) {
    const auto &[End, Found] = Rest;
    if (Found.empty())
      continue;
    CapturingLambda Note{A.Finder.tokens(Start), A.Finder.tokens(End), {}};
    for (const auto &[Name, Types] : Found) {
      auto &[Flags, Layout] = Note.Captured[Name];
      for (const QualType T : Types.Each)
        Flags |= referentFlags(T);
      if (Flags & MapHoldsPointers)
        Layout = layoutOf(A, Types);
    }
    A.Result.CapturingLambdas.push_back(std::move(Note));
  }
}

} // namespace depragma
