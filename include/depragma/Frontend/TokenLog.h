//===- TokenLog.h - What one file's macros became ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Relates the tokens that the parser saw to the text that can be edited.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_FRONTEND_TOKENLOG_H
#define DEPRAGMA_FRONTEND_TOKENLOG_H

#include "depragma/Basic/Operands.h"
#include "depragma/Basic/Text.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include <set>

namespace depragma {

/// Uses of macros, each known by the location of its name.
using MacroUses = llvm::DenseSet<clang::SourceLocation>;

class TokenLog {
public:
  /// A token after expansion, or a whole pragma.
  struct Entry {
    clang::Token Tok;
    /// The token itself, or the outermost macro use that it came from.
    Range Where;
    /// For a pragma, its text.
    std::string Pragma;
  };

  /// How a macro treats the spelling of a token in its argument.
  enum class Quoting {
    None,
    /// By `#` in a system header's macro, as `assert` does for its message.
    BySystem,
    /// By `#` or `##`, as written.
    AsWritten,
    /// By `#` or `##`, after macros in it have been expanded.
    Expanded,
  };

  TokenLog(clang::Preprocessor &PP, clang::FileID File)
      : PP(PP), SM(PP.getSourceManager()), File(File) {}

  clang::FileID file() const { return File; }
  /// Whether `Loc` is a place in the file's text, and in no macro.
  bool isInText(clang::SourceLocation Loc) const {
    return SM.isInFileID(Loc, File);
  }

  void recordToken(const clang::Token &Tok);
  void recordPragma(clang::SourceLocation Introducer, Range Where,
                    std::string Text);
  void recordMacroUse(const clang::Token &Name, const clang::MacroInfo &Macro,
                      const clang::MacroArgs *Args);

  llvm::ArrayRef<Entry> entries() const { return Entries; }
  /// The entries that come from the text `R`.
  llvm::ArrayRef<Entry> entries(Range R) const;
  /// The pragmas among those, but for OpenMP's and OpenACC's.
  llvm::ArrayRef<Entry> otherPragmas(Range R) const;
  /// Null for a token that is not from this file.
  const Entry *find(clang::SourceLocation Token) const;
  /// The file's text for a location, outermost macro use and all.
  std::optional<Range> expansionRange(clang::SourceLocation Loc) const;

  /// The text from `First` to `Last`. It holds more than that if a macro
  /// reaches over either end: such macros are added to `InTheWay`.
  Range textOf(const Entry &First, const Entry &Last,
               MacroUses &InTheWay) const;
  /// Where a token is written in the file's code, perhaps as a macro's
  /// argument. Nothing for a token from a macro's body.
  std::optional<Range> writtenAt(clang::SourceLocation Token) const;
  Quoting quoting(Range Written) const { return Quoted.lookup(Written.Begin); }
  /// The macro uses that a token went through, outermost first.
  llvm::SmallVector<clang::SourceLocation>
  macrosAround(clang::SourceLocation Token) const;

  const clang::IdentifierInfo *macroAt(clang::SourceLocation Use) const {
    return Uses.find(Use)->second.Name.getIdentifierInfo();
  }

  /// Whether the token is a number that `__COUNTER__` has given.
  bool isCounted(const clang::Token &Tok) const;

  /// How many numbers the macro use that `E` comes from takes from
  /// `__COUNTER__`, those that it pastes or quotes included.
  unsigned countersAt(const Entry &E) const {
    // A `#pragma` line is one entry, and no macro use.
    if (!E.Tok.getLocation().isMacroID())
      return 0;
    return std::distance(Counters.lower_bound(E.Where.Begin),
                         Counters.lower_bound(E.Where.End));
  }

  /// Whether the macro of a use stays the same from the offset `DefinedBefore`
  /// to the end of the file.
  bool isStable(clang::SourceLocation Use, unsigned DefinedBefore) const;

  /// Writes `Run` out with the macro uses in `Opened` expanded, and the others
  /// as they were written.
  std::string spell(llvm::ArrayRef<Entry> Run, const MacroUses &Opened) const;
  /// Writes a clause's expression out with as few macros expanded as will let
  /// the tokens in `Replace` be replaced.
  using Replacements = llvm::DenseMap<clang::SourceLocation, std::string>;
  std::string spell(const Expression &E,
                    const Replacements &Replace = Replacements()) const;

private:
  struct MacroUse {
    clang::Token Name;
    std::optional<std::vector<std::vector<clang::Token>>> Arguments;
    /// As after `#define name name`.
    bool ExpandsToItself = false;
  };

  void noteQuoting(const clang::MacroInfo &Macro, const MacroUse &Use);
  void addShared(clang::SourceLocation A, clang::SourceLocation B,
                 MacroUses &To) const;
  std::string spell(llvm::ArrayRef<Entry> Run, const MacroUses &Opened,
                    const Replacements &Replace) const;
  std::string spell(const MacroUse &Use, const MacroUses &Opened) const;

  clang::Preprocessor &PP;
  const clang::SourceManager &SM;
  clang::FileID File;
  std::vector<Entry> Entries, OtherPragmas;
  llvm::DenseMap<clang::SourceLocation, size_t> IndexOf;
  llvm::DenseMap<clang::SourceLocation, MacroUse> Uses;
  llvm::DenseMap<unsigned, Quoting> Quoted;
  /// The offset of each use of `__COUNTER__`, or of a macro use around it.
  std::multiset<unsigned> Counters;
};

} // namespace depragma

#endif
