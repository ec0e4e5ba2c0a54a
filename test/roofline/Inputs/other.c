// Functions that regions call in another file.
#include "other.h"

void add_to(double *sum, double x) { *sum += x; }
double halve(double x) { return x / 2; }
