//===- Marker.cpp - What Clang parses for a directive ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Marker.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace depragma {

static constexpr StringRef MarkerPrefix = "__depragma_marker_";

namespace {

class MarkerBuilder {
public:
  MarkerBuilder(Preprocessor &PP, const Directive &D) : PP(PP), D(D) {}

  std::vector<Token> build() {
    if (D.is(Leaf::DeclareReduction)) {
      for (const Expression &Type : D.Clauses.front().Types)
        PP.getLangOpts().CPlusPlus ? addReductionClass(Type)
                                   : addReductionPrototype(Type);
    } else if (D.is(Leaf::DeclareMapper)) {
      addMapperPrototype();
    } else if (D.AppliesTo == Association::Declarative) {
      add("typedef __typeof__ (");
      addList();
      add(") $name ;");
    } else {
      add("if (");
      addList();
      add(D.AppliesTo == Association::StandAlone ? ") { } else ;"
                                                 : ") { } else");
    }
    return std::move(Tokens);
  }

private:
  /// Adds the tokens of `Code`, which has a space between each two. A `$` is
  /// the next of `Parts`, and `$name` a new name.
  void add(StringRef Code, ArrayRef<ArrayRef<Token>> Parts = {}) {
    for (StringRef Word : llvm::split(Code, ' ')) {
      if (Word == "$")
        llvm::append_range(Tokens, Parts.consume_front());
      else if (Word == "$name")
        addWord((MarkerPrefix + Twine(D.Location.getRawEncoding()) + "_" +
                 Twine(Tokens.size()))
                    .str());
      else
        addWord(Word);
    }
  }

  void addWord(StringRef Word) {
    Token &Tok = Tokens.emplace_back();
    Tok.startToken();
    Tok.setLocation(D.Location);
    if (Word == "0") {
      Tok.setKind(tok::numeric_constant);
      PP.CreateString(Word, Tok, D.Location, D.Location);
    } else if (isAsciiIdentifierStart(Word.front())) {
      IdentifierInfo *Name = PP.getIdentifierInfo(Word);
      Tok.setIdentifierInfo(Name);
      Tok.setKind(Name->getTokenID());
    } else {
      for (tok::TokenKind Kind :
           {tok::l_paren, tok::r_paren, tok::l_brace, tok::r_brace, tok::comma,
            tok::semi, tok::star, tok::amp, tok::equal})
        if (Word == tok::getPunctuatorSpelling(Kind))
          Tok.setKind(Kind);
    }
  }

  void addList() {
    add("(");
    forEachExpression(D, [&](const Clause &Owner, const Expression &E) {
      if (Owner.Iterators.empty() || D.is(Leaf::DeclareMapper))
        return add("( void ) ( $ ) ,", {E.Tokens});
      add("( void ) ( {");
      for (const Iterator &Each : Owner.Iterators) {
        declare(Each);
        add("= 0 ;");
      }
      add("( void ) ( $ ) ; } ) ,", {E.Tokens});
    });
    add("0 )");
  }

  void declare(const Iterator &Each) {
    if (Each.Type)
      add("$ $", {Each.Type.Tokens, Each.Name});
    else
      add("int $", {Each.Name});
  }

  void addMapperPrototype() {
    add("typedef void $name ( $ ,", {D.Clauses.front().Verbatim.Tokens});
    llvm::StringSet<> Declared;
    for (const Clause &Owner : D.Clauses)
      for (const Iterator &Each : Owner.Iterators)
        if (Declared.insert(Each.name()).second) {
          declare(Each);
          add(",");
        }
    add("__typeof__ (");
    addList();
    add(") * ) ;");
  }

  ArrayRef<Token> combiner() const { return D.Clauses.front().Value.Tokens; }
  ArrayRef<Token> initializer() const {
    const Clause *C = D.find(ClauseKind::Initializer);
    return C ? ArrayRef(C->Value.Tokens) : ArrayRef<Token>();
  }

  void addReductionPrototype(const Expression &Type) {
    add("typedef void $name (");
    for (StringRef Name : {"omp_out", "omp_in", "omp_priv", "omp_orig"})
      add(("__typeof__ ( $ ) " + Name + " ,").str(), {Type.Tokens});
    add("__typeof__ ( ( void ) ( $ ) ,", {combiner()});
    ArrayRef<Token> Initializer = initializer();
    if (Initializer.size() > 2 && Initializer[2].is(tok::l_brace))
      add("( void ) ( __typeof__ ( $ ) ) $ ,",
          {Type.Tokens, Initializer.drop_front(2)});
    else if (!Initializer.empty())
      add("( void ) ( $ ) ,", {Initializer});
    add("0 ) * ) ;");
  }

  void addReductionClass(const Expression &Type) {
    add("struct $name { using __type = $ ;", {Type.Tokens});
    add("static void __combine ( __type omp_out , __type omp_in ) { $ ; "
        "}",
        {combiner()});
    if (ArrayRef<Token> Initializer = initializer(); !Initializer.empty()) {
      add("static void __initial ( __type omp_orig ) {");
      add(declaresPrivateCopy(D) ? "__type $ ; }" : "__type omp_priv ; $ ; }",
          {Initializer});
    }
    add("} ;");
  }

  Preprocessor &PP;
  const Directive &D;
  std::vector<Token> Tokens;
};

} // namespace

void enterMarker(Preprocessor &PP, const Directive &D) {
  std::vector<Token> Tokens = MarkerBuilder(PP, D).build();
  auto Owned = std::make_unique<Token[]>(Tokens.size());
  llvm::copy(Tokens, Owned.get());
  // As re-injected tokens they stay out of the token log.
  PP.EnterTokenStream(std::move(Owned), Tokens.size(),
                      /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
}

std::vector<const Expr *> markedExpressions(const Expr *List) {
  std::vector<const Expr *> Result;
  auto AddOperand = [&](const Expr *E) {
    const auto *Cast = dyn_cast<CStyleCastExpr>(E->IgnoreImplicit());
    // An expression with iterators ends a block that declares them.
    if (const auto *Block =
            Cast ? dyn_cast<StmtExpr>(Cast->getSubExpr()->IgnoreImplicit())
                 : nullptr)
      Cast = cast<CStyleCastExpr>(
          cast<Expr>(Block->getSubStmt()->body_back())->IgnoreImplicit());
    if (Cast)
      Result.push_back(Cast->getSubExpr()->IgnoreParenImpCasts());
  };
  List = List->IgnoreImplicit()->IgnoreParenImpCasts();
  while (const auto *Comma = dyn_cast<BinaryOperator>(List)) {
    AddOperand(Comma->getRHS());
    List = Comma->getLHS();
  }
  AddOperand(List);
  std::reverse(Result.begin(), Result.end());
  return Result;
}

bool isMarker(const Decl *D) {
  const auto *Named = dyn_cast<NamedDecl>(D);
  return Named && Named->getIdentifier() &&
         Named->getName().starts_with(MarkerPrefix);
}

} // namespace depragma
