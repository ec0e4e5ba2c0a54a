# The tests: unit tests, the runtime's own, and the lit suites.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

add_subdirectory(unit)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/runtime/CMakeLists.txt")
  add_subdirectory(runtime)
endif()
