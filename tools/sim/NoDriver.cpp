//===- NoDriver.cpp - A libcuda that refuses to load ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A statically linked CUDA runtime passes the simulator by and opens the
// driver. It finds this instead, so that it cannot go on unnoticed.
//
//===----------------------------------------------------------------------===//

#include "Report.h"

namespace depragma::sim {

[[gnu::constructor]] static void refuse() {
  stopAt({}, "the program loads the CUDA driver, which is not simulated; link "
             "it with 'nvcc -cudart shared' from CUDA 13, and use neither the "
             "driver API nor libraries such as cuBLAS");
}

} // namespace depragma::sim
