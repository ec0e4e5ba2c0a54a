/* library.cuh - Library functions that CUDA lacks
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_CUDA_LIBRARY_CUH
#define DP_CUDA_LIBRARY_CUH

#include "../../openacc.h"
#include "groups.cuh"
#include <cassert>
#include <new>

namespace dp {

/* OpenMP's routines, without their prefix. */
DP_ON_GPU int get_num_threads() { return max(team::announced(), 1u); }
DP_ON_GPU int in_parallel() { return team::announced() > 1; }
DP_ON_GPU int get_thread_num() { return in_parallel() ? threadIdx.x : 0; }
DP_ON_GPU int get_level() { return team::announced() > 0; }
DP_ON_GPU int get_active_level() { return in_parallel(); }
DP_ON_GPU int get_max_threads() { return blockDim.x; }
DP_ON_GPU int get_thread_limit() { return blockDim.x; }
DP_ON_GPU int get_team_num() { return blockIdx.x; }
DP_ON_GPU int get_num_teams() { return gridDim.x; }
DP_ON_GPU int is_initial_device() { return 0; }
DP_ON_GPU int get_device_num() { return 0; }

DP_ON_GPU int on_device(int type) {
  return type == acc_device_not_host || type == acc_device_nvidia;
}

/* Differs between the threads of a kernel, and is never 0. */
DP_ON_GPU size_t pthread_self() {
  return size_t(block::number()) * block::size() + block::rank() + 1;
}

DP_ON_GPU void *memmove(void *to, const void *from, size_t bytes) {
  auto *target = static_cast<char *>(to);
  auto *source = static_cast<const char *>(from);
  for (size_t done = 0; done < bytes; done++) {
    size_t k = target < source ? done : bytes - 1 - done;
    target[k] = source[k];
  }
  return to;
}

DP_ON_GPU int memcmp(const void *left, const void *right, size_t bytes) {
  auto *a = static_cast<const unsigned char *>(left);
  auto *b = static_cast<const unsigned char *>(right);
  for (size_t k = 0; k < bytes; k++)
    if (a[k] != b[k])
      return a[k] - b[k];
  return 0;
}

DP_ON_GPU size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

DP_ON_GPU int strcmp(const char *left, const char *right) {
  return memcmp(left, right, min(strlen(left), strlen(right)) + 1);
}

DP_ON_GPU int puts(const char *text) { return printf("%s\n", text); }

/* The compilers' __builtin_ functions. */
template <class Word> DP_ON_GPU int popcount(Word word) {
  return sizeof(Word) == 4 ? __popc(word) : __popcll(word);
}
template <class Word> DP_ON_GPU int clz(Word word) {
  return sizeof(Word) == 4 ? __clz(word) : __clzll(word);
}
template <class Word> DP_ON_GPU int ffs(Word word) {
  return sizeof(Word) == 4 ? __ffs(word) : __ffsll(word);
}
template <class Word> DP_ON_GPU int ctz(Word word) { return ffs(word) - 1; }
template <class Real> DP_ON_GPU int isinf_sign(Real value) {
  return !isinf(value) ? 0 : value < 0 ? -1 : 1;
}

} // namespace dp

#endif
