//===- TokenLog.cpp - What one file's macros became -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/TokenLog.h"
#include "depragma/Basic/SourceFile.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/MacroArgs.h"

using namespace clang;

namespace depragma {

std::optional<Range> TokenLog::expansionRange(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return std::nullopt;
  CharSourceRange Outer = SM.getExpansionRange(Loc);
  auto [Home, Begin] = SM.getDecomposedLoc(Outer.getBegin());
  if (Home != File)
    return std::nullopt;
  unsigned End = SM.getFileOffset(Outer.getEnd());
  if (Outer.isTokenRange())
    End += Lexer::MeasureTokenLength(Outer.getEnd(), SM, PP.getLangOpts());
  return Range{Begin, End};
}

void TokenLog::recordToken(const Token &Tok) {
  if (Tok.isAnnotation() || Tok.is(tok::eof))
    return;
  std::optional<Range> Where = expansionRange(Tok.getLocation());
  if (!Where)
    return;
  // A macro may end in the name of another, whose arguments follow in the file.
  if (!Entries.empty() && Entries.back().Where.Begin == Where->Begin) {
    Where->End = std::max(Where->End, Entries.back().Where.End);
    for (auto It = Entries.rbegin();
         It != Entries.rend() && It->Where.Begin == Where->Begin &&
         It->Where.End < Where->End;
         ++It)
      It->Where = *Where;
  }
  IndexOf[Tok.getLocation()] = Entries.size();
  Entries.push_back({Tok, *Where, {}});
}

void TokenLog::recordPragma(SourceLocation Introducer, Range Where,
                            std::string Text) {
  Token Tok;
  Tok.startToken();
  Tok.setLocation(Introducer);
  Tok.setFlag(Token::LeadingSpace);
  IndexOf[Introducer] = Entries.size();
  if (!Text.starts_with("omp ") && !Text.starts_with("acc "))
    OtherPragmas.push_back({Tok, Where, Text});
  Entries.push_back({Tok, Where, std::move(Text)});
}

void TokenLog::recordMacroUse(const Token &Name, const MacroInfo &Macro,
                              const MacroArgs *Args) {
  if (Name.getIdentifierInfo()->isStr("_Pragma") ||
      !isInText(SM.getExpansionLoc(Name.getLocation())))
    return;
  if (Name.getIdentifierInfo()->isStr("__COUNTER__"))
    Counters.insert(SM.getFileOffset(SM.getExpansionLoc(Name.getLocation())));
  MacroUse Use{Name, std::nullopt};
  Use.ExpandsToItself =
      Macro.isObjectLike() && Macro.getNumTokens() == 1 &&
      Macro.tokens()[0].is(tok::identifier) &&
      Macro.tokens()[0].getIdentifierInfo() == Name.getIdentifierInfo();
  if (Args) {
    auto &Arguments = Use.Arguments.emplace();
    for (unsigned I = 0; I + (Args->isVarargsElidedUse() ? 1 : 0) <
                         Args->getNumMacroArguments();
         ++I) {
      const Token *First = Args->getUnexpArgument(I);
      Arguments.emplace_back(First, First + MacroArgs::getArgLength(First));
    }
    noteQuoting(Macro, Use);
  }
  Uses[Name.getLocation()] = std::move(Use);
}

void TokenLog::noteQuoting(const MacroInfo &Macro, const MacroUse &Use) {
  ArrayRef<Token> Body = Macro.tokens();
  for (auto [I, Tok] : llvm::enumerate(Body)) {
    bool Stringified = I > 0 && Body[I - 1].is(tok::hash);
    // `, ## __VA_ARGS__` pastes nothing.
    bool PastesFirst =
        I > 1 && Body[I - 1].is(tok::hashhash) && Body[I - 2].isNot(tok::comma);
    bool PastesLast = I + 1 < Body.size() && Body[I + 1].is(tok::hashhash);
    bool Pasted = PastesFirst || PastesLast;
    if ((!Stringified && !Pasted) || Tok.isLiteral() || !Use.Arguments)
      continue;
    auto Parameter =
        static_cast<size_t>(Macro.getParameterNum(Tok.getIdentifierInfo()));
    if (Parameter >= Use.Arguments->size())
      continue;
    const std::vector<Token> &Argument = (*Use.Arguments)[Parameter];
    for (const Token &Arg : Argument) {
      if (!Stringified && !(PastesFirst && &Arg == &Argument.front()) &&
          !(PastesLast && &Arg == &Argument.back()))
        continue;
      Quoting How = Arg.getLocation().isMacroID() ? Quoting::Expanded
                                                  : Quoting::AsWritten;
      if (!Pasted && SM.isInSystemHeader(Macro.getDefinitionLoc()))
        How = Quoting::BySystem;
      // A token from a macro's body is filed under the use that brought it.
      std::optional<Range> Where = writtenAt(Arg.getLocation());
      if (!Where)
        Where = expansionRange(Arg.getLocation());
      if (Where)
        Quoted[Where->Begin] = std::max(Quoted[Where->Begin], How);
    }
  }
}

ArrayRef<TokenLog::Entry> TokenLog::entries(Range R) const {
  return beginningIn(Entries, R);
}

ArrayRef<TokenLog::Entry> TokenLog::otherPragmas(Range R) const {
  return beginningIn(OtherPragmas, R);
}

const TokenLog::Entry *TokenLog::find(SourceLocation Token) const {
  if (auto Found = IndexOf.find(Token); Found != IndexOf.end())
    return &Entries[Found->second];
  // Half of a `>>` has a location of its own.
  std::optional<Range> Where = expansionRange(Token);
  ArrayRef<Entry> UpTo =
      Where ? entries({0, Where->Begin + 1}) : ArrayRef<Entry>();
  return UpTo.empty() ? nullptr : &UpTo.back();
}

SmallVector<SourceLocation> TokenLog::macrosAround(SourceLocation Token) const {
  if (!Token.isMacroID())
    return {};
  SourceLocation Site = SM.getImmediateExpansionRange(Token).getBegin();
  SmallVector<SourceLocation> Result = macrosAround(Site);
  if (!SM.isMacroArgExpansion(Token)) {
    if (Uses.contains(Site))
      Result.push_back(Site);
    return Result;
  }
  for (SourceLocation Inner : macrosAround(SM.getImmediateSpellingLoc(Token)))
    if (!llvm::is_contained(Result, Inner))
      Result.push_back(Inner);
  return Result;
}

bool TokenLog::isCounted(const Token &Tok) const {
  if (Tok.isNot(tok::numeric_constant))
    return false;
  const SmallVector<SourceLocation> Around = macrosAround(Tok.getLocation());
  return !Around.empty() && macroAt(Around.back())->isStr("__COUNTER__");
}

bool TokenLog::isStable(SourceLocation Use, unsigned DefinedBefore) const {
  const MacroDirective *History = PP.getLocalMacroDirectiveHistory(
      Uses.find(Use)->second.Name.getIdentifierInfo());
  if (!History || !History->isDefined())
    return false;
  SourceLocation Limit = SM.getComposedLoc(File, DefinedBefore);
  return History->getLocation().isInvalid() ||
         SM.isBeforeInTranslationUnit(History->getLocation(), Limit);
}

void TokenLog::addShared(SourceLocation A, SourceLocation B,
                         MacroUses &To) const {
  SmallVector<SourceLocation> AroundB = macrosAround(B);
  for (SourceLocation Use : macrosAround(A))
    if (llvm::is_contained(AroundB, Use))
      To.insert(Use);
}

Range TokenLog::textOf(const Entry &First, const Entry &Last,
                       MacroUses &InTheWay) const {
  if (&First != Entries.data())
    addShared(First.Tok.getLocation(), std::prev(&First)->Tok.getLocation(),
              InTheWay);
  if (&Last != &Entries.back())
    addShared(Last.Tok.getLocation(), std::next(&Last)->Tok.getLocation(),
              InTheWay);
  return {First.Where.Begin, Last.Where.End};
}

std::optional<Range> TokenLog::writtenAt(SourceLocation Token) const {
  while (Token.isMacroID()) {
    SourceLocation Site = SM.getImmediateExpansionRange(Token).getBegin();
    if (SM.isMacroArgExpansion(Token))
      Token = SM.getImmediateSpellingLoc(Token);
    else if (auto Use = Uses.find(Site);
             Use != Uses.end() && Use->second.ExpandsToItself)
      Token = Site;
    else
      return std::nullopt;
  }
  return expansionRange(Token);
}

static std::vector<TokenLog::Entry> asEntries(ArrayRef<Token> Tokens) {
  std::vector<TokenLog::Entry> Result;
  for (const Token &Tok : Tokens)
    Result.push_back({Tok, {}, {}});
  return Result;
}

/// Whether two tokens could be read as one with no space between them.
static bool wouldMerge(char Left, char Right) {
  auto IsWord = [](char C) {
    return isAsciiIdentifierContinue(C, true) || !isASCII(C) || C == '"' ||
           C == '\'';
  };
  auto IsOperator = [](char C) {
    return StringRef("+-*/%&|^<>=!:.#").contains(C);
  };
  return (IsWord(Left) && IsWord(Right)) ||
         (IsOperator(Left) && IsOperator(Right));
}

static std::string pragmaOperator(StringRef Pragma) {
  return "_Pragma(\"" + Lexer::Stringify(Pragma) + "\") ";
}

std::string TokenLog::spell(const MacroUse &Use,
                            const MacroUses &Opened) const {
  std::string Result = PP.getSpelling(Use.Name);
  if (!Use.Arguments)
    return Result;
  SmallVector<std::string> Arguments;
  for (const std::vector<Token> &Argument : *Use.Arguments)
    Arguments.push_back(spell(asEntries(Argument), Opened));
  return Result + "(" + llvm::join(Arguments, ", ") + ")";
}

std::string TokenLog::spell(ArrayRef<Entry> Run, const MacroUses &Opened,
                            const Replacements &Replace) const {
  std::string Result;
  SourceLocation Previous;
  for (const Entry &E : Run) {
    SmallVector<SourceLocation> Around = macrosAround(E.Tok.getLocation());
    const auto *Closed = llvm::find_if(
        Around, [&](SourceLocation Use) { return !Opened.contains(Use); });
    SourceLocation Owner = Closed == Around.end() ? SourceLocation() : *Closed;
    if (Owner.isValid() && Owner == Previous)
      continue;
    Previous = Owner;
    std::string Word;
    if (Owner.isValid())
      Word = spell(Uses.find(Owner)->second, Opened);
    else if (auto Found = Replace.find(E.Tok.getLocation());
             Found != Replace.end())
      Word = Found->second;
    else
      Word = E.Tok.is(tok::unknown) ? pragmaOperator(E.Pragma)
                                    : PP.getSpelling(E.Tok);
    if (!Result.empty() && !Word.empty() && Result.back() != ' ' &&
        (E.Tok.hasLeadingSpace() || E.Tok.isAtStartOfLine() ||
         wouldMerge(Result.back(), Word.front())))
      Result += ' ';
    Result += Word;
  }
  return StringRef(Result).rtrim(' ').str();
}

std::string TokenLog::spell(ArrayRef<Entry> Run,
                            const MacroUses &Opened) const {
  return spell(Run, Opened, Replacements());
}

std::string TokenLog::spell(const Expression &E,
                            const Replacements &Replace) const {
  if (!E)
    return "";
  MacroUses Opened;
  addShared(E.Before, E.Tokens.front().getLocation(), Opened);
  addShared(E.After, E.Tokens.back().getLocation(), Opened);
  for (const Token &Tok : E.Tokens)
    if (Replace.contains(Tok.getLocation()))
      Opened.insert_range(macrosAround(Tok.getLocation()));
  return spell(asEntries(E.Tokens), Opened, Replace);
}

} // namespace depragma
