//===- FileTracker.cpp - Which files get a record -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FileTracker.h"

using namespace clang;

namespace depragma {

FileTracker::FileTracker(Preprocessor &PP, const TranslateRequest &Request,
                         const HeaderTexts &Headers, UnitRecord &Unit)
    : PP(PP), SM(PP.getSourceManager()), Request(Request), Unit(Unit) {
  addRecord(SM.getMainFileID());
  for (const std::string &Name : llvm::make_first_range(Headers))
    if (OptionalFileEntryRef Entry =
            PP.getFileManager().getOptionalFileRef(Name))
      Replaced.insert(&Entry->getFileEntry());
}

PreprocessorRecord *FileTracker::addRecord(FileID File) {
  PreprocessorRecord &Record = Unit.Files.emplace_back(PP, File);
  if (OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File))
    Record.Path = realPath(*Entry);
  Record.IsNested = BraceDepth > 0;
  return Unit.ByID[File] = &Record;
}

bool FileTracker::needsRecord(FileID File, FileEntryRef Entry,
                              SrcMgr::CharacteristicKind Kind) const {
  if (Request.OwnsHeader)
    return Request.OwnsHeader(realPath(Entry));
  return !SrcMgr::isSystem(Kind) || Replaced.contains(&Entry.getFileEntry()) ||
         mentionsDirective(SM.getBufferData(File));
}

void FileTracker::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                   SrcMgr::CharacteristicKind Kind,
                                   FileID /*Previous*/,
                                   SourceLocation /*Loc*/) {
  if (Reason == LexedFileChangeReason::ExitFile) {
    Open.pop_back();
    return;
  }
  PreprocessorRecord *Record = Unit.ByID.lookup(File);
  if (OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
      !Record && Entry && needsRecord(File, *Entry, Kind))
    Record = addRecord(File);
  Open.push_back(Record);
}

void FileTracker::InclusionDirective(
    SourceLocation Hash, const Token & /*Keyword*/, StringRef /*Spelling*/,
    bool /*IsAngled*/, CharSourceRange Name, OptionalFileEntryRef File,
    StringRef /*SearchPath*/, StringRef /*RelativePath*/,
    const Module * /*Suggested*/, bool /*Imported*/,
    SrcMgr::CharacteristicKind /*Kind*/) {
  if (File)
    Unit.Includes.push_back({Hash, Name, *File});
}

void FileTracker::sawToken(const Token &Tok) {
  BraceDepth += Tok.is(tok::l_brace) - Tok.is(tok::r_brace);
  if (PreprocessorRecord *Record = current())
    Record->Log.recordToken(Tok);
}

bool FileTracker::admitDirective(SourceLocation Site, StringRef Spelling) {
  // The C library's vector declarations are for the real compiler.
  if (SM.isInSystemHeader(Site) && Spelling.starts_with("omp declare simd"))
    return false;
  if (current()) {
    if (Request.SawDirective)
      *Request.SawDirective = true;
    return true;
  }
  auto [File, Offset] = SM.getDecomposedLoc(Site);
  OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
  if (!Entry)
    return false;
  if (!Request.OwnsHeader) {
    Unit.Missed.push_back(*Entry);
    return false;
  }
  OutsideDirective New{realPath(*Entry).str(), Offset,
                       Spelling.starts_with("omp threadprivate")};
  if (New.IsNeeded || llvm::none_of(Unit.Outside, [&](const auto &Old) {
        return Old.Path == New.Path;
      }))
    Unit.Outside.push_back(std::move(New));
  return false;
}

} // namespace depragma
