// declare reduction in namespaces, classes, blocks and templates.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++11

#include <depragma/rt.h>
DP_TRANSLATED_FOR(DP_OPENMP | DP_OPENACC);

#line 5
#include "Inputs/check.h"
#include "Inputs/counted.h"

/* omp declare reduction(merge : Counted : omp_out.value += omp_in.value) initializer(omp_priv = Counted(0)) */
namespace {
struct merge_reduction {
  using dp_reduced = Counted;
  using type DP_UNUSED = dp_reduced;
  DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
    omp_out.value += omp_in.value;
  }
  DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
    dp_reduced omp_priv = Counted(0);
    return omp_priv;
  }
};
} // namespace

#line 11
namespace geometry {
struct Extent { int size = 0; };
struct Tagged : Extent { int tag = 7; };
/* omp declare reduction(widest : Extent : omp_out.size = omp_in.size > omp_out.size ? omp_in.size : omp_out.size) */
namespace {
struct widest_reduction {
  using dp_reduced = Extent;
  using type DP_UNUSED = dp_reduced;
  DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
    omp_out.size = omp_in.size > omp_out.size ? omp_in.size : omp_out.size;
  }
  DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
    dp_reduced omp_priv = dp_reduced();
    return omp_priv;
  }
};
} // namespace
/* omp declare reduction(gather : int : omp_out |= omp_in) */
namespace {
struct gather_reduction {
  using dp_reduced = int;
  using type DP_UNUSED = dp_reduced;
  DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
    omp_out |= omp_in;
  }
  DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
    dp_reduced omp_priv = dp_reduced();
    return omp_priv;
  }
};
} // namespace
#line 17
} // namespace geometry

class Tally {
  struct Secret { int count; };
  static void add(Secret &out, const Secret &in) { out.count += in.count; }
/* omp declare reduction(+ : Secret : add(omp_out, omp_in)) initializer(omp_priv = Secret{0}) */
struct declared_reduction {
  using dp_reduced = Secret;
  using type DP_UNUSED = dp_reduced;
  DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
    add(omp_out, omp_in);
  }
  DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
    dp_reduced omp_priv = Secret{0};
    return omp_priv;
  }
};

#line 24
public:
  int run() {
    Secret secret{1};
    { /* omp parallel num_threads(3) reduction(+ : secret) */
      auto &dp_secret_original = secret;
      auto run_parallel_1 = [&]() {
        Secret secret = depragma::initial<Tally::declared_reduction>(dp_secret_original);
#line 28
        secret.count++;
        depragma::reduce<Tally::declared_reduction>(dp_secret_original, secret);
      };
      dp_parallel(run_parallel_1, dp_threads(3));
    }
#line 29
    return secret.count;
  }
};

template <class T> struct Product {
  /* omp declare reduction(times : T : omp_out *= omp_in) initializer(omp_priv = T(1)) */
  struct times_reduction {
    using dp_reduced = T;
    using type DP_UNUSED = dp_reduced;
    DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
      omp_out *= omp_in;
    }
    DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
      dp_reduced omp_priv = T(1);
      return omp_priv;
    }
  };
#line 35
  static T of(T factor) {
    T result = 1;
    { /* omp parallel num_threads(3) reduction(times : result) */
      auto &dp_result_original = result;
      auto of_parallel_1 = [&]() {
        depragma::private_t<decltype(result)> result = depragma::initial<times_reduction>(dp_result_original);
#line 38
        result *= factor;
        depragma::reduce<times_reduction>(dp_result_original, result);
      };
      dp_parallel(of_parallel_1, dp_threads(3));
    }
#line 39
    return result;
  }
};

template <class T> T smallest(T start) {
  /* omp declare reduction(least : T : omp_out = omp_in < omp_out ? omp_in : omp_out) initializer(omp_priv(omp_orig)) */
  struct least_reduction {
    using dp_reduced = T;
    using type DP_UNUSED = dp_reduced;
    DP_UNUSED static void combine(dp_reduced &omp_out, DP_UNUSED dp_reduced &omp_in) {
      omp_out = omp_in < omp_out ? omp_in : omp_out;
    }
    DP_UNUSED static dp_reduced initial(DP_UNUSED dp_reduced &omp_orig) {
      dp_reduced omp_priv(omp_orig);
      return omp_priv;
    }
  };
  { /* omp parallel num_threads(3) reduction(least : start) */
    auto &dp_start_original = start;
    auto smallest_parallel_1 = [&]() {
      depragma::private_t<decltype(start)> start = depragma::initial<least_reduction>(dp_start_original);
#line 47
      start -= T(omp_get_thread_num());
      depragma::reduce<least_reduction>(dp_start_original, start);
    };
    dp_parallel(smallest_parallel_1, dp_threads(3));
  }
#line 48
  return start;
}

int main() {
  {
    Counted one(1), several[2];
    { /* omp parallel for num_threads(3) reduction(merge : one, several) */
      auto &dp_one_original = one;
      auto &dp_several_original = several;
      auto main_parallel_1 = [&]() {
        Counted one = depragma::initial<merge_reduction>(dp_one_original);
        depragma::private_array<merge_reduction, depragma::plain<decltype(dp_several_original[0])>> dp_several_copy(&dp_several_original[0], DP_EXTENT(dp_several_original));
        DP_UNUSED __typeof__(dp_several_original) &several = *(__typeof__(&dp_several_original))dp_several_copy.data();
#line 55
        dp_range dp_mine = dp_static_range(0, 6);
#line 55
        for (int i = (int)dp_mine.begin; i < (int)dp_mine.end; i++)
          note_thread(), one.value += i, several[i % 2].value++;
        depragma::reduce<merge_reduction>(dp_one_original, one);
        dp_several_copy.reduce();
      };
      dp_parallel(main_parallel_1, dp_threads(3));
    }
#line 57
    CHECK_TEAM();
    CHECK(one.holds(16) && several[1].holds(2));
  }
  CHECK_EQ(counts.made + counts.copied, counts.destroyed);

  geometry::Extent extent;
  geometry::Tagged tagged;
  int bits = 0;
  // The first two are found by argument-dependent lookup.
  { /* omp parallel num_threads(3) reduction(widest : extent, tagged) reduction(geometry::gather : bits) */
    auto &dp_extent_original = extent;
    auto &dp_tagged_original = tagged;
    auto &dp_bits_original = bits;
    auto main_parallel_2 = [&]() {
      geometry::Extent extent = depragma::initial<geometry::widest_reduction>(dp_extent_original);
      geometry::Tagged tagged = depragma::initial<geometry::widest_reduction>(dp_tagged_original);
      int bits = depragma::initial<geometry::gather_reduction>(dp_bits_original);
#line 68
      extent.size = tagged.size = omp_get_thread_num();
      bits = 1 << omp_get_thread_num();
      depragma::reduce<geometry::widest_reduction>(dp_extent_original, extent);
      depragma::reduce<geometry::widest_reduction>(dp_tagged_original, tagged);
      depragma::reduce<geometry::gather_reduction>(dp_bits_original, bits);
    };
    dp_parallel(main_parallel_2, dp_threads(3));
  }
#line 71
  CHECK(extent.size == 2 && tagged.size == 2 && tagged.tag == 7 && bits == 7);
  CHECK_EQ(Tally().run(), 4);
  CHECK(Product<int>::of(2) == 8 && Product<double>::of(0.5) == 0.125);
  CHECK(smallest(10) == 8 && smallest(0.5) == -1.5);
  return finish();
}
