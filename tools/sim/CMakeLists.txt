# The libraries behind `depragma sim`. Builds alone, or as a subdirectory.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.20)
project(depragma-sim LANGUAGES CXX)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# They are loaded into users' programs, so they link nothing of LLVM, are
# optimised in every build type, and take no sanitizer.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
foreach(flags CMAKE_CXX_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
  string(REGEX REPLACE "-f(no-)?sanitize[^ ]*" "" ${flags} "${${flags}}")
endforeach()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib/depragma-sim")
add_compile_options(-O2 -Wall -Wextra -fno-exceptions -fno-math-errno
  -ffp-contract=off -fno-semantic-interposition)
# A C++ library of their own keeps them from calling the program's `operator new`,
# which may itself call CUDA.
add_link_options(-static-libstdc++ LINKER:--exclude-libs,ALL)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

add_library(depragma-sim-report OBJECT Report.cpp)

add_library(depragma-sim MODULE
  Access.cpp
  ApiDevice.cpp
  ApiLaunch.cpp
  ApiMemory.cpp
  ApiProcess.cpp
  ApiStreams.cpp
  Barriers.cpp
  Builtins.cpp
  Collective.cpp
  Decode.cpp
  Device.cpp
  Fatbin.cpp
  Float.cpp
  Half.cpp
  HostMemory.cpp
  Integer.cpp
  Machine.cpp
  Memory.cpp
  Module.cpp
  Move.cpp
  Paging.cpp
  Races.cpp
  Resources.cpp
  Streams.cpp
  Tokens.cpp)
set_source_files_properties(Float.cpp Half.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
target_link_libraries(depragma-sim PRIVATE depragma-sim-report)
# Once it is preloaded, this name keeps the real library from being looked for.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(depragma-sim PRIVATE
  LINKER:-soname,libcudart.so.13 "LINKER:--version-script=${exports}"
  LINKER:--no-undefined)
set_target_properties(depragma-sim PROPERTIES LINK_DEPENDS "${exports}")

# Programs open the driver as libcuda.so.1 or as libcuda.so, which the version
# makes a link to the former.
add_library(depragma-sim-no-driver SHARED NoDriver.cpp)
target_link_libraries(depragma-sim-no-driver PRIVATE depragma-sim-report)
set_target_properties(depragma-sim-no-driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1)
add_dependencies(depragma-sim depragma-sim-no-driver)
