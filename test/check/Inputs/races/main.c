// Runs the program that its argument names.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "data.h"

#include <dlfcn.h>

int a[N], b[N], m[M][M], x, y;
struct pair pair;

int size(void) { return N; }

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  ((void (*)(void))dlsym(dlopen(NULL, RTLD_NOW), argv[1]))();
  return 0;
}
