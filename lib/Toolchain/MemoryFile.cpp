//===- MemoryFile.cpp - Files that are on no disk -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/MemoryFile.h"
#include "depragma/Toolchain/Failure.h"
#include <array>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace depragma {

Expected<MemoryFile> MemoryFile::create(StringRef Text) {
  MemoryFile File(memfd_create("depragma", MFD_CLOEXEC));
  std::error_code EC;
  if (File.Descriptor == -1) {
    EC = errnoAsErrorCode();
  } else if (rlimit Limit = {}; getrlimit(RLIMIT_FSIZE, &Limit) == 0 &&
                                Text.size() > Limit.rlim_cur) {
    // The write would end this process with a signal.
    EC = std::make_error_code(std::errc::file_too_large);
  } else if (!Text.empty()) {
    raw_fd_ostream Stream(File.Descriptor, /*shouldClose=*/false,
                          /*unbuffered=*/true);
    Stream << Text;
    EC = Stream.error();
    Stream.clear_error();
  }
  if (EC)
    return inputError("cannot create a file in memory: " + EC.message());
  return File;
}

Expected<std::pair<MemoryFile, MemoryFile>> MemoryFile::createPipe() {
  std::array<int, 2> Ends = {};
  if (pipe2(Ends.data(), O_CLOEXEC) != 0)
    return inputError("cannot create a pipe: " + errnoAsErrorCode().message());
  return std::pair(MemoryFile(Ends[0]), MemoryFile(Ends[1]));
}

MemoryFile::~MemoryFile() {
  if (Descriptor != -1)
    close(Descriptor);
}

std::string MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(Descriptor);
}

MemoryFile MemoryFile::adopt(int Descriptor) {
  fcntl(Descriptor, F_SETFD, FD_CLOEXEC);
  return MemoryFile(Descriptor);
}

int MemoryFile::keepOpen() {
  fcntl(Descriptor, F_SETFD, 0);
  return std::exchange(Descriptor, -1);
}

} // namespace depragma
