# A project that asks for depragma by name, and keeps its own compiler.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
#   cmake -B build -DCMAKE_PREFIX_PATH=<depragma's prefix> [-DWITH_CUDA=ON]

cmake_minimum_required(VERSION 3.21)
project(translated LANGUAGES C)
option(WITH_CUDA "Also build saxpy for a GPU" OFF)

find_package(Depragma REQUIRED)

add_library(rod STATIC ../heat/rod.c)
add_executable(heat ../heat/main.c)
target_link_libraries(heat PRIVATE rod)
depragma_translate(rod heat OPENMP)

if(WITH_CUDA)
  add_executable(saxpy ../openacc/saxpy.c)
  depragma_translate(saxpy OPENACC CUDA)
endif()
