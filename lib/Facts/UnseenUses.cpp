//===- UnseenUses.cpp - Names in text that was never parsed ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// There is no AST for a skipped branch, or for the argument of an `assert`
// under NDEBUG. A name's neighbours are all that tells how it is used, so any
// doubt counts as a write.
//
//===----------------------------------------------------------------------===//

#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/Scopes.h"
#include "depragma/Facts/Uses.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;

namespace depragma {
namespace {

/// The local names of a function, with the text in which each is visible.
class Scopes : public ConstDynamicRecursiveASTVisitor {
public:
  Scopes(const FunctionDecl *Function, Range Body, const TokenLog &Log)
      : Log(Log), Ends{Body.End} {
    TraverseDecl(Function);
  }

  const NamedDecl *lookUp(StringRef Name, bool IsTag, unsigned Offset) const {
    if (auto Found = Locals.find(Name); Found != Locals.end())
      for (auto [D, Visible] : llvm::reverse(Found->second))
        if (Visible.contains(Offset) && isa<TagDecl>(D) == IsTag)
          return D;
    return nullptr;
  }

  bool dataTraverseStmtPre(const Stmt *S) override {
    if (opensScope(S))
      Ends.push_back(Log.expansionRange(S->getEndLoc())
                         .value_or(Range{0, Ends.back()})
                         .End);
    return true;
  }

  bool dataTraverseStmtPost(const Stmt *S) override {
    if (opensScope(S))
      Ends.pop_back();
    return true;
  }

  bool VisitNamedDecl(const NamedDecl *D) override {
    std::optional<Range> Name = Log.expansionRange(D->getLocation());
    if (Name && D->getIdentifier() && isLocal(D) &&
        !isa<FieldDecl, LabelDecl>(D))
      Locals[D->getName()].emplace_back(D, Range{Name->End, Ends.back()});
    return true;
  }

private:
  static bool opensScope(const Stmt *S) {
    return isa<CompoundStmt, ForStmt, CXXForRangeStmt, IfStmt, SwitchStmt,
               WhileStmt>(S);
  }

  const TokenLog &Log;
  std::vector<unsigned> Ends;
  llvm::StringMap<std::vector<std::pair<const NamedDecl *, Range>>> Locals;
};

class UnseenReader {
public:
  UnseenReader(const FunctionDecl *Function, Range Body, const ParsedFile &File,
               const SkippedMacros &Macros)
      : File(File), Function(Function), Body(Body),
        Visible(Function, Body, File.Log), OtherDefinitions(Macros) {}

  std::vector<Use> run() {
    llvm::DenseSet<unsigned> Seen;
    for (const TokenLog::Entry &E : File.Log.entries(Body)) {
      Seen.insert(E.Where.Begin);
      if (E.Tok.is(tok::kw___attribute) ||
          (E.Tok.is(tok::l_square) && std::next(&E)->Tok.is(tok::l_square)))
        readAttributes(&E + E.Tok.is(tok::kw___attribute));
      if (std::optional<Range> Written =
              File.Log.writtenAt(E.Tok.getLocation()))
        Seen.insert(Written->Begin);
    }
    for (const RawToken &T : File.Source.tokens(Body)) {
      if (T.Kind != tok::raw_identifier || T.InDirective)
        continue;
      readOtherDefinitions(T);
      if (!Seen.contains(T.Where.Begin) &&
          File.Log.quoting(T.Where) == TokenLog::Quoting::None)
        read(T);
    }
    llvm::sort(Result, [&](const Use &A, const Use &B) {
      return File.offsetOf(A.Location) < File.offsetOf(B.Location);
    });
    return std::move(Result);
  }

private:
  StringRef spelling(const RawToken &T) const { return File.Source[T.Where]; }

  /// `T` is inside a function's braces, so it has neighbours.
  void read(const RawToken &T) {
    const RawToken &Before = *std::prev(&T);
    if (llvm::is_contained({tok::period, tok::arrow, tok::coloncolon},
                           Before.Kind))
      return;
    unsigned Offset = T.Where.Begin;
    llvm::SmallPtrSet<const MacroInfo *, 4> Visited;
    if (File.isSkipped(T.Where) &&
        readMacro(File.PP.getIdentifierInfo(spelling(T)), Offset, Visited))
      return;
    bool IsTag =
        llvm::is_contained({"struct", "union", "enum"}, spelling(Before));
    const NamedDecl *D = Visible.lookUp(spelling(T), IsTag, Offset);
    if (!D)
      return;
    const auto *Variable = dyn_cast<ValueDecl>(D);
    bool IsVariable = isa<VarDecl, BindingDecl>(D);
    Result.push_back(
        {D, IsVariable ? classify(T, typeOf(Variable)) : UseKind::Type,
         IsVariable && looksDeclared(T) ? UseSite::UnseenAndFixed
                                        : UseSite::Unseen,
         File.location(Offset)});
    Result.back().Branch = Offset;
  }

  /// The parser saw the arguments of some attributes, but the AST does not lead
  /// to them. `Open` is the first of the two brackets before the attributes.
  void readAttributes(const TokenLog::Entry *Open) {
    int Depth = 0;
    bool IsLost = false;
    for (const TokenLog::Entry *E = Open; E == Open || Depth > 0; ++E) {
      Depth += E->Tok.isOneOf(tok::l_paren, tok::l_square) -
               E->Tok.isOneOf(tok::r_paren, tok::r_square);
      if (E->Tok.isNot(tok::identifier))
        continue;
      if (Depth == 2)
        IsLost =
            llvm::is_contained({"vector_size", "ext_vector_type", "cleanup"},
                               E->Tok.getIdentifierInfo()->getName().trim('_'));
      else if (IsLost &&
               !E[-1].Tok.isOneOf(tok::period, tok::arrow, tok::coloncolon))
        readArgument(*E);
    }
  }

  void readArgument(const TokenLog::Entry &Word) {
    const IdentifierInfo *Name = Word.Tok.getIdentifierInfo();
    const SourceLocation Where = Word.Tok.getLocation();
    const NamedDecl *D =
        Visible.lookUp(Name->getName(),
                       std::prev(&Word)->Tok.isOneOf(
                           tok::kw_struct, tok::kw_union, tok::kw_enum),
                       Word.Where.Begin);
    if (!D)
      for (const NamedDecl *Outer :
           scopes::lookUp(File, Name, {Where, Function, Function},
                          /*SkipsBlocks=*/true))
        if (isa<VarDecl, FieldDecl>(Outer))
          D = cast<NamedDecl>(Outer->getCanonicalDecl());
    if (!D)
      return;
    Use U{D, UseKind::Type, UseSite::Code, Where};
    // Only a variable's size or constant value can matter here, and a region
    // can name the original for those unless it is a local in C.
    if (File.isCxx() || (isa<VarDecl>(D) && !isLocal(D)))
      U.Pinned = Pin::DeclaredType;
    Result.push_back(U);
  }

  /// Adds the names in the bodies that the macro at `T` has in skipped
  /// branches.
  void readOtherDefinitions(const RawToken &T) {
    for (const HashLine *Line : OtherDefinitions.lookup(spelling(T))) {
      ArrayRef<StringRef> Words = ArrayRef(Line->Words).drop_front(2);
      ArrayRef<StringRef> Parameters;
      if (!Words.empty() && Words.front() == "(" &&
          Words.front().begin() == Line->word(1).end())
        Parameters =
            Words.take_until([](StringRef Word) { return Word == ")"; });
      for (auto [I, Word] : llvm::enumerate(Words)) {
        if (llvm::is_contained(Parameters, Word) ||
            (I > 0 && (Words[I - 1] == "." || Words[I - 1] == "->")))
          continue;
        if (const NamedDecl *D = Visible.lookUp(Word, false, T.Where.Begin))
          addHidden(D, T.Where.Begin, Line->Where.Begin);
      }
      if (writesParameter(Words.drop_front(Parameters.size()), Parameters))
        writeArguments(T);
    }
  }

  static bool writesParameter(ArrayRef<StringRef> Body,
                              ArrayRef<StringRef> Parameters) {
    SmallVector<StringRef> Words(llvm::make_filter_range(
        Body, [](StringRef Word) { return Word != "(" && Word != ")"; }));
    Words.insert(Words.begin(), "");
    Words.emplace_back();
    const auto Steps = [](StringRef Word) {
      return Word == "++" || Word == "--";
    };
    for (size_t I = 1; I + 1 < Words.size(); ++I)
      if (const StringRef Next = Words[I + 1];
          isAsciiIdentifierStart(Words[I].front()) &&
          llvm::is_contained(Parameters, Words[I]) &&
          (Words[I - 1] == "&" || Steps(Words[I - 1]) || Steps(Next) ||
           (Next.ends_with("=") &&
            !llvm::is_contained({"==", "!=", "<=", ">="}, Next))))
        return true;
    return false;
  }

  /// Counts each variable that is a whole argument of the macro as written.
  void writeArguments(const RawToken &Macro) {
    int Depth = 0;
    for (const RawToken *T = std::next(&Macro);
         (Depth += (T->Kind == tok::l_paren) - (T->Kind == tok::r_paren)) > 0;
         ++T)
      if (const NamedDecl *D =
              T->Kind == tok::raw_identifier &&
                      llvm::is_contained({tok::l_paren, tok::comma},
                                         T[-1].Kind) &&
                      llvm::is_contained({tok::r_paren, tok::comma}, T[1].Kind)
                  ? Visible.lookUp(spelling(*T), false, T->Where.Begin)
                  : nullptr;
          isa_and_present<VarDecl>(D)) {
        Result.push_back({D, UseKind::Write, UseSite::Unseen,
                          File.location(T->Where.Begin)});
        Result.back().Branch = T->Where.Begin;
      }
  }

  void addHidden(const NamedDecl *D, unsigned Offset, unsigned Branch) {
    Result.push_back({D, isa<VarDecl>(D) ? UseKind::Write : UseKind::Type,
                      UseSite::UnseenAndFixed, File.location(Offset)});
    Result.back().Branch = Branch;
  }

  /// Adds the names in the body of the macro `Name`, if there is one.
  bool readMacro(const IdentifierInfo *Name, unsigned Offset,
                 llvm::SmallPtrSetImpl<const MacroInfo *> &Visited) {
    const MacroInfo *Macro =
        File.PP.getMacroDefinitionAtLoc(Name, File.location(Offset))
            .getMacroInfo();
    if (!Macro || !Visited.insert(Macro).second)
      return false;
    tok::TokenKind Before = tok::unknown;
    for (const Token &Tok : Macro->tokens()) {
      const IdentifierInfo *Word =
          Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr;
      if (Word && Before != tok::period && Before != tok::arrow &&
          Macro->getParameterNum(Word) < 0 && !readMacro(Word, Offset, Visited))
        if (const NamedDecl *D = Visible.lookUp(Word->getName(), false, Offset))
          addHidden(D, Offset, Offset);
      Before = Tok.getKind();
    }
    return true;
  }

  /// Whether every known definition of the macro is `(void)` and its parameter.
  bool onlyDiscards(const RawToken &Name) const {
    const auto Discards = [](StringRef Parameter,
                             SmallVector<std::string> Body) {
      llvm::erase_if(Body, [](StringRef Word) {
        return Word == "(" || Word == ")" || Word == ";";
      });
      return Body.size() == 2 && Body[0] == "void" && Body[1] == Parameter;
    };
    const auto Others = OtherDefinitions.lookup(spelling(Name));
    const MacroInfo *Active =
        File.PP
            .getMacroDefinitionAtLoc(File.PP.getIdentifierInfo(spelling(Name)),
                                     File.location(Name.Where.Begin))
            .getMacroInfo();
    if (Active &&
        (Active->getNumParams() != 1 ||
         !Discards(Active->params().front()->getName(),
                   llvm::map_to_vector(Active->tokens(), [&](const Token &Tok) {
                     return File.PP.getSpelling(Tok);
                   }))))
      return false;
    return (Active || !Others.empty()) &&
           llvm::all_of(Others, [&](const HashLine *Line) {
             return Line->word(2) == "(" && Line->word(4) == ")" &&
                    Discards(Line->word(3),
                             {Line->Words.begin() + 5, Line->Words.end()});
           });
  }

  /// As in `(void)name;` or `UNUSED(name);`.
  bool isDiscarded(const RawToken *T) const {
    if (T[1].Kind == tok::semi)
      return T[-1].Kind == tok::r_paren && spelling(T[-2]) == "void";
    return T[-1].Kind == tok::l_paren && T[1].Kind == tok::r_paren &&
           T[2].Kind == tok::semi && T[-2].Kind == tok::raw_identifier &&
           onlyDiscards(T[-2]);
  }

  UseKind classify(const RawToken &T, QualType Type) const {
    if (isDiscarded(&T))
      return Type->isArrayType() ? UseKind::Decay : UseKind::Read;
    auto IsArithmetic = [](tok::TokenKind K) {
      return llvm::is_contained({tok::plus, tok::minus, tok::star, tok::slash,
                                 tok::percent, tok::less, tok::lessequal,
                                 tok::greater, tok::greaterequal,
                                 tok::equalequal, tok::exclaimequal,
                                 tok::ampamp, tok::pipepipe, tok::exclaim},
                                K);
    };
    tok::TokenKind Before = std::prev(&T)->Kind;
    tok::TokenKind After = std::next(&T)->Kind;
    if (After == tok::l_square || After == tok::arrow)
      return Type->isArrayType() ? UseKind::Decay : UseKind::Read;
    if (Before == tok::amp)
      return UseKind::Escape;
    bool Ends = llvm::is_contained(
        {tok::r_paren, tok::r_square, tok::comma, tok::semi}, After);
    bool Stepped = Before == tok::plusplus || Before == tok::minusminus;
    if (!Type->isArrayType() && !Stepped &&
        (IsArithmetic(After) ||
         (Ends && (IsArithmetic(Before) || Before == tok::l_square))))
      return UseKind::Read;
    return UseKind::Write;
  }

  /// As in `long name` or `; T *name`.
  bool looksDeclared(const RawToken &T) const {
    const RawToken *Before = std::prev(&T);
    bool Pointer = Before->Kind == tok::star;
    while (Before->Kind == tok::star)
      --Before;
    if (Before->Kind != tok::raw_identifier || Before->InDirective ||
        llvm::is_contained(
            {"return", "else", "do", "sizeof", "case", "delete", "throw"},
            spelling(*Before)))
      return false;
    const RawToken &Earlier = *std::prev(Before);
    return !Pointer || Earlier.InDirective ||
           File.PP.getIdentifierInfo(spelling(*Before))
               ->isKeyword(File.AST.getLangOpts()) ||
           llvm::is_contained(
               {tok::semi, tok::l_brace, tok::r_brace, tok::raw_identifier},
               Earlier.Kind);
  }

  const ParsedFile &File;
  const FunctionDecl *Function;
  Range Body;
  Scopes Visible;
  const SkippedMacros &OtherDefinitions;
  std::vector<Use> Result;
};

} // namespace

SkippedMacros findSkippedMacros(const ParsedFile &File) {
  SkippedMacros Found;
  for (Range Skipped : File.Record.Skipped)
    for (const HashLine &Line : File.Source.hashLines(Skipped))
      if (Line.word(0) == "define")
        Found[Line.word(1)].push_back(&Line);
  return Found;
}

std::vector<Use> findUnseenUses(const FunctionDecl *Function,
                                const ParsedFile &File,
                                const SkippedMacros &Macros) {
  std::optional<Range> Open =
      File.Log.expansionRange(Function->getBody()->getBeginLoc());
  std::optional<Range> Close =
      File.Log.expansionRange(Function->getBody()->getEndLoc());
  if (!Open || !Close || Open->End > Close->Begin)
    return {};
  return UnseenReader(Function, {Open->End, Close->Begin}, File, Macros).run();
}

} // namespace depragma
