# The programs.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

function(add_depragma_program name source)
  add_executable(${name} ${source})
  depragma_translator_target(${name})
  target_link_libraries(${name} PRIVATE depragma-lib)
  # The programs look for the runtime beside themselves.
  add_dependencies(${name} depragma-runtime)
endfunction()

add_depragma_program(depragma depragma/Depragma.cpp)
add_depragma_program(depragma-cc depragma/CCompiler.cpp)
add_depragma_program(depragma-c++ depragma/CXXCompiler.cpp)
