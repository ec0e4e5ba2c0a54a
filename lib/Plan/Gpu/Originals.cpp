//===- Originals.cpp - The text that kernels are made from ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// That is more than the companion has copies of: a function that only gives an
// array its length, for example, leaves just a number there.
//
//===----------------------------------------------------------------------===//

#include "Planning.h"

using namespace clang;

namespace depragma::gpu {

static constexpr const char *ARegion = "a region";

namespace {

class OriginalFinder : public ConstDynamicRecursiveASTVisitor {
public:
  OriginalFinder(const ParsedFile &File) : File(File), SM(File.SM) {
    ShouldVisitImplicitCode = true;
  }

  std::vector<Remarks::Original> Found;
  /// The macros that are used, and that the command line defines.
  llvm::StringSet<> FromFlags;
  /// The regions whose text is left only in the companion.
  std::vector<SourceRange> Dropped;

  void addRegion(const Launcher &Region) {
    const SourceRange Tokens = Region.Of->Body.Root->getSourceRange();
    addText(ARegion, Tokens);
    if (Region.IsAlone)
      Dropped.push_back(SM.getExpansionRange(Tokens).getAsRange());
    TraverseStmt(Region.Of->Body.Root);
    for (const gpu::Region &Each : Region.Instances)
      for (const Argument &Given : Each.Arguments)
        TraverseType(Given.Type);
  }

  void add(const NamedDecl *D) {
    if (!D || !Seen.insert(D).second)
      return;
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
      addFunction(Function);
    } else if (const auto *Tag = dyn_cast<TagDecl>(D)) {
      addTag(Tag->getDefinition());
    } else if (isa<EnumConstantDecl>(D)) {
      add(cast<EnumDecl>(D->getDeclContext()));
    } else if (isa<TypedefNameDecl>(D)) {
      addText(quoted(D), D->getSourceRange());
      TraverseDecl(D);
    } else if (Variable && Variable->getType().isConstant(File.AST) &&
               Variable->getAnyInitializer(Variable) &&
               !isa<ParmVarDecl>(Variable) &&
               (Variable->hasConstantInitialization() ||
                isConstant(Variable))) {
      addText(quoted(D), Variable->getSourceRange());
      TraverseDecl(Variable);
    }
  }

  bool VisitExpr(const Expr *E) override {
    if (const auto *Made = dyn_cast<CXXConstructExpr>(E))
      add(Made->getConstructor());
    else if (const auto *Ref = dyn_cast<DeclRefExpr>(E))
      add(Ref->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(E))
      add(Member->getMemberDecl());
    return TraverseType(E->getType());
  }

  bool VisitType(const Type *T) override {
    if (const auto *Typedef = dyn_cast<TypedefType>(T))
      add(Typedef->getDecl());
    else
      add(T->getAsTagDecl());
    return true;
  }

private:
  void addFunction(const FunctionDecl *Function) {
    const FunctionDecl *Definition = nullptr;
    if (!Function->getBody(Definition) ||
        (Definition != Function && !Seen.insert(Definition).second) ||
        SM.isInSystemHeader(Definition->getLocation()))
      return;
    const FunctionDecl *Pattern = Definition->getTemplateInstantiationPattern();
    if (!Definition->isImplicit())
      addText(quoted(Definition),
              (Pattern ? Pattern : Definition)->getSourceRange());
    TraverseDecl(Definition);
  }

  void addTag(const TagDecl *Tag) {
    if (!Tag)
      return;
    const auto *Class = dyn_cast<CXXRecordDecl>(Tag);
    const TagDecl *Pattern =
        Class ? Class->getTemplateInstantiationPattern() : nullptr;
    addText(Tag->getIdentifier() ? quoted(Tag) : "a type",
            (Pattern ? Pattern : Tag)->getSourceRange());
    for (const Decl *Member : Tag->decls())
      if (isa<FieldDecl, EnumConstantDecl>(Member))
        TraverseDecl(Member);
    if (Class)
      for (const CXXBaseSpecifier &Base : Class->bases())
        TraverseType(Base.getType());
  }

  /// Adds the text, and the definitions of the macros that it uses.
  void addText(const std::string &What, SourceRange Tokens) {
    Tokens = SM.getExpansionRange(Tokens).getAsRange();
    if (Tokens.isInvalid() || SM.isInSystemHeader(Tokens.getBegin()) ||
        !SM.isWrittenInSameFile(Tokens.getBegin(), Tokens.getEnd()) ||
        !Places.insert({Tokens.getBegin(), Tokens.getEnd()}).second)
      return;
    Found.push_back({What, Tokens});
    addMacrosIn(Tokens, Tokens.getBegin());
  }

  void addMacrosIn(SourceRange Tokens, SourceLocation Use) {
    StringRef Rest = Lexer::getSourceText(
        CharSourceRange::getTokenRange(Tokens), SM, File.AST.getLangOpts());
    auto InWord = [](char C) { return isAsciiIdentifierContinue(C); };
    while (!(Rest = Rest.drop_until(InWord)).empty()) {
      auto Word = File.AST.Idents.find(Rest.take_while(InWord));
      Rest = Rest.drop_while(InWord);
      const MacroInfo *Macro =
          Word != File.AST.Idents.end() && Word->second->hadMacroDefinition()
              ? File.PP.getMacroDefinitionAtLoc(Word->second, Use)
                    .getMacroInfo()
              : nullptr;
      if (!Macro || Macro->isBuiltinMacro() || !Seen.insert(Macro).second ||
          SM.isInSystemHeader(Macro->getDefinitionLoc()))
        continue;
      SourceRange Own(Macro->getDefinitionLoc(), Macro->getDefinitionEndLoc());
      if (SM.isWrittenInCommandLineFile(Own.getBegin()))
        FromFlags.insert(Word->first());
      else if (!SM.isWrittenInBuiltinFile(Own.getBegin()))
        Found.push_back({"'" + Word->first().str() + "'", Own});
      addMacrosIn(Own, Use);
    }
  }

  const ParsedFile &File;
  const SourceManager &SM;
  llvm::DenseSet<const void *> Seen;
  llvm::DenseSet<std::pair<SourceLocation, SourceLocation>> Places;
};

} // namespace

/// Calls `Use` with each word in the conditionals that overlap `Tokens`, and
/// with whether the conditional holds them all.
static void forEachTest(const SourceFile &Source, const SourceManager &SM,
                        SourceRange Tokens,
                        llvm::function_ref<void(StringRef, bool)> Use) {
  unsigned Begin = SM.getFileOffset(Tokens.getBegin());
  unsigned End = SM.getFileOffset(Tokens.getEnd());
  for (const Conditional &Each : Source.conditionals())
    if (Range Where = Each.where(); Where.Begin <= End && Begin < Where.End)
      for (const HashLine *Line : Each.Lines)
        for (StringRef Word : llvm::drop_begin(Line->Words))
          Use(Word, Where.Begin < Begin && End < Where.End);
}

/// What `Name` expands to at the end of the file. Nothing if that rests on the
/// compiler or on other macros, or if it guards a header.
static std::optional<std::string> settingOf(StringRef Name,
                                            const ParsedFile &File) {
  if (!isValidAsciiIdentifier(Name) || Name == "defined" ||
      Name.starts_with("_"))
    return std::nullopt;
  auto DefinitionOf = [&](const IdentifierInfo *Word) {
    SourceLocation End = File.location(File.Source.all().End);
    return Word ? File.PP.getMacroDefinitionAtLoc(Word, End).getMacroInfo()
                : nullptr;
  };
  const MacroInfo *Macro = DefinitionOf(&File.AST.Idents.get(Name));
  if (!Macro)
    return Name.str();
  SourceLocation Place = Macro->getDefinitionLoc();
  if (Macro->isFunctionLike() || File.SM.isInSystemHeader(Place) ||
      (Macro->isUsedForHeaderGuard() && Macro->tokens_empty()))
    return std::nullopt;
  std::string Spelling;
  for (const Token &Tok : Macro->tokens()) {
    if (DefinitionOf(Tok.getIdentifierInfo()) || Tok.is(tok::hashhash))
      return std::nullopt;
    Spelling += Tok.hasLeadingSpace() && !Spelling.empty() ? " " : "";
    Spelling += File.PP.getSpelling(Tok);
  }
  return Spelling;
}

/// The macros that choose among versions of the originals. One that decides
/// whether there is a region at all is free to change.
static void findSettings(const ParsedFile &File, const OriginalFinder &Finder,
                         Program &Planned) {
  const SourceManager &SM = File.SM;
  std::map<FileID, SourceFile> Sources;
  llvm::StringSet<> Names = Finder.FromFlags, AroundRegions;
  for (const auto &[What, Tokens] : Finder.Found) {
    FileID ID = SM.getFileID(Tokens.getBegin());
    auto Entry =
        Sources.try_emplace(ID, SM.getBufferData(ID), File.AST.getLangOpts());
    forEachTest(
        Entry.first->second, SM, Tokens, [&](StringRef Word, bool IsAround) {
          (IsAround && What == ARegion ? AroundRegions : Names).insert(Word);
        });
  }
  for (StringRef Name : Names.keys())
    if (std::optional<std::string> Setting = settingOf(Name, File);
        Setting && !AroundRegions.contains(Name))
      Planned.Settings[Name.str()] = *Setting;
}

void findOriginals(const ParsedFile &File, Program &Planned) {
  OriginalFinder Finder(File);
  for (const Launcher &Each : Planned.Launchers)
    if (Each.Verdict.IsKernel)
      Finder.addRegion(Each);
  // These include what the library's code and the instantiations call.
  for (const auto &[Function, Copy] : Planned.Code.Routines)
    if (Copy.Caller.isValid())
      Finder.add(Function);
  llvm::sort(Finder.Found, [&](const auto &A, const auto &B) {
    return A.Tokens.getBegin() == B.Tokens.getBegin()
               ? A.Tokens.getEnd() < B.Tokens.getEnd()
               : A.Tokens.getBegin() < B.Tokens.getBegin();
  });
  findSettings(File, Finder, Planned);
  llvm::erase_if(Finder.Found, [&](const Remarks::Original &Each) {
    return llvm::any_of(Finder.Dropped, [&](SourceRange Region) {
      return Region.fullyContains(Each.Tokens);
    });
  });
  Planned.Said.Originals = std::move(Finder.Found);
}

} // namespace depragma::gpu
