# Stands in for CMake's module of this name.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include("${CMAKE_CURRENT_LIST_DIR}/StandIn.cmake")
