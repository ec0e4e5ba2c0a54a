# Chooses Clang 22 unless the user has named a compiler. Runs before project().
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(DEPRAGMA_LLVM_MAJOR 22)

if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  find_program(CMAKE_C_COMPILER NAMES clang-${DEPRAGMA_LLVM_MAJOR} clang cc)
endif()
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER
    NAMES clang++-${DEPRAGMA_LLVM_MAJOR} clang++ c++)
endif()
