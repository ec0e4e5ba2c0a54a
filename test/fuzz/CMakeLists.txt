# The directive parser under libFuzzer, AddressSanitizer and UBSan.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

file(GLOB parser CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/Directive/*.cpp")
add_executable(depragma-fuzzer DirectiveFuzzer.cpp ${parser})
depragma_translator_target(depragma-fuzzer)
set_target_properties(depragma-fuzzer PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(depragma-fuzzer PRIVATE
  "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(depragma-fuzzer PRIVATE Clang::Libraries)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(depragma-fuzzer PRIVATE -O0 -g1 ${sanitizers})
target_link_options(depragma-fuzzer PRIVATE ${sanitizers})
