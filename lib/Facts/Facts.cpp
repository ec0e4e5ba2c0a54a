//===- Facts.cpp - What is known of a file's code -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Facts/Facts.h"
#include "Liveness.h"
#include "Walk.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace depragma {

FunctionFacts::FunctionFacts(const FunctionDecl *Function,
                             const ConstructTree &Tree, const ParsedFile &File,
                             const SkippedMacros &Macros)
    : Function(Function), File(File),
      Unseen(findUnseenUses(Function, File, Macros)) {
  const CodeUses All = collectAllUses(Function);
  for (const Decl *D : All.Declared)
    if (const IdentifierInfo *Name = cast<NamedDecl>(D)->getIdentifier();
        Name && !isa<UsingEnumDecl>(D))
      Declarations[Name].push_back(cast<NamedDecl>(D));
    else
      ImportsNames |= isa<UsingDirectiveDecl, UsingEnumDecl, UsingDecl>(D) ||
                      (isa<FunctionDecl>(D) && D->isLocalExternDecl());
  for (const Use &U : llvm::concat<const Use>(All.Uses, Unseen)) {
    Uses[U.Decl].push_back(U);
    Named.insert({U.Decl, U.Location});
    if (U.escapes())
      Escaping.insert(U.Decl);
    if (U.Kind == UseKind::Write)
      Written.insert(U.Decl);
    if (U.isUnseen() ? U.Kind != UseKind::Read && U.Kind != UseKind::Type
                     : U.Exposes)
      Exposed.insert(U.Decl);
    if (U.isUnseen() || U.InExtent)
      OutsideGraph.insert(U.Decl);
  }
  // A jump back to a label runs the initialisers after it again.
  bool IsPastLabel = false;
  anyNode(Function->getBody(), [&](const Stmt *S) {
    IsPastLabel |= isa<LabelStmt>(S);
    if (const auto *Line = dyn_cast<DeclStmt>(S); Line && IsPastLabel)
      for (const Decl *D : Line->decls())
        if (const auto *Local = dyn_cast<VarDecl>(D); Local && Local->hasInit())
          Written.insert(Local);
    return false;
  });
  for (const Use &U : collectUses(Function->getBody(), Tree).Uses)
    if (U.Kind == UseKind::Read)
      ReadOutside.insert(U.Decl);
}

ArrayRef<Use> FunctionFacts::usesOf(const NamedDecl *D) const {
  const auto Found = Uses.find(D);
  return Found == Uses.end() ? ArrayRef<Use>() : ArrayRef(Found->second);
}

ArrayRef<Use> FunctionFacts::unseenUses(Range Where) const {
  auto From = [&](unsigned Offset) {
    return llvm::partition_point(ArrayRef(Unseen), [&](const Use &U) {
      return File.offsetOf(U.Location) < Offset;
    });
  };
  return {From(Where.Begin), From(Where.End)};
}

bool FunctionFacts::isExposed(const ValueDecl *Variable) const {
  return !isInFrameOf(Variable, Function) ||
         Variable->getType()->isReferenceType() ||
         Variable->hasAttr<CleanupAttr>() || Exposed.contains(Variable);
}

ArrayRef<const NamedDecl *>
FunctionFacts::declarationsOf(const IdentifierInfo *Name) const {
  const auto Found = Declarations.find(Name);
  return Found == Declarations.end() ? ArrayRef<const NamedDecl *>()
                                     : ArrayRef(Found->second);
}

static bool callsFloatingEnvironment(ASTContext &AST) {
  static constexpr StringRef Functions[] = {
      "feenableexcept", "fegetexceptflag", "feholdexcept", "fesetenv",
      "fesetmode",      "fesetround",      "fetestexcept", "_mm_setcsr"};
  return refersToAny(AST, Functions);
}

FileFacts::FileFacts(const ConstructTree &Tree, const ParsedFile &File)
    : Tree(Tree), File(File),
      UsesFloatingEnvironment(callsFloatingEnvironment(File.AST)),
      Macros(findSkippedMacros(File)) {
  for (const Construct &C : Tree.All) {
    if (!C.Dir->isOpenACC() && (C.is(Leaf::Parallel) || C.makesTasks()))
      Concurrent[C.Function].push_back(C.Marker);
    if (C.is(Leaf::Threadprivate))
      for (const Expr *E : llvm::make_filter_range(C.Resolved, std::identity()))
        Threadprivate.insert(namedVariable(E));
    if (C.is(Leaf::Data) || C.is(Leaf::EnterData) || C.is(Leaf::Declare))
      for (const Clause &Each : C.Dir->Clauses)
        for (const ListItem &Item : Each.Items)
          if (Item.Subscripts.empty() && C[Item.Base])
            Resident.insert(namedVariable(C[Item.Base]));
  }
  using enum ClauseKind;
  for (const auto *Constructs : {&Tree.All, &Tree.LeftOut})
    for (const Construct &C : *Constructs)
      for (ClauseKind Kind :
           {Reduction, Lastprivate, Linear, Copyprivate, Detach})
        for (const Expr *Item : itemsOf(C, Kind))
          StoredByClauses.insert(namedVariable(Item));
}

FileFacts::~FileFacts() = default;

const FunctionFacts &FileFacts::of(const FunctionDecl *Function) const {
  return Functions.try_emplace(Function, Function, Tree, File, Macros)
      .first->second;
}

bool FileFacts::isEverWritten(const FunctionDecl *Function,
                              const ValueDecl *Variable) const {
  return of(Function).Written.contains(Variable) ||
         of(Function).escapes(Variable) || StoredByClauses.contains(Variable);
}

ArrayRef<Use> FileFacts::usesInInstances(const Construct &C,
                                         const ValueDecl *Variable) const {
  auto [ByName, IsNew] = InstanceUses.try_emplace(C.Body);
  if (IsNew)
    for (const Stmt *Body : instanceBodies(C, File))
      for (const Use &U : collectUses(Body).Uses)
        if (U.Ref && !isOfUnknownKind(U.Ref->getType()) &&
            !C.Statement.contains(File.offsetOf(U.Decl->getLocation())))
          ByName->second[U.Decl->getDeclName()].push_back(U);
  return ByName->second[Variable->getDeclName()];
}

bool FileFacts::isPerThread(const ValueDecl *Variable) const {
  const auto *Global = dyn_cast<VarDecl>(Variable);
  return Global && (Global->getTLSKind() != VarDecl::TLS_None ||
                    Threadprivate.contains(Global));
}

} // namespace depragma
