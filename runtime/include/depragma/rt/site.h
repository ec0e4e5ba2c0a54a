/* site.h - What stands in the place of a device directive
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/*   #pragma acc parallel loop copyin(a[0 : n]) reduction(+ : sum)
 *   -->
 *   dp_offload dp_on = dp_acc_device(DP_HERE, 1, DP_SYNC);
 *   DP_MAP(&dp_on, DP_SECTION(DP_TO, a, 0, n), DP_OBJECT(DP_REDUCTION, sum));
 *   DP_LAUNCH(&dp_on, f_parallel_1_cuda, f_parallel_1, dp_gangs(DP_ALL_CORES),
 *       n, a, DP_SHARED(sum)); */

#ifndef DP_RT_SITE_H
#define DP_RT_SITE_H

#include "cuda.h"

/* Gives `f(on, number, x)` for each of 1 to 24 arguments, with `gap()` between.
 * The numbers count down. */
/* clang-format off */
#define DP_EACH(f, gap, on, ...)                                               \
  DP_EACH_OF(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12,  \
             11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, gap, on, __VA_ARGS__)
#define DP_EACH_OF(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, \
                   u, v, w, x, count, ...) DP_EACH_##count
#define DP_EACH_1(f, gap, on, x) f(on, 1, x)
#define DP_EACH_2(f, gap, on, x, ...) f(on, 2, x) gap() DP_EACH_1(f, gap, on, __VA_ARGS__)
#define DP_EACH_3(f, gap, on, x, ...) f(on, 3, x) gap() DP_EACH_2(f, gap, on, __VA_ARGS__)
#define DP_EACH_4(f, gap, on, x, ...) f(on, 4, x) gap() DP_EACH_3(f, gap, on, __VA_ARGS__)
#define DP_EACH_5(f, gap, on, x, ...) f(on, 5, x) gap() DP_EACH_4(f, gap, on, __VA_ARGS__)
#define DP_EACH_6(f, gap, on, x, ...) f(on, 6, x) gap() DP_EACH_5(f, gap, on, __VA_ARGS__)
#define DP_EACH_7(f, gap, on, x, ...) f(on, 7, x) gap() DP_EACH_6(f, gap, on, __VA_ARGS__)
#define DP_EACH_8(f, gap, on, x, ...) f(on, 8, x) gap() DP_EACH_7(f, gap, on, __VA_ARGS__)
#define DP_EACH_9(f, gap, on, x, ...) f(on, 9, x) gap() DP_EACH_8(f, gap, on, __VA_ARGS__)
#define DP_EACH_10(f, gap, on, x, ...) f(on, 10, x) gap() DP_EACH_9(f, gap, on, __VA_ARGS__)
#define DP_EACH_11(f, gap, on, x, ...) f(on, 11, x) gap() DP_EACH_10(f, gap, on, __VA_ARGS__)
#define DP_EACH_12(f, gap, on, x, ...) f(on, 12, x) gap() DP_EACH_11(f, gap, on, __VA_ARGS__)
#define DP_EACH_13(f, gap, on, x, ...) f(on, 13, x) gap() DP_EACH_12(f, gap, on, __VA_ARGS__)
#define DP_EACH_14(f, gap, on, x, ...) f(on, 14, x) gap() DP_EACH_13(f, gap, on, __VA_ARGS__)
#define DP_EACH_15(f, gap, on, x, ...) f(on, 15, x) gap() DP_EACH_14(f, gap, on, __VA_ARGS__)
#define DP_EACH_16(f, gap, on, x, ...) f(on, 16, x) gap() DP_EACH_15(f, gap, on, __VA_ARGS__)
#define DP_EACH_17(f, gap, on, x, ...) f(on, 17, x) gap() DP_EACH_16(f, gap, on, __VA_ARGS__)
#define DP_EACH_18(f, gap, on, x, ...) f(on, 18, x) gap() DP_EACH_17(f, gap, on, __VA_ARGS__)
#define DP_EACH_19(f, gap, on, x, ...) f(on, 19, x) gap() DP_EACH_18(f, gap, on, __VA_ARGS__)
#define DP_EACH_20(f, gap, on, x, ...) f(on, 20, x) gap() DP_EACH_19(f, gap, on, __VA_ARGS__)
#define DP_EACH_21(f, gap, on, x, ...) f(on, 21, x) gap() DP_EACH_20(f, gap, on, __VA_ARGS__)
#define DP_EACH_22(f, gap, on, x, ...) f(on, 22, x) gap() DP_EACH_21(f, gap, on, __VA_ARGS__)
#define DP_EACH_23(f, gap, on, x, ...) f(on, 23, x) gap() DP_EACH_22(f, gap, on, __VA_ARGS__)
#define DP_EACH_24(f, gap, on, x, ...) f(on, 24, x) gap() DP_EACH_23(f, gap, on, __VA_ARGS__)
/* clang-format on */
#define DP_COMMA() ,
#define DP_SEMICOLON() ;

#define DP_LIST_LENGTH(list) DP_CAST(int, sizeof list / sizeof *list)

/*--- Data -------------------------------------------------------------------*/

/* Each calls a function of map.h with a list of maps. */
#define DP_WITH_MAPS(function, on, ...)                                        \
  do {                                                                         \
    const dp_map dp_list[] = {__VA_ARGS__};                                    \
    function(on, dp_list, DP_LIST_LENGTH(dp_list));                            \
  } while (0)
#define DP_MAP(...) DP_WITH_MAPS(dp_map_for_kernels, __VA_ARGS__)
#define DP_MAP_BEGIN(...) DP_WITH_MAPS(dp_map_begin, __VA_ARGS__)
#define DP_MAP_ENTER(...) DP_WITH_MAPS(dp_map_enter, __VA_ARGS__)
#define DP_MAP_EXIT(...) DP_WITH_MAPS(dp_map_exit, __VA_ARGS__)
#define DP_MAP_UPDATE(...) DP_WITH_MAPS(dp_map_update, __VA_ARGS__)

/*--- A region's arguments ---------------------------------------------------*/

/* An argument is the name of a variable. The region gets a number's value, and
 * for a pointer or an array the address of the device's data. With DP_SHARED it
 * gets the device's copy of the variable itself. */
#define DP_SHARED(x) (x)
#define DP_IF_SHARED(x, yes, no) DP_THIRD(DP_TWO_IF_CALLED x, yes, no, 0)
#define DP_TWO_IF_CALLED(x) 0, 0
#define DP_INSIDE(...) __VA_ARGS__

#ifdef __cplusplus
#define DP_PLAIN_ARGUMENT(on, x) ::depragma::argument(on, x)
#define DP_SHARED_ARGUMENT(on, x) ::depragma::mapped(on, DP_INSIDE x)
#else
#define DP_PLAIN_ARGUMENT(on, x)                                               \
  __builtin_choose_expr(                                                       \
      DP_IS_POINTER(x),                                                        \
      dp_on_device(on, __builtin_choose_expr(DP_IS_POINTER(x), x, 0)), x)
#define DP_SHARED_ARGUMENT(on, x) dp_on_device(on, &x)
#endif
#define DP_ARGUMENT(on, number, x)                                             \
  DP_IF_SHARED(x, DP_SHARED_ARGUMENT, DP_PLAIN_ARGUMENT)(on, x)

/* The same arguments as initialisers of dp_host_variable. */
#define DP_VARIABLES(...) DP_EACH(DP_LISTED, DP_COMMA, 0, __VA_ARGS__)
#define DP_LISTED(on, number, x)                                               \
  DP_IF_SHARED(x, DP_SHARED_VARIABLE, DP_VARIABLE)(x)
#define DP_SHARED_VARIABLE(x) DP_VARIABLE x

/*--- Launches ---------------------------------------------------------------*/

#ifdef __cplusplus
#define DP_CALL_GANGS(on, region, grid, ...)                                   \
  dp_run(on, region, grid, DP_EACH(DP_ARGUMENT, DP_COMMA, on, __VA_ARGS__))
#else
/* Declares a region's function, given the types of its parameters. A launch may
 * be queued, so it keeps their values in a struct. */
#define DP_REGION(name, ...)                                                   \
  static void name(__VA_ARGS__);                                               \
  struct dp_##name##_values {                                                  \
    DP_EACH(DP_VALUE_FIELD, DP_SEMICOLON, 0, __VA_ARGS__);                     \
  };                                                                           \
  static void dp_##name##_gang(void *dp_arg) {                                 \
    const struct dp_##name##_values *dp_values =                               \
        (struct dp_##name##_values *)dp_arg;                                   \
    name(DP_EACH(DP_STORED_VALUE, DP_COMMA, dp_values, __VA_ARGS__));          \
  }                                                                            \
  struct dp_##name##_end
#define DP_VALUE_FIELD(object, number, type) __typeof__(type) dp_##number
#define DP_STORED_VALUE(object, number, type) object->dp_##number

#define DP_CALL_GANGS(on, region, grid, ...)                                   \
  struct dp_##region##_values dp_values = {                                    \
      DP_EACH(DP_ARGUMENT, DP_COMMA, on, __VA_ARGS__)};                        \
  dp_run(on, dp_##region##_gang, &dp_values, sizeof dp_values, grid)
#endif

/* Runs a region on the CPU's threads, and then ends its maps. */
#define DP_RUN(on, region, grid, ...)                                          \
  do {                                                                         \
    DP_CALL_GANGS(on, region, grid, __VA_ARGS__);                              \
    dp_map_end(on);                                                            \
  } while (0)

/* `first` is in parentheses, and has what the list starts with. */
#define DP_LAUNCH_OR(otherwise, first, on, launcher, region, grid, ...)        \
  do {                                                                         \
    const dp_grid dp_size_of_launch = grid;                                    \
    const dp_host_variable dp_list[] = {                                       \
        DP_INSIDE first DP_VARIABLES(__VA_ARGS__)};                            \
    if (!dp_cuda_run(on, launcher, dp_list, DP_LIST_LENGTH(dp_list),           \
                     dp_size_of_launch)) {                                     \
      otherwise(on, region, dp_size_of_launch, __VA_ARGS__);                   \
    }                                                                          \
    dp_map_end(on);                                                            \
  } while (0)

/* DP_RUN for a region that runs as kernels if it can. */
#define DP_LAUNCH(on, launcher, region, grid, ...)                             \
  DP_LAUNCH_OR(DP_CALL_GANGS, (), on, launcher, region, grid, __VA_ARGS__)

/* The same in a template, whose `key` picks the instantiation's kernels. */
#define DP_LAUNCH_INSTANCE(on, launcher, key, ...)                             \
  DP_LAUNCH_OR(DP_CALL_GANGS, (DP_NUMBER(key), ), on, launcher, __VA_ARGS__)

/* For a region that has only its kernels. */
#define DP_LAUNCH_KERNELS(on, launcher, grid, ...)                             \
  DP_LAUNCH_OR(DP_STOP_GANGS, (), on, launcher, 0, grid, __VA_ARGS__)
#define DP_STOP_GANGS(...) DP_NO_CPU_VERSION()
#define DP_NO_CPU_VERSION()                                                    \
  dp_fatal(DP_HERE ": this region cannot run on a GPU here, and "              \
                   "--no-cpu-version has left out its version for the CPU")

#endif
