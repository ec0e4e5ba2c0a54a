/* host_values.cuh - The host's constants and addresses in kernels
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_CUDA_HOST_VALUES_CUH
#define DP_CUDA_HOST_VALUES_CUH

#include "launch.cuh"

/* Tells the linker's plug-in of code that the companion has a copy of. The code
 * is in the source if both paths are empty. Otherwise it is in the header at
 * `beside`, from the source's folder, or else at `elsewhere`. */
#define DP_COPY_OF(...) DP_NUMBERED_COPY(__COUNTER__, __VA_ARGS__)
#define DP_NUMBERED_COPY(...) DP_NOTE_COPY(__VA_ARGS__)
#define DP_NOTE_COPY(number, what, beside, elsewhere, length, hash)            \
  __attribute__((used)) static const char dp_copy_##number[] =                 \
      "depragma's copy\n" __BASE_FILE__ "\n" what "\n" beside "\n" elsewhere   \
      "\n" #length " " #hash

namespace dp {

/* Copies a value that `rt/host_values.h` offers, before a launch. */
template <class Type> void send(stream &in, Type &symbol, const void *value) {
  in.check(cudaMemcpyToSymbolAsync(symbol, value, sizeof symbol, 0,
                                   cudaMemcpyHostToDevice, in.handle()));
}

/* Whether a pointer to a function is null, or one of some `addresses`. */
inline bool is_among(const void *pointer, const void *addresses,
                     std::initializer_list<int> known) {
  for (int index : known)
    if (pointer == static_cast<void *const *>(addresses)[index])
      return true;
  return !pointer;
}

[[noreturn]] DP_ON_GPU void unknown_function() {
  printf("depragma: error: a kernel calls through a pointer, and its file has "
         "no such function\n");
  __trap();
  __builtin_unreachable();
}

template <class Object> DP_ON_GPU const volatile void *address_of(Object &&it) {
  return __builtin_addressof(it);
}

DP_ON_GPU const void *&table_of(const volatile void *object) {
  return *static_cast<const void **>(address(object));
}

/* The last base of a class with virtual functions. It points a new object at
 * the class's table, after the other bases are made and before the members. */
template <class Class, auto &Addresses, int Index> struct stamp {
  DP_ON_GPU stamp() { apply(); }
  DP_ON_GPU stamp(const stamp &) { apply(); }
  stamp &operator=(const stamp &) = default;
  DP_ON_GPU void apply() {
    table_of(static_cast<Class *>(this)) = Addresses[Index];
  }
};

} // namespace dp

#endif
