# All of Eigen's directives are in its headers. CXX=depragma-c++ cmake -B build
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.16)
project(product LANGUAGES CXX)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED)
add_executable(product product.cpp)
target_link_libraries(product PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
