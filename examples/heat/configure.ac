# Build it with: autoconf && ./configure CC=depragma-cc && make -f configured.mk
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

AC_INIT([heat], [1])
AC_PROG_CC
AC_OPENMP
AC_CONFIG_FILES([configured.mk])
AC_OUTPUT
