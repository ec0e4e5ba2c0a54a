/* program.cuh - What the companions of one program have in common
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* Each companion is a module of its own, so a __device__ variable cannot be
 * shared by name. The runtime allocates such data, and sets a pointer to it in
 * each companion before a launch. */

#ifndef DP_CUDA_PROGRAM_CUH
#define DP_CUDA_PROGRAM_CUH

#include "atomic.cuh"
#include "launch.cuh"
#include "library.cuh"

#define DP_SYMBOL_OF(variable) []() -> const void * { return &variable; }

/* Declares a pointer to the program's one lock of that name. */
#define DP_PROGRAM_LOCK(name)                                                  \
  static __device__ unsigned *name;                                            \
  static const int name##_is_bound =                                           \
      dp_cuda_bind_named(#name, sizeof(unsigned), nullptr, DP_SYMBOL_OF(name))

/* Begins the definition of what DP_DECLARE_LAUNCHER has declared. Its body
 * takes the region's variables from `dp_call`. */
#define DP_ENTRY_POINT(name, version)                                          \
  static void name##_entry(dp::call &, dp_cuda_call *);                        \
  DP_LAUNCHER void name##_##version(dp_cuda_call *);                           \
  void name##_##version(dp_cuda_call *dp_state) {                              \
    dp::call dp_call(dp_state);                                                \
    name##_entry(dp_call, dp_state);                                           \
  }                                                                            \
  static const int name##_has_joined = dp::join_program<0>();                  \
  static void name##_entry(dp::call &dp_call,                                  \
                           [[maybe_unused]] dp_cuda_call *dp_state)

/* All of that for a launcher whose parameters are those variables. */
#define DP_EXPORT_LAUNCHER(name, version)                                      \
  DP_ENTRY_POINT(name, version) { dp_call.start(name); }                       \
  static_assert(true)

/* Defines the function by which DP_BIND_GLOBAL finds a __device__ pointer. */
#define DP_EXPORT_SLOT(symbol, pointer)                                        \
  DP_LAUNCHER const void *symbol();                                            \
  const void *symbol() { return &pointer; }                                    \
  static_assert(true)

namespace dp {

enum : unsigned {
  /* A routine that other files may call uses the kernels' heap. */
  offers_heap_user = 1,
  locks_addresses = 2,
  asks_device_number = 4,
  /* Such a routine may recurse, or calls into another file. */
  offers_recursion = 8,
  offers_importer = 16
};

[[maybe_unused]] static bool has_joined;

/* Tells the runtime of this companion. It runs before main, so it may not call
 * CUDA. */
template <unsigned Traits> static int join_program() {
  /* Asking for a symbol makes the driver compile and load its module. */
  if (!has_joined)
    dp_cuda_add_companion([] {
      void *unused;
      return int(cudaGetSymbolAddress(&unused, device_number));
    });
  has_joined = true;
  if constexpr (Traits & offers_heap_user)
    dp_cuda_need(DP_CUDA_HEAP);
  if constexpr (Traits & offers_recursion)
    dp_cuda_need(DP_CUDA_RECURSIVE_EXPORT);
  if constexpr (Traits & offers_importer)
    dp_cuda_need(DP_CUDA_IMPORTING_EXPORT);
  if constexpr (Traits & locks_addresses)
    dp_cuda_bind_named("dp_address_locks", sizeof own_address_locks, nullptr,
                       DP_SYMBOL_OF(address_locks));
  if constexpr (Traits & asks_device_number)
    dp_cuda_bind_named(nullptr, 0, nullptr, DP_SYMBOL_OF(device_number));
  return 0;
}

} // namespace dp

#endif
