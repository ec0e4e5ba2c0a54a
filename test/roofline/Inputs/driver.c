// Stands in for CUDA's driver, with the properties of an RTX 3060 Ti.
#include <string.h>

int cuInit(unsigned flags) { return (int)flags; }

int cuDeviceGetName(char *name, int length, int device) {
  strncpy(name, "Mock", (size_t)length);
  return device;
}

int cuDeviceGetAttribute(int *value, int which, int device) {
  static const int values[128] = {[13] = 1665000, [16] = 38, [36] = 7000000,
                                  [37] = 256,     [75] = 8,  [76] = 6,
                                  [87] = 64};
  *value = values[which];
  return device;
}
