/* openacc.h - The OpenACC 3.3 routines of depragma's runtime
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* The symbol of acc_NAME is dp_openacc_NAME. A library that was built for
 * another OpenACC runtime therefore keeps its own, in the same process. */

#ifndef DP_OPENACC_H
#define DP_OPENACC_H

#include "depragma/rt/frame.h"

#include <stddef.h>

DP_BEGIN_C

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

/* Not nothrow: Clang would warn of a program's own declarations. */
#define DP_ACC(result, name, parameters)                                       \
  extern DP_EXPORT result name parameters __asm__("dp_open" #name)

/* Devices */
DP_ACC(int, acc_get_num_devices, (acc_device_t));
DP_ACC(void, acc_set_device_type, (acc_device_t));
DP_ACC(acc_device_t, acc_get_device_type, (void));
DP_ACC(void, acc_set_device_num, (int, acc_device_t));
DP_ACC(int, acc_get_device_num, (acc_device_t));
DP_ACC(size_t, acc_get_property, (int, acc_device_t, acc_device_property_t));
DP_ACC(const char *, acc_get_property_string,
       (int, acc_device_t, acc_device_property_t));
DP_ACC(void, acc_init, (acc_device_t));
DP_ACC(void, acc_init_device, (int, acc_device_t));
DP_ACC(void, acc_shutdown, (acc_device_t));
DP_ACC(void, acc_shutdown_device, (int, acc_device_t));
DP_ACC(int, acc_on_device, (acc_device_t));

/* Queues. In the forms that end in _device, the last argument is a device. */
DP_ACC(int, acc_async_test, (int));
DP_ACC(int, acc_async_test_device, (int, int));
DP_ACC(int, acc_async_test_all, (void));
DP_ACC(int, acc_async_test_all_device, (int));
DP_ACC(void, acc_wait, (int));
DP_ACC(void, acc_wait_device, (int, int));
DP_ACC(void, acc_wait_async, (int, int));
DP_ACC(void, acc_wait_device_async, (int, int, int));
DP_ACC(void, acc_wait_all, (void));
DP_ACC(void, acc_wait_all_device, (int));
DP_ACC(void, acc_wait_all_async, (int));
DP_ACC(void, acc_wait_all_device_async, (int, int));
DP_ACC(int, acc_wait_any, (int, const int *));
DP_ACC(int, acc_wait_any_device, (int, const int *, int));
DP_ACC(int, acc_get_default_async, (void));
DP_ACC(void, acc_set_default_async, (int));

/* The data environment */
DP_ACC(void *, acc_copyin, (const void *, size_t));
DP_ACC(void, acc_copyin_async, (const void *, size_t, int));
DP_ACC(void *, acc_create, (const void *, size_t));
DP_ACC(void, acc_create_async, (const void *, size_t, int));
DP_ACC(void, acc_copyout, (void *, size_t));
DP_ACC(void, acc_copyout_async, (void *, size_t, int));
DP_ACC(void, acc_copyout_finalize, (void *, size_t));
DP_ACC(void, acc_copyout_finalize_async, (void *, size_t, int));
DP_ACC(void, acc_delete, (const void *, size_t));
DP_ACC(void, acc_delete_async, (const void *, size_t, int));
DP_ACC(void, acc_delete_finalize, (const void *, size_t));
DP_ACC(void, acc_delete_finalize_async, (const void *, size_t, int));
DP_ACC(void, acc_update_device, (const void *, size_t));
DP_ACC(void, acc_update_device_async, (const void *, size_t, int));
DP_ACC(void, acc_update_self, (void *, size_t));
DP_ACC(void, acc_update_self_async, (void *, size_t, int));
DP_ACC(void, acc_map_data, (const void *, void *, size_t));
DP_ACC(void, acc_unmap_data, (const void *));
DP_ACC(void *, acc_deviceptr, (const void *));
DP_ACC(void *, acc_hostptr, (const void *));
DP_ACC(int, acc_is_present, (const void *, size_t));

/* These take the address of a pointer of any type, with no cast. */
DP_ACC(void, acc_attach, (const void *));
DP_ACC(void, acc_attach_async, (const void *, int));
DP_ACC(void, acc_detach, (const void *));
DP_ACC(void, acc_detach_async, (const void *, int));
DP_ACC(void, acc_detach_finalize, (const void *));
DP_ACC(void, acc_detach_finalize_async, (const void *, int));

/* Device memory */
DP_ACC(void *, acc_malloc, (size_t));
DP_ACC(void, acc_free, (void *));
DP_ACC(void, acc_memcpy_to_device, (void *, const void *, size_t));
DP_ACC(void, acc_memcpy_to_device_async, (void *, const void *, size_t, int));
DP_ACC(void, acc_memcpy_from_device, (void *, const void *, size_t));
DP_ACC(void, acc_memcpy_from_device_async, (void *, const void *, size_t, int));
DP_ACC(void, acc_memcpy_device, (void *, const void *, size_t));
DP_ACC(void, acc_memcpy_device_async, (void *, const void *, size_t, int));
DP_ACC(void, acc_memcpy_d2d, (void *, const void *, size_t, int, int));
DP_ACC(void, acc_memcpy_d2d_async,
       (void *, const void *, size_t, int, int, int));

/* A queue's cudaStream_t, for libraries such as cuBLAS. On other devices they
 * give null and 0. */
DP_ACC(void *, acc_get_cuda_stream, (int));
DP_ACC(int, acc_set_cuda_stream, (int, void *));

/* Names from earlier versions */
DP_ACC(void *, acc_pcopyin, (const void *, size_t));
DP_ACC(void *, acc_present_or_copyin, (const void *, size_t));
DP_ACC(void *, acc_pcreate, (const void *, size_t));
DP_ACC(void *, acc_present_or_create, (const void *, size_t));
DP_ACC(void, acc_async_wait, (int));
DP_ACC(void, acc_async_wait_all, (void));

DP_END_C

#ifdef __cplusplus
/* For programs that keep a device type in an int, as C allows. */
extern "C++" {
inline int acc_on_device(int dp_kind) noexcept {
  return acc_on_device(static_cast<acc_device_t>(dp_kind));
}
inline void acc_set_device_type(int dp_kind) noexcept {
  acc_set_device_type(static_cast<acc_device_t>(dp_kind));
}
}
#endif

#endif
