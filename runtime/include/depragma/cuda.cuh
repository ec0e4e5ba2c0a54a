/* cuda.cuh - Everything that a companion .cu uses
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* A gang or team is a block, a worker is a warp, and a vector lane or OpenMP
 * thread is a thread. Needs C++17. */

#ifndef DP_CUDA_CUH
#define DP_CUDA_CUH

#include "cuda/arrays.cuh"
#include "cuda/atomic.cuh"
#include "cuda/complex.cuh"
#include "cuda/groups.cuh"
#include "cuda/half.cuh"
#include "cuda/host_values.cuh"
#include "cuda/launch.cuh"
#include "cuda/library.cuh"
#include "cuda/loops.cuh"
#include "cuda/math.cuh"
#include "cuda/numbers.cuh"
#include "cuda/plain.cuh"
#include "cuda/program.cuh"
#include "cuda/reduce.cuh"
#include "cuda/strings.cuh"
#include "cuda/tallies.cuh"
#include "cuda/tiles.cuh"

/* A companion has only the parts of the user's code that its kernels reach, and
 * the file that it came from has had its warnings. */
#pragma nv_diag_suppress 20, 63, 68, 69, 111, 128, 174, 177, 179, 186, 549, 550
#pragma nv_diag_suppress 940, 2464
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
/* nvcc hands the host's compiler casts and stubs of its own making. */
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuseless-cast"
/* No other file has a companion's classes. */
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

#endif
