# An ordinary project. Build it with: CC=depragma-cc meson setup build
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

project('heat', 'c')
executable('heat', 'main.c', 'rod.c', dependencies: dependency('openmp'))
