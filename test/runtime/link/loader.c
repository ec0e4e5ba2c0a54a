//===- loader.c - A program that gets the runtime through dlopen ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  for (int round = 0; round < 50; round++) {
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    if (!plugin) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    int (*threads)(void) = (int (*)(void))dlsym(plugin, "plugin_threads");
    if (threads() != 7 || dlclose(plugin) != 0)
      return 1;
  }
}
