//===- Writer.cpp - Generated code from templates -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Basic/Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace depragma {

static bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

Text Writer::fill(StringRef Template, ArrayRef<Text> Arguments) const {
  StringMap<const Text *> Bound;
  Template.consume_front("\n");
  size_t Margin = Template.find_first_not_of(' ');
  Text Result;
  for (StringRef Line : split(Template, '\n')) {
    std::string Indent;
    for (size_t Spaces = Line.find_first_not_of(' ');
         !Line.empty() && Spaces >= Margin + 2; Spaces -= 2)
      Indent += IndentUnit;
    Text Code;
    for (StringRef Rest = Line.ltrim(' '); !Rest.empty();) {
      bool IsArgument = Rest.consume_front("$");
      StringRef Word = Rest.take_while(isWordCharacter);
      if (Word.empty())
        Word = Rest.take_front();
      Rest = Rest.drop_front(Word.size());
      if (IsArgument) {
        assert((Bound.contains(Word) || Bound.size() < Arguments.size()) &&
               "too few arguments");
        Code += *Bound.try_emplace(Word, Arguments.data() + Bound.size())
                     .first->second;
      } else {
        Code += Word.starts_with("dp_") && !isRuntimeName(Word) ? Free.get(Word)
                                                                : Word.str();
      }
    }
    if (Line.empty())
      Result += "\n";
    else if (!Code.empty())
      Result += (Text(Result.empty() ? "" : "\n") + Code).indented(Indent);
  }
  assert(Bound.size() == Arguments.size() && "too many arguments");
  return Result;
}

Text Writer::list(ArrayRef<Text> Items, size_t Used) const {
  constexpr size_t Width = 76;
  Text Result;
  for (const Text &Item : Items) {
    size_t Length = Item.bytes().size() + 2;
    bool Breaks = Used + Length > Width && !Result.empty();
    if (!Result.empty())
      Result += Breaks ? ",\n" + IndentUnit.str() + IndentUnit.str() : ", ";
    Result += Item;
    Used = (Breaks ? 4 * IndentUnit.size() : Used) + Length;
  }
  return Result;
}

Text Writer::call(const Text &Head, ArrayRef<Text> Items, size_t Indent) const {
  constexpr size_t Width = 80;
  const std::string Further = IndentUnit.str() + IndentUnit.str();
  Text Result = Head + "(";
  for (const Text &Item : Items) {
    const bool IsFirst = &Item == Items.begin();
    Result += IsFirst ? "" : ",";
    const std::string Code = Result.str();
    const size_t Used = Code.size() - (Code.rfind('\n') + 1) + !IsFirst;
    const size_t After = &Item == &Items.back() ? 2 : 1;
    const bool Breaks = Indent + Used + Item.bytes().size() + After > Width ||
                        is_contained(Item.str(), '\n');
    Result +=
        Breaks ? ("\n" + Item).indented(Further) : (IsFirst ? "" : " ") + Item;
  }
  return Result + ")";
}

Text withoutBraces(const Text &Block) {
  auto IsSpace = [](const Text::Byte &B) { return isSpace(B.Value); };
  ArrayRef<Text::Byte> Inside = Block.bytes().drop_front().drop_back();
  while (!Inside.empty() && IsSpace(Inside.back()))
    Inside = Inside.drop_back();
  std::string Plain = Text(Inside.vec()).str();
  StringRef Indent;
  for (StringRef Line : drop_begin(split(Plain, '\n'))) {
    if (StringRef Code = Line.ltrim();
        !Code.empty() && !Code.starts_with("#")) {
      Indent = Line.drop_back(Code.size());
      break;
    }
  }
  return Text(Inside.drop_while(IsSpace).vec()).dedented(Indent);
}

std::vector<std::string> wordsOf(const Text &Code) {
  std::vector<std::string> Words(1);
  for (const Text::Byte &Each : Code.bytes())
    if (isWordCharacter(Each.Value))
      Words.back() += Each.Value;
    else if (!Words.back().empty())
      Words.emplace_back();
  if (Words.back().empty())
    Words.pop_back();
  return Words;
}

std::string comment(StringRef Words) {
  std::string Result = "/* ";
  for (char C : Words) {
    if ((C == '/' && Result.back() == '*') ||
        (C == '*' && Result.back() == '/'))
      Result += ' ';
    Result += C;
  }
  return Result + " */";
}

} // namespace depragma
