# An ordinary Makefile. Build it with: make CC=depragma-cc
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
# For a translated copy, give the runtime's flags in place of -fopenmp:
#   make OPENMP="$(pkg-config --cflags depragma-openmp)" \
#        LDLIBS="$(pkg-config --libs depragma-openmp)"

OPENMP = -fopenmp
CFLAGS = -O2 -MMD $(OPENMP)

heat: main.o rod.o
	$(CC) $(CFLAGS) $^ $(LDLIBS) -o $@

-include main.d rod.d
