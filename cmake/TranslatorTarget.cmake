# The settings that the translator's library, programs and unit tests share.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld DEPRAGMA_HAVE_LLD)

# Targets can share a precompiled header only if their flags agree, so all of
# them take their flags from here.
function(depragma_translator_target target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(NOT CMAKE_BUILD_TYPE)
    # Quick to compile, and keeps assertions. Translation spends its time in
    # Clang's own libraries, so a higher level gains little.
    target_compile_options(${target} PRIVATE -O1)
  endif()
  if(DEPRAGMA_ASAN)
    target_compile_options(${target} PRIVATE
      -O0 -g1 -fsanitize=address -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=address)
  endif()
  if(DEPRAGMA_HAVE_LLD)
    target_link_options(${target} PRIVATE -fuse-ld=lld)
  endif()
endfunction()
