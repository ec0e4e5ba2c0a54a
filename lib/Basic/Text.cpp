//===- Text.cpp - Text that knows where it came from ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Basic/Text.h"
#include <algorithm>

using namespace llvm;

namespace depragma {

Text::Text(StringRef Generated) {
  Bytes.reserve(Generated.size());
  char Previous = 0;
  for (char C : Generated) {
    Bytes.push_back({C, true, Previous == '\\', NoOrigin});
    Previous = C;
  }
}

std::string Text::str() const {
  std::string Result;
  Result.reserve(Bytes.size());
  for (const Byte &B : Bytes)
    Result += B.Value;
  return Result;
}

Text &Text::operator+=(const Text &Other) {
  Bytes.insert(Bytes.end(), Other.Bytes.begin(), Other.Bytes.end());
  return *this;
}

Text &Text::addLine(const Text &Other) {
  if (!empty() && !Other.empty())
    *this += "\n";
  return *this += Other;
}

bool Text::takesIndentAfter(size_t Index) const {
  if (Bytes[Index].Value != '\n' || Bytes[Index].Frozen)
    return false;
  for (size_t I = Index + 1; I < Bytes.size(); ++I)
    if (char C = Bytes[I].Value; C != ' ' && C != '\t')
      return C != '\n' && C != '\r' && C != '#';
  return true;
}

Text Text::indented(StringRef Prefix) const {
  Text Result;
  for (size_t I = 0; I < Bytes.size(); ++I) {
    Result.Bytes.push_back(Bytes[I]);
    if (takesIndentAfter(I))
      Result += Prefix;
  }
  return Result;
}

Text Text::dedented(StringRef Prefix) const {
  Text Result;
  for (size_t I = 0; I < Bytes.size(); ++I) {
    Result.Bytes.push_back(Bytes[I]);
    if (!takesIndentAfter(I))
      continue;
    for (char C : Prefix) {
      if (I + 1 == Bytes.size() || Bytes[I + 1].Value != C)
        break;
      ++I;
    }
  }
  return Result;
}

Text &Text::blame(unsigned Origin) {
  for (Byte &B : Bytes)
    if (B.Origin == NoOrigin)
      B.Origin = Origin;
  return *this;
}

Text &Text::placeAt(unsigned Origin) {
  for (Byte &B : Bytes)
    B.KeepsLine = true;
  return blame(Origin);
}

void Text::traceThrough(const Text &Earlier) {
  for (Byte &B : Bytes) {
    if (B.Origin == NoOrigin || Earlier.empty())
      continue;
    const Byte &Source =
        Earlier.Bytes[std::min<size_t>(B.Origin, Earlier.Bytes.size() - 1)];
    B.Origin = Source.Origin;
    B.KeepsLine |= Source.KeepsLine && !B.Generated;
    B.Generated |= Source.Generated;
  }
}

Text join(ArrayRef<Text> Parts, StringRef Separator) {
  Text Result;
  for (const Text &Part : Parts) {
    if (!Result.empty() && !Part.empty())
      Result += Separator;
    Result += Part;
  }
  return Result;
}

ArrayRef<Text::Byte> takeLine(ArrayRef<Text::Byte> &Rest) {
  size_t Length =
      Rest.take_until([](Text::Byte B) { return B.Value == '\n'; }).size();
  ArrayRef<Text::Byte> Line = Rest.take_front(Length + 1);
  Rest = Rest.drop_front(Line.size());
  return Line;
}

} // namespace depragma
