// What the simulator's test programs share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_SIM_CASES_H
#define DEPRAGMA_TEST_SIM_CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(Condition)                                                     \
  ((Condition) ? (void)0                                                       \
               : (printf("line %d: %s\n", __LINE__, #Condition), exit(3)))
#define OK(Call) REQUIRE((Call) == cudaSuccess)

/// Starts the part of `main` that its first argument names.
#define CASE(Name) if (strcmp(Argv[1], Name) == 0)

template <typename T> T *managed(size_t Count) {
  T *Pointer = nullptr;
  OK(cudaMallocManaged(&Pointer, Count * sizeof(T)));
  memset(Pointer, 0, Count * sizeof(T));
  return Pointer;
}

template <typename T> T *device(size_t Count) {
  T *Pointer = nullptr;
  OK(cudaMalloc(&Pointer, Count * sizeof(T)));
  OK(cudaMemset(Pointer, 0, Count * sizeof(T)));
  return Pointer;
}

#endif
