//===- Compiler.cpp - The programs `depragma-cc` and `depragma-c++` -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each becomes `depragma`, which knows its role by its first argument. That
// keeps an installation to one copy of Clang.
//
//===----------------------------------------------------------------------===//

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <unistd.h>

int main(int /*Argc*/, char **Argv) {
  static constexpr const char *Program = "depragma";
  std::array<char, PATH_MAX> Path = {};
  if (readlink("/proc/self/exe", Path.data(), Path.size() - 1) > 0) {
    char *Name = strrchr(Path.data(), '/') + 1;
    snprintf(Name, Path.end() - Name, "%s", Program);
    Argv[0] = const_cast<char *>(DEPRAGMA_ROLE);
    execv(Path.data(), Argv);
  }
  perror(DEPRAGMA_ROLE ": error: cannot run the 'depragma' beside it");
  return 2;
}
