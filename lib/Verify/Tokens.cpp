//===- Tokens.cpp - Pairs the tokens of the output with the input's -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each token after expansion has an anchor in the file: itself if it is written
// there, even as a macro's argument, and otherwise the name of the macro that
// brought it. The origin of an output token's anchor leads to the tokens that
// the input has at that anchor. Generated code may use moved text several
// times, so the output must have those tokens a whole number of times.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"

using namespace clang;

namespace depragma::verifier {

static std::vector<const Token *> tokensOf(const PreprocessorRecord &Record) {
  std::vector<const Token *> Result;
  for (const TokenLog::Entry &Each : Record.Log.entries())
    if (Each.Tok.isNot(tok::unknown))
      Result.push_back(&Each.Tok);
  return Result;
}

static std::string withoutDigits(std::string Spelling) {
  llvm::erase_if(Spelling, llvm::isDigit);
  return Spelling;
}

namespace {

class TokenPairer {
public:
  TokenPairer(Comparison &C, const InclusionPair &Pair)
      : C(C), InSM(C.In.Main.SM), OutSM(C.Out.Main.SM), Pair(Pair),
        Bytes(Pair.File.Edited.bytes()), Input(tokensOf(Pair.Input)),
        Output(tokensOf(Pair.Output)) {}

  void run() {
    indexInput();
    if (pairInOrder())
      return;
    for (const Text::Byte &Each : Bytes)
      if (auto *const Found = Anchors.find(Each.Origin);
          !Each.Generated && Found != Anchors.end())
        Found->second.Survives = true;
    for (ArrayRef<const Token *> Rest = Output; !Rest.empty();)
      pairNext(Rest);
    for (const Anchor &Each : llvm::make_second_range(Anchors))
      if (Each.Next != 0 && !Each.IsBroken)
        report(Each.Tokens[Each.Next], "nothing");
  }

private:
  /// The input's tokens at one place in the file.
  struct Anchor {
    SmallVector<const Token *, 1> Tokens;
    /// Which of them the output must have next.
    size_t Next = 0;
    /// Whether it is a token as written, and not a macro's name.
    bool IsWritten = false;
    /// Whether the output has its bytes.
    bool Survives = false;
    bool IsBroken = false;
  };

  void indexInput() {
    for (const Token *Each : Input) {
      const SourceLocation Where = InSM.getFileLoc(Each->getLocation());
      Anchor &At = Anchors[InSM.getFileOffset(Where)];
      At.IsWritten = Where == InSM.getSpellingLoc(Each->getLocation());
      // The copies of a macro's argument all count as its first.
      if (!At.IsWritten || At.Tokens.empty())
        At.Tokens.push_back(Each);
      C.In.Sources[Each->getLocation()] = At.Tokens.back();
    }
  }

  void pair(const Token *In, const Token *Out) {
    In = C.In.source(In->getLocation());
    C.Out.Sources[Out->getLocation()] = In;
    C.Surviving.insert(In);
  }

  enum class Likeness { Same, Respelled, Different };

  /// A token that the preprocessor makes up may hold a line number or a value
  /// of `__COUNTER__`. A system macro such as `assert` may quote edited text.
  Likeness compare(const Token *In, const Token *Out) const {
    const std::string Before = C.In.Main.PP.getSpelling(*In);
    const std::string After = C.Out.Main.PP.getSpelling(*Out);
    if (Before == After || isRenamed(In, Out))
      return Likeness::Same;
    SourceLocation Where = In->getLocation();
    if (In->getKind() != Out->getKind() ||
        !InSM.isWrittenInScratchSpace(InSM.getSpellingLoc(Where)))
      return Likeness::Different;
    while (InSM.isMacroArgExpansion(Where))
      Where = InSM.getImmediateSpellingLoc(Where);
    const bool IsQuotedBySystem =
        tok::isStringLiteral(In->getKind()) &&
        InSM.isInSystemHeader(InSM.getSpellingLoc(
            InSM.getImmediateExpansionRange(Where).getBegin()));
    return IsQuotedBySystem || withoutDigits(Before) == withoutDigits(After)
               ? Likeness::Respelled
               : Likeness::Different;
  }

  /// Whether an edit has put the name `Out` just where `In` is spelt, which may
  /// be in the definition of a macro.
  bool isRenamed(const Token *In, const Token *Out) const {
    const auto [File, Offset] =
        OutSM.getDecomposedSpellingLoc(Out->getLocation());
    return File == Pair.Output.Log.file() && Out->is(tok::identifier) &&
           Bytes[Offset].Generated && isWholeEdit(Offset) &&
           InSM.getDecomposedSpellingLoc(In->getLocation()) ==
               FileIDAndOffset(Pair.Input.Log.file(), Bytes[Offset].Origin);
  }

  bool pairIfAlike(const Token *In, const Token *Out) {
    const Likeness How = compare(In, Out);
    if (How == Likeness::Respelled && In->isLiteral())
      C.Respelled.push_back(In->getLocation());
    if (How != Likeness::Different)
      pair(In, Out);
    return How != Likeness::Different;
  }

  /// An expanded macro is generated text, which has no origins of its own.
  bool pairInOrder() {
    const auto [In, Out] =
        std::ranges::mismatch(Input, Output, [&](auto *A, auto *B) {
          return compare(A, B) != Likeness::Different;
        });
    if (In == Input.end() && Out == Output.end()) {
      for (auto [Before, After] : llvm::zip(Input, Output))
        pairIfAlike(Before, After);
      return true;
    }
    if (Pair.File.KeepsTokens)
      report(In == Input.end() ? Input.back() : *In,
             Out == Output.end() ? "nothing" : quote(*Out));
    return Pair.File.KeepsTokens;
  }

  void pairNext(ArrayRef<const Token *> &Rest) {
    const Token *Out = Rest.consume_front();
    const SourceLocation Where = OutSM.getFileLoc(Out->getLocation());
    const auto [File, Offset] = OutSM.getDecomposedLoc(Where);
    if (File != Pair.Output.Log.file() || Offset >= Bytes.size())
      return;
    const Text::Byte &First = Bytes[Offset];
    auto *const Found = Anchors.find(First.Origin);
    if (Found == Anchors.end()) {
      if (!First.Generated && !isInDirective(First.Origin))
        C.Faults.push_back({C.blame(Where), "this text would expand to " +
                                                quote(Out) +
                                                " in place of nothing"});
      return;
    }
    Anchor &At = Found->second;
    const Token *In = At.Tokens[At.Next];
    if (First.Generated) {
      if (At.Survives || !isWholeEdit(Offset))
        return;
      if (At.IsWritten && isRenamed(In, Out))
        return pair(In, Out);
      // What is left to check is the use of a macro that has been renamed.
      if (At.IsWritten || Where == OutSM.getSpellingLoc(Out->getLocation()))
        return;
    }
    At.Next = (At.Next + 1) % At.Tokens.size();
    if (At.IsBroken || pairThroughMacro(In, Out, Rest) || pairIfAlike(In, Out))
      return;
    At.IsBroken = true;
    report(In, quote(Out));
  }

  /// Whether the generated text at `Offset` is one name and no more.
  bool isWholeEdit(size_t Offset) const {
    auto IsOfEdit = [&](size_t Index) {
      return Index < Bytes.size() && Bytes[Index].Generated &&
             Bytes[Index].Origin == Bytes[Offset].Origin;
    };
    size_t End = Offset;
    while (IsOfEdit(End) &&
           isAsciiIdentifierContinue(Bytes[End].Value, /*AllowDollar=*/true))
      ++End;
    return !IsOfEdit(Offset - 1) && !IsOfEdit(End);
  }

  /// The use of a macro whose definition is generated and holds `Out`, if any.
  SourceLocation generatedMacroUse(const Token *Out) const {
    SourceLocation Where = Out->getLocation();
    if (Where.isFileID())
      return {};
    const auto [File, Offset] = OutSM.getDecomposedSpellingLoc(Where);
    const InclusionPair *Home = C.inclusionOf(File);
    if (!Home || !Home->File.Edited.bytes()[Offset].Generated)
      return {};
    while (OutSM.isMacroArgExpansion(Where))
      Where = OutSM.getImmediateSpellingLoc(Where);
    return Where.isFileID()
               ? SourceLocation()
               : OutSM.getImmediateExpansionRange(Where).getBegin();
  }

  /// Takes the tokens that `#define name (*name)` has made of the name `In`.
  bool pairThroughMacro(const Token *In, const Token *Out,
                        ArrayRef<const Token *> &Rest) {
    const SourceLocation Use = generatedMacroUse(Out);
    if (Use.isInvalid() || !In->getIdentifierInfo() ||
        compare(In, Out) == Likeness::Same)
      return false;
    SmallString<32> Buffer;
    if (C.Out.Main.PP.getSpelling(OutSM.getSpellingLoc(Use), Buffer) !=
        In->getIdentifierInfo()->getName())
      return false;
    while (!Rest.empty() && generatedMacroUse(Rest.front()) == Use)
      pairIfAlike(In, Rest.consume_front());
    return true;
  }

  /// A clause's text is not among the input's tokens.
  bool isInDirective(unsigned Offset) const {
    return llvm::any_of(
        Pair.Input.Log.entries({0, Offset + 1}), [&](const auto &Each) {
          return Each.Tok.is(tok::unknown) && Each.Where.contains(Offset);
        });
  }

  std::string quote(const Token *Out) const {
    return "'" + C.Out.Main.PP.getSpelling(*Out) + "'";
  }

  void report(const Token *In, const std::string &Instead) {
    C.Faults.push_back({In->getLocation(), "this text would expand to " +
                                               Instead + " in place of '" +
                                               C.In.Main.PP.getSpelling(*In) +
                                               "'"});
  }

  Comparison &C;
  const SourceManager &InSM, &OutSM;
  const InclusionPair &Pair;
  ArrayRef<Text::Byte> Bytes;
  std::vector<const Token *> Input, Output;
  /// By offset in the input.
  llvm::MapVector<uint64_t, Anchor> Anchors;
};

} // namespace

void pairTokens(Comparison &C) {
  for (const InclusionPair &Each : C.Inclusions)
    TokenPairer(C, Each).run();
}

} // namespace depragma::verifier
