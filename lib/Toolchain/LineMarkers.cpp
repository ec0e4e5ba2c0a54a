//===- LineMarkers.cpp - The files in a preprocessor's output -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/LineMarkers.h"

using namespace llvm;

namespace depragma {

std::string unquotePath(StringRef Literal) {
  if (!Literal.contains('\\'))
    return Literal.drop_front().drop_back().str();
  std::string Path;
  for (StringRef Rest = Literal.drop_front().drop_back(); !Rest.empty();) {
    const bool Escaped = Rest.size() > 1 && Rest.consume_front("\\");
    unsigned char Octal = 0;
    if (Escaped && Rest.size() >= 3 &&
        !Rest.take_front(3).getAsInteger(8, Octal)) {
      Path += static_cast<char>(Octal);
      Rest = Rest.drop_front(3);
      continue;
    }
    const char Next = Rest.front();
    if (Escaped && (Next == 'n' || Next == 't'))
      Path += Next == 'n' ? '\n' : '\t';
    else
      Path += Next;
    Rest = Rest.drop_front();
  }
  return Path;
}

std::vector<EnteredFile> findEnteredFiles(StringRef Text) {
  std::vector<EnteredFile> Files;
  std::vector<std::string> Open = {""};
  bool OnCommandLine = false;
  // Few lines have a hash, so this is far quicker than a look at each.
  for (size_t At = 0; (At = Text.find('#', At)) != StringRef::npos; ++At) {
    if (At != 0 && Text[At - 1] != '\n')
      continue;
    StringRef Line = Text.slice(At, Text.find('\n', At));
    if (!Line.consume_front("# "))
      continue;
    const size_t End = Line.rfind('"') + 1;
    const StringRef Literal = Line.slice(Line.find('"'), End);
    const StringRef Flags = Line.substr(End);
    if (Literal.size() < 2)
      continue;
    if (Flags.starts_with(" 1")) {
      const std::string Name = unquotePath(Literal);
      Files.push_back({Name, Open.back(), OnCommandLine, Flags.contains('3')});
      Open.push_back(Name);
    } else if (Flags.starts_with(" 2") && Open.size() > 1) {
      Open.pop_back();
    }
    OnCommandLine = Literal.starts_with("\"<") && Literal != "\"<stdin>\"";
  }
  return Files;
}

} // namespace depragma
