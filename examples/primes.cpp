// Counts the numbers that pass a test of uneven cost, from a template.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cstdio>

template <class Test> int countBelow(int limit, Test passes) {
  int count = 0;
#pragma omp parallel for schedule(dynamic, 1000) reduction(+ : count)
  for (int n = 0; n < limit; n++)
    if (passes(n))
      count++;
  return count;
}

static bool isPrime(int n) {
  for (int divisor = 2; divisor * divisor <= n; divisor++)
    if (n % divisor == 0)
      return false;
  return n >= 2;
}

int main() {
  std::printf("%d primes below a million\n", countBelow(1000000, isPrime));
}
