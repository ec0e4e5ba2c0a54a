# The plug-in with which Clang compiles a source's twin.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# It is loaded into Clang, which has LLVM's symbols and no sanitizer.
set(is_sanitized ${DEPRAGMA_ASAN})
set(DEPRAGMA_ASAN OFF)
set(sources Flatten.cpp Instrument.cpp Loops.cpp Plugin.cpp Traffic.cpp)
add_library(depragma-count MODULE ${sources})
depragma_translator_target(depragma-count)
target_include_directories(depragma-count SYSTEM PRIVATE "${LLVM_INCLUDE_DIR}")
target_compile_options(depragma-count PRIVATE -fno-rtti)
set_target_properties(depragma-count PROPERTIES
  UNITY_BUILD ${DEPRAGMA_UNITY}
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/depragma-roofline")
# The tests under AddressSanitizer profile nothing.
if(NOT is_sanitized)
  add_dependencies(depragma depragma-count)
endif()
