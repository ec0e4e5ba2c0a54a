//===- OutputFiles.cpp - Writing all files or none ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/OutputFiles.h"
#include "depragma/Driver/Failure.h"
#include "depragma/Driver/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace depragma {

/// Takes the stream's error, which would otherwise end the process.
static std::error_code takeError(raw_fd_ostream &Stream) {
  const std::error_code EC = Stream.error();
  Stream.clear_error();
  return EC;
}

Error writeStandardOutput(StringRef Text) {
  outs() << Text;
  outs().flush();
  if (const std::error_code EC = takeError(outs()))
    return inputError("cannot write to standard output: " + EC.message());
  return Error::success();
}

namespace {

/// Writes each file beside its destination, and only then renames them.
class Transaction {
public:
  std::error_code stage(const OutputFile &File);
  Error commit();
  /// Puts back whatever has been replaced, and removes what has been made.
  void rollBack();

private:
  struct Entry {
    std::string Path;
    std::string Staged;
    bool Existed = false;
    /// A second name for the old file, while it may be needed.
    std::string Backup = {};
    bool Placed = false;
  };

  std::error_code createFolder(StringRef Folder);

  std::vector<Entry> Entries;
  std::vector<std::string> NewFolders;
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

std::error_code Transaction::stage(const OutputFile &File) {
  SmallString<128> Path;
  const bool Exists = !fs::real_path(File.Path, Path);
  if (!Exists)
    Path = File.Path;
  fs::file_status Model;
  if (const std::error_code EC =
          fs::status(Exists ? File.Path : File.Model, Model))
    return EC;
  if (fs::is_directory(Model))
    return make_error_code(std::errc::is_a_directory);
  if (const std::error_code EC = createFolder(sys::path::parent_path(Path)))
    return EC;

  // Only the last part of the name is random: the folder may have a `%` in it.
  SmallString<128> Staged;
  fs::createUniquePath(".depragma-%%%%%%%%%%%%", Staged, false);
  const StringRef Folder = sys::path::parent_path(Path);
  const std::string StagedPath =
      ((Folder.empty() ? "." : Folder) + "/" + Staged).str();
  int Descriptor = -1;
  if (const std::error_code EC =
          fs::openFileForWrite(StagedPath, Descriptor, fs::CD_CreateNew,
                               fs::OF_None, fs::owner_read | fs::owner_write))
    return EC;
  Entries.push_back({Path.str().str(), StagedPath, Exists});

  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/true);
  Stream << File.Text;
  // Only root can give a file away; anyone else becomes its owner.
  if (Exists)
    std::ignore =
        fs::changeFileOwnership(Descriptor, Model.getUser(), Model.getGroup());
  const std::error_code ModeError =
      fs::setPermissions(Descriptor, Model.permissions());
  Stream.close();
  const std::error_code WriteError = takeError(Stream);
  return WriteError ? WriteError : ModeError;
}

Error Transaction::commit() {
  for (Entry &E : Entries) {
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
  if (!EC) {
    Stream << File.Text;
    Stream.close();
    EC = takeError(Stream);
  }
  return EC ? fileError("write", File.Path, EC) : Error::success();
}

Error writeFiles(ArrayRef<OutputFile> Files) {
  if (fs::file_status Status; Files.size() == 1 &&
                              !fs::status(Files.front().Path, Status) &&
                              fs::is_other(Status))
    return writeSpecialFile(Files.front());

  const DeferredSignals Deferred;
  Transaction Writing;
  const auto Write = [&]() -> Error {
    for (const OutputFile &File : Files)
      if (const std::error_code EC = Writing.stage(File))
        return fileError("write", File.Path, EC);
    return Writing.commit();
  };
  Error Result = Write();
  if (Result)
    Writing.rollBack();
  return Result;
}

} // namespace depragma
