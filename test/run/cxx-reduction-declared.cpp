// declare reduction in namespaces, classes, blocks and templates.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11

#include "Inputs/check.h"
#include "Inputs/counted.h"

#pragma omp declare reduction(merge : Counted : omp_out.value += omp_in.value) \
    initializer(omp_priv = Counted(0))

namespace geometry {
struct Extent { int size = 0; };
struct Tagged : Extent { int tag = 7; };
#pragma omp declare reduction(widest : Extent : \
    omp_out.size = omp_in.size > omp_out.size ? omp_in.size : omp_out.size)
#pragma omp declare reduction(gather : int : omp_out |= omp_in)
} // namespace geometry

class Tally {
  struct Secret { int count; };
  static void add(Secret &out, const Secret &in) { out.count += in.count; }
#pragma omp declare reduction(+ : Secret : add(omp_out, omp_in)) initializer(omp_priv = Secret{0})

public:
  int run() {
    Secret secret{1};
#pragma omp parallel num_threads(3) reduction(+ : secret)
    secret.count++;
    return secret.count;
  }
};

template <class T> struct Product {
#pragma omp declare reduction(times : T : omp_out *= omp_in) initializer(omp_priv = T(1))
  static T of(T factor) {
    T result = 1;
#pragma omp parallel num_threads(3) reduction(times : result)
    result *= factor;
    return result;
  }
};

template <class T> T smallest(T start) {
#pragma omp declare reduction(least : T : omp_out = omp_in < omp_out ? omp_in : omp_out) \
    initializer(omp_priv(omp_orig))
#pragma omp parallel num_threads(3) reduction(least : start)
  start -= T(omp_get_thread_num());
  return start;
}

int main() {
  {
    Counted one(1), several[2];
#pragma omp parallel for num_threads(3) reduction(merge : one, several)
    for (int i = 0; i < 6; i++)
      note_thread(), one.value += i, several[i % 2].value++;
    CHECK_TEAM();
    CHECK(one.holds(16) && several[1].holds(2));
  }
  CHECK_EQ(counts.made + counts.copied, counts.destroyed);

  geometry::Extent extent;
  geometry::Tagged tagged;
  int bits = 0;
  // The first two are found by argument-dependent lookup.
#pragma omp parallel num_threads(3) reduction(widest : extent, tagged) reduction(geometry::gather : bits)
  {
    extent.size = tagged.size = omp_get_thread_num();
    bits = 1 << omp_get_thread_num();
  }
  CHECK(extent.size == 2 && tagged.size == 2 && tagged.tag == 7 && bits == 7);
  CHECK_EQ(Tally().run(), 4);
  CHECK(Product<int>::of(2) == 8 && Product<double>::of(0.5) == 0.125);
  CHECK(smallest(10) == 8 && smallest(0.5) == -1.5);
  return finish();
}
