//===- device.c - A GPU's machine file, from its properties ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ceilings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/// Values of CUdevice_attribute.
enum {
  CLOCK_KHZ = 13,
  MULTIPROCESSORS = 16,
  MEMORY_CLOCK_KHZ = 36,
  MEMORY_BUS_BITS = 37,
  MAJOR = 75,
  MINOR = 76,
  SINGLE_TO_DOUBLE = 87
};

static struct {
  int (*start)(unsigned flags);
  int (*name)(char *text, int length, int device);
  int (*attribute)(int *value, int which, int device);
} driver;

static bool find(void *library, const char *name, void *function) {
  void *address = dlsym(library, name);
  memcpy(function, (void *)&address, sizeof address);
  return address != NULL;
}

static int attribute(int which) {
  int value = 0;
  return driver.attribute(&value, which, 0) == 0 ? value : 0;
}

bool print_device(void) {
  char name[256];
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library || !find(library, "cuInit", (void *)&driver.start) ||
      !find(library, "cuDeviceGetName", (void *)&driver.name) ||
      !find(library, "cuDeviceGetAttribute", (void *)&driver.attribute) ||
      driver.start(0) != 0 || driver.name(name, sizeof name, 0) != 0)
    return false;
  name[strcspn(name, "\"\\")] = '\0';
  // No property has the lanes, which go by compute capability.
  int capability = 10 * attribute(MAJOR) + attribute(MINOR);
  int lanes =
      capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
  int ratio = attribute(SINGLE_TO_DOUBLE);
  // Memory moves data twice in a cycle.
  double bandwidth =
      2e-6 * attribute(MEMORY_CLOCK_KHZ) * attribute(MEMORY_BUS_BITS) / 8;
  printf("{\n  \"version\": 1,\n  \"kind\": \"gpu\",\n  \"name\": \"%s\",\n"
         "  \"multiprocessors\": %d,\n  \"clock_mhz\": %g,\n"
         "  \"fp32_lanes\": %d,\n  \"fp64_lanes\": %g,\n"
         "  \"bandwidth_gbs\": %g\n}\n",
         name, attribute(MULTIPROCESSORS), attribute(CLOCK_KHZ) / 1e3, lanes,
         ratio ? (double)lanes / ratio : 0, bandwidth);
  return true;
}
