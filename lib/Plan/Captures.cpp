//===- Captures.cpp - How a region reaches what it shares -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each variable gets the first of these that keeps the program's meaning: a
// copy, a pointer to an array's first element, `(*name)` at each use, a macro
// that says the same, and last the expansion of the macros that hide its uses.
// In C++ a lambda captures by reference, and only the copy is worth having.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace depragma {

using Quoting = TokenLog::Quoting;

/// Whether `Variable` is declared with its own `[]`, so that the type of its
/// elements has a name.
static bool isWrittenAsArray(const ValueDecl *Variable) {
  return isa<ArrayType>(Variable->getType().IgnoreParens());
}

namespace {

class CapturePlanner {
public:
  CapturePlanner(Analysis &A, Plan &P) : A(A), P(P), C(*P.Of), Log(A.File.Log) {
    for (const TokenLog::Entry &E : Log.entries(C.Statement)) {
      if (E.Tok.isNot(tok::identifier))
        continue;
      ++TokensNamed[E.Tok.getIdentifierInfo()];
      if (std::optional<Range> Written = Log.writtenAt(E.Tok.getLocation()))
        ++TokensWrittenAt[Written->Begin];
    }
  }

  void run() {
    llvm::MapVector<const ValueDecl *, std::vector<Use>> ByVariable;
    for (const Use &U : P.Shared)
      if (U.isPinned())
        keepOriginal(U);
      else if (isa<VarDecl, BindingDecl, FieldDecl>(U.Decl))
        ByVariable[cast<ValueDecl>(U.Decl)].push_back(U);
    std::vector<Capture> OnDevice = std::exchange(P.Captures, {});
    for (auto &[Variable, Uses] : ByVariable) {
      needWholeObject(Uses, /*IsSeparated=*/C.is(Leaf::Target));
      auto Arrival = llvm::find_if(OnDevice, [&](const Capture &Each) {
        return Each.Variable == Variable;
      });
      if (Arrival != OnDevice.end()) {
        add({Variable, chooseOnDevice(*Arrival, Uses), true, false,
             Arrival->Arrives},
            Uses);
        continue;
      }
      if (!C.isOutlined() || !needsCapture(Variable) ||
          (Variable->isLocalExternDecl() && !isRebound(Variable)))
        continue;
      // A C region can name this only if it is at file scope.
      if (A.Result.isThreadprivate(Variable)) {
        if (!A.File.isCxx())
          A.InTheWay.Locals.insert(Variable);
        continue;
      }
      add({Variable, choose(Variable, Uses)}, Uses);
    }
    for (PrivateCopy &Copy : P.Privates) {
      if (Copy.Allocation && !A.File.isCxx())
        Copy.How = planIndirection(Copy.Variable, Copy.Uses);
      if (!Copy.Item && !Copy.IsCounter)
        needWholeObject(Copy.Uses, /*IsSeparated=*/true);
    }
    // A macro for `__func__` would change those of the other functions too.
    if (P.HasOtherFunctionNames)
      for (const PredefinedExpr *Name : P.Outline.FunctionNames)
        if (!A.File.SM.isInSystemMacro(Name->getLocation()))
          A.InTheWay.Macros.insert_range(Log.macrosAround(Name->getLocation()));
    if (C.is(Leaf::Target))
      for (const Use &This : P.Outline.This)
        A.Result.Rewrites.push_back({This, Rewrite::To::DeviceThis,
                                     A.Finder.tokens(This.Ref->getBeginLoc())});
    llvm::sort(P.Captures, [&](const Capture &X, const Capture &Y) {
      return A.File.SM.isBeforeInTranslationUnit(X.Variable->getLocation(),
                                                 Y.Variable->getLocation());
    });
  }

private:
  void keepOriginal(const Use &U) {
    if (!A.File.isCxx() && C.isOutlined() && isLocal(U.Decl) &&
        !U.Decl->isLocalExternDecl())
      A.InTheWay.Locals.insert(U.Decl);
    if (U.Pinned == Pin::DeclaredType)
      AskedForType.insert(U.Decl);
  }

  /// `Uses` are of one variable, which may be a part of an object with no name.
  /// `IsSeparated` says that the region would copy or map just that part.
  void needWholeObject(ArrayRef<Use> Uses, bool IsSeparated) {
    const auto *U =
        llvm::find_if(Uses, [](const Use &Each) { return Each.Ref; });
    const VarDecl *Whole = U == Uses.end() ? nullptr : unnamedObject(U->Ref);
    if (!Whole || !isLocal(Whole))
      return;
    const auto *Binding = dyn_cast<BindingDecl>(U->Decl);
    const auto *Member = dyn_cast_if_present<MemberExpr>(
        Binding ? Binding->getBinding() : U->Ref);
    if (Member && ((IsSeparated && !Binding) ||
                   !hasAddress(cast<FieldDecl>(Member->getMemberDecl()))))
      A.InTheWay.Unnamed.insert(Whole);
  }

  void add(Capture Shared, ArrayRef<Use> Uses) {
    Shared.DropsRestrict =
        P.MaySynchronise || C.Dir->AppliesTo != Association::Loop ||
        (typeOf(Shared.Variable).isRestrictQualified() &&
         mayHaveDerivedPointers(Shared.Variable, P, A.Facts));
    Shared.MayBeUnused = llvm::none_of(Uses, [&](const Use &U) {
      return U.Site != UseSite::Clause && U.Kind != UseKind::Type &&
             A.isAlwaysCompiled(U, C);
    });
    if (Shared.How != Access::Direct)
      P.Captures.push_back(Shared);
  }

  /// Whether a construct around this one has given the name another meaning.
  bool isRebound(const ValueDecl *Variable) const {
    return ir::isRebound(Variable, A.Result.nodeOf(C.Parent));
  }

  bool needsCapture(const ValueDecl *Variable) const {
    return isLocal(Variable) || isRebound(Variable);
  }

  Access chooseOnDevice(const Capture &Arrival, ArrayRef<Use> Uses) {
    const ValueDecl *Variable = Arrival.Variable;
    QualType T = typeOf(Variable);
    if (Arrival.Arrives == Transfer::Pointer)
      return Access::Copy;
    // Only this region could change it, or see another region change it.
    bool Unaliased =
        (!isa<BindingDecl>(Variable) &&
         Variable->getType().isConstQualified()) ||
        (isa<VarDecl>(Variable) && cast<VarDecl>(Variable)->hasLocalStorage() &&
         !Variable->getType()->isReferenceType() &&
         !A.Facts.of(C).escapes(Variable) &&
         !(mayBeWrittenMeanwhile(cast<VarDecl>(Variable)) &&
           A.Facts.mayWaitForOthers(C)));
    if (C.is(Leaf::Target) && Unaliased && T->isScalarType() &&
        !T.isVolatileQualified() && !T->isVariablyModifiedType() &&
        llvm::all_of(Uses,
                     [](const Use &U) { return U.Kind == UseKind::Read; }))
      return Access::Loaded;
    return A.File.isCxx() ? Access::Rebound : chooseIndirect(Variable, Uses);
  }

  Access choose(const ValueDecl *Variable, ArrayRef<Use> Uses) {
    if (canCopy(Variable, Uses))
      return Access::Copy;
    if (A.File.isCxx())
      return isUncapturable(Variable) &&
                     (!isRebound(Variable) ||
                      typeOf(Variable)->isVariablyModifiedType())
                 ? Access::Rebound
                 : Access::Direct;
    return chooseIndirect(Variable, Uses);
  }

  Access chooseIndirect(const ValueDecl *Variable, ArrayRef<Use> Uses) {
    if (isWrittenAsArray(Variable) && llvm::all_of(Uses, [](const Use &U) {
          return U.Kind == UseKind::Decay;
        }))
      return Access::Decayed;
    return planIndirection(Variable, Uses);
  }

  bool canCopy(const ValueDecl *Variable, ArrayRef<Use> Uses) {
    const auto *AsVar = dyn_cast<VarDecl>(Variable);
    QualType T = Variable->getType();
    if (T.isNull() || !T->isScalarType() || T.isVolatileQualified() ||
        (A.File.isCxx() && isConstant(Variable)) ||
        (T.isRestrictQualified() && anyNode(C.Body, selectsOnRestrict)))
      return false;
    if ((AskedForType.contains(Variable) ||
         llvm::any_of(Uses,
                      [](const Use &U) { return U.Placeholder.isValid(); })) &&
        !copiesKeepType(Variable, C))
      return false;
    auto Reads = [](const Use &U) { return U.Kind == UseKind::Read; };
    // A deferred task may outlive the copy that its creator has.
    if (C.makesTasks() &&
        llvm::is_contained({Access::Copy, Access::Loaded},
                           ir::accessTo(Variable, A.Result.nodeOf(C.Parent))))
      return true;
    if (llvm::none_of(Uses, Reads) || !llvm::all_of(Uses, [&](const Use &U) {
          return Reads(U) || U.Kind == UseKind::Type;
        }))
      return false;
    if (!AsVar || !isLocal(AsVar))
      return !C.makesTasks() && isUnsharedCopy(Variable) &&
             !isWrittenByTask(A, C, Variable);
    if (T.isConstQualified())
      return true;
    return AsVar->hasLocalStorage() && !A.Facts.of(C).escapes(AsVar) &&
           !mayBeWrittenMeanwhile(AsVar);
  }

  /// Whether another thread or task may assign to the local `Variable` while
  /// the region runs.
  bool mayBeWrittenMeanwhile(const VarDecl *Variable) const {
    if (isWrittenByTask(A, C, Variable))
      return true;
    // A lambda's variable from outside may be written by another thread, and a
    // task's by its creator.
    if (mayOverlapCreator(Variable) || !isInFrameOf(Variable, C.Function))
      return A.Facts.isEverWritten(C.OuterFunction, Variable);
    return isWrittenByOuterTeam(Variable);
  }

  /// Whether this is, or is in, a task that shares `Variable` with code that
  /// goes on meanwhile.
  bool mayOverlapCreator(const VarDecl *Variable) const {
    for (const Construct *Outer = &C;
         Outer && !A.isDeclaredWithin(Variable, *Outer) &&
         !A.Result[*Outer].findPrivate(Variable);
         Outer = Outer->Parent)
      if (Outer->is(Leaf::Task) || Outer->Dir->find(ClauseKind::Nogroup))
        return true;
    return false;
  }

  /// Whether the name of a global or member means a private copy here, which
  /// nothing else can reach.
  bool isUnsharedCopy(const ValueDecl *Variable) const {
    for (const Construct *Outer = C.Parent; Outer; Outer = Outer->Parent) {
      if (const PrivateCopy *Copy = A.Result[*Outer].findPrivate(Variable))
        return !Copy->InPlace && !Copy->Escapes;
      if (Outer->isOutlined())
        break;
    }
    return false;
  }

  bool isWrittenByOuterTeam(const VarDecl *Variable) const {
    for (const Construct *Outer = C.Parent;
         Outer && !A.isDeclaredWithin(Variable, *Outer);
         Outer = Outer->Parent) {
      const Plan &Around = A.Result[*Outer];
      if (Around.findPrivate(Variable))
        break;
      if ((Outer->is(Leaf::Parallel) || Outer->is(Leaf::Teams)) &&
          llvm::any_of(Around.Shared, [&](const Use &U) {
            return U.Decl == Variable && U.mayWrite();
          }))
        return true;
    }
    return false;
  }

  /// The text that `(*name)` would replace, if that would change nothing but
  /// this variable's uses.
  std::optional<Range>
  rewritable(const Use &U,
             const llvm::DenseMap<unsigned, unsigned> &UsesWrittenAt) const {
    std::optional<Range> Written = Log.writtenAt(U.Location);
    if (!Written || U.Site == UseSite::UnseenAndFixed ||
        Log.quoting(*Written) > Quoting::BySystem)
      return std::nullopt;
    return TokensWrittenAt.lookup(Written->Begin) ==
                   UsesWrittenAt.lookup(Written->Begin)
               ? Written
               : std::nullopt;
  }

  Quoting quoting(const Use &U) const {
    std::optional<Range> Where = Log.writtenAt(U.Location);
    if (!Where)
      Where = Log.expansionRange(U.Location);
    return Where ? Log.quoting(*Where) : Quoting::None;
  }

  /// Whether every token of this name in the region, written or generated,
  /// means the variable.
  bool canUseMacro(const ValueDecl *Variable, ArrayRef<Use> Uses,
                   size_t Logged) const {
    const IdentifierInfo *Name = Variable->getIdentifier();
    bool IsRuntimeField =
        llvm::is_contained({"begin", "end", "last", "index"}, Name->getName());
    return !IsRuntimeField && !A.Result.Renamed.contains(Variable) &&
           !Name->hadMacroDefinition() && TokensNamed.lookup(Name) == Logged &&
           llvm::none_of(Uses, [&](const Use &U) {
             return U.Outlined || U.Site == UseSite::Generated ||
                    quoting(U) == Quoting::Expanded;
           });
  }

  Access planIndirection(const ValueDecl *Variable, ArrayRef<Use> Uses) {
    std::vector<Use> InText;
    llvm::DenseSet<SourceLocation> Distinct;
    llvm::DenseMap<unsigned, unsigned> UsesWrittenAt;
    size_t Logged = 0;
    for (const Use &U : Uses) {
      if (U.Outlined || U.Site == UseSite::Clause ||
          U.Site == UseSite::Generated ||
          (U.Site == UseSite::Code && !Distinct.insert(U.Location).second))
        continue;
      InText.push_back(U);
      if (U.Site != UseSite::Code)
        continue;
      Logged += Log.expansionRange(U.Location).has_value();
      if (std::optional<Range> Written = Log.writtenAt(U.Location))
        ++UsesWrittenAt[Written->Begin];
    }
    bool AllPlain = llvm::all_of(InText, [&](const Use &U) {
      return rewritable(U, UsesWrittenAt) && quoting(U) == Quoting::None;
    });
    Access How = !AllPlain && canUseMacro(Variable, Uses, Logged)
                     ? Access::Macro
                     : Access::Pointer;
    for (const Use &U : InText) {
      if (U.Site == UseSite::UnseenAndFixed) {
        Range Token = Log.writtenAt(U.Location).value_or(Range());
        if (How == Access::Pointer ||
            A.File.Source[Token] == Variable->getName())
          A.Result.Untranslatable.push_back(U.Branch);
      } else if (How == Access::Pointer) {
        dereference(U, rewritable(U, UsesWrittenAt));
      }
    }
    return How;
  }

  void dereference(const Use &U, std::optional<Range> Where) {
    if (Where)
      A.Result.Rewrites.push_back({U, Rewrite::To::Dereference, *Where});
    else if (Log.expansionRange(U.Location))
      A.InTheWay.Macros.insert_range(Log.macrosAround(U.Location));
    else
      A.File.Report.unsupported(U.Location, "this use of the shared variable " +
                                                quoted(U.Decl) +
                                                " in an included file");
  }

  Analysis &A;
  Plan &P;
  const Construct &C;
  const TokenLog &Log;
  llvm::DenseMap<const IdentifierInfo *, size_t> TokensNamed;
  llvm::DenseMap<unsigned, unsigned> TokensWrittenAt;
  llvm::SmallPtrSet<const NamedDecl *, 4> AskedForType;
};

} // namespace

void planCaptures(Analysis &A, Plan &P) { CapturePlanner(A, P).run(); }

static void needAddress(Analysis &A, const NamedDecl *D) {
  const auto *Variable = dyn_cast_if_present<VarDecl>(D);
  if (!Variable || Variable->getStorageClass() != SC_Register)
    return;
  const TokenLog::Entry *Keyword = A.File.Log.find(Variable->getBeginLoc());
  while (Keyword && Keyword->Tok.isNot(tok::kw_register) &&
         Keyword != &A.File.Log.entries().back())
    ++Keyword;
  if (Keyword)
    A.Result.Registers.push_back(A.Finder.tokens(Keyword->Tok.getLocation()));
}

/// Whether the construct could tell a bit-field from a copy that has the full
/// width of its type: by what a store leaves, or by how a value is promoted.
static bool needsFieldWidth(const ASTContext &AST, const FieldDecl *Field,
                            const PrivateCopy &Copy) {
  const QualType T = Field->getType();
  if (T->isDependentType() || Field->getBitWidth()->isValueDependent())
    return true;
  const unsigned Width = Field->getBitWidthValue();
  if (Width >= AST.getIntWidth(T))
    return false;
  // The other operators give the same low bits at any width.
  if (Copy.Reduces)
    return !llvm::is_contained({"+", "-", "*", "&", "|", "^"},
                               StringRef(Copy.Reduces->Builtin));
  const bool PromotesAlike = Width > AST.getIntWidth(AST.IntTy) ||
                             AST.isPromotableIntegerType(T) ||
                             AST.hasSameUnqualifiedType(T, AST.IntTy);
  return !PromotesAlike || llvm::any_of(Copy.Uses, std::mem_fn(&Use::mayWrite));
}

/// Refuses the copies of bit-fields and packed members that cannot be written,
/// and marks those whose original has no address.
static void planMemberCopy(Analysis &A, const Plan &P, PrivateCopy &Copy) {
  const auto *Member = dyn_cast<FieldDecl>(Copy.Variable);
  const SourceLocation Where =
      Copy.Item ? Copy.Item->Base.location() : P.Location;
  if (Member && Member->isBitField() && !Copy.InPlace &&
      needsFieldWidth(A.File.AST, Member, Copy)) {
    A.File.Report.unsupported(
        Where, "a private copy of a bit-field whose width matters");
    return;
  }
  if (!Member || !Copy.needsOriginal() || hasAddress(Member) ||
      isRebound(Member, P.Parent))
    return;
  Copy.OriginalHasAddress = false;
  if (P.Of->nearest(Leaf::Target) ||
      !(typeOf(Member)->isScalarType() || isOfUnknownKind(typeOf(Member))) ||
      Copy.Allocation || (Copy.Reduces && !isPlainReduction(P, Copy)))
    A.File.Report.unsupported(
        Where, "this kind of private copy of a bit-field or a packed member");
}

/// Refuses a use such as `next().total`, which the copy's name cannot replace.
static void checkStaticMemberCopy(Analysis &A, const Plan &P,
                                  const PrivateCopy &Copy) {
  const auto *Static = dyn_cast<VarDecl>(Copy.Variable);
  if (!Static || !Static->isStaticDataMember() ||
      Static->getType().isConstQualified())
    return;
  anyNode(P.Of->Body, [&](const Stmt *S) {
    const auto *Member = dyn_cast<MemberExpr>(S);
    if (!Member || Member->getMemberDecl()->getCanonicalDecl() != Static ||
        namedVariable(Member))
      return false;
    A.File.Report.unsupported(Member->getMemberLoc(),
                              "a private copy of a static member that is "
                              "named through an object with side effects");
    return true;
  });
}

/// Refuses a use that means the copied member only in an instantiation, as
/// `T::total` may, or `this->total` in a class that has a dependent base.
static void checkDependentUses(Analysis &A, const Plan &P,
                               const PrivateCopy &Copy) {
  if (!Copy.Variable->isCXXClassMember() || Copy.InPlace ||
      typeOf(Copy.Variable).isConstQualified())
    return;
  llvm::DenseSet<SourceLocation> Known;
  for (const Use &U : collectUses(P.Of->Body).Uses)
    Known.insert(U.Location);
  for (const Use &U : A.Facts.usesInInstances(*P.Of, Copy.Variable))
    if (U.Decl == Copy.Variable && Known.insert(U.Location).second)
      A.File.Report.unsupported(U.Location,
                                "a private copy of a member that is named "
                                "through a template's parameter or base");
}

void planAddresses(Analysis &A, Plan &P) {
  for (PrivateCopy &Copy : P.Privates) {
    planMemberCopy(A, P, Copy);
    checkStaticMemberCopy(A, P, Copy);
    checkDependentUses(A, P, Copy);
  }
  for (const Capture &Shared : P.Captures)
    if (Shared.How != Access::Copy)
      needAddress(A, Shared.Variable);
  for (const DataItem &Item : P.Data)
    needAddress(A, Item.Variable);
  for (const PrivateCopy &Copy : P.Privates)
    if (Copy.needsOriginal() || Copy.IsSaved)
      needAddress(A, Copy.Variable);
  for (const PrivateCopy &Partial : P.Partials)
    needAddress(A, Partial.Variable);
  for (const Clause &Each : P.Of->Dir->clauses(ClauseKind::Depend))
    for (const ListItem &Item : Each.Items)
      needAddress(A, namedVariable((*P.Of)[Item.Base]));
  for (const ValueDecl *Variable : P.Broadcast)
    needAddress(A, Variable);
  if (P.Atomic)
    needAddress(A, namedVariable(P.Atomic->X.Value));
}

} // namespace depragma
