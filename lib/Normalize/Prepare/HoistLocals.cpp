//===- HoistLocals.cpp - Moves declarations to file scope, in C -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   void f(void) {                     struct point { int x; };
//     struct point { int x; } p;  -->  void f(void) {
//                                        struct point p;
//
// What a declaration needs moves with it. A name that would clash is changed.
//
//===----------------------------------------------------------------------===//

#include "depragma/Basic/Names.h"
#include "depragma/Basic/Print.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/Facts.h"
#include "depragma/Frontend/MacroState.h"
#include "depragma/Frontend/PragmaState.h"
#include "depragma/Normalize/Prepare.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace depragma {
namespace {

/// The statement that declares each local.
class StatementFinder : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitDeclStmt(const DeclStmt *S) override {
    for (const Decl *D : S->decls())
      Statements[D] = S;
    return true;
  }

  llvm::DenseMap<const Decl *, const DeclStmt *> Statements;
};

/// What the moves out of all of a file's functions share.
struct FileScope {
  explicit FileScope(const ParsedFile &File);

  const ConstructTree NoConstructs;
  const FileFacts Facts;
  Names Free;
  /// The names that have been moved there, or that an `extern` declaration in
  /// some block would find there.
  llvm::StringSet<> Taken;
  /// The last place where each tag is named with no definition of it in the
  /// function. It would then mean a tag that had been moved before that place.
  llvm::DenseMap<const IdentifierInfo *, unsigned> LastUndefined;
};

FileScope::FileScope(const ParsedFile &File)
    : Facts(NoConstructs, File), Free(File.AST.Idents, File.Source) {
  for (const Decl *Outer : File.AST.getTranslationUnitDecl()->decls())
    if (const auto *Function = dyn_cast<FunctionDecl>(Outer))
      for (const Decl *D : Function->decls())
        if (D->isLocalExternDecl())
          Taken.insert(cast<NamedDecl>(D)->getName());
  int Depth = 0;
  llvm::DenseSet<const IdentifierInfo *> Defined;
  for (const TokenLog::Entry &E : File.Log.entries().drop_front()) {
    Depth += E.Tok.is(tok::l_brace) - E.Tok.is(tok::r_brace);
    if (Depth <= 0)
      Defined.clear();
    if (E.Tok.isNot(tok::identifier) ||
        !std::prev(&E)->Tok.isOneOf(tok::kw_struct, tok::kw_union,
                                    tok::kw_enum))
      continue;
    if (&E != &File.Log.entries().back() && std::next(&E)->Tok.is(tok::l_brace))
      Defined.insert(E.Tok.getIdentifierInfo());
    if (!Defined.contains(E.Tok.getIdentifierInfo()))
      LastUndefined[E.Tok.getIdentifierInfo()] = E.Where.Begin;
  }
}

class Hoister {
public:
  Hoister(FileScope &Top, const FunctionDecl *Function, Obstacles &InTheWay,
          Edits &Out)
      : Top(Top), File(Top.Facts.File), Function(Function),
        Whole(Top.Facts.of(Function)), Finder(File, InTheWay),
        InTheWay(InTheWay), Out(Out) {
    Declarations.TraverseDecl(Function);
  }

  void need(const NamedDecl *D) {
    if (const auto *Tag = dyn_cast<TagDecl>(D)) {
      for (const TagDecl *Redeclaration : Tag->redecls())
        move(Redeclaration);
    } else {
      move(D);
    }
  }

  void finish() {
    SmallVector<const Decl *> InOrder(Moved.getArrayRef());
    llvm::sort(InOrder, [&](const Decl *A, const Decl *B) {
      return File.SM.isBeforeInTranslationUnit(A->getBeginLoc(),
                                               B->getBeginLoc());
    });
    for (const Decl *D : InOrder)
      renameClashes(D);
    Range Around = withDirectives(Finder.function(Function));
    llvm::SmallPtrSet<const DeclStmt *, 8> Done;
    Text Hoisted;
    for (const Decl *D : InOrder) {
      const DeclStmt *S = wholeStatement(D);
      if (S && !Done.insert(S).second)
        continue;
      Range From =
          S ? Finder.commentedStatement(S) : Finder.tokens(D->getSourceRange());
      Text Code = S ? Out.render(From) : cutTag(cast<TagDecl>(D), From);
      if (S)
        Out.remove(From);
      if (Text Effects =
              macroEffects(File, From).addLine(layoutEffects(File, From));
          !Effects.empty())
        Out.insertLines(File.Source.lineStart(From.Begin), Effects);
      Hoisted.addLine(
          withMacrosOf(File, From, Around.Begin,
                       withLayoutOf(File, From, Around.Begin, Code)));
    }
    for (const Decl *D : InOrder)
      if (InTheWay.ForDevices.contains(D))
        Hoisted.addLine(
            (File.Enabled.OpenMP ? "#pragma omp declare target enter("
                                 : "#pragma acc declare copyin(") +
            NewNames.lookup_or(D, cast<NamedDecl>(D)->getName().str()) + ")");
    Out.insertBefore(Around.Begin, Hoisted);
  }

private:
  /// Adds the directives that apply to the function by standing before it.
  Range withDirectives(Range Whole) const {
    for (const Directive &D : llvm::reverse(File.Record.Directives)) {
      const Range Own = File.Log.find(D.Introducer)->Where;
      if (Own.End <= Whole.Begin &&
          File.Source.tokens({Own.End, Whole.Begin}).empty() &&
          (D.is(Leaf::DeclareSimd) || D.is(Leaf::DeclareVariant) ||
           (D.is(Leaf::Routine) && !D.find(ClauseKind::Argument))))
        Whole.Begin = File.Source.aboveComments(Own.Begin);
    }
    return Whole;
  }

  /// The statement that moves with `D`. Null if `D` is a tag that must be cut
  /// out of one that stays.
  const DeclStmt *wholeStatement(const Decl *D) const {
    const DeclStmt *S = Declarations.Statements.lookup(D);
    bool Stays = S && llvm::any_of(S->decls(), [&](const Decl *Other) {
                   return isa<ValueDecl>(Other) && !Moved.contains(Other);
                 });
    return Stays && isa<TagDecl>(D) ? nullptr : S;
  }

  /// What is declared inside a tag moves with the outermost one.
  void move(const Decl *D) {
    while (const auto *Outer = dyn_cast<TagDecl>(D->getLexicalDeclContext()))
      D = Outer;
    if (!Moved.insert(D))
      return;
    const DeclStmt *S = wholeStatement(D);
    if (S)
      for (const Decl *Sibling : S->decls())
        move(Sibling);
    CodeUses Inside = collectAllUses(D);
    // Some attributes' arguments are not in the AST.
    for (const Use &U : Whole.unseenUses(
             Finder.tokens(S ? S->getSourceRange() : D->getSourceRange())))
      if (!U.isUnseen())
        Inside.Uses.push_back(U);
    for (const PredefinedExpr *Name : Inside.FunctionNames)
      Out.replace(Finder.expression(Name),
                  stringLiteral(Name->getFunctionName()->getBytes()));
    for (const Use &U : Inside.Uses) {
      if (!isLocal(U.Decl) || Inside.Declared.contains(U.Decl))
        continue;
      const auto *Variable = dyn_cast<VarDecl>(U.Decl);
      if (isa<TypeDecl, EnumConstantDecl>(U.Decl) ||
          (Variable && Variable->isStaticLocal()))
        need(U.Decl);
      else if (!replaceByType(U))
        File.Report.error(U.Location,
                          "a parallel region needs this declaration outside "
                          "the function, where it cannot use " +
                              quoted(U.Decl));
    }
  }

  /// Where only a variable's type is asked for, any lvalue of it will do.
  bool replaceByType(const Use &U) {
    const auto *Ref = dyn_cast_if_present<DeclRefExpr>(U.Ref);
    if (!Ref || Ref->isNonOdrUse() != NOUR_Unevaluated ||
        Ref->getType()->isVariablyModifiedType())
      return false;
    if (U.Alignment) {
      Out.replace(Finder.expression(U.Alignment),
                  "((__SIZE_TYPE__)" +
                      toString(*constantValue(U.Alignment, File.AST), 10) +
                      ")");
      return true;
    }
    // A typedef with attributes must keep its name.
    QualType T = Ref->getType();
    const auto *Typedef = T->getAs<TypedefType>();
    while (Typedef && !hasOwnMeaning(Typedef->getDecl()))
      Typedef = Typedef->desugar()->getAs<TypedefType>();
    if (Typedef && isLocal(Typedef->getDecl()))
      return false;
    T = Typedef ? QualType(Typedef, T.getCVRQualifiers())
                : T.getCanonicalType();
    const Type *Innermost = T.getTypePtr();
    while (Innermost->isPointerType() || Innermost->isArrayType())
      Innermost = Innermost->getPointeeOrArrayElementType();
    const TagDecl *Tag = Innermost->getAsTagDecl();
    if (Tag && (isLocal(Tag) || !Tag->getIdentifier()))
      return false;
    Out.replace(Finder.expression(Ref),
                "(*(" +
                    File.AST.getPointerType(T).getAsString(
                        File.AST.getPrintingPolicy()) +
                    ")0)");
    return true;
  }

  static bool wouldClash(const NamedDecl *A, const Decl *Other) {
    const auto *B = dyn_cast<NamedDecl>(Other);
    return B && A->getIdentifier() == B->getIdentifier() &&
           isa<TagDecl>(A) == isa<TagDecl>(B) &&
           !isa<FieldDecl, LabelDecl>(B) &&
           A->getCanonicalDecl() != B->getCanonicalDecl();
  }

  void renameClashes(const Decl *Root) {
    std::vector<const NamedDecl *> Declared;
    for (const Decl *D : collectAllUses(Root).Declared)
      if (isa<TypeDecl, EnumConstantDecl>(D) || D == Root)
        Declared.push_back(cast<NamedDecl>(D));
    llvm::sort(Declared, [](const Decl *A, const Decl *B) {
      return A->getLocation() < B->getLocation();
    });
    for (const NamedDecl *D : Declared) {
      if (!D->getIdentifier() || !Checked.insert(D->getCanonicalDecl()).second)
        continue;
      auto Clashes = [&](const Decl *Other) { return wouldClash(D, Other); };
      bool IsNew =
          Top.Taken
              .insert(((isa<TagDecl>(D) ? "tag " : "") + D->getName()).str())
              .second;
      if (!IsNew ||
          (isa<TagDecl>(D) && Top.LastUndefined.lookup(D->getIdentifier()) >
                                  File.offsetOf(Function->getEndLoc())) ||
          llvm::any_of(Whole.declarationsOf(D->getIdentifier()), Clashes) ||
          llvm::any_of(
              File.AST.getTranslationUnitDecl()->lookup(D->getDeclName()),
              Clashes))
        rename(D, Top.Free.fresh(Function->getName() + "_" + D->getName()));
    }
  }

  void rename(const NamedDecl *D, const std::string &Name) {
    std::vector<SourceLocation> Places;
    for (const Decl *Redeclaration : D->redecls()) {
      Places.push_back(Redeclaration->getLocation());
      for (const Use &U : Whole.usesOf(cast<NamedDecl>(Redeclaration)))
        if (U.Site != UseSite::UnseenAndFixed)
          Places.push_back(U.Location);
    }
    for (SourceLocation Place : Places) {
      std::optional<Range> Where = File.Log.writtenAt(Place);
      if (Where && File.Log.quoting(*Where) <= TokenLog::Quoting::BySystem)
        Out.replace(*Where, Name);
      else if (File.Log.macrosAround(Place).empty())
        File.Report.unsupported(
            Place, "renaming " + quoted(D) +
                       " here, so that it can move out of its function,");
      else
        InTheWay.Macros.insert_range(File.Log.macrosAround(Place));
    }
    NewNames[D->getCanonicalDecl()] = Name;
  }

  /// Leaves `struct name` in place of the definition, which it returns.
  Text cutTag(const TagDecl *Tag, Range From) {
    std::string Name = NewNames.lookup(Tag->getCanonicalDecl());
    if (Name.empty())
      Name = Tag->getName();
    if (Name.empty()) {
      Name = Top.Free.fresh(Function->getName() + "_" + Tag->getKindName());
      unsigned Brace = Finder.tokens(Tag->getBraceRange().getBegin()).Begin;
      Out.insert(Brace,
                 (File.Source[{Brace - 1, Brace}].trim().empty() ? "" : " ") +
                     Name + " ");
    }
    // Attributes after the brace, such as `packed`, are the type's.
    const TokenLog::Entry *Last = File.Log.find(Tag->getEndLoc());
    while (Last && Tag->isThisDeclarationADefinition() &&
           std::next(Last)->Tok.is(tok::kw___attribute)) {
      ++Last;
      int Depth = 0;
      do {
        ++Last;
        Depth += Last->Tok.is(tok::l_paren) - Last->Tok.is(tok::r_paren);
      } while (Depth > 0);
      From = Finder.tokens({Tag->getBeginLoc(), Last->Tok.getLocation()});
    }
    Text Definition = Out.render(From) + ";";
    Out.replace(From, Tag->getKindName().str() + " " + Name +
                          (isAsciiIdentifierStart(
                               File.Source[{From.End, From.End + 1}].front())
                               ? " "
                               : ""));
    return Definition;
  }

  FileScope &Top;
  const ParsedFile &File;
  const FunctionDecl *Function;
  const FunctionFacts &Whole;
  TextFinder Finder;
  Obstacles &InTheWay;
  Edits &Out;
  StatementFinder Declarations;
  llvm::SetVector<const Decl *> Moved;
  llvm::SmallPtrSet<const Decl *, 8> Checked;
  llvm::DenseMap<const Decl *, std::string> NewNames;
};

} // namespace

void hoistLocals(const ParsedFile &File, Obstacles &InTheWay, Edits &Out) {
  llvm::MapVector<const FunctionDecl *, std::vector<const NamedDecl *>>
      ByFunction;
  for (const NamedDecl *D : InTheWay.Locals)
    ByFunction[cast<FunctionDecl>(
                   D->getParentFunctionOrMethod(/*LexicalParent=*/true))]
        .push_back(D);
  FileScope Top(File);
  for (auto &[Function, Locals] : ByFunction) {
    Hoister Move(Top, Function, InTheWay, Out);
    for (const NamedDecl *D : Locals)
      Move.need(D);
    if (!File.Report.failed())
      Move.finish();
  }
}

} // namespace depragma
