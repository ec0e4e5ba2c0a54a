//===- acc_fortran.c - The acc_* routines of gfortran's openacc module ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each generic routine of the module leads to a specific one that ends in
// `_h_`. Arguments come by reference unless the module says `value`.

#include "openacc.h"
#include "routines/fortran.h"

/// How gfortran 8 and later pass an array of any rank.
typedef struct descriptor {
  void *start;
  size_t offset, element_bytes;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  struct {
    ptrdiff_t stride, lower, upper;
  } dimensions[];
} descriptor;

/// The module asks for contiguous arrays.
static size_t array_bytes(const descriptor *array) {
  size_t bytes = array->element_bytes;
  for (int i = 0; i < array->rank; i++) {
    ptrdiff_t extent =
        array->dimensions[i].upper - array->dimensions[i].lower + 1;
    bytes *= extent > 0 ? (size_t)extent : 0;
  }
  return bytes;
}

/// Data is an address with a length of either size, or a whole array.
#define DATA(name)                                                             \
  DP_FORTRAN void name##_32_h_(void *data, const int32_t *bytes) {             \
    name(data, (size_t)*bytes);                                                \
  }                                                                            \
  DP_FORTRAN void name##_64_h_(void *data, const int64_t *bytes) {             \
    name(data, (size_t)*bytes);                                                \
  }                                                                            \
  DP_FORTRAN void name##_array_h_(const descriptor *array) {                   \
    name(array->start, array_bytes(array));                                    \
  }

#define DATA_AND_ASYNC(name)                                                   \
  DATA(name)                                                                   \
  DP_FORTRAN void name##_async_32_h_(void *data, const int32_t *bytes,         \
                                     const int *queue) {                       \
    name##_async(data, (size_t)*bytes, *queue);                                \
  }                                                                            \
  DP_FORTRAN void name##_async_64_h_(void *data, const int64_t *bytes,         \
                                     const int *queue) {                       \
    name##_async(data, (size_t)*bytes, *queue);                                \
  }                                                                            \
  DP_FORTRAN void name##_async_array_h_(const descriptor *array,               \
                                        const int *queue) {                    \
    name##_async(array->start, array_bytes(array), *queue);                    \
  }

DATA(acc_present_or_copyin)
DATA(acc_present_or_create)
DATA_AND_ASYNC(acc_copyin)
DATA_AND_ASYNC(acc_create)
DATA_AND_ASYNC(acc_copyout)
DATA_AND_ASYNC(acc_copyout_finalize)
DATA_AND_ASYNC(acc_delete)
DATA_AND_ASYNC(acc_delete_finalize)
DATA_AND_ASYNC(acc_update_device)
DATA_AND_ASYNC(acc_update_self)

DP_FORTRAN int acc_is_present_32_h_(const void *data, const int32_t *bytes) {
  return acc_is_present(data, (size_t)*bytes) != 0;
}

DP_FORTRAN int acc_is_present_64_h_(const void *data, const int64_t *bytes) {
  return acc_is_present(data, (size_t)*bytes) != 0;
}

DP_FORTRAN int acc_is_present_array_h_(const descriptor *array) {
  return acc_is_present(array->start, array_bytes(array)) != 0;
}

#define FORTRAN_PROCEDURE(name, type)                                          \
  DP_FORTRAN void name##_h_(const type *value) { name(*value); }
#define FORTRAN_FUNCTION(name, type)                                           \
  DP_FORTRAN int name##_h_(const type *value) { return name(*value); }

FORTRAN_PROCEDURE(acc_init, acc_device_t)
FORTRAN_PROCEDURE(acc_shutdown, acc_device_t)
FORTRAN_PROCEDURE(acc_set_device_type, acc_device_t)
FORTRAN_PROCEDURE(acc_wait, int)
FORTRAN_PROCEDURE(acc_wait_all_async, int)
FORTRAN_FUNCTION(acc_get_num_devices, acc_device_t)
FORTRAN_FUNCTION(acc_get_device_num, acc_device_t)
FORTRAN_FUNCTION(acc_on_device, acc_device_t)
FORTRAN_FUNCTION(acc_async_test, int)

DP_FORTRAN int acc_get_device_type_h_(void) { return acc_get_device_type(); }
DP_FORTRAN int acc_async_test_all_h_(void) { return acc_async_test_all(); }
DP_FORTRAN void acc_wait_all_h_(void) { acc_wait_all(); }

DP_FORTRAN void acc_wait_async_h_(const int *awaited, const int *waiter) {
  acc_wait_async(*awaited, *waiter);
}

DP_FORTRAN void acc_set_device_num_h_(const int *number,
                                      const acc_device_t *type) {
  acc_set_device_num(*number, *type);
}

DP_FORTRAN size_t acc_get_property_h_(int number, acc_device_t type,
                                      acc_device_property_t property) {
  return acc_get_property(number, type, property);
}

DP_FORTRAN void acc_get_property_string_h_(int number, acc_device_t type,
                                           acc_device_property_t property,
                                           char *string, size_t length) {
  const char *text = acc_get_property_string(number, type, property);
  dp_to_fortran_string(string, length, text ? text : "");
}
