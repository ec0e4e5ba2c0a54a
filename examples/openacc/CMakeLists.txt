# An ordinary project. Build it with: CC=depragma-cc cmake -B build
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.16)
project(saxpy LANGUAGES C)

find_package(OpenACC REQUIRED)
add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE OpenACC::OpenACC_C)
