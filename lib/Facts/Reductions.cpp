//===- Reductions.cpp - What a reduction identifier means -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Facts/Reductions.h"
#include "depragma/Directive/Vocabulary.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/Scopes.h"
#include "depragma/Frontend/Construct.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace depragma {

QualType reducedType(QualType T, size_t Subscripts, const ASTContext &AST) {
  for (size_t I = 0; I < Subscripts; ++I) {
    if (const ArrayType *Array = AST.getAsArrayType(T))
      T = Array->getElementType();
    else if (I == 0 && T->isPointerType())
      T = T->getPointeeType();
    else
      return T->isDependentType() && !T->isPointerType() ? AST.DependentTy
                                                         : QualType();
  }
  return AST.getBaseElementType(T);
}

static QualType declaredType(const Decl *Marker) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Marker))
    return cast<TypeAliasDecl>(
               *llvm::find_if(Class->decls(), llvm::IsaPred<TypeAliasDecl>))
        ->getUnderlyingType();
  QualType First = cast<TypedefDecl>(Marker)
                       ->getUnderlyingType()
                       ->castAs<FunctionProtoType>()
                       ->getParamType(0);
  const auto *TypeOf = dyn_cast<TypeOfType>(First);
  return TypeOf ? TypeOf->getUnmodifiedType() : First;
}

ReductionTable::ReductionTable(const ConstructTree &Tree,
                               const ParsedFile &File)
    : File(File) {
  for (const Construct &C : Tree.All) {
    if (!C.is(Leaf::DeclareReduction))
      continue;
    const Clause &Own = C.Dir->Clauses.front();
    const Clause *Initializer = C.Dir->find(ClauseKind::Initializer);
    for (auto [Marker, Text] : llvm::zip(C.Declarations, Own.Types)) {
      DeclaredReduction New{&C,
                            Marker,
                            &Text,
                            declaredType(Marker),
                            Own.Identifier,
                            &Own.Value,
                            Initializer ? &Initializer->Value : nullptr,
                            declaresPrivateCopy(*C.Dir)};
      if (New.Type.hasQualifiers() || New.Type->isReferenceType() ||
          isa<DecayedType>(New.Type) || New.Type->isArrayType())
        File.Report.error(Text.location(),
                          "a reduction cannot be declared for a qualified, "
                          "reference or array type");
      for (const DeclaredReduction &Old : Declared)
        if (Old.Identifier == New.Identifier &&
            File.AST.hasSameType(Old.Type, New.Type) &&
            Old.Declaration->Block == C.Block &&
            Old.Marker->getDeclContext()->Equals(Marker->getDeclContext()))
          File.Report.error(Text.location(), "reduction '" + New.Identifier +
                                                 "' is already declared for " +
                                                 quoted(New.Type));
      Declared.push_back(New);
    }
  }
}

/// The qualifier of a reduction's identifier, and the rest.
static std::pair<StringRef, StringRef> partsOf(StringRef Identifier) {
  return Identifier.contains("::") ? Identifier.rsplit("::")
                                   : std::pair(StringRef(), Identifier);
}

static bool isDeclaredLater(const DeclaredReduction &R, const Construct &C) {
  return R.Declaration->DirectiveText.Begin > C.DirectiveText.Begin;
}

unsigned ReductionTable::distance(const DeclaredReduction &R,
                                  const Construct &C, StringRef Identifier,
                                  ArrayRef<QualType> Types) const {
  const DeclContext *Home = R.Marker->getDeclContext();
  const auto [Qualifier, Name] = partsOf(Identifier);
  if (R.Identifier != Name || (isDeclaredLater(R, C) && !Home->isRecord()))
    return scopes::OutOfScope;
  if (Name != Identifier)
    return scopes::distanceThrough(File, Qualifier, Home, scopes::siteOf(C));
  if (Home->isFunctionOrMethod()) {
    std::optional<Range> End =
        File.Log.expansionRange(R.Declaration->Block->getRBracLoc());
    if (!End || C.DirectiveText.Begin >= End->End)
      return scopes::OutOfScope;
  }
  unsigned Least = scopes::OutOfScope;
  // Another unit may instantiate the template with the reduction's own type.
  for (QualType T : Types)
    Least =
        std::min(Least, scopes::distanceTo(File, Home, scopes::siteOf(C),
                                           T->isDependentType() ? R.Type : T));
  return Least;
}

static bool isDerived(QualType T, QualType From) {
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  const CXXRecordDecl *Base = From->getAsCXXRecordDecl();
  return Class && Base && Class->hasDefinition() && Class->isDerivedFrom(Base);
}

static bool isBuiltin(StringRef Identifier) {
  return llvm::is_contained(
      {"+", "-", "*", "&", "|", "^", "&&", "||", "min", "max"}, Identifier);
}

static bool builtinApplies(StringRef Identifier, QualType T, bool IsCxx) {
  if (!isBuiltin(Identifier))
    return false;
  if (T->isDependentType() || (IsCxx && T->isRecordType()))
    return true;
  if (Identifier == "&" || Identifier == "|" || Identifier == "^")
    return T->isIntegerType();
  return Identifier == "min" || Identifier == "max" ? T->isRealType()
                                                    : T->isArithmeticType();
}

std::optional<Reducer> ReductionTable::resolve(const Construct &C,
                                               const Clause &Owner,
                                               const ListItem &Item,
                                               ArrayRef<QualType> Types) const {
  const QualType Type = Types.front();
  std::vector<std::pair<unsigned, const DeclaredReduction *>> Visible;
  for (const DeclaredReduction &R : Declared)
    if (unsigned Distance = distance(R, C, Owner.Identifier, Types);
        Distance != scopes::OutOfScope)
      Visible.emplace_back(Distance, &R);
  // Among equals, the latest.
  llvm::sort(Visible, [](auto X, auto Y) {
    return std::pair(X.first, Y.second->Marker->getID()) <
           std::pair(Y.first, X.second->Marker->getID());
  });

  Reducer Result;
  for (auto [Distance, R] : Visible) {
    if (File.AST.hasSameUnqualifiedType(R->Type, Type)) {
      // A nearer one may turn out to be for this type too.
      llvm::erase_if(Result.Declared, [&](const DeclaredReduction *Each) {
        return !Each->Type->isDependentType() && !Type->isDependentType();
      });
      Result.Declared.push_back(R);
      return Result;
    }
    if (!Type->isDependentType() && !R->Type->isDependentType() &&
        !isDerived(Type, R->Type))
      continue;
    if (Distance == scopes::Associated &&
        R->Marker->getDeclContext()->isDependentContext()) {
      auto IsAssociated = [&](QualType T) {
        return !T->isDependentType() &&
               distance(*R, C, Owner.Identifier, T) == scopes::Associated;
      };
      if (!Result.Declared.empty() || llvm::none_of(Types, IsAssociated))
        continue;
      File.Report.unsupported(Item.Base.location(),
                              "a reduction that a class template declares, "
                              "outside that template,");
      return std::nullopt;
    }
    // That of a nearer base class goes first.
    Result.Declared.insert(llvm::find_if(Result.Declared,
                                         [&](const DeclaredReduction *Each) {
                                           return isDerived(R->Type,
                                                            Each->Type);
                                         }),
                           R);
  }
  if (builtinApplies(Owner.Identifier, Type, File.isCxx()))
    Result.Builtin = Owner.Identifier;
  if (!Result.Builtin.empty() || !Result.Declared.empty())
    return Result;
  SmallVector<StringRef> Names = {"min", "max"};
  for (const DeclaredReduction &R : Declared)
    Names.push_back(R.Identifier);
  const bool IsKnown = isBuiltin(Owner.Identifier) ||
                       llvm::is_contained(Names, Owner.Identifier);
  const std::string Meant =
      IsKnown ? "" : nearest(Names, Owner.Identifier).str();
  File.Report.error(
      Item.Base.location(),
      "there is no reduction '" + Owner.Identifier + "' for type " +
          quoted(Type) +
          (Meant.empty() ? "" : "; did you mean '" + Meant + "'?"));
  return std::nullopt;
}

std::optional<Reducer> ReductionTable::resolve(const Construct &C,
                                               const Clause &Owner,
                                               const ListItem &Item) const {
  QualType Type =
      reducedType(C[Item.Base]->getType(), Item.Subscripts.size(), File.AST);
  if (Type.isNull()) {
    File.Report.error(Item.Base.location(),
                      "a reduction's array section must be of one array, or of "
                      "what one pointer points to");
    return std::nullopt;
  }
  if (Type.isConstQualified()) {
    File.Report.error(Item.Base.location(),
                      "a reduction cannot change what is const");
    return std::nullopt;
  }
  SmallVector<QualType> Types = {Type};
  // The generated code can name only what is declared before it.
  for (const std::vector<const Expr *> &Instance : C.Instances) {
    QualType Actual = reducedType(Instance[Item.Base.Slot]->getType(),
                                  Item.Subscripts.size(), File.AST);
    if (Item.Subscripts.empty() &&
        Instance[Item.Base.Slot]->getType()->isArrayType() &&
        !C[Item.Base]->getType()->isArrayType()) {
      File.Report.unsupported(Item.Base.location(),
                              "a reduction of a template parameter that stands "
                              "for an array, with no section,");
      return std::nullopt;
    }
    if (!Actual.isNull())
      Types.push_back(Actual);
    for (const DeclaredReduction &R : Declared) {
      if (!Actual.isNull() &&
          R.Identifier == partsOf(Owner.Identifier).second &&
          R.Marker->getDeclContext()->isFileContext() &&
          isDeclaredLater(R, C) &&
          File.AST.hasSameUnqualifiedType(R.Type, Actual)) {
        File.Report.unsupported(
            R.Declaration->Dir->Location,
            "a reduction that is declared after the template that uses it");
        return std::nullopt;
      }
    }
  }
  return resolve(C, Owner, Item, Types);
}

} // namespace depragma
