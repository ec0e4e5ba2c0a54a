# Stands in for CMake's module of this name, and answers with the runtime in
# this folder.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

if(NOT TARGET Depragma::Runtime)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}"
    "${CMAKE_BINARY_DIR}/depragma-runtime-build")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/flags.cmake")

set(family ${CMAKE_FIND_PACKAGE_NAME})
set(${family}_FOUND TRUE)
list(JOIN DEPRAGMA_FLAGS " " flags)
set(version 5 2 202111)
if(family STREQUAL OpenACC)
  set(version 3 3 202211)
endif()
list(POP_FRONT version major minor date)
set(${family}_VERSION ${major}.${minor})
foreach(language C CXX)
  set(${family}_${language}_VERSION ${major}.${minor})
  set(${family}_${language}_VERSION_MAJOR ${major})
  set(${family}_${language}_VERSION_MINOR ${minor})
  set(${family}_${language}_SPEC_DATE ${date})
  set(${family}_${language}_FOUND TRUE)
  set(${family}_${language}_FLAGS
    "-I\"${CMAKE_CURRENT_LIST_DIR}/include\" ${flags}")
  set(${family}_${language}_LIBRARIES Depragma::Runtime)
  if(NOT TARGET ${family}::${family}_${language})
    add_library(${family}::${family}_${language} INTERFACE IMPORTED)
    target_link_libraries(${family}::${family}_${language}
      INTERFACE Depragma::Runtime)
  endif()
endforeach()
# Older projects use the flags alone, and count on them to link the runtime.
link_libraries($<BUILD_INTERFACE:depragma-rt>)
string(TOUPPER ${family} family)
set(${family}_FOUND TRUE)
