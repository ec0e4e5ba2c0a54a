//===- Parse.cpp - From tokens to a directive -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Directive/Parse.h"
#include "ClauseReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace depragma {

using namespace syntax;

/// The tokens of `linear(x : ref, step(2))` as `linear(ref(x) : 2)`, which
/// every real compiler knows.
static SmallVector<Token> inOlderSpelling(Tokens Linear) {
  const Tokens Inside = Linear.drop_front(2).drop_back();
  const size_t Colon = findOutermost(Inside, tok::colon);
  if (Colon == Inside.size())
    return SmallVector<Token>(Linear);
  SmallVector<Token> List(Inside.take_front(Colon));
  SmallVector<Token> Step;
  for (Tokens Part : splitAt(Inside.drop_front(Colon + 1), tok::comma)) {
    if (Part.size() == 1 && listed("val ref uval", word(Part[0]))) {
      List.insert(List.begin(), {Part[0], Linear[1]});
      List.push_back(Linear.back());
    } else {
      unwrap(Part, "step");
      Step = {Inside[Colon]};
      llvm::append_range(Step, Part);
    }
  }
  SmallVector<Token> Result(Linear.take_front(2));
  Result.append(List);
  Result.append(Step);
  Result.push_back(Linear.back());
  return Result;
}

namespace {

class Parser : ClauseReader {
public:
  Parser(Directive &D, Family F, Tokens Line, Reporter &Report)
      : ClauseReader(D, Report), Rest(Line.drop_front().drop_back()) {
    D.Language = F;
    D.Location = Line.front().getLocation();
  }

  bool run(bool ForGpu) {
    if (!parseName() || !parseArgument())
      return false;
    while (!Rest.empty()) {
      if (Rest.front().is(tok::comma))
        Rest = Rest.drop_front();
      if (!parseClause())
        return false;
    }
    if (D.is(Leaf::DeclareSimd) && !keepParameterNames())
      return false;
    selectDeviceType(D, ForGpu);
    settleAssociation();
    attachClauses(D);
    numberExpressions(D);
    return true;
  }

private:
  bool parseName() {
    SmallVector<StringRef> Words(llvm::map_range(Rest, word));
    if (Words.empty() || Words[0].empty())
      return Report.error(start(Rest), "expected a directive's name");
    NameMatch Match = matchDirectiveName(D.Language, Words);
    if (Match.Length == 0 && !D.isOpenACC() && Words[0] == "split")
      return Report.unsupported(start(Rest), "'omp split'");
    if (Match.Length == 0 && Words.size() > 1)
      if (StringRef Second =
              nearestDirectiveWord(D.Language, Words[0], Words[1]);
          !Second.empty())
        return misspelt(Rest[1],
                        "unknown directive '" + sentinel(D.Language) + " " +
                            Words[0] + " " + Words[1] + "'",
                        Second);
    if (Match.Length == 0)
      return misspelt(Rest[0],
                      "unknown directive '" + sentinel(D.Language) + " " +
                          Words[0] + "'",
                      nearestDirectiveWord(D.Language, "", Words[0]));
    D.Name = Match.Name;
    if (!classify(D))
      return Report.unsupported(start(Rest), D.quoted());
    for (const Token &T : Rest.take_front(Match.Length))
      D.Words.push_back(T.getLocation());
    Rest = Rest.drop_front(Match.Length);
    return true;
  }

  bool atParenthesis() const {
    return !Rest.empty() && Rest[0].is(tok::l_paren);
  }

  bool takeParenthesised(StringRef Owner, Tokens &Inside) {
    if (!atParenthesis())
      return Report.error(start(Rest), "expected '(' after '" + Owner + "'");
    SmallVector<tok::TokenKind> Closers;
    for (auto [I, T] : llvm::enumerate(Rest)) {
      if (T.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
        Closers.push_back(T.is(tok::l_paren)    ? tok::r_paren
                          : T.is(tok::l_square) ? tok::r_square
                                                : tok::r_brace);
      if (!T.isOneOf(tok::r_paren, tok::r_square, tok::r_brace))
        continue;
      if (tok::TokenKind Wanted = Closers.pop_back_val(); T.isNot(Wanted))
        return Report.error(
            T.getLocation(),
            "expected '" + Twine(tok::getPunctuatorSpelling(Wanted)) + "'");
      if (Closers.empty()) {
        Inside = Rest.slice(1, I - 1);
        Rest = Rest.drop_front(I + 1);
        return true;
      }
    }
    return Report.error(start(Rest), "this '(' is never closed");
  }

  /// Parses what the directive's own name takes in parentheses.
  bool parseArgument() {
    if (D.is(Leaf::Cancel) || D.is(Leaf::CancellationPoint) ||
        D.is(Leaf::DeclareSimd))
      return parseBareArgument();
    bool Special = D.is(Leaf::DeclareMapper) || D.is(Leaf::DeclareVariant);
    bool Required = D.is(Leaf::Threadprivate) || D.is(Leaf::DeclareReduction) ||
                    D.is(Leaf::Cache) || D.is(Leaf::Depobj) || Special;
    bool Optional = D.is(Leaf::Critical) || D.is(Leaf::Flush) ||
                    D.is(Leaf::Routine) || D.is(Leaf::Wait) ||
                    D.is(Leaf::Allocate) || D.Name == "declare target";
    if (!Required && !(Optional && atParenthesis()))
      return true;
    Clause &C = D.Clauses.emplace_back();
    C.Name = D.Name;
    C.Location = start(Rest);
    Tokens Inside;
    if (!takeParenthesised(D.Name, Inside))
      return false;
    if (Special)
      return parseDeclaredName(C, Inside);
    if (D.is(Leaf::DeclareReduction))
      return parseReductionDeclaration(C, Inside);
    if (D.is(Leaf::Critical) || D.is(Leaf::Routine))
      return parseWord(C, Inside);
    if (D.is(Leaf::Wait) || D.is(Leaf::Declare)) {
      const ClauseForm *Form =
          findClauseForm(D, D.is(Leaf::Wait) ? "wait" : "enter");
      C.Kind = Form->Kind;
      C.Name = Form->Name;
      C.Choice = choiceFor(C, C.Name);
      return parseArguments(C, *Form, Inside);
    }
    return parseArguments(
        C, {"", C.Kind, Syntax::List, "", D.is(Leaf::Cache) ? "readonly" : ""},
        Inside);
  }

  bool parseBareArgument() {
    Clause &C = D.Clauses.emplace_back();
    C.Name = D.Name;
    C.Location = start(Rest);
    if (D.is(Leaf::DeclareSimd)) {
      C.Verbatim = expression(Rest);
      return true;
    }
    Tokens Taken = Rest.take_front();
    Rest = Rest.drop_front(Taken.size());
    return parseKeyword(
        C, {"", C.Kind, Syntax::Keyword, "parallel for sections taskgroup"},
        Taken);
  }

  /// The clauses of `declare simd` name parameters that are yet to come, so
  /// Clang cannot resolve them. Each name is kept as a trait of its clause.
  bool keepParameterNames() {
    if (!validateClauses(D, Report))
      return false;
    auto &Passed = D.Clauses.front().Verbatim.Tokens;
    Passed.clear();
    for (const Clause &C : D.Clauses) {
      if (C.Kind == ClauseKind::Linear)
        llvm::append_range(Passed, inOlderSpelling(C.Written.Tokens));
      else
        llvm::append_range(Passed, C.Written.Tokens);
      for (const ListItem &Item : C.Items) {
        Tokens Name = Item.Base.Tokens;
        if (Name.size() != 1 || !Name[0].isOneOf(tok::identifier, tok::kw_this))
          return Report.error(start(Name), "expected a parameter's name");
        D.Clauses.front().Traits.push_back(
            {C.Name, word(Name[0]).str(), {}, {}, {}});
      }
    }
    D.Clauses.resize(1);
    return true;
  }

  /// A name, which may be qualified, or a string, which keeps its quotes.
  bool parseWord(Clause &C, Tokens Run) {
    if (Run.size() == 1 && Run[0].is(tok::string_literal) &&
        C.Kind == ClauseKind::Bind) {
      C.Identifier = StringRef(Run[0].getLiteralData(), Run[0].getLength());
      return true;
    }
    bool Qualified = Run.size() > 1 && D.isOpenACC() &&
                     Run[Run.size() - 2].is(tok::coloncolon);
    if ((Run.size() != 1 && !Qualified) || word(Run.back()).empty())
      return Report.error(start(Run),
                          D.is(Leaf::Critical)
                              ? "expected the critical section's name"
                              : "expected a function's name");
    for (const Token &T : Run)
      C.Identifier += T.is(tok::coloncolon) ? "::" : word(T);
    return true;
  }

  bool parseReductionDeclaration(Clause &C, Tokens Inside) {
    std::vector<Tokens> Parts = splitAt(Inside, tok::colon);
    if (Parts.size() != 3)
      return Report.error(start(Inside),
                          "expected 'identifier : types : combiner'");
    for (Tokens Type : splitAt(Parts[1], tok::comma, /*InType=*/true)) {
      if (Type.empty())
        return Report.error(start(Type), "expected a type");
      C.Types.push_back(expression(Type));
    }
    return parseReductionIdentifier(C, Parts[0]) &&
           parseValue(C.Value, Parts[2]);
  }

  bool parseClause() {
    const Token *First = Rest.begin();
    if (!parseClauseParts())
      return false;
    D.Clauses.back().Written = expression({First, Rest.begin()});
    return true;
  }

  bool parseClauseParts() {
    if (Rest.empty() || word(Rest[0]).empty())
      return Report.error(start(Rest), "expected a clause");
    const Token &NameToken = Rest.consume_front();
    StringRef Name = word(NameToken);
    // LLVM's tables do not say where these belong.
    if (!D.isOpenACC() && (Name == "apply" || Name == "induction"))
      return Report.unsupported(NameToken.getLocation(),
                                "clause '" + Name + "'");
    if (!isClauseName(D.Language, Name))
      return misspelt(NameToken,
                      "unknown clause '" + Name + "' on " + D.quoted(),
                      nearestClause(D, Name));
    if (!isAllowed(D, Name))
      return Report.error(NameToken.getLocation(), "clause '" + Name +
                                                       "' is not allowed on " +
                                                       D.quoted());
    const ClauseForm *Form = findClauseForm(D, Name);
    if (!Form)
      return Report.unsupported(NameToken.getLocation(),
                                "clause '" + Name + "'");
    Clause &C = D.Clauses.emplace_back();
    C.Kind = Form->Kind;
    C.Name = Form->Name;
    C.Choice = choiceFor(C, C.Name);
    C.Location = NameToken.getLocation();
    if (Form->Optional && !atParenthesis())
      return true;
    if (Form->Arguments == Syntax::Nothing) {
      if (!atParenthesis())
        return true;
      return Report.error(start(Rest),
                          "clause '" + Name + "' takes no argument");
    }
    Tokens Inside;
    return takeParenthesised(Name, Inside) && parseArguments(C, *Form, Inside);
  }

  bool parseArguments(Clause &C, const ClauseForm &Form, Tokens Inside) {
    if (Form.Arguments == Syntax::Special)
      return parseSpecial(C, Inside);
    if (Form.Arguments == Syntax::Verbatim) {
      C.Verbatim = expression(Inside);
      return true;
    }
    if (Form.Arguments == Syntax::ListAndValue)
      return parseListAndValue(C, Inside);
    if (Form.Arguments == Syntax::Name)
      return parseWord(C, Inside);
    if (Form.Arguments == Syntax::Names)
      return parseNames(C, Inside);
    if (Form.Arguments == Syntax::Arguments)
      return parseLabelled(C, Form, Inside);
    std::vector<Tokens> Parts = splitAt(Inside, tok::colon);
    if (Parts.size() > 2)
      return Report.error(start(Parts[2]), "too many ':' in '" + C.Name + "'");
    if (Form.Arguments == Syntax::KeywordAndModifier)
      return parseKeyword(C, Form, Parts[0]) &&
             (Parts.size() == 1 || parseModifier(C, Form, Parts[1]));
    std::vector<Tokens> Modifiers;
    if (Parts.size() == 2)
      Modifiers = splitAt(Parts[0], tok::comma);
    if (Form.Arguments == Syntax::Reduction) {
      if (Modifiers.empty())
        return Report.error(
            start(Inside), "expected an operator and ':' before the variables");
      if (!parseReductionIdentifier(C, Modifiers.back()))
        return false;
      Modifiers.pop_back();
    }
    for (Tokens Each : Modifiers)
      if (!parseModifier(C, Form, Each))
        return false;
    Tokens Main = Parts.back();
    switch (Form.Arguments) {
    case Syntax::Value:
      if (size_t Comma = findOutermost(Main, tok::comma, true);
          C.Kind == ClauseKind::NumThreads && Comma != Main.size())
        return Report.unsupported(Main[Comma].getLocation(),
                                  "a list in 'num_threads'");
      return parseValue(C.Value, Main);
    case Syntax::Keyword:
      return parseKeyword(C, Form, Main);
    case Syntax::KeywordAndValue: {
      size_t Comma = findOutermost(Main, tok::comma);
      return parseKeyword(C, Form, Main.take_front(Comma)) &&
             (Comma == Main.size() ||
              parseValue(C.Value, Main.drop_front(Comma + 1)));
    }
    default:
      return parseList(C, Main);
    }
  }

  bool parseModifier(Clause &C, const ClauseForm &Form, Tokens Run) {
    if (C.Kind == ClauseKind::Map && !D.isOpenACC()) {
      if (unwrap(Run, "iterator"))
        return parseIterators(C, Run);
      if (unwrap(Run, "mapper"))
        return parseMapperName(C, Run);
    }
    // `map(always to: x)` needs no comma, and `if` takes a directive's name.
    if (C.Kind == ClauseKind::Map && Run.size() > 1 && !word(Run[1]).empty())
      return parseModifier(C, Form, Run.take_front()) &&
             parseModifier(C, Form, Run.drop_front());
    std::string Name =
        llvm::join(llvm::map_range(Run.take_until([](const Token &T) {
                     return T.is(tok::l_paren);
                   }),
                                   word),
                   "_");
    if (listed(Form.UntranslatedModifiers, Name))
      return Report.unsupported(start(Run),
                                "modifier '" + Name + "' of '" + C.Name + "'");
    if (!listed(Form.Modifiers, Name))
      return notAmong(Form.Modifiers, Run,
                      "unknown modifier of '" + C.Name + "'");
    if (C.Kind == ClauseKind::If)
      return nameLeaf(C, Name);
    if (const std::optional<Modifier> Known = keywordNamed<Modifier>(Name)) {
      C.Modifiers.push_back(*Known);
      return true;
    }
    return std::exchange(C.Choice, choiceFor(C, Name)) == ClauseChoice() ||
           Report.error(C.Location, "a 'map' takes only one map type");
  }

  bool nameLeaf(Clause &C, StringRef Name) {
    const std::optional<Leaf> Named = leafNamed(D, Name);
    if (!Named)
      return Report.error(C.Location,
                          "'" + Name + "' is no part of " + D.quoted());
    C.Leaves.push_back(*Named);
    C.NamesLeaf = true;
    return true;
  }

  bool parseNames(Clause &C, Tokens Inside) {
    for (Tokens Part : splitAt(Inside, tok::comma)) {
      if (Part.size() != 1 ||
          (word(Part[0]).empty() && Part[0].isNot(tok::star)))
        return Report.error(start(Part), "expected a device type or '*'");
      C.DeviceTypes.push_back(Part[0].is(tok::star) ? "*"
                                                    : word(Part[0]).str());
    }
    return true;
  }

  /// Colons part arguments too, in `wait(devnum: 0 : 1)` and `num_teams(1:4)`.
  bool parseLabelled(Clause &C, const ClauseForm &Form, Tokens Inside) {
    for (Tokens Part : splitAt(Inside, tok::comma)) {
      std::vector<Tokens> Pieces = splitAt(Part, tok::colon);
      for (size_t I = 0; I < Pieces.size(); ++I) {
        Argument &New = C.Arguments.emplace_back();
        if (I + 1 < Pieces.size() && Pieces[I].size() == 1 &&
            listed(Form.Modifiers, word(Pieces[I][0])))
          New.Label = *keywordNamed<ArgumentLabel>(word(Pieces[I++][0]));
        if (I + 1 < Pieces.size() && New.Label != ArgumentLabel::Devnum &&
            D.isOpenACC())
          return Report.error(start(Pieces[I]),
                              "unknown argument of '" + C.Name + "'");
        bool Star =
            Pieces[I].size() == 1 && Pieces[I][0].is(tok::star) &&
            (C.Kind == ClauseKind::Tile || New.Label == ArgumentLabel::Static);
        if (!Star && !parseValue(New.Value, Pieces[I]))
          return false;
      }
    }
    return true;
  }

  bool parseReductionIdentifier(Clause &C, Tokens Run) {
    const bool IsOperator =
        !Run.empty() &&
        Run.back().isOneOf(tok::plus, tok::minus, tok::star, tok::amp,
                           tok::pipe, tok::caret, tok::ampamp, tok::pipepipe);
    Tokens Qualifier = Run.empty() ? Run : Run.drop_back();
    if (IsOperator && !Qualifier.empty() &&
        Qualifier.back().is(tok::kw_operator))
      Qualifier = Qualifier.drop_back();
    if (Run.empty() || !(IsOperator || Run.back().is(tok::identifier)) ||
        (!Qualifier.empty() && Qualifier.back().isNot(tok::coloncolon)))
      return Report.error(start(Run), "expected a reduction operator or name");
    for (const Token &T : Qualifier)
      C.Identifier += T.is(tok::coloncolon) ? "::" : word(T);
    C.Identifier += IsOperator
                        ? tok::getPunctuatorSpelling(Run.back().getKind())
                        : word(Run.back());
    return true;
  }

  /// Both spellings of `linear`: `val(x) : 2` and `x : val, step(2)`.
  bool parseListAndValue(Clause &C, Tokens Inside) {
    size_t Colon = findOutermost(Inside, tok::colon);
    Tokens List = Inside.take_front(Colon);
    bool IsLinear = C.Kind == ClauseKind::Linear;
    bool OfParameter = D.is(Leaf::DeclareSimd);
    if (IsLinear && (unwrap(List, "ref") || unwrap(List, "uval")) &&
        !OfParameter)
      return Report.error(start(Inside),
                          "'ref' and 'uval' are only for 'declare simd'");
    if (IsLinear)
      unwrap(List, "val");
    if (!parseList(C, List))
      return false;
    if (Colon == Inside.size())
      return true;
    std::vector<Tokens> Parts =
        splitAt(Inside.drop_front(Colon + 1), tok::comma);
    for (Tokens Part : Parts) {
      if (IsLinear && Parts.size() > 1 && Part.size() == 1 &&
          listed(OfParameter ? "val ref uval" : "val", word(Part[0])))
        continue;
      if (C.Value)
        return Report.error(start(Part), "expected ')'");
      if (IsLinear)
        unwrap(Part, "step");
      if (!parseValue(C.Value, Part))
        return false;
    }
    return true;
  }

  Tokens Rest;
};

} // namespace

std::optional<Directive> parseDirective(Family F, Tokens Line, Reporter &Report,
                                        bool ForGpu) {
  Directive D;
  if (!Parser(D, F, Line, Report).run(ForGpu) || !validateClauses(D, Report))
    return std::nullopt;
  return D;
}

} // namespace depragma
