//===- OutputFiles.cpp - Writing all files or none ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/OutputFiles.h"
#include "depragma/Compile/Relocation.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace depragma {

Error writeStandardOutput(StringRef Text) {
  outs() << Text;
  outs().flush();
  if (const std::error_code EC = takeError(outs()))
    return inputError("cannot write to standard output: " + EC.message());
  return Error::success();
}

Expected<TextStore::Slice> TextStore::put(StringRef Text) {
  static constexpr size_t MemoryLimit = 1 << 18;
  if (Latest.size() > MemoryLimit) {
    if (!File) {
      SmallString<128> Path;
      if (const std::error_code EC =
              fs::createTemporaryFile("depragma", "", Descriptor, Path))
        return inputError("cannot create a temporary file: " + EC.message());
      std::ignore = fs::remove(Path);
      File.emplace(Descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
    }
    *File << Latest;
    if (const std::error_code EC = takeError(*File))
      return inputError("cannot write a temporary file: " + EC.message());
    Spilled += std::exchange(Latest, {}).size();
  }
  Latest += Text;
  return Slice{Spilled + Latest.size() - Text.size(), Text.size()};
}

Expected<std::string> TextStore::get(Slice Where) const {
  if (Where.Offset >= Spilled)
    return Latest.substr(Where.Offset - Spilled, Where.Size);
  const auto Buffer = MemoryBuffer::getOpenFileSlice(
      Descriptor, "", Where.Size, static_cast<int64_t>(Where.Offset));
  if (!Buffer)
    return inputError("cannot read a temporary file: " +
                      Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

/// Writes the bytes of `File` to `Stream`.
static Error writeBytes(const OutputFile &File, raw_fd_ostream &Stream) {
  if (File.Is == OutputFile::Kind::Copy) {
    const auto Buffer = MemoryBuffer::getFile(File.Model, /*IsText=*/false,
                                              /*RequiresNullTerminator=*/false);
    if (!Buffer)
      return fileError("read", File.Model, Buffer.getError());
    Stream << (*Buffer)->getBuffer();
  } else {
    Expected<std::string> Text = File.Load ? File.Load() : File.Text;
    if (!Text)
      return Text.takeError();
    Stream << *Text;
  }
  Stream.flush();
  const std::error_code EC = takeError(Stream);
  return EC ? fileError("write", File.Path, EC) : Error::success();
}

namespace {

/// Writes each file beside its destination, and only then renames them.
class Transaction {
public:
  Error stage(const OutputFile &File);
  Error commit();
  /// Puts back whatever has been replaced, and removes what has been made.
  void rollBack();

private:
  struct Entry {
    std::string Path;
    std::string Staged;
    bool Existed = false;
    /// A hard link to the old file, for `rollBack`.
    std::string Backup = {};
    bool Placed = false;
    /// Whether the file only moves to `Backup`.
    bool Removes = false;
  };

  std::error_code createFolder(StringRef Folder);
  std::error_code stageFolder(const OutputFile &File);
  /// Adds an entry, and finds the status that its file is to have.
  std::error_code addEntry(const OutputFile &File, fs::file_status &Model);

  std::vector<Entry> Entries;
  std::vector<std::string> NewFolders;
  /// A folder's mode is set last, since it may forbid writing.
  std::vector<std::pair<std::string, fs::perms>> FolderModes;
};

} // namespace

std::error_code Transaction::createFolder(StringRef Folder) {
  if (Folder.empty() || fs::exists(Folder))
    return {};
  if (const std::error_code EC = createFolder(sys::path::parent_path(Folder)))
    return EC;
  NewFolders.push_back(Folder.str());
  return fs::create_directory(Folder, /*IgnoreExisting=*/true, fs::all_all);
}

std::error_code Transaction::stageFolder(const OutputFile &File) {
  const std::string Path = StringRef(File.Path).rtrim('/').str();
  if (Path.empty() || fs::exists(Path))
    return Path.empty() || fs::is_directory(Path)
               ? std::error_code()
               : make_error_code(std::errc::not_a_directory);
  const ErrorOr<fs::perms> Mode = fs::getPermissions(File.Model);
  if (!Mode)
    return Mode.getError();
  FolderModes.emplace_back(Path, *Mode);
  return createFolder(Path);
}

std::error_code Transaction::addEntry(const OutputFile &File,
                                      fs::file_status &Model) {
  const std::string Path = File.Mirrors ? File.Path : realPath(File.Path);
  const bool Exists = !fs::status(Path, Model, /*follow=*/!File.Mirrors);
  if (Exists && fs::is_directory(Model))
    return make_error_code(std::errc::is_a_directory);
  if (File.Is != OutputFile::Kind::Link && !File.Model.empty() &&
      (File.Mirrors || !Exists))
    if (const std::error_code EC = fs::status(File.Model, Model))
      return EC;

  // Only the last part of the name is random: the folder may have a `%` in it.
  SmallString<128> Staged;
  fs::createUniquePath(".depragma-%%%%%%%%%%%%", Staged, false);
  Entries.push_back({Path, (folderPrefix(Path) + Staged).str(), Exists});
  return createFolder(sys::path::parent_path(Path));
}

Error Transaction::stage(const OutputFile &File) {
  const auto Outcome = [&](std::error_code EC) {
    return EC ? fileError("write", File.Path, EC) : Error::success();
  };
  if (File.Is == OutputFile::Kind::Folder)
    return Outcome(stageFolder(File));
  fs::file_status Model;
  if (const std::error_code EC = addEntry(File, Model))
    return Outcome(EC);
  const Entry &New = Entries.back();
  if (File.Is == OutputFile::Kind::Removed) {
    Entries.back().Removes = true;
    return Error::success();
  }
  if (File.Is == OutputFile::Kind::Link)
    return Outcome(fs::create_link(File.Text, New.Staged));

  if (!New.Existed && File.Model.empty())
    Model.permissions(static_cast<fs::perms>((fs::all_read | fs::all_write) &
                                             ~fs::getUmask()));
  int Descriptor = -1;
  if (const std::error_code EC =
          fs::openFileForWrite(New.Staged, Descriptor, fs::CD_CreateNew,
                               fs::OF_None, fs::owner_read | fs::owner_write))
    return Outcome(EC);
  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/true);
  if (Error E = writeBytes(File, Stream))
    return E;
  // Only root can give a file away; anyone else becomes its owner.
  if (New.Existed && !File.Mirrors)
    std::ignore =
        fs::changeFileOwnership(Descriptor, Model.getUser(), Model.getGroup());
  // Make would otherwise want to regenerate the likes of `configure`.
  if (File.Is == OutputFile::Kind::Copy && File.Mirrors && !New.Existed)
    std::ignore = fs::setLastAccessAndModificationTime(
        Descriptor, Model.getLastModificationTime());
  const std::error_code ModeError =
      fs::setPermissions(Descriptor, Model.permissions());
  Stream.close();
  const std::error_code CloseError = takeError(Stream);
  return Outcome(CloseError ? CloseError : ModeError);
}

Error Transaction::commit() {
  for (Entry &E : Entries) {
    if (E.Removes) {
      E.Backup = E.Staged + "-old";
      if (const std::error_code EC = fs::rename(E.Path, E.Backup))
        return fileError("remove", E.Path, EC);
      E.Placed = true;
      continue;
    }
    // Nothing can fail after the last rename, so that file needs no backup.
    if (E.Existed && &E != &Entries.back()) {
      E.Backup = E.Staged + "-old";
      if (fs::create_hard_link(E.Path, E.Backup))
        if (const std::error_code EC = fs::copy_file(E.Path, E.Backup))
          return fileError("back up", E.Path, EC);
    }
    if (const std::error_code EC = fs::rename(E.Staged, E.Path))
      return fileError("write", E.Path, EC);
    E.Placed = true;
  }
  for (const Entry &E : Entries)
    if (!E.Backup.empty())
      std::ignore = fs::remove(E.Backup);
  for (const auto &[Folder, Mode] : reverse(FolderModes))
    std::ignore = fs::setPermissions(Folder, Mode);
  return Error::success();
}

void Transaction::rollBack() {
  for (const Entry &E : reverse(Entries)) {
    if (!E.Placed) {
      std::ignore = fs::remove(E.Staged);
      std::ignore = fs::remove(E.Backup);
    } else {
      std::ignore =
          E.Existed ? fs::rename(E.Backup, E.Path) : fs::remove(E.Path);
    }
  }
  for (const std::string &Folder : reverse(NewFolders))
    std::ignore = fs::remove(Folder);
}

/// Writes to a device or a pipe, which a rename would destroy.
static Error writeSpecialFile(const OutputFile &File) {
  std::error_code EC;
  raw_fd_ostream Stream(File.Path, EC);
  return EC ? fileError("write", File.Path, EC) : writeBytes(File, Stream);
}

/// Whether the path is a link to where standard output goes, as `/dev/stdout`
/// is. A rename would take that file from under whoever has it open.
static bool leadsToStandardOutput(StringRef Path) {
  fs::file_status Named, Open;
  return fs::is_symlink_file(Path) && !fs::status(Path, Named) &&
         !fs::status(STDOUT_FILENO, Open) && fs::equivalent(Named, Open);
}

Error writeFiles(ArrayRef<OutputFile> Files) {
  if (Files.size() == 1 && leadsToStandardOutput(Files.front().Path))
    return writeBytes(Files.front(), outs());
  if (fs::file_status Status; Files.size() == 1 &&
                              !fs::status(Files.front().Path, Status) &&
                              fs::is_other(Status))
    return writeSpecialFile(Files.front());

  const DeferredSignals Deferred;
  Transaction Writing;
  const auto Write = [&]() -> Error {
    for (const OutputFile &File : Files)
      if (Error E = Writing.stage(File))
        return E;
    return Writing.commit();
  };
  Error Result = Write();
  if (Result)
    Writing.rollBack();
  return Result;
}

} // namespace depragma
