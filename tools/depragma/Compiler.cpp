//===- Compiler.cpp - The programs `depragma-cc` and `depragma-c++` -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each becomes the real compiler, or else `depragma`, which knows its role by
// its first argument. That keeps an installation to one copy of Clang.
//
//===----------------------------------------------------------------------===//

#ifdef DEPRAGMA_SHORTCUT
#include "depragma/Toolchain/Shortcut.h"
#endif
#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <unistd.h>

int main([[maybe_unused]] int Argc, char **Argv) {
  static constexpr const char *Program = "depragma";
  std::array<char, PATH_MAX> Path = {};
  if (readlink("/proc/self/exe", Path.data(), Path.size() - 1) > 0) {
    char *Name = strrchr(Path.data(), '/') + 1;
    snprintf(Name, Path.end() - Name, "%s", Program);
#ifdef DEPRAGMA_SHORTCUT
    // A copy that lies outside an installation would not find the runtime.
    if (access(Path.data(), X_OK) == 0)
      if (const auto Status = depragma::tryShortcut(DEPRAGMA_ROLE, Argc, Argv))
        return *Status;
#endif
    Argv[0] = const_cast<char *>(DEPRAGMA_ROLE);
    execv(Path.data(), Argv);
  }
  perror(DEPRAGMA_ROLE ": error: cannot run the 'depragma' beside it");
  return 2;
}
