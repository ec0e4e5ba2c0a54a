//===- heap.cpp - The managed heap, from C++ ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "launchers.h"

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <thread>
#include <vector>

static int own_calls;

#ifdef OWN_OPERATORS
void *operator new(std::size_t bytes) {
  own_calls++;
  if (void *memory = std::malloc(bytes))
    return memory;
  throw std::bad_alloc();
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }
#endif

/// It is filled during `main`, and destroyed after it.
static std::vector<std::vector<int>> rows;

struct alignas(512) Wide {
  int value = 0;
};

int main(int count, char **) {
  rows.assign(3, std::vector<int>(1000, 1));
  CHECK(try_add(rows[2].data(), 1000, 1) && rows[2][999] == 2);
  std::unique_ptr<int[]> array(new int[1 << 18]());
  CHECK(try_add(array.get(), 1, 1) && array[0] == 1);
  std::unique_ptr<int> one(new (std::nothrow) int(4));
  CHECK(try_add(one.get(), 1, 1) && *one == 5);
#ifdef OWN_OPERATORS
  CHECK(own_calls >= 7);
#else
  auto wide = std::make_unique<Wide>();
  CHECK(reinterpret_cast<std::uintptr_t>(wide.get()) % 512 == 0);
  CHECK(try_add(&wide->value, 1, 1) && own_calls == 0);
#endif
  // A GPU without concurrent access is no longer safe for a plain loop.
  std::thread([] {}).join();
  CHECK(try_add(one.get(), 1, 1) == (count == 1));
  try {
    volatile std::size_t huge = PTRDIFF_MAX / 1024;
    rows[0].reserve(huge);
  } catch (const std::bad_alloc &) {
    return 0;
  }
  return 1;
}
