# depragma's runtime, as a part of a translated project.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
#   add_subdirectory(depragma-runtime)
#   target_link_libraries(program PRIVATE Depragma::Runtime)
#
# A project that calls find_package(OpenMP) or (OpenACC) needs no change: give
# CMake -DCMAKE_MODULE_PATH=<this folder, as a full path>.

cmake_minimum_required(VERSION 3.16)
project(depragma-runtime LANGUAGES C)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
include(flags.cmake)

# The runtime goes into whatever links it, so nothing more is to be installed.
# Where a process has several copies, the dynamic linker picks one for all.
add_library(depragma-objects OBJECT src/depragma.c)
target_compile_options(depragma-objects PRIVATE ${DEPRAGMA_OWN_FLAGS})
add_library(depragma-rt STATIC $<TARGET_OBJECTS:depragma-objects>)
target_link_libraries(depragma-rt PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# Workers outlive a dlclose of the library that started them.
target_link_options(depragma-rt INTERFACE LINKER:-z,nodelete)

# Imported, so that the project can still export the targets that use it.
add_library(Depragma::Runtime INTERFACE IMPORTED GLOBAL)
target_include_directories(Depragma::Runtime INTERFACE
  "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_compile_options(Depragma::Runtime INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:${DEPRAGMA_FLAGS}>")
target_link_libraries(Depragma::Runtime INTERFACE depragma-rt)
set(is_archive "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,STATIC_LIBRARY>")
target_sources(Depragma::Runtime INTERFACE
  "$<${is_archive}:$<TARGET_OBJECTS:depragma-objects>>")

if(DEPRAGMA_IN_PUBLIC_HEADERS)
  install(FILES include/depragma.h TYPE INCLUDE)
endif()
