/* cuda.h - Running a region as CUDA kernels
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* The translated file hands a region's variables to its launcher, which is in
 * the companion .cu. The launcher takes their values or device addresses on the
 * caller's thread, and submits work that starts the kernels in their turn. */

#ifndef DP_RT_CUDA_H
#define DP_RT_CUDA_H

#include "gang.h"
#include "map.h"

DP_BEGIN_C

/*--- For the translated file ------------------------------------------------*/

typedef struct dp_host_variable {
  const char *dp_name;
  dp_address dp_place;
  dp_size dp_bytes;
} dp_host_variable;

/* DP_UNSIZED is for arrays whose length is unknown or varies, and DP_NUMBER for
 * a value that the launcher reads from dp_place itself. */
/* clang-format off */
#define DP_VARIABLE(x) {#x, DP_PLACE_OF(x), sizeof(__typeof__(x))}
#define DP_UNSIZED(x) {#x, DP_NUMBER_OF(x), 0}
#define DP_NUMBER(x) {#x, DP_CAST(dp_address, x), 0}
/* clang-format on */

/* One run of a launcher. */
typedef struct dp_cuda_call dp_cuda_call;
typedef void dp_launcher(dp_cuda_call *dp_call);

/* Goes between dp_map_begin and dp_map_end. Gives 0 if the region is still to
 * be run, by dp_run: its device is not a GPU, or the launcher submitted
 * nothing. A null launcher stands for an instantiation that has no kernel.
 * Call dp_on_device only after this has given 0: in mapped memory it makes a
 * copy for the CPU to work on. */
DP_API int dp_cuda_run(dp_offload *dp_on, dp_launcher *dp_start,
                       const dp_host_variable *dp_list, int dp_length,
                       dp_grid dp_size_of_launch);

/* The same for a parallel loop that names no device, of about `dp_trips`
 * iterations of `dp_each` operations. It runs to its end on the GPU or not at
 * all, and the present table plays no part. */
DP_API int dp_cuda_try_loop(const char *dp_where, dp_launcher *dp_start,
                            const dp_host_variable *dp_list, int dp_length,
                            double dp_trips, double dp_each);

/* The same for a worksharing loop. Every thread of the team calls it and gets
 * the same answer, which may take barriers. */
DP_API int dp_cuda_try_shared(const char *dp_where, dp_launcher *dp_start,
                              const dp_host_variable *dp_list, int dp_length,
                              double dp_trips, double dp_each,
                              int dp_each_may_differ);

/* Lets the initialisers of globals allocate managed memory. */
DP_API void dp_heap_open_early(void);
#define DP_MANAGE_GLOBALS(name)                                                \
  __attribute__((__constructor__(200))) static void name(void) {               \
    dp_heap_open_early();                                                      \
  }                                                                            \
  struct name##_end

/* The same for a launcher that takes its variables without dp_cuda_reach. */
DP_API int dp_cuda_try(const char *dp_where, dp_launcher *dp_start,
                       const dp_host_variable *dp_list, int dp_length);

/* The work, in iterations of the innermost loop, from which that is tried. */
#define DP_GPU_LOOP 100000

/* In place of `dp_trips` and `dp_each`: enough iterations to keep a GPU busy,
 * and enough operations to repay any launch and moving any data. */
#define DP_AT_ANY_COST(trips) (trips) + 4096, 1e15

#define DP_LENGTH_OF(first, bound, step)                                       \
  dp_length_of(DP_CAST(double, first), DP_CAST(double, bound),                 \
               DP_CAST(double, step))
DP_INLINE double dp_length_of(double dp_first, double dp_bound,
                              double dp_step) {
  return __builtin_fabs((dp_bound - dp_first) / dp_step);
}

/* Keeps a __device__ pointer at the device's copy of a declared global, or null
 * while there is none, for every kernel that starts later. `dp_slot` gives the
 * pointer's symbol. May be called before main, and with no GPU. */
DP_API void dp_cuda_bind(dp_address dp_host, const void *(*dp_slot)(void));

/* The same for memory that every companion knows by a name, such as a lock. It
 * starts with the value of the first to bind it, or as zeros. With no name, the
 * pointer holds the GPU's number. Gives 0. */
DP_API int dp_cuda_bind_named(const char *dp_name, dp_size dp_bytes,
                              const void *dp_first_value,
                              const void *(*dp_slot)(void));

/* A GPU counts only if `dp_load` gives 0 while it is the current one. */
DP_API void dp_cuda_add_companion(int (*dp_load)(void));

#ifdef __cplusplus
#define DP_C_FUNCTION extern "C" __attribute__((__visibility__("hidden")))
#else
#define DP_C_FUNCTION extern __attribute__((__visibility__("hidden")))
#endif

/* Takes a launcher's name, and the version of its kernels. That is a hash of
 * all that they mean, and is part of the symbol, so no other companion links.
 * The files of ABI 1 have it in the name. */
#define DP_DECLARE_LAUNCHER(...)                                               \
  DP_THIRD(__VA_ARGS__, DP_DECLARE_VERSION, DP_DECLARE_SYMBOL, 0)(__VA_ARGS__)
#define DP_DECLARE_SYMBOL(name) DP_C_FUNCTION void name(dp_cuda_call *)
#define DP_DECLARE_VERSION(name, version)                                      \
  DP_DECLARE_SYMBOL(name) __asm__(#name "_" #version)
#define DP_THIRD(...) DP_THIRD_OF(__VA_ARGS__)
#define DP_THIRD_OF(first, second, third, ...) third

/* A companion has the values that macros had when it was written. */
#define DP_SAME_IN_KERNELS(macro, value)                                       \
  DP_STATIC_ASSERT((macro) == (value),                                         \
                   #macro " has another value in the kernels: translate "      \
                          "this file again")

/* The same for what a name expands to, which is itself if it is no macro. */
#define DP_QUOTE_LIST(...) #__VA_ARGS__
#define DP_SPELT_IN_KERNELS(macro, text)                                       \
  DP_STATIC_ASSERT(__builtin_strcmp(DP_QUOTE_LIST(macro), text) == 0,          \
                   #macro " has another value in the kernels: translate "      \
                          "this file again")

#define DP_BIND_GLOBAL(slot, x)                                                \
  DP_C_FUNCTION const void *slot(void);                                        \
  __attribute__((__constructor__(101))) static void slot##_bind(void) {        \
    dp_cuda_bind(DP_PLACE_OF(x), slot);                                        \
  }                                                                            \
  struct slot##_end

/* The same for a variable that cannot be named here, by its symbol. */
#define DP_BIND_SYMBOL(slot, symbol)                                           \
  extern char slot##_variable[] __asm__(symbol);                               \
  DP_BIND_GLOBAL(slot, slot##_variable)

/*--- For launchers ----------------------------------------------------------*/

/* Stops the program unless the variable has that size, which is how a companion
 * that no longer matches its file shows. DP_UNSIZED and DP_NUMBER have size 0.
 */
DP_API dp_address dp_cuda_variable(dp_cuda_call *dp_call, int dp_position,
                                   dp_size dp_bytes);

/* A variable of a loop that names no device, or a pointer or an array inside
 * the object of an earlier path. */
typedef struct dp_cuda_path {
  unsigned dp_is;
  /* A variable's position or a global's address, or else an offset. */
  dp_address dp_place;
  /* The size and number of the objects there, or of those that the pointer
   * leads to. The number is 0 if the loop's code does not show it. */
  dp_size dp_bytes, dp_elements;
  /* How many of the next paths are inside each of those objects. */
  dp_size dp_inner;
} dp_cuda_path;

#define DP_OBJECT_PATH 0x0u
#define DP_VALUE_PATH 0x1u  /* The kernel gets the variable's value. */
#define DP_GLOBAL_PATH 0x2u /* The same, with its pointers as they are. */
#define DP_POINTER_PATH 0x4u
#define DP_ARRAY_PATH 0x8u
#define DP_WRITTEN_PATH 0x10u
/* Each thread has its own, and thread 0's takes the whole loop's result. */
#define DP_OWN_PATH 0x20u
#define DP_RESULT_PATH 0x40u /* As DP_CUDA_RESULT. */
#define DP_ATOMIC_PATH 0x80u /* The loop has atomic or volatile accesses. */

/* What such a loop's kernel shares among its threads, and hands to the host. */
typedef struct dp_cuda_loop_state {
  char *dp_log;
  unsigned dp_logged, dp_lock, dp_has_winner;
  dp_index dp_winner;
} dp_cuda_loop_state;

typedef struct dp_cuda_loop_needs {
  dp_cuda_loop_state **dp_state; /* Set to the address on the GPU. */
  dp_size dp_log_bytes;          /* The most that one iteration logs. */
} dp_cuda_loop_needs;

/* Starts the log's record of a call. */
typedef struct dp_cuda_record {
  unsigned dp_bytes, dp_call, dp_thread;
} dp_cuda_record;

#define DP_CUDA_TO_STDOUT 0x0u
#define DP_CUDA_TO_STDERR 0x1u
#define DP_CUDA_BEFORE_EXIT 0x2u
#define DP_CUDA_EXIT 0x4u
#define DP_CUDA_LONGEST_CONVERSION 16

/* The first call of such a loop's launcher. Gives 0 if the loop must run on the
 * CPU, or is better there. `dp_needs` is null for a kernel with no state. */
DP_API int dp_cuda_reach(dp_cuda_call *dp_call, const dp_cuda_path *dp_paths,
                         dp_size dp_length, const dp_cuda_loop_needs *dp_needs);

/* What an address is to a kernel. */
typedef enum dp_cuda_use {
  /* The value of a pointer. If it leads to nothing that the GPU can reach, it
   * stays as it is in mapped memory; in managed memory the call is declined. */
  DP_CUDA_POINTER,
  /* A variable that the directive maps, or finds present. */
  DP_CUDA_MAPPED,
  /* A DP_FIRSTPRIVATE map: a copy, on the GPU, of its value at this moment. */
  DP_CUDA_SNAPSHOT,
  /* A mapped variable that no kernel writes. The result is only for
   * dp_cuda_read, so a DP_READ_ONLY one need never go to the GPU. */
  DP_CUDA_READ,
  /* An object that no map names. Unless it is present or managed, it is copied
   * to the GPU for this call, and for DP_CUDA_BORROWED back again, which makes
   * a queued call wait for its work. */
  DP_CUDA_LENT,
  DP_CUDA_BORROWED,
  /* DP_CUDA_MAPPED for a variable whose address the kernel may keep or compare.
   * Where all memory must be shared, no copy can stand in for it. */
  DP_CUDA_EXPOSED,
  /* A pointer in a struct, which the kernel may never follow. Unless it leads
   * to present data, it stays as it is. */
  DP_CUDA_HELD,
  /* DP_CUDA_LENT and DP_CUDA_BORROWED for a struct with such pointers. */
  DP_CUDA_LENT_HOLDER,
  DP_CUDA_BORROWED_HOLDER,
  /* A variable that kernels only reduce into, each with one read and one write.
   * Unless it is present, it has its new value when the launcher has ended. */
  DP_CUDA_RESULT
} dp_cuda_use;

/* `dp_bytes` is the object's size, or 0 for a pointer. */
DP_API dp_address dp_cuda_address(dp_cuda_call *dp_call, dp_cuda_use dp_use,
                                  dp_address dp_host, dp_size dp_bytes);

/* Where submitted work runs. */
typedef struct dp_cuda_stream {
  void *dp_handle; /* A cudaStream_t. */
  int dp_multiprocessors;
  /* What the clauses and control variables ask for, or 0. */
  dp_index dp_blocks[3], dp_thread_limit, dp_threads;
} dp_cuda_stream;

/* What submitted work needs of the device. */
#define DP_CUDA_HEAP 0x1u    /* Its kernels call malloc. */
#define DP_CUDA_STACK 0x2u   /* They may recurse. */
#define DP_CUDA_OUTPUT 0x4u  /* They may print. */
#define DP_CUDA_IMPORTS 0x8u /* They call routines in other files. */
/* It uses dp_cuda_check and not dp_cuda_launched, so CUDA's last error may stay
 * as the program left it. */
#define DP_CUDA_CHECKS_STATUS 0x10u
/* Only for dp_cuda_need: a routine that other files may call recurses, or calls
 * into another file. Two files with the latter may call each other. */
#define DP_CUDA_RECURSIVE_EXPORT 0x20u
#define DP_CUDA_IMPORTING_EXPORT 0x40u

/* Tells of needs before main, since CUDA lets the heap grow only until a kernel
 * has used it. */
DP_API int dp_cuda_need(unsigned dp_needs);

/* Calls the work with a copy of the data, which is aligned to 64, in the turn
 * of the directive's queue. A synchronous directive then waits for the stream.
 * Does nothing if the call has been declined. A launcher may submit several
 * times. */
DP_API void dp_cuda_submit(dp_cuda_call *dp_call,
                           void (*dp_work)(dp_cuda_stream *, void *),
                           const void *dp_arg, dp_size dp_bytes,
                           unsigned dp_needs);

/* These are for that work. A failure stops the program, and names the
 * directive. */
DP_API void dp_cuda_read(dp_cuda_stream *dp_in, void *dp_to, dp_address dp_from,
                         dp_size dp_bytes);
/* Device memory, aligned to 16, that lasts until the work has ended. */
DP_API void *dp_cuda_scratch(dp_cuda_stream *dp_in, dp_size dp_bytes);
/* A word of device memory that is 0, and that each kernel must leave as 0. */
DP_API unsigned *dp_cuda_arrivals(dp_cuda_stream *dp_in);
/* Takes the cudaError_t of a launch, or of a copy that goes before one. */
DP_API void dp_cuda_check(dp_cuda_stream *dp_in, int dp_status);
/* Goes after each launch that gives no status. */
DP_API void dp_cuda_launched(dp_cuda_stream *dp_in);

DP_END_C

#ifdef __cplusplus
extern "C++" {
namespace depragma {
/* The iterations of a range-based loop, or 0 if that takes more to tell. */
template <class Range>
auto length_of(const Range &dp_all) -> decltype(1. * dp_all.size()) {
  return 1. * dp_all.size();
}
template <class... Others> double length_of(const Others &...) { return 0; }

/* How far apart two numbers or two iterators are. The last argument is 0. */
template <class To, class From>
auto gap(To dp_to, From dp_from, int) -> decltype(1. * dp_to - 1. * dp_from) {
  return 1. * dp_to - 1. * dp_from;
}
template <class To, class From> double gap(To dp_to, From dp_from, long) {
  return static_cast<double>(dp_to - dp_from);
}
} // namespace depragma
}
#endif

#endif
