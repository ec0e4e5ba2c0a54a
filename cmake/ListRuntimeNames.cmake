# Script: writes each dp_ and DP_ name in the headers under HEADERS to OUTPUT.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.20)

set(names "")
file(GLOB_RECURSE headers "${HEADERS}/*")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "[A-Za-z0-9_]+" words "${text}")
  list(FILTER words INCLUDE REGEX "^(dp|DP)_.")
  list(APPEND names ${words})
endforeach()
list(REMOVE_DUPLICATES names)
list(SORT names)
list(TRANSFORM names REPLACE ".+" "\"\\0\",\n")
list(JOIN names "" lines)

# An unchanged list keeps its time stamp, so nothing is rebuilt.
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "${lines}" @ONLY)
