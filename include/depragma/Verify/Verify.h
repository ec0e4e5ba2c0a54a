//===- Verify.h - Checks the output against the input -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The verifier parses the edited text while the input's parse is alive. Every
// byte has an origin, so tokens can be paired, and through them the nodes of
// the two ASTs. Each pair must mean the same. See docs/verifier.md.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_VERIFY_VERIFY_H
#define DEPRAGMA_VERIFY_VERIFY_H

#include "depragma/Frontend/ParsedFile.h"

namespace depragma {

struct FilePlan;

/// What one round of edits has made of a file.
struct EditedFile {
  /// Its real path, and its name in the parse.
  std::string Path, Name;
  /// As it would be printed. The origins are offsets in the text that the round
  /// read.
  Text Edited;
  /// Whether the edits only expand macros, so that every token must stay.
  bool KeepsTokens = false;
};

/// The entities that generated declarations may stand for, and where. This is
/// all that the verifier takes from the plans.
class PlannedCopies {
public:
  void add(const ParsedFile &File, const FilePlan &Plans);

  /// Whether `Use` of `Entity` may name a capture or a private copy. In a file
  /// that has no plans, as in a round of Expand, any use may.
  bool allows(const clang::NamedDecl *Entity, clang::SourceLocation Use) const;
  /// Whether some construct around `Use` has a private copy of `Entity`.
  bool isPrivate(const clang::NamedDecl *Entity,
                 clang::SourceLocation Use) const;
  /// Whether the innermost copy is a private one whose address may be taken.
  bool isExposed(const clang::NamedDecl *Entity,
                 clang::SourceLocation Use) const;
  /// The text of the innermost construct at `Where`, or an empty range.
  Range constructAt(clang::SourceLocation Where) const;

private:
  struct Scope {
    clang::FileID File;
    Range Where;
    bool IsPrivate = false, IsExposed = false;
  };
  /// Those around `Use` that have a copy of `Entity`, the outermost first.
  std::vector<Scope> scopesOf(const clang::NamedDecl *Entity,
                              clang::SourceLocation Use) const;
  bool holds(const Scope &Each, clang::SourceLocation Where) const;

  const clang::SourceManager *SM = nullptr;
  /// By the places of their names, which instantiations share with templates.
  llvm::DenseMap<clang::SourceLocation, std::vector<Scope>> Entities;
  /// Parents come before their children.
  llvm::DenseMap<clang::FileID, std::vector<Range>> Constructs;
};

/// Parses the unit of `Input` with `Files` in place of its own, and `Headers`
/// for the other headers. Reports to `Input.Report` each thing whose meaning
/// has changed, and returns whether there was none.
bool verify(const TranslateRequest &Request, const ParsedFile &Input,
            HeaderTexts Headers, llvm::ArrayRef<EditedFile> Files,
            const PlannedCopies &Planned);

} // namespace depragma

#endif
