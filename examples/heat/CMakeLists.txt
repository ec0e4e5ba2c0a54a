# An ordinary project. Build it with: CC=depragma-cc cmake -B build
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.16)
project(heat LANGUAGES C)

find_package(OpenMP REQUIRED)
add_executable(heat main.c rod.c)
target_link_libraries(heat PRIVATE OpenMP::OpenMP_C)
