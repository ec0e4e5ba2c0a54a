//===- DirectiveFuzzer.cpp - libFuzzer's way into the directive parser ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An input is what follows `#pragma`. It must give either a directive or one
// error, which points at one of its tokens.
//
//===----------------------------------------------------------------------===//

#include "depragma/Directive/Parse.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace depragma;

namespace {

class ErrorPlaces : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level == DiagnosticsEngine::Error)
      Places.push_back(Info.getLocation());
  }
  std::vector<SourceLocation> Places;
};

void require(bool Holds, const char *Promise) {
  if (!Holds)
    llvm::report_fatal_error(Promise);
}

/// The tokens as the preprocessor would give them, with an `eod` at the end.
/// They fill their allocation, so that a read on either side is caught.
std::vector<Token> tokenise(const std::string &Line) {
  static const LangOptions Language = [] {
    LangOptions Options;
    Options.CPlusPlus = Options.CPlusPlus11 = true;
    return Options;
  }();
  static IdentifierTable Names(Language);
  Lexer Raw(SourceLocation::getFromRawEncoding(1), Language, Line.data(),
            Line.data(), Line.data() + Line.size());
  Raw.setParsingPreprocessorDirective(true);
  std::vector<Token> Tokens;
  while (Tokens.empty() || Tokens.back().isNot(tok::eod)) {
    Token &Next = Tokens.emplace_back();
    Raw.LexFromRawLexer(Next);
    if (Next.is(tok::raw_identifier)) {
      IdentifierInfo &Name = Names.get(Next.getRawIdentifier());
      Next.setIdentifierInfo(&Name);
      Next.setKind(Name.getTokenID());
    }
  }
  return {Tokens.begin(), Tokens.end()};
}

void checkDirective(const Directive &D) {
  require(!D.Leaves.empty(), "a directive has leaves");
  unsigned Slot = 0;
  forEachExpression(D, [&](const Clause &, const Expression &E) {
    require(E.Slot == Slot++, "expressions are numbered in order");
    require(E.Before < E.location() && E.Tokens.back().getLocation() < E.After,
            "an expression lies between its neighbours");
    // Or it would break out of the parentheses that its marker puts around it.
    int Depth = 0;
    for (const Token &T : E.Tokens) {
      Depth += T.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
               T.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
      require(Depth >= 0, "an expression closes only its own brackets");
    }
    require(Depth == 0, "an expression closes its brackets");
  });
  for (const Clause &C : D.Clauses)
    for (const ListItem &Item : C.Items)
      require(bool(Item.Base), "an item has a base");
}

} // namespace

/// LLVM's inline allocators poison memory that its prebuilt libraries use.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Text(Data, Data + Size);
  std::vector<Token> Line = tokenise(Text);
  StringRef First = Line.front().is(tok::identifier)
                        ? Line.front().getIdentifierInfo()->getName()
                        : "";
  if (First != "omp" && First != "acc")
    return -1;

  DiagnosticOptions Options;
  ErrorPlaces Errors;
  DiagnosticsEngine Engine(DiagnosticIDs::create(), Options, &Errors,
                           /*ShouldOwnClient=*/false);
  Reporter Report(Engine, /*Quiet=*/false);
  std::optional<Directive> D =
      parseDirective(First == "omp" ? Family::OpenMP : Family::OpenACC, Line,
                     Report, /*ForGpu=*/Size % 2 == 0);
  require(Errors.Places.size() == (D ? 0 : 1), "a directive, or one error");
  if (D)
    llvm::for_each(splitTasks(std::move(*D)), checkDirective);
  else
    require(llvm::any_of(Line,
                         [&](const Token &T) {
                           return T.getLocation() == Errors.Places.front();
                         }),
            "an error is at a token");
  return 0;
}
