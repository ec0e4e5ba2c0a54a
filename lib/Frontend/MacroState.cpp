//===- MacroState.cpp - Keeps macros right for moved text -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/MacroState.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace depragma {

static llvm::SetVector<const IdentifierInfo *> changedIn(const ParsedFile &File,
                                                         Range R) {
  llvm::SetVector<const IdentifierInfo *> Names;
  const auto &Changes = File.Record.MacroChanges;
  auto First = llvm::partition_point(
      Changes, [&](const auto &Change) { return Change.first < R.Begin; });
  for (; First != Changes.end() && First->first < R.End; ++First)
    Names.insert(First->second);
  for (const HashLine &Line : File.Source.macroPops(R))
    Names.insert(File.PP.getIdentifierInfo(Line.word(3).trim('"')));
  return Names;
}

const MacroInfo *activeMacro(const ParsedFile &File, const IdentifierInfo *Name,
                             SourceLocation Where) {
  const MacroInfo *Macro =
      Name && Name->hadMacroDefinition()
          ? File.PP
                .getMacroDefinitionAtLoc(Name, File.SM.getExpansionLoc(Where))
                .getMacroInfo()
          : nullptr;
  const bool IsItself = Macro && Macro->isObjectLike() &&
                        Macro->getNumTokens() == 1 &&
                        Macro->tokens()[0].is(tok::identifier) &&
                        Macro->tokens()[0].getIdentifierInfo() == Name;
  return IsItself ? nullptr : Macro;
}

bool isSelfReference(const ParsedFile &File, const Token &Tok) {
  return Tok.is(tok::identifier) && Tok.isExpandDisabled() &&
         activeMacro(File, Tok.getIdentifierInfo(), Tok.getLocation());
}

/// Gives `Name` the meaning that it has at `Offset`.
static Text define(const ParsedFile &File, const IdentifierInfo *Name,
                   unsigned Offset) {
  std::string Result = "#undef " + Name->getName().str();
  const MacroInfo *Macro =
      File.PP.getMacroDefinitionAtLoc(Name, File.location(Offset))
          .getMacroInfo();
  if (!Macro)
    return Result;
  Result += "\n#define " + Name->getName().str();
  if (Macro->isFunctionLike()) {
    SmallVector<StringRef> Parameters;
    for (const IdentifierInfo *Parameter : Macro->params())
      Parameters.push_back(
          Parameter->isStr("__VA_ARGS__") ? "" : Parameter->getName());
    Result += "(" + llvm::join(Parameters, ", ") +
              (Macro->isVariadic() ? "...)" : ")");
  }
  for (const Token &Tok : Macro->tokens())
    Result +=
        (Tok.hasLeadingSpace() || &Tok == Macro->tokens_begin() ? " " : "") +
        File.PP.getSpelling(Tok);
  return Result;
}

Text withMacrosOf(const ParsedFile &File, Range From, unsigned To,
                  const Text &Code) {
  Text Before;
  Text After;
  for (const IdentifierInfo *Name :
       changedIn(File, {std::min(From.Begin, To), std::max(From.End, To)})) {
    Before.addLine("#pragma push_macro(\"" + Name->getName().str() + "\")");
    Before.addLine(define(File, Name, From.Begin));
    After.addLine("#pragma pop_macro(\"" + Name->getName().str() + "\")");
  }
  return Before.addLine(Code).addLine(After);
}

Text underConditionsOf(const ParsedFile &File, Range From, Range Function,
                       Text Code) {
  auto IsSteady = [&, Changed = changedIn(File, Function)](StringRef Word) {
    return llvm::none_of(Changed, [&](const IdentifierInfo *Name) {
      return Name->getName() == Word;
    });
  };
  const auto Groups = File.Source.around(From.Begin);
  for (const Conditional &Group : llvm::make_pointee_range(Groups)) {
    if (!Function.contains(Group.where()) || !Group.where().contains(From))
      continue;
    Text Opening;
    for (size_t I = 0;
         I < Group.branches() && llvm::all_of(Group.Lines[I]->Words, IsSteady);
         ++I) {
      Opening.addLine(File.Source[Group.Lines[I]->Where]);
      if (Group.branch(I).contains(From))
        Code = Text(Opening).addLine(Code).addLine("#endif");
    }
  }
  return Code;
}

const HashLine *findCountingLine(const ParsedFile &File, Range Where) {
  for (const HashLine &Line : File.Source.hashLines(Where))
    if (llvm::is_contained({"if", "elif"}, Line.word(0)) &&
        llvm::is_contained(Line.Words, "__COUNTER__"))
      return &Line;
  return nullptr;
}

bool takesCounter(const ParsedFile &File, Range Where) {
  if (findCountingLine(File, Where))
    return true;
  auto Takes = [&](const TokenLog::Entry &E) {
    return File.Log.countersAt(E) > 0;
  };
  return llvm::any_of(File.Log.entries(Where), Takes) &&
         llvm::any_of(File.Log.entries(), [&](const TokenLog::Entry &E) {
           return E.Tok.isLiteral() && Takes(E) &&
                  File.SM.isWrittenInScratchSpace(
                      File.SM.getSpellingLoc(E.Tok.getLocation()));
         });
}

Text macroEffects(const ParsedFile &File, Range Moved) {
  Text Result;
  for (const IdentifierInfo *Name : changedIn(File, Moved))
    Result.addLine(define(File, Name, Moved.End));
  return Result;
}

} // namespace depragma
