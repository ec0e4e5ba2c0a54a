# Tests of the runtime's inline headers, which users' compilers build.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(run ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:depragma-rt-static>)
add_runtime_test(runtime-headers ${run}
  ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
add_runtime_test(runtime-headers-gcc ${run} gcc g++)
