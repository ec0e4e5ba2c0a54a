//===- kernels.h - Four kernels, each in three versions -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef KERNELS_H
#define KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

/// `n` is the length of a vector or the side of a matrix. The arrays are
/// present; the twins are given their device addresses. Only `dot` gives a
/// result, and each has finished when it returns.
typedef double kernel(int n, double a, const double *x, const double *y,
                      double *z);

kernel saxpy_acc, dot_acc, stencil_acc, product_acc;
kernel saxpy_omp, dot_omp, stencil_omp, product_omp;
kernel saxpy_twin, dot_twin, stencil_twin, product_twin;

#ifdef __cplusplus
}
#endif

#endif
