//===- Names.cpp - Names and macros in a companion ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

using namespace clang;

namespace depragma::cuda {

/// Generated code is in lower case, so no other name can clash with it.
bool Module::mayBeKept(const IdentifierInfo *Name) {
  return Name->hadMacroDefinition() && !isReservedInCuda(Name->getName()) &&
         !Name->getName().starts_with("_") &&
         llvm::any_of(Name->getName(), isUppercase);
}

std::string Module::plainName(const NamedDecl *D) {
  const auto *Tag = dyn_cast<TagDecl>(D);
  if (Tag && !Tag->getIdentifier() && Tag->getTypedefNameForAnonDecl())
    D = Tag->getTypedefNameForAnonDecl();
  const auto *Class = dyn_cast<CXXRecordDecl>(D);
  if (!D->getIdentifier() || D->getName().ltrim('_').empty())
    return Class && Class->isLambda() ? "lambda" : "unnamed";
  // The library's own names might be those of nvcc's macros.
  StringRef Name = D->getName();
  if (StringRef Rest = Name.ltrim('_'); Name.starts_with("__"))
    return (isDigit(Rest.front()) ? "_" : "") + Rest.str() + "_";
  return Name.str() + (isReservedInCuda(Name) ||
                               mayBeKept(D->getIdentifier()) ||
                               mayHideLibrary(D)
                           ? "_"
                           : "");
}

std::string Module::localName(const NamedDecl *D) {
  auto [Entry, IsNew] = LocalNames.try_emplace(D->getCanonicalDecl());
  if (!IsNew)
    return Entry->second;
  std::string Name = plainName(D);
  const auto *Parameter = dyn_cast<ParmVarDecl>(D);
  const auto *Function = dyn_cast<FunctionDecl>(D->getDeclContext());
  // The elements of a pack have one name.
  bool IsRepeated =
      Parameter && Function &&
      llvm::count_if(Function->parameters(), [&](const Decl *Other) {
        return Other->getLocation() == D->getLocation();
      }) > 1;
  if (!D->getIdentifier() || IsRepeated || D->isImplicit())
    Name = freshName("dp_" + StringRef(Name).rtrim('_'));
  else if (Name != D->getName())
    Name = Cx.Free.get(Name);
  return LocalNames[D->getCanonicalDecl()] = Name;
}

std::string Module::standInName(const ValueDecl *Variable) {
  std::string Own = localName(Variable);
  if (isLocal(Variable))
    return Own;
  // One region may use several instantiations of a template's variable.
  auto [Entry, IsNew] = StandInNames.try_emplace(
      {Variable->getLocation(), dyn_cast<VarDecl>(Variable)}, Own);
  if (IsNew && (Cx.isDeclaredLocally(Variable->getIdentifier()) ||
                llvm::count(llvm::make_second_range(StandInNames), Own) > 1))
    Entry->second = freshName(
        Cx.Free.get((isMember(Variable) ? "this_" : "global_") + Own));
  return Entry->second;
}

std::string Module::freshName(const Twine &Wanted) {
  std::string Name = Wanted.str();
  for (unsigned Number = 2; !Taken.insert(Name).second; ++Number)
    Name =
        Cx.Free.get(StringRef(Wanted.str()).rtrim('_') + "_" + Twine(Number));
  return Name;
}

const std::string &Module::globalName(const NamedDecl *D) {
  D = cast<NamedDecl>(D->getCanonicalDecl());
  auto [Entry, IsNew] = Names.try_emplace(D);
  if (!IsNew)
    return Entry->second;
  std::string Own = plainName(D);
  const DeclContext *Home = D->getDeclContext()->getRedeclContext();
  while (Home->isInlineNamespace())
    Home = Home->getParent();
  if (const auto *Function = dyn_cast<FunctionDecl>(D);
      Function && !D->getIdentifier())
    Own = "apply";
  // With its scope gone, a local name could hide it.
  if (const auto *Scope = dyn_cast<NamedDecl>(Home);
      Scope && Scope->getIdentifier() && !Home->isFunctionOrMethod())
    Own = Cx.Free.get(Scope->getName().trim('_') + "_" +
                      StringRef(Own).trim('_'));
  return Entry->second = freshName(Own);
}

bool Module::keepMacro(
    const IdentifierInfo *Name, SourceLocation Use,
    llvm::MapVector<const IdentifierInfo *, const MacroInfo *> &Into) const {
  const MacroInfo *Macro =
      Name->hadMacroDefinition()
          ? Cx.File.PP.getMacroDefinitionAtLoc(Name, Use).getMacroInfo()
          : nullptr;
  if (!Macro || Into.contains(Name))
    return true;
  const SourceManager &SM = Cx.File.SM;
  SourceLocation Home = Macro->getDefinitionLoc();
  if (!mayBeKept(Name) || SM.isWrittenInBuiltinFile(Home) ||
      (SM.isInSystemHeader(Home) && !SM.isWrittenInCommandLineFile(Home)) ||
      Macros.lookup(Name) != (Macros.contains(Name) ? Macro : nullptr))
    return false;
  Into[Name] = Macro;
  return llvm::all_of(Macro->tokens(), [&](const Token &Tok) {
    const IdentifierInfo *Inner =
        Tok.isLiteral() ? nullptr : Tok.getIdentifierInfo();
    return !Tok.isOneOf(tok::hashhash, tok::hash) &&
           (!Inner || Macro->getParameterNum(Inner) >= 0 ||
            keepMacro(Inner, Use, Into));
  });
}

bool Module::keepMacros(Range Where) {
  llvm::MapVector<const IdentifierInfo *, const MacroInfo *> Found;
  for (const RawToken &Tok : Cx.File.Source.tokens(Where)) {
    if (Tok.Kind != tok::raw_identifier)
      continue;
    const IdentifierInfo *Name =
        Cx.File.PP.getIdentifierInfo(Cx.File.Source[Tok.Where]);
    if (!keepMacro(Name, Cx.File.location(Where.Begin), Found))
      return false;
  }
  for (const auto &Each : Found)
    Macros.insert(Each);
  return true;
}

void Module::noteMacroValue(const Expr *E) {
  const ParsedFile &File = Cx.File;
  SourceLocation First = E->getBeginLoc();
  if (!First.isMacroID() || !E->getType()->isRealType() ||
      isHalf(E->IgnoreImpCasts()->getType()) ||
      !isRepresentable(E->getType()) || anyNode(E, [](const Stmt *S) {
        return !isa<IntegerLiteral, FloatingLiteral, ParenExpr, UnaryOperator,
                    BinaryOperator, ImplicitCastExpr>(S);
      }))
    return;
  for (SourceLocation Use : File.Log.macrosAround(First)) {
    SmallString<32> Buffer;
    const IdentifierInfo *Name = File.PP.getIdentifierInfo(Lexer::getSpelling(
        File.SM.getSpellingLoc(Use), Buffer, File.SM, AST.getLangOpts()));
    auto DefinitionAt = [&](SourceLocation Place) {
      return File.PP.getMacroDefinitionAtLoc(Name, Place).getMacroInfo();
    };
    const MacroInfo *Macro = DefinitionAt(File.SM.getExpansionLoc(Use));
    if (!Macro || !Macro->isObjectLike() || Macro->tokens_empty() ||
        Name->getName().starts_with("_") ||
        (File.SM.isInSystemHeader(Macro->getDefinitionLoc()) &&
         !File.SM.isWrittenInCommandLineFile(Macro->getDefinitionLoc())) ||
        Macro != DefinitionAt(File.location(File.Source.all().End)) ||
        File.SM.getSpellingLoc(First) !=
            Macro->tokens().front().getLocation() ||
        File.SM.getSpellingLoc(E->getEndLoc()) !=
            Macro->tokens().back().getLocation())
      continue;
    Expr::EvalResult Result;
    const Expr *Written = E->IgnoreImpCasts();
    if (Written->EvaluateAsRValue(Result, AST) &&
        (Result.Val.isInt() || Result.Val.getFloat().isFinite()) &&
        isRepresentable(Written->getType()) &&
        !Written->getType()->isBooleanType())
      MacroValues.try_emplace(Name, value(Result.Val, Written->getType()));
  }
}

Text Module::printMacros() const {
  Text Result;
  for (auto [Name, Macro] : Macros) {
    std::string Line = "#define " + Name->getName().str();
    std::vector<std::string> Parameters;
    for (const IdentifierInfo *Parameter : Macro->params())
      Parameters.push_back(
          Parameter->isStr("__VA_ARGS__") ? "" : Parameter->getName().str());
    if (Macro->isFunctionLike())
      Line += "(" + llvm::join(Parameters, ", ") +
              (Macro->isVariadic() ? "...)" : ")");
    for (const Token &Tok : Macro->tokens())
      Line +=
          (Tok.hasLeadingSpace() || &Tok == Macro->tokens_begin() ? " " : "") +
          Cx.File.PP.getSpelling(Tok);
    Result.addLine(Line);
  }
  return Result;
}

} // namespace depragma::cuda
