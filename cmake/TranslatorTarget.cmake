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

# Most of a file's time, in the compiler and in clang-tidy, goes to Clang's own
# templates. The files of a folder pay that once, so their private names must
# differ.
function(depragma_compile_by_folder target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${DEPRAGMA_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
