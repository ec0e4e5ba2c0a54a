//===- WorkingFiles.h - A unit's files, from parse to parse -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_PIPELINE_WORKINGFILES_H
#define DEPRAGMA_LIB_PIPELINE_WORKINGFILES_H

#include "OneRegion.h"
#include "depragma/Basic/Edits.h"
#include "depragma/Report/Translation.h"
#include "depragma/Verify/Verify.h"
#include "llvm/ADT/MapVector.h"

namespace depragma {

/// What one round's edits do to a file.
enum class EditKind {
  /// They translate it. They are dropped if another file needs a further round.
  Translation,
  /// They rewrite it as plainer source, which must be parsed again.
  Normalization,
  /// A normalization that only expands macros, and so keeps every token.
  MacroExpansion,
};

struct WorkingFile {
  /// Its edits are those of the rounds that have ended.
  FileVersion Version;
  /// This round's edits, to the text that the round reads.
  std::optional<FileVersion> Pending;
  EditKind PendingKind = EditKind::Translation;
  /// Its directives as the user wrote them, once those are known.
  std::optional<std::vector<RegionReport>> Regions;
  OneRegion Chosen;

  bool isBeingNormalized() const {
    return PendingKind != EditKind::Translation;
  }
  /// Adds the edits for one inclusion of the file. A normalization replaces
  /// the pending edits, and translations are merged. Returns the place where
  /// two translations conflict, or else an invalid location.
  clang::SourceLocation addEdits(const ParsedFile &File, EditKind Kind,
                                 const Edits &Changes);
  /// The same for an inclusion that needs no edits.
  clang::SourceLocation addUnchanged(const clang::SourceManager &SM,
                                     const PreprocessorRecord &Inclusion);
  /// Whether this round's edits are to be applied.
  bool changesIn(bool IsLastRound) const {
    return Pending && Pending->Edited && (isBeingNormalized() || IsLastRound);
  }
  /// The pending text, with origins in the file as the user wrote it.
  Text tracePending() const;
  /// Prints code that was made from `File`, with `#line` for the original.
  Text printDerived(const ParsedFile &File, Text Code,
                    LineDirectives Mode) const;
};

/// The texts that the next parse reads, and the edits that have made them. A
/// round is one parse with the edits that come of it.
class WorkingFiles {
public:
  explicit WorkingFiles(llvm::StringRef Main) : Next{Main.str(), {}} {}

  const std::string &mainText() const { return Next.Main; }
  const HeaderTexts &headerTexts() const { return Next.Headers; }
  /// These set what later parses read, and keep no record of an edit.
  void setMainText(llvm::StringRef Contents) { Next.Main = Contents; }
  void setHeaderText(clang::FileEntryRef Header, llvm::StringRef Contents) {
    Next.Headers[Header.getName().str()] = Contents;
  }

  /// How many rounds have ended.
  unsigned rounds() const { return Rounds; }
  WorkingFile &operator[](const PreprocessorRecord &Record) {
    return Files[Record.Path];
  }
  /// Null if no round has read the file with the real path `Path`.
  const FileVersion *findVersion(llvm::StringRef Path) const;

  /// Enters the files of a parse, and tells `From` of their earlier edits.
  void beginRound(const TranslateRequest &Request, const ParsedFile &Main,
                  Origins &From);
  /// Whether no file of this round is being normalized.
  bool isLastRound() const;
  /// The files that this round changes, as they would be printed.
  std::vector<EditedFile> printPending() const;
  /// Applies the pending edits. `Watcher` may be null.
  void endRound(Observer *Watcher);
  /// Drops all edits, and goes back to the texts that the first round read.
  void restart();

  /// Moves the files to `Result`. Unedited headers go too if they are a tree's.
  void finish(const TranslateRequest &Request, Translation &Result);

private:
  struct Texts {
    std::string Main;
    HeaderTexts Headers;
  };
  Texts Next, First;
  /// By their real paths, the main file first.
  llvm::MapVector<std::string, WorkingFile, llvm::StringMap<unsigned>> Files;
  unsigned Rounds = 0;
};

} // namespace depragma

#endif
