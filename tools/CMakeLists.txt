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

add_subdirectory(sim)
# The tests under AddressSanitizer leave the simulator out.
if(NOT DEPRAGMA_ASAN)
  add_dependencies(depragma depragma-sim)
endif()

# The runtime's headers that compilers have their own versions of.
file(GLOB standard_headers CONFIGURE_DEPENDS
  RELATIVE "${PROJECT_SOURCE_DIR}/runtime/include"
  "${PROJECT_SOURCE_DIR}/runtime/include/*.h")
foreach(header IN LISTS standard_headers)
  configure_file(depragma/Forwarding.h.in
    "${PROJECT_BINARY_DIR}/include/depragma-first/${header}" @ONLY)
endforeach()
