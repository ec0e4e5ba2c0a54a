# The tests: unit tests, the runtime's own, and the lit suites.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

add_subdirectory(unit)
add_subdirectory(runtime)
add_subdirectory(wrap)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz)
endif()

find_program(DEPRAGMA_TEST_GCC gcc REQUIRED)
find_program(DEPRAGMA_TEST_GXX g++ REQUIRED)
find_program(DEPRAGMA_TEST_CLANG clang HINTS "${LLVM_BINARY_DIR}" REQUIRED)
find_program(DEPRAGMA_TEST_CLANGXX clang++ HINTS "${LLVM_BINARY_DIR}" REQUIRED)
find_program(DEPRAGMA_LIT NAMES lit llvm-lit NAMES_PER_DIR
  HINTS "${LLVM_BINARY_DIR}" REQUIRED)
find_program(DEPRAGMA_FILECHECK FileCheck
  HINTS "${LLVM_BINARY_DIR}" "${LLVM_BINARY_DIR}/../libexec/llvm" REQUIRED)
cmake_path(GET DEPRAGMA_FILECHECK PARENT_PATH filecheck_dir)
# The project's own style would apply to what the tests translate there.
configure_file(translate/.clang-format .clang-format COPYONLY)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_test(NAME unit COMMAND depragma-unit-tests)
add_test(NAME lit COMMAND "${DEPRAGMA_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(unit lit PROPERTIES LABELS translator)
