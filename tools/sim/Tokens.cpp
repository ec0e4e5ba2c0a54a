//===- Tokens.cpp - The words of PTX --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tokens.h"
#include "Report.h"
#include <cctype>
#include <cstdlib>

namespace depragma::sim {

static bool isInWord(unsigned char C) {
  return isalnum(C) || C == '_' || C == '$' || C == '%' || C == '.';
}

void Tokens::next() {
  const auto DropPast = [&](std::string_view End) {
    const size_t At = Rest.find(End);
    Rest.remove_prefix(At == Rest.npos ? Rest.size() : At + End.size());
  };
  while (!Rest.empty()) {
    if (isspace(static_cast<unsigned char>(Rest[0])))
      Rest.remove_prefix(1);
    else if (Rest.substr(0, 2) == "//")
      DropPast("\n");
    else if (Rest.substr(0, 2) == "/*")
      DropPast("*/");
    else
      break;
  }
  size_t Length = 0;
  if (Rest.substr(0, 1) == "\"") {
    for (Length = 1; Length < Rest.size() && Rest[Length] != '"'; ++Length)
      Length += Rest[Length] == '\\' ? 1 : 0;
    ++Length;
  } else {
    while (Length < Rest.size() &&
           (isInWord(Rest[Length]) || Rest.substr(Length, 2) == "::"))
      Length += Rest[Length] == ':' ? 2 : 1;
  }
  Current = Rest.substr(0, Length ? Length : 1);
  Rest.remove_prefix(Current.size());
}

void Tokens::fail(const std::string &Expected) const {
  stopHost("this PTX is not implemented: expected " + Expected + " at '" +
           std::string(Current) + std::string(Rest.substr(0, 60)) + "'");
}

std::string_view Tokens::take() {
  const std::string_view Word = Current;
  if (Word.empty())
    fail("more");
  next();
  return Word;
}

bool Tokens::accept(std::string_view Word) {
  if (Current != Word)
    return false;
  next();
  return true;
}

void Tokens::expect(std::string_view Word) {
  if (!accept(Word))
    fail("'" + std::string(Word) + "'");
}

void Tokens::skipPast(std::string_view Word) {
  while (!accept(Word))
    take();
}

void Tokens::skipBlock() {
  for (int Depth = 1; Depth != 0;) {
    const std::string_view Word = take();
    Depth += int(Word == "{") - int(Word == "}");
  }
}

bool Tokens::atNumber() const {
  return Current == "-" ||
         (!Current.empty() && isdigit(static_cast<unsigned char>(Current[0])));
}

uint64_t Tokens::number() {
  const bool Negative = accept("-");
  const std::string Word(Current);
  const bool IsBits = Word.size() > 2 && Word[0] == '0' &&
                      (tolower(Word[1]) == 'f' || tolower(Word[1]) == 'd');
  char *End = nullptr;
  const uint64_t Value =
      strtoull(Word.c_str() + (IsBits ? 2 : 0), &End, IsBits ? 16 : 0);
  if (!atNumber() || (*End != '\0' && *End != 'U') || (IsBits && Negative))
    fail("a number");
  next();
  return Negative ? -Value : Value;
}

} // namespace depragma::sim
