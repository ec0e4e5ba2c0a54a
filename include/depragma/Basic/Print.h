//===- Print.h - From edited text to a file's bytes -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_BASIC_PRINT_H
#define DEPRAGMA_BASIC_PRINT_H

#include "depragma/Basic/Text.h"

namespace depragma {

/// What the compiler would call each line of the original file.
class LineMap {
public:
  struct Position {
    std::string File;
    unsigned Line = 0;
    bool operator==(const Position &) const = default;
  };

  /// Adds the next line, which begins at `Offset`.
  void addLine(unsigned Offset, llvm::StringRef File, unsigned Line);
  /// Gives another name to the file of the first line.
  void renameFirstFile(llvm::StringRef Name);
  Position at(unsigned Offset) const;

private:
  struct Entry {
    unsigned Offset;
    unsigned File;
    unsigned Line;
  };
  std::vector<Entry> Entries;
  std::vector<std::string> Files;
};

enum class LineDirectives {
  None,
  /// The user's lines keep their numbers, so that the verifier finds the same
  /// values of `__LINE__`.
  Numbers,
  /// Every line names the original file; generated ones, their directive.
  Full,
};

/// Prints `Edited`, whose origins are offsets in `Original`. Generated lines
/// end as `Original`'s do.
std::string print(const Text &Edited, llvm::StringRef Original,
                  const LineMap &Lines, LineDirectives Mode);

/// The same bytes, with the origins that they have in `Labelled`. That text
/// differs from `Edited` only in its origins.
Text printWithOrigins(const Text &Edited, const Text &Labelled,
                      llvm::StringRef Original, const LineMap &Lines,
                      LineDirectives Mode);

/// A C string literal with the value `Value`.
std::string stringLiteral(llvm::StringRef Value);

} // namespace depragma

#endif
