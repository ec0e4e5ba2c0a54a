/* launch.cuh - What a launcher does on the host
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef DP_CUDA_LAUNCH_CUH
#define DP_CUDA_LAUNCH_CUH

#define DP_OMP_OUT_OF_LINE
#include "../../omp.h"
#include "../rt/cuda.h"
#include "reduce.cuh"
#include "tiles.cuh"
#include <initializer_list>

/* Its symbol has a hash of all that it runs, so any copy of it will do. */
#define DP_LAUNCHER extern "C" __attribute__((weak, visibility("hidden")))

/* The tests of `rt/overlap.h`, for a kernel. */
#undef DP_ELEMENTS
#undef DP_APART
#undef DP_READS
#undef DP_WRITES
#undef DP_ALL_APART
#define DP_ELEMENTS(base, first, last)                                         \
  dp::address((base) + (first)), dp::address((base) + (last) + 1)
#define DP_APART(a, a_first, a_last, b, b_first, b_last)                       \
  dp::apart(DP_ELEMENTS(a, a_first, a_last), DP_ELEMENTS(b, b_first, b_last))
#define DP_READS(array, ...) {DP_ELEMENTS(__VA_ARGS__), array, false}
#define DP_WRITES(array, ...) {DP_ELEMENTS(__VA_ARGS__), array, true}
#define DP_ALL_APART(...) dp::all_apart({__VA_ARGS__})

namespace dp {

DP_ON_GPU bool apart(void *a, void *a_end, void *b, void *b_end) {
  auto gap = [](void *from, void *to) { return size_t(to) - size_t(from); };
  return gap(a, b) >= gap(a, a_end) && gap(b, a) >= gap(b, b_end);
}

struct accessed_bytes {
  void *begin, *end;
  int array;
  bool is_written;
};

template <size_t Count>
DP_ON_GPU bool all_apart(const accessed_bytes (&all)[Count]) {
  for (const accessed_bytes &a : all)
    for (const accessed_bytes &b : all)
      if (a.is_written && a.array != b.array &&
          !apart(a.begin, a.end, b.begin, b.end))
        return false;
  return true;
}

/* A scalar whose value is taken when the work's turn comes. */
template <class Type> struct pending {
  dp_address place;
};

template <class Type> static __global__ void store_value(Type *to, Type value) {
  *to = value;
}

/* A launcher's parameter for an object that the kernels get by its address. */
template <class Type, dp_cuda_use Use> struct object {
  std::remove_extent_t<Type> *place;
  operator std::remove_extent_t<Type> *() const { return place; }
};
template <class Type> using mapped = object<Type, DP_CUDA_MAPPED>;
template <class Type> using result = object<Type, DP_CUDA_RESULT>;

struct shape {
  dim3 grid, block;
  size_t blocks() const { return size_t(grid.x) * grid.y * grid.z; }
};

/* For a loop whose length only the GPU can tell. */
constexpr unsigned long long many = 1ull << 40;

/* The most blocks for each multiprocessor. Beyond that, threads take several
 * iterations each. */
enum load : unsigned {
  least_load = 1,
  reduction_load = 8,
  half_load = 16,
  full_load = 32
};

class stream {
public:
  explicit stream(dp_cuda_stream *state) : state(state) {}
  cudaStream_t handle() const {
    return static_cast<cudaStream_t>(state->dp_handle);
  }

  /* For `<<<...>>>`, which leaves its status as CUDA's last error. An error
   * that is there already is not the launch's. */
  operator cudaStream_t() {
    if (!is_unchecked)
      cudaGetLastError();
    is_unchecked = true;
    return handle();
  }
  /* Checks those launches. */
  void launched() {
    if (is_unchecked)
      dp_cuda_launched(state);
    is_unchecked = false;
  }

  /* For clauses that the launcher evaluates. */
  void ask_blocks(long long count) { state->dp_blocks[0] = count; }
  void ask_teams() {
    ask_blocks(omp_get_max_teams());
    if (int most = omp_get_teams_thread_limit())
      limit_threads(most);
  }
  void ask_threads(long long count) { state->dp_threads = count; }
  /* Makes room for teams of these sizes. One that is not positive stands for a
   * team that asks for no size, and would get `usual`. */
  void ask_room(std::initializer_list<long long> sizes, long long usual) {
    long long most = 1;
    for (long long size : sizes)
      most = max(most, size > 0 ? size : unasked(usual));
    state->dp_threads = most;
  }
  void limit_threads(long long count) { state->dp_thread_limit = count; }

  /* The size of a block. A large block may not have the registers. */
  template <class Kernel> unsigned threads(Kernel *kernel, long long usual) {
    long long wanted =
        state->dp_threads > 0 ? state->dp_threads : unasked(usual);
    if (state->dp_thread_limit > 0)
      wanted = bounded(wanted, unsigned(state->dp_thread_limit));
    cudaFuncAttributes facts;
    if (wanted > safe_block_size)
      wanted = cudaFuncGetAttributes(&facts, kernel) == cudaSuccess
                   ? bounded(wanted, facts.maxThreadsPerBlock)
                   : safe_block_size;
    return unsigned(wanted);
  }

  /* For a block that sums a row. With enough rows to fill the GPU that way, a
   * single warp does it with less waiting. */
  long long for_rows(unsigned long long rows, long long usual) const {
    return rows != many && rows >= limit(full_load) ? warp_size : usual;
  }

  /* Blocks for `trips` iterations, each of which takes an `Owner`. */
  template <class Owner>
  shape spread(unsigned threads, load most, unsigned long long trips) const {
    const dp_index *asked = state->dp_blocks;
    if (asked[0] > 0 || asked[1] > 1 || asked[2] > 1)
      return {{bounded(asked[0], ~0u / 2 / threads),
               bounded(asked[1], max_grid_yz), bounded(asked[2], max_grid_yz)},
              threads};
    unsigned each = std::is_same_v<Owner, block>  ? 1
                    : std::is_same_v<Owner, warp> ? threads / warp_size
                                                  : threads;
    return {bounded(parts(trips, each), limit(most)), threads};
  }

  /* A nest of loops along the grid's axes, the innermost first. */
  shape tiled(load most, unsigned long long x, unsigned long long y,
              unsigned long long z = 1) const {
    shape result;
    result.block.x = fitting(x, y >= 8 || z >= 8 ? warp_size : safe_block_size);
    result.block.y = fitting(y, safe_block_size / result.block.x);
    result.block.z =
        fitting(z, bounded(safe_block_size / result.block.x / result.block.y,
                           max_block_z));
    result.grid = grid_for(most, {x, y, z}, result.block);
    return result;
  }

  /* The same for `march`, which needs its threads to take many iterations of
   * the outermost loop. */
  shape marched(load most, unsigned long long x, unsigned long long y,
                unsigned long long z = 1) const {
    dim3 block = tiled(most, x, y, z).block;
    return {grid_for(load((most + 1) / 2), {x, y, z}, block, {0, 1, 2}), block};
  }

  /* The same for a nest that has a version with `Tiling`. */
  template <class Tiling>
  shape staged(load most, unsigned long long x, unsigned long long y,
               unsigned long long z = 1) const {
    constexpr tiling size = Tiling::value;
    if (x < size.shortest || y < size.shortest)
      return tiled(most, x, y, z);
    return {grid_for(most, {x, y, z}, {size.side, size.side}),
            {size.width, size.height}};
  }

  /* Cuts a launch down until its private arrays take a quarter of the heap. It
   * keeps the blocks that a clause asks for, and threads that are counted. */
  shape fitted(shape size, double thread_bytes, double block_bytes,
               bool counts_threads) const {
    size_t heap = 0;
    if (cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize) != cudaSuccess)
      return size;
    auto cut = [&](unsigned &extent, unsigned least) {
      auto bytes = [&] {
        double threads = 1. * size.block.x * size.block.y * size.block.z;
        return double(size.blocks()) * (threads * thread_bytes + block_bytes);
      };
      while (extent > least && 4 * bytes() > double(heap))
        extent = unsigned(parts(extent / 2, least)) * least;
    };
    if (state->dp_blocks[0] <= 0)
      cut(size.grid.z, 1), cut(size.grid.y, 1), cut(size.grid.x, 1);
    if (!counts_threads && thread_bytes > 0)
      cut(size.block.z, 1), cut(size.block.y, 1), cut(size.block.x, warp_size);
    return size;
  }

  void check(cudaError_t status) { dp_cuda_check(state, status); }

  /* As `kernel<<<grid, block, shared_bytes, *this>>>(arguments...)`, whose
   * status would take two more calls. */
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), const shape &size,
              size_t shared_bytes,
              const std::common_type_t<Parameters> &...arguments) {
    void *list[] = {address(__builtin_addressof(arguments))..., nullptr};
    check(cudaLaunchKernel(reinterpret_cast<const void *>(kernel), size.grid,
                           size.block, list, shared_bytes, handle()));
  }

  /* For `is_last_block`. */
  unsigned *arrivals() { return dp_cuda_arrivals(state); }

  template <class Type> Type read(pending<Type> from) {
    cell<Type> value;
    dp_cuda_read(state, value.bytes, from.place, sizeof(Type));
    return *value;
  }

  template <class Type> void store(std::common_type_t<Type> *to, Type value) {
    launch(store_value<Type>, {1, 1}, 0, to, value);
  }

  /* One for each block. Launches in a loop use the same memory in turn. */
  template <class Type> Type *partials(unsigned number, const shape &size) {
    slot &own = slots[number % slot_count];
    size_t bytes = size.blocks() * sizeof(Type);
    if (number >= slot_count || own.bytes < bytes) {
      slot fresh = {dp_cuda_scratch(state, bytes), bytes};
      if (number >= slot_count)
        return static_cast<Type *>(fresh.memory);
      own = fresh;
    }
    return static_cast<Type *>(own.memory);
  }

  template <class Type>
  dp::total<Type> total(unsigned number, const volatile void *original,
                        const shape &size) {
    return {original, partials<Type>(number, size), arrivals()};
  }

  /* For the companions of ABI 1. */
  template <class Operator, class Type>
  void combine(void *original, const Type *partials, const shape &size) {
    combine_partials<Operator><<<1, warp_size, 0, *this>>>(
        static_cast<Type *>(original), partials, unsigned(size.blocks()));
    launched();
  }

private:
  /* Blocks that each take `tile` iterations. The loops of known length are
   * served first, in `order`, and the others share what is left. By default the
   * innermost comes last, so that a thread's set-up for a row serves it long.
   */
  dim3 grid_for(load most, const unsigned long long (&trips)[3], dim3 tile,
                const int (&order)[3] = {2, 1, 0}) const {
    unsigned each[] = {tile.x, tile.y, tile.z}, blocks[3];
    unsigned left = limit(most), unknown = 0;
    for (int way : order)
      if (trips[way] == many)
        unknown++;
      else
        left /= blocks[way] = bounded(parts(trips[way], each[way]), left);
    for (int way = 0; way < 3; way++)
      if (trips[way] == many)
        left /= blocks[way] = root(left, unknown--);
    return {blocks[0], blocks[1], blocks[2]};
  }
  /* The whole part of a root of degree 1, 2 or 3. `pow` would make each program
   * need libm. */
  static unsigned root(unsigned whole, unsigned degree) {
    unsigned found = degree == 1 ? whole : 1;
    for (unsigned next = 2;
         degree > 1 && next * next * (degree == 3 ? next : 1) <= whole; next++)
      found = next;
    return found;
  }
  /* Programs that give a `thread_limit` count on having that many threads. */
  long long unasked(long long usual) const {
    return state->dp_thread_limit > 0 ? state->dp_thread_limit : usual;
  }
  unsigned limit(load most) const { return state->dp_multiprocessors * most; }
  static unsigned long long parts(unsigned long long whole, unsigned each) {
    return whole / each + (whole % each != 0);
  }
  static unsigned bounded(unsigned long long count, unsigned most) {
    return count > most ? most : count > 0 ? unsigned(count) : 1;
  }
  /* The least power of two that covers `trips`, up to `most`. */
  static unsigned fitting(unsigned long long trips, unsigned most) {
    unsigned size = 1;
    while (size < trips && size < most)
      size *= 2;
    return size;
  }

  struct slot {
    void *memory;
    size_t bytes;
  };
  static constexpr unsigned slot_count = 16;

  dp_cuda_stream *state;
  slot slots[slot_count] = {};
  bool is_unchecked = false;
};

/* A pointer inside an object, at `offset`. The next `inner` links are in what
 * it leads to. With DP_CUDA_LENT and no `bytes`, that is one pointer. */
struct link {
  size_t offset;
  dp_cuda_use use;
  size_t bytes;
  size_t inner = 0;
};

/* Takes the variables that the translated file has listed, by position. */
class call {
public:
  explicit call(dp_cuda_call *state) : state(state) {}

  /* Its value, with each pointer in it changed for the GPU. */
  template <class Type>
  Type value(int position, std::initializer_list<link> links = {}) {
    cell<Type> result;
    memcpy(result.bytes, host(position, sizeof(Type)), sizeof(Type));
    follow(result.bytes, result.bytes, links.begin(), links.size());
    return *result;
  }

  template <class Type> Type *pointer(int position) {
    return value<Type *>(position, {{0, DP_CUDA_POINTER, 0}});
  }

  /* A copy on the GPU of such a pointer, which lasts for the call. */
  template <class Pointer> Pointer *shared_pointer(int position) {
    const link to_copy = {0, DP_CUDA_LENT, 0};
    return reinterpret_cast<Pointer *>(
        lead(host(position, sizeof(Pointer)), &to_copy));
  }

  /* The GPU's address of the variable. The pointers in it are only checked. */
  template <class Type>
  Type *object(int position, dp_cuda_use use,
               std::initializer_list<link> links = {}) {
    const unsigned char *place = host(position, sizeof(Type));
    follow(place, nullptr, links.begin(), links.size());
    return locate<Type>(use, place, sizeof(Type));
  }

  /* The same for an array of unknown length. */
  template <class Type> Type *elements(int position, dp_cuda_use use) {
    return locate<Type>(use, host(position, 0), 0);
  }

  /* The same for what a pointer points to. */
  template <class Type> Type *pointee(int position, dp_cuda_use use) {
    return locate<Type>(use, value<void *>(position), 0);
  }

  /* A variable that is on the GPU already. */
  template <class Type> Type *in_place(int position, size_t bytes) {
    return static_cast<Type *>(address(host(position, bytes)));
  }

  template <class Type> pending<Type> read(int position) {
    return {dp_address(object<Type>(position, DP_CUDA_READ))};
  }

  size_t number(int position) { return size_t(host(position, 0)); }

  /* For an instantiation that was not there when the file was translated. */
  static void has_no_kernel(const char *region) {
    static int warned;
    if (!__atomic_exchange_n(&warned, 1, __ATOMIC_RELAXED))
      fprintf(stderr,
              "depragma: warning: %s runs on the CPU, since it was not "
              "translated for this instantiation\n",
              region);
  }

  /* Calls `launcher` with a stream and the values, in the queue's turn. */
  template <class Launcher, class... Values>
  void enqueue(unsigned needs, Launcher launcher, Values... values) {
    submit(needs | DP_CUDA_CHECKS_STATUS,
           [=](stream &in) { launcher(in, values...); });
  }

  /* The same with the variables from position `first` on. Each is taken as the
   * type of its parameter says. */
  template <class... Parameters>
  void start(void (*launcher)(stream &, Parameters...), unsigned needs = 0,
             int first = 0) {
    next = first;
    /* The arguments in braces are evaluated in order. */
    started<Parameters...>{*this, needs, launcher,
                           take(static_cast<Parameters *>(nullptr))...};
  }

  /* The companions of ABI 1 call this themselves. */
  template <class Work> void submit(unsigned needs, Work work) {
    auto run = [](dp_cuda_stream *turn, void *data) {
      stream own(turn);
      (*static_cast<Work *>(data))(own);
      own.launched();
    };
    dp_cuda_submit(state, run, &work, sizeof work, needs);
  }

private:
  template <class... Parameters> struct started {
    started(call &of, unsigned needs, void (*launcher)(stream &, Parameters...),
            Parameters... values) {
      of.enqueue(needs, launcher, values...);
    }
  };

  template <class Type> Type take(Type *) { return value<Type>(next++); }
  template <class Type> Type *take(Type **) { return pointer<Type>(next++); }
  template <class Type> pending<Type> take(pending<Type> *) {
    return read<Type>(next++);
  }
  template <class Type, dp_cuda_use Use>
  dp::object<Type, Use> take(dp::object<Type, Use> *) {
    return {static_cast<std::remove_extent_t<Type> *>(
        address(object<Type>(next++, Use)))};
  }

  const unsigned char *host(int position, size_t bytes) {
    return reinterpret_cast<const unsigned char *>(
        dp_cuda_variable(state, position, bytes));
  }

  template <class Type>
  Type *locate(dp_cuda_use use, const void *place, size_t bytes) {
    return reinterpret_cast<Type *>(
        dp_cuda_address(state, use, dp_address(place), bytes));
  }

  /* Puts the GPU's pointers in `adapted`, unless that is null. */
  void follow(const unsigned char *object, unsigned char *adapted,
              const link *links, size_t count) {
    for (const link *to = links; to < links + count; to += 1 + to->inner) {
      dp_address target;
      memcpy(&target, object + to->offset, sizeof target);
      target = lead(reinterpret_cast<const unsigned char *>(target), to);
      if (adapted)
        memcpy(adapted + to->offset, &target, sizeof target);
    }
  }

  dp_address lead(const unsigned char *target, const link *to) {
    const link to_pointer[] = {{0, DP_CUDA_LENT, sizeof target, 1},
                               {0, DP_CUDA_POINTER, 0}};
    if (to->use == DP_CUDA_LENT && to->bytes == 0)
      to = to_pointer;
    unsigned char *copy = nullptr;
    if (to->use == DP_CUDA_LENT && to->inner > 0) {
      copy = lent + lent_bytes;
      lent_bytes += (to->bytes + 63) / 64 * 64;
      if (lent_bytes > sizeof lent)
        dp_fatal("a kernel's lambdas capture too much by reference");
      memcpy(copy, target, to->bytes);
    }
    follow(target, copy, to + 1, to->inner);
    return dp_cuda_address(state, to->use, dp_address(copy ? copy : target),
                           to->bytes);
  }

  dp_cuda_call *state;
  int next = 0;
  /* The runtime copies these when the work is submitted. */
  alignas(64) unsigned char lent[16384];
  size_t lent_bytes = 0;
};

} // namespace dp

#endif
