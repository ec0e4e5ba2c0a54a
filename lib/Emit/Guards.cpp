//===- Guards.cpp - Stops configurations that were not translated ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A translation sees one configuration of the macros. Another may take a branch
// with a directive that was never translated, or declare a captured variable
// with another type than the one that generated code spells out. Such a branch
// gets an `#error`, and such a type an assertion, so that the build stops.
//
// A conditional around a directive alone is the project's switch for OpenMP. It
// goes, since the construct's code also serves a serial build, and one guard
// for all such conditionals stops a parallel build that has the switch off.
//
//===----------------------------------------------------------------------===//

#include "Guards.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/BranchGuards.h"
#include <set>

using namespace clang;

namespace depragma {

static constexpr llvm::StringLiteral PartialError =
    "#error \"only some directives are rewritten: build with depragma-cc or "
    "depragma-c++\"";

namespace {

class Guards {
public:
  explicit Guards(const Context &Cx)
      : Cx(Cx), File(Cx.File), Source(Cx.File.Source) {}

  void run() {
    for (const Node &N : Cx.IR.nodes())
      if (N.Body)
        for (const Conditional *Group :
             Source.straddling({N.DirectiveText.Begin, N.Body.Where.Begin}))
          guardStraddling(*Group, N);
    for (const Node &N : Cx.IR.nodes())
      guardDeclarations(N);
    // The constructs that these bear on have their own serial versions.
    for (unsigned Offset : Cx.IR.Untranslatable)
      guardAround(Offset, Cx.IR.Only ? ConfigurationError.str()
                                     : parallelGuard(File.Enabled));
    for (Range Skipped : File.Record.Skipped)
      for (const RawToken &T : Source.tokens(Skipped))
        if (Cx.IR.isChosen(T.Where.Begin) && isDirective(T) &&
            !isOnlySerial(T.Where.Begin))
          guardAround(T.Where.Begin, canBeFinished(T)
                                         ? untranslatedGuard(File.Enabled)
                                         : parallelGuard(File.Enabled));
    for (const Conditional &Group : Source.conditionals())
      if (!Cx.IR.Only && !File.isSkipped(Group.where()) &&
          llvm::is_contained(Group.Lines[0]->Words, TranslatingMacro) &&
          Source[Group.branch(0)].starts_with(ConfigurationError))
        Cx.Out.remove(Group.where());
    for (const auto &[Offset, Guard] : Branches)
      if (!startsWithGuard(Source[{Offset, Source.all().End}]))
        Cx.Out.insertLines(Offset, Guard);
  }

private:
  /// Whether a later translation could take the skipped directive at `T` by
  /// itself: it is no declaration, and shares no text with a translated one.
  bool canBeFinished(const RawToken &T) const {
    const unsigned Offset = T.Where.Begin;
    if (T.Kind != tok::hash ||
        llvm::is_contained(
            {"threadprivate", "declare", "begin", "end", "routine", "requires"},
            Source.hashLines(T.Where).front().word(2)) ||
        llvm::any_of(Cx.IR.nodes(),
                     [&](const Node &N) { return N.whole().contains(Offset); }))
      return false;
    const Conditional &Group = *Source.around(Offset).front();
    const HashLine *End =
        *llvm::find_if(Group.Lines, [&](const HashLine *Line) {
          return Line->Where.Begin > Offset;
        });
    const ArrayRef<RawToken> Rest = Source.tokens({Offset, End->Where.Begin});
    int Depth = 0;
    for (const RawToken &Each : Rest)
      Depth += (Each.Kind == tok::l_brace) - (Each.Kind == tok::r_brace);
    return Depth <= 0 && !Rest.back().InDirective &&
           llvm::is_contained({tok::semi, tok::r_brace}, Rest.back().Kind);
  }

  /// Whether `Offset` is in the `#else` of a test for the families.
  bool isOnlySerial(unsigned Offset) const {
    return llvm::any_of(Source.around(Offset), [&](const Conditional *Group) {
      return !File.isSkipped(Group->branch(0)) &&
             !Group->branch(0).contains(Offset) &&
             Group->Lines.front()->testsOnlyFamilies();
    });
  }

  /// The condition under which the line's branch is passed over, or taken.
  static std::string conditionOf(const HashLine &Line, bool Taken) {
    std::string Test;
    for (const StringRef Word : llvm::drop_begin(Line.Words))
      Test += Test.empty() || Word == ")" || Word == "(" ||
                      Test.back() == '(' || Test.back() == '!'
                  ? Word.str()
                  : " " + Word.str();
    const bool IsOneTerm =
        Line.word(0).ends_with("def") || !StringRef(Test).contains(' ');
    if (Line.word(0).ends_with("def"))
      Test = "defined(" + Test + ")";
    return (Taken == Line.word(0).ends_with("ndef") ? "!" : "") +
           (IsOneTerm ? Test : "(" + Test + ")");
  }

  /// The start of the first line from which `Group`'s tests have the results
  /// that they have in its own place.
  unsigned earliestPlace(const Conditional &Group) const {
    const unsigned End = Group.where().Begin;
    unsigned Place = Source.lineStart(Source.contentStart());
    for (const HashLine &Line : Source.hashLines({Place, End}))
      if (Line.word(0).starts_with("include") ||
          (Line.word(0) == "pragma" && !Line.isDirectiveOf(File.Enabled)) ||
          (llvm::is_contained({"define", "undef"}, Line.word(0)) &&
           mayTest(Group, Line.word(1))))
        Place = Line.Next;
    for (const Conditional *Other : Source.around(std::max(Place, 1U) - 1))
      if (!Other->where().contains(End))
        Place = std::max(Place, Other->Lines.back()->Next);
    for (const Conditional *Outer : Source.around(End))
      for (const HashLine *Line : Outer->Lines)
        if (Outer != &Group && Line->Next <= End)
          Place = std::max(Place, Line->Next);
    return Place;
  }

  /// Whether the macro may bear on a test of `Group`. One whose value is tested
  /// may stand for any other.
  static bool mayTest(const Conditional &Group, StringRef Macro) {
    return llvm::any_of(Group.Lines, [&](const HashLine *Line) {
      for (size_t I = 1; I < Line->Words.size(); ++I) {
        const bool IsDefined = Line->word(0).ends_with("def") ||
                               Line->word(I - 1) == "defined" ||
                               (I > 1 && Line->word(I - 2) == "defined");
        if (Line->word(I) == Macro ||
            (!IsDefined && Line->word(I) != "defined" &&
             isAsciiIdentifierStart(Line->word(I).front())))
          return true;
      }
      return false;
    });
  }

  /// Handles a conditional with a directive on one side of it and the
  /// directive's statement on the other.
  void guardStraddling(const Conditional &Group, const Node &N) {
    if (!Straddling.insert(&Group).second)
      return;
    std::vector<std::string> Failures;
    for (size_t I = 0; I < Group.branches(); ++I) {
      const bool IsTaken = !File.isSkipped(Group.branch(I));
      if (!Group.Lines[I]->testsOnlyFamilies())
        Failures.push_back(conditionOf(*Group.Lines[I], !IsTaken));
      if (IsTaken)
        break;
    }
    // An outer conditional with the same test has already been passed.
    const bool IsImplied = llvm::any_of(
        Source.around(N.Body.Where.Begin), [&](const Conditional *Outer) {
          return Outer->branch(0).contains(Group.where()) &&
                 Outer->Lines[0]->Words == Group.Lines[0]->Words &&
                 earliestPlace(Group) == Outer->Lines[0]->Next;
        });
    const std::string Condition =
        Failures.size() == 1 ? Failures.front()
                             : "(" + llvm::join(Failures, " || ") + ")";
    if (!Failures.empty() && !IsImplied) {
      // A part of a file is rewritten without a change to the rest.
      const unsigned Place = Cx.IR.Only ? Source.lineStart(Group.where().Begin)
                                        : earliestPlace(Group);
      if (Switches.emplace(Place, Condition).second)
        Cx.Out.insertLines(
            Place, (Cx.IR.Only || Place == 0 ? "" : "\n") +
                       std::string("/* A parallel build needs the options that "
                                   "it was translated with. */\n") +
                       parallelGuard(File.Enabled, Condition));
    }

    // A branch with nothing but a directive has no more use.
    const auto IsSpent = [&](size_t I) {
      const Range Branch = Group.branch(I);
      return StringRef(Cx.Out.apply(Branch).str()).trim().empty() ||
             (llvm::all_of(Source.tokens(Branch),
                           std::mem_fn(&RawToken::InDirective)) &&
              Source.hashLines(Branch).size() == 1 && File.isSkipped(Branch) &&
              Source.hashLines(Branch).front().isDirectiveOf(File.Enabled));
    };
    if (llvm::all_of(llvm::seq(Group.branches()), IsSpent))
      Cx.Out.remove(Group.where());
  }

  /// Generated code spells out the types of these variables, so no other
  /// configuration may give them different types.
  void guardDeclarations(const Node &N) {
    for (const Capture &Shared : N.Captures)
      guardDeclaration(Shared.Variable, N);
    for (const PrivateCopy &Copy : N.Privates)
      guardDeclaration(Copy.Variable, N);
    for (const NamedDecl *D : N.Outline.Redeclared)
      guardDeclaration(D, N);
  }

  void guardDeclaration(const NamedDecl *D, const Node &N) {
    std::optional<Range> First = File.Log.expansionRange(D->getBeginLoc());
    std::optional<Range> Name = File.Log.expansionRange(D->getLocation());
    if (!First || !Name || File.Record.Skipped.empty())
      return;
    for (const Conditional *Group : Source.around(First->Begin))
      if (!Group->where().contains(N.Body.Where.Begin) &&
          Declarations.emplace(D, Group).second)
        guardOtherDeclarations(D, *Name, *Group);
    for (QualType T = WrittenType::of(D).Type; !T.isNull();) {
      const auto *Typedef = dyn_cast<TypedefType>(T);
      if (Typedef && isLocal(Typedef->getDecl()) && !File.isCxx())
        return guardDeclaration(Typedef->getDecl(), N);
      T = !Typedef && (T->isPointerType() || T->isArrayType())
              ? WrittenType{T, {}}.element().Type.IgnoreParens()
              : QualType();
    }
  }

  /// Asserts the type after the `#endif` if that is a place for it, since the
  /// other branches often declare the same type in other words.
  void guardOtherDeclarations(const NamedDecl *D, Range Name,
                              const Conditional &Group) {
    auto Names = [&](const RawToken &T) {
      return Source[T.Where] == D->getName();
    };
    std::vector<unsigned> Others;
    for (size_t I = 0; I < Group.branches(); ++I)
      if (Range Branch = Group.branch(I);
          !Branch.empty() && File.isSkipped(Branch) &&
          (!Group.where().contains(Name) ||
           llvm::any_of(Source.tokens(Branch), Names)))
        Others.push_back(Branch.Begin);
    if (Others.empty() || isa<FunctionDecl>(D))
      return;
    if (isa<ParmVarDecl>(D) || !endsInScope({Name.Begin, Group.where().End})) {
      for (const unsigned Offset : Others)
        guardAround(Offset, ConfigurationError.str());
      return;
    }
    std::string Value = isa<TypeDecl>(D) ? "*(" + D->getName().str() + " *)0"
                                         : D->getName().str();
    WrittenType T = WrittenType::of(D);
    for (; T.Type->isVariablyModifiedType(); T = T.element())
      Value.insert(0, "*");
    // C++ output says `decltype` for what is not simple to write out.
    if (Cx.Types.canName(T.Type) && !T.Type->isDependentType())
      Cx.Out.insertLines(Group.Lines.back()->Next,
                         Source.indentAt(Name.Begin).str() +
                             Cx.Write("DP_EXPECT_TYPE($value, $type);", Value,
                                      Cx.Types.declare(T, "")));
  }

  /// Whether the code from a declared name to the end of `R` is whole
  /// declarations and statements, in the name's own scope.
  bool endsInScope(Range R) const {
    ArrayRef<TokenLog::Entry> Code = File.Log.entries(R);
    int Depth = 0;
    for (const TokenLog::Entry &E : Code)
      if ((Depth += E.Tok.is(tok::l_brace) - E.Tok.is(tok::r_brace)) < 0)
        return false;
    return Depth == 0 && !Code.empty() && Code.back().Tok.is(tok::semi);
  }

  bool isSentinel(StringRef Words) const {
    return llvm::any_of(
        ArrayRef{Family::OpenMP, Family::OpenACC}, [&](Family F) {
          StringRef Rest = Words.ltrim("\" ");
          return File.Enabled.has(F) && Rest.consume_front(sentinel(F)) &&
                 (Rest.empty() || Rest.front() == ' ');
        });
  }

  /// Whether a directive starts at `T`, as far as text alone can tell.
  bool isDirective(const RawToken &T) const {
    ArrayRef<RawToken> Rest(&T, Source.tokens().end());
    if (Rest.size() < 3)
      return false;
    if (T.Kind == tok::hash)
      return Source[Rest[1].Where] == "pragma" &&
             isSentinel(Source[Rest[2].Where]);
    if (T.Kind != tok::raw_identifier || T.InDirective)
      return false;
    // `_Pragma` or a macro that leads to it, with a family named on the way or
    // in its argument.
    bool NamesFamily =
        Rest[1].Kind == tok::l_paren && isSentinel(Source[Rest[2].Where]);
    llvm::StringSet<> Visited;
    return makesPragma(Source[T.Where], NamesFamily, Visited) && NamesFamily;
  }

  bool makesPragma(StringRef Name, bool &NamesFamily,
                   llvm::StringSet<> &Visited) const {
    const MacroInfo *Macro =
        File.PP.getMacroInfo(File.PP.getIdentifierInfo(Name));
    if (Name == "_Pragma" || !Macro || !Visited.insert(Name).second)
      return Name == "_Pragma";
    bool Found = false;
    for (const Token &Tok : Macro->tokens()) {
      std::string Spelling = File.PP.getSpelling(Tok);
      NamesFamily |= isSentinel(Spelling);
      Found |= Tok.is(tok::identifier) &&
               makesPragma(Spelling, NamesFamily, Visited);
    }
    return Found;
  }

  /// Guards the innermost branch around `Offset`, unless it can never be taken.
  void guardAround(unsigned Offset, const std::string &Guard) {
    std::optional<Range> Innermost;
    for (const Conditional *Group : Source.around(Offset))
      for (size_t I = 0; I < Group->branches(); ++I) {
        const Range Branch = Group->branch(I);
        if (!Branch.contains(Offset) || !File.isSkipped(Branch))
          continue;
        if (Group->Lines[I]->Words.size() == 2 &&
            Group->Lines[I]->word(1) == "0")
          return;
        Innermost = Innermost.value_or(Branch);
      }
    if (!Innermost)
      return;
    // The stricter of two guards stays.
    if (std::string &Known = Branches[Innermost->Begin];
        Known.empty() || Known == untranslatedGuard(File.Enabled))
      Known = Guard;
  }

  const Context &Cx;
  const ParsedFile &File;
  const SourceFile &Source;
  /// The guard for the start of each branch that needs one.
  std::map<unsigned, std::string> Branches;
  std::set<std::pair<unsigned, std::string>> Switches;
  std::set<const Conditional *> Straddling;
  std::set<std::pair<const NamedDecl *, const Conditional *>> Declarations;
};

} // namespace

void guardConfigurations(const Context &Cx) { Guards(Cx).run(); }

unsigned guardPartialRewrite(const Context &Cx) {
  const SourceFile &Source = Cx.File.Source;
  const auto *Guard =
      llvm::find_if(Source.conditionals(), [](const Conditional &Each) {
        return Each.Lines.front()->word(0) == "ifndef" &&
               Each.Lines.front()->word(1) == TranslatingMacro &&
               Each.branches() == 1;
      });
  const bool HasGuard = Guard != Source.conditionals().end() &&
                        Source[Guard->branch(0)].contains(PartialError);
  if (Cx.IR.Only && !Cx.IR.Nodes.empty() && !HasGuard)
    Cx.Out.insertBefore(Source.contentStart(),
                        Cx.Write(R"(
      #ifndef $macro
      $error
      #endif /* $macro */)",
                                 TranslatingMacro, PartialError));
  if (!HasGuard)
    return Source.contentStart();
  Range Lines{Source.lineStart(Guard->where().Begin),
              Guard->Lines.back()->Next};
  const StringRef Rest = Source[{Lines.End, Source.all().End}];
  Lines.End += Rest.starts_with("\n") ? 1 : Rest.starts_with("\r\n") ? 2 : 0;
  if (Cx.IR.Only)
    return Lines.Begin == Source.contentStart() ? Lines.End
                                                : Source.contentStart();
  Cx.Out.replaceLines(Lines, {});
  return Source.contentStart();
}

} // namespace depragma
