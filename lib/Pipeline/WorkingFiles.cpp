//===- WorkingFiles.cpp - A unit's files, from parse to parse -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WorkingFiles.h"
#include "depragma/Frontend/Observer.h"
#include "depragma/Pipeline/Translate.h"

using namespace clang;

namespace depragma {

static LineMap mapLines(const ParsedFile &File) {
  LineMap Lines;
  StringRef Contents = File.Source[File.Source.all()];
  for (size_t Offset = 0; Offset != StringRef::npos;) {
    PresumedLoc Where = File.SM.getPresumedLoc(File.location(Offset));
    Lines.addLine(Offset, Where.getFilename(), Where.getLine());
    size_t Break = Contents.find('\n', Offset);
    Offset = Break == StringRef::npos ? Break : Break + 1;
  }
  return Lines;
}

static SourceLocation merge(std::optional<FileVersion> &Pending,
                            FileVersion New, SourceLocation FileStart) {
  if (!Pending)
    Pending = std::move(New);
  else if (const std::optional<unsigned> Conflict = Pending->merge(New))
    return FileStart.getLocWithOffset(static_cast<int>(*Conflict));
  return {};
}

SourceLocation WorkingFile::addEdits(const ParsedFile &File, EditKind Kind,
                                     const Edits &Changes) {
  if (Changes.empty())
    return addUnchanged(File.SM, File.Record);
  const std::string Contents = File.Source[File.Source.all()].str();
  if (!Version.Edited) {
    Version.Original = Contents;
    Version.Lines = mapLines(File);
  }
  PendingKind = Kind;
  if (isBeingNormalized())
    Pending.reset();
  return merge(Pending,
               {{}, {}, {File.Record.Skipped}, Changes.apply(), Contents},
               File.location(0));
}

SourceLocation WorkingFile::addUnchanged(const SourceManager &SM,
                                         const PreprocessorRecord &Inclusion) {
  if (isBeingNormalized())
    return {};
  return merge(Pending, {{}, {}, {Inclusion.Skipped}},
               SM.getLocForStartOfFile(Inclusion.Log.file()));
}

Text WorkingFile::tracePending() const {
  Text Edited = *Pending->Edited;
  if (Version.Edited)
    Edited.traceThrough(*Version.Edited);
  return Edited;
}

Text WorkingFile::printDerived(const ParsedFile &File, Text Code,
                               LineDirectives Mode) const {
  if (!Version.Edited)
    return print(Code, "", mapLines(File), Mode);
  Code.traceThrough(*Version.Edited);
  return print(Code, "", Version.Lines, Mode);
}

const FileVersion *WorkingFiles::findVersion(StringRef Path) const {
  const auto *Found = Files.find(Path.str());
  return Found == Files.end() ? nullptr : &Found->second.Version;
}

/// Adds one inclusion, as the first round has read it, to its file's `Version`.
static void addReading(const TranslateRequest &Request, const ParsedFile &Main,
                       const PreprocessorRecord &Record, FileVersion &Version) {
  if (Version.Readings.empty()) {
    Version.Path = Record.Path;
    Version.Name = Main.SM.getFileEntryRefForID(Record.Log.file())->getName();
  }
  if (!llvm::is_contained(Version.Readings, Record.Skipped))
    Version.Readings.push_back(Record.Skipped);
  Version.Mode = std::max(
      Version.Mode, Request.LineDirectives ? LineDirectives::Full
                    : Record.UsesLineNumbers || asksForLines(Main, Record.Log)
                        ? LineDirectives::Numbers
                        : LineDirectives::None);
}

void WorkingFiles::beginRound(const TranslateRequest &Request,
                              const ParsedFile &Main, Origins &From) {
  if (Rounds == 0)
    First = Next;
  // All are entered before `From` points to any, since an entry moves the rest.
  for (const PreprocessorRecord &Record : Main.Unit.Files)
    if (FileVersion &Version = Files[Record.Path].Version; Rounds == 0)
      addReading(Request, Main, Record, Version);
  for (const PreprocessorRecord &Record : Main.Unit.Files)
    From.add(Record.Log.file(), Files[Record.Path].Version);
}

bool WorkingFiles::isLastRound() const {
  return llvm::none_of(llvm::make_second_range(Files),
                       std::mem_fn(&WorkingFile::isBeingNormalized));
}

std::vector<EditedFile> WorkingFiles::printPending() const {
  const bool IsLast = isLastRound();
  std::vector<EditedFile> Edited;
  for (const auto &[Path, File] : Files)
    if (const FileVersion &Version = File.Version; File.changesIn(IsLast))
      Edited.push_back(
          {Path, Version.Name,
           printWithOrigins(File.tracePending(), *File.Pending->Edited,
                            Version.Original, Version.Lines, Version.Mode),
           File.PendingKind == EditKind::MacroExpansion});
  return Edited;
}

void WorkingFiles::endRound(Observer *Watcher) {
  const bool IsLast = isLastRound();
  for (auto &[Path, File] : Files) {
    if (FileVersion &Version = File.Version; File.changesIn(IsLast)) {
      Version.Edited = File.tracePending();
      (Path == Files.front().first ? Next.Main : Next.Headers[Version.Name]) =
          Version.Edited->str();
      if (Watcher && !IsLast)
        Watcher->rewritten(Version.Path, *Version.Edited);
    }
    File.Pending.reset();
    File.PendingKind = EditKind::Translation;
  }
  ++Rounds;
}

void WorkingFiles::restart() {
  Next = First;
  Files.clear();
  Rounds = 0;
}

void WorkingFiles::finish(const TranslateRequest &Request,
                          Translation &Result) {
  // A `#line` in a file that is kept would be wrong after the next edit.
  for (WorkingFile &File : llvm::make_second_range(Files))
    if (File.Version.Mode == LineDirectives::Numbers)
      File.Version.Mode = LineDirectives::None;
  const bool KeepsAll = Request.OwnsHeader != nullptr;
  const FileVersion &Main = Files.front().second.Version;
  Result.Changed = Main.Edited.has_value();
  Result.Text = Result.Changed ? Main.print() : Next.Main;
  // A tree's files are formatted once their versions are merged.
  if (Result.Changed && !KeepsAll && !Request.IsForCompiler)
    Result.Text =
        llvm::expectedToOptional(printFormatted(Main)).value_or(Result.Text);
  for (WorkingFile &File : llvm::make_second_range(Files))
    if (KeepsAll || File.Version.Edited || Result.Files.empty())
      Result.Files.push_back(std::move(File.Version));
}

} // namespace depragma
