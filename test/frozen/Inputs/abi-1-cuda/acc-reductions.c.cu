// The kernels of acc-reductions.c.

#include <depragma/cuda.cuh>

namespace kernels_322bc8cb13::gpu {

constexpr int N = 96;

static __global__ void main_parallel_1(unsigned long *who,
    int *dp_sum_partials, dp::complex<double> *dp_turn_partials,
    int *dp_less_partials, int *dp_high_partials, int *dp_low_partials,
    int *dp_all_partials, int *dp_any_partials,
    unsigned *dp_both_partials, unsigned *dp_either_partials,
    unsigned *dp_odd_partials, double *dp_product_partials) {
  {
    /* acc parallel loop reduction(+ : sum, turn) reduction(- : less) reduction(max : high) reduction(min : low) reduction(&& : all) reduction(|| : any) reduction(& : both) reduction(| : either) reduction(^ : odd) reduction(* : product) */
    const auto dp_i_loop = dp::count<int>(0, dp::below, N);
    int sum = dp::plus::identity<int>();
    dp::complex<double> turn = dp::plus::identity<dp::complex<double>>();
    int less = dp::plus::identity<int>();
    int high = dp::maximum::identity<int>();
    int low = dp::minimum::identity<int>();
    int all = dp::both::identity<int>();
    int any = dp::either::identity<int>();
    unsigned both = dp::bit_and::identity<unsigned>();
    unsigned either = dp::bit_or::identity<unsigned>();
    unsigned odd = dp::bit_xor::identity<unsigned>();
    double product = dp::times::identity<double>();
#pragma unroll 1
    for (int i : dp::share(dp::grid_threads(), dp_i_loop)) {
      sum += i, less -= i, turn += dp::complex<double>(1 + 2 * (dp::complex<float>(0.0f, 1.0f)));
      high = -i - 1 > high ? -i - 1 : high;
      low = i + 7 < low ? i + 7 : low;
      all = all && i < N, any = any || i == 70;
      both &= i | 256, either |= i, odd ^= i + 1;
      product *= i % 32 ? 1 : 2;
      who[i] = ((unsigned long)dp::pthread_self());
    }
    dp::deposit<dp::plus, dp::thread>(dp_sum_partials, sum);
    dp::deposit<dp::plus, dp::thread>(dp_turn_partials, turn);
    dp::deposit<dp::plus, dp::thread>(dp_less_partials, less);
    dp::deposit<dp::maximum, dp::thread>(dp_high_partials, high);
    dp::deposit<dp::minimum, dp::thread>(dp_low_partials, low);
    dp::deposit<dp::both, dp::thread>(dp_all_partials, all);
    dp::deposit<dp::either, dp::thread>(dp_any_partials, any);
    dp::deposit<dp::bit_and, dp::thread>(dp_both_partials, both);
    dp::deposit<dp::bit_or, dp::thread>(dp_either_partials, either);
    dp::deposit<dp::bit_xor, dp::thread>(dp_odd_partials, odd);
    dp::deposit<dp::times, dp::thread>(dp_product_partials, product);
  }
}

DP_LAUNCHER void main_parallel_1_cuda_997db162bf(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  int *dp_sum_address = dp_call.object<int>(0, DP_CUDA_MAPPED);
  int *dp_less_address = dp_call.object<int>(1, DP_CUDA_MAPPED);
  dp::complex<double> *dp_turn_address = dp_call.object<dp::complex<double>>(2, DP_CUDA_MAPPED);
  int *dp_high_address = dp_call.object<int>(3, DP_CUDA_MAPPED);
  int *dp_low_address = dp_call.object<int>(4, DP_CUDA_MAPPED);
  int *dp_all_address = dp_call.object<int>(5, DP_CUDA_MAPPED);
  int *dp_any_address = dp_call.object<int>(6, DP_CUDA_MAPPED);
  unsigned *dp_both_address = dp_call.object<unsigned>(7, DP_CUDA_MAPPED);
  unsigned *dp_either_address = dp_call.object<unsigned>(8, DP_CUDA_MAPPED);
  unsigned *dp_odd_address = dp_call.object<unsigned>(9, DP_CUDA_MAPPED);
  double *dp_product_address = dp_call.object<double>(10, DP_CUDA_MAPPED);
  unsigned long *who = *dp_call.object<unsigned long [96]>(11, DP_CUDA_MAPPED);
  dp_call.submit(0, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.spread<dp::thread>(
        dp_stream.threads(main_parallel_1, 256), dp::reduction_load,
        dp::count<int>(0, dp::below, N).trips);
    auto *dp_sum_partials = dp_stream.partials<int>(0, dp_shape);
    auto *dp_turn_partials = dp_stream.partials<dp::complex<double>>(1, dp_shape);
    auto *dp_less_partials = dp_stream.partials<int>(2, dp_shape);
    auto *dp_high_partials = dp_stream.partials<int>(3, dp_shape);
    auto *dp_low_partials = dp_stream.partials<int>(4, dp_shape);
    auto *dp_all_partials = dp_stream.partials<int>(5, dp_shape);
    auto *dp_any_partials = dp_stream.partials<int>(6, dp_shape);
    auto *dp_both_partials = dp_stream.partials<unsigned>(7, dp_shape);
    auto *dp_either_partials = dp_stream.partials<unsigned>(8, dp_shape);
    auto *dp_odd_partials = dp_stream.partials<unsigned>(9, dp_shape);
    auto *dp_product_partials = dp_stream.partials<double>(10, dp_shape);
    main_parallel_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        who, dp_sum_partials, dp_turn_partials, dp_less_partials,
            dp_high_partials, dp_low_partials, dp_all_partials,
            dp_any_partials, dp_both_partials, dp_either_partials,
            dp_odd_partials, dp_product_partials);
    dp_stream.launched();
    dp_stream.combine<dp::plus>(dp_sum_address, dp_sum_partials, dp_shape);
    dp_stream.combine<dp::plus>(dp_turn_address, dp_turn_partials, dp_shape);
    dp_stream.combine<dp::plus>(dp_less_address, dp_less_partials, dp_shape);
    dp_stream.combine<dp::maximum>(dp_high_address, dp_high_partials, dp_shape);
    dp_stream.combine<dp::minimum>(dp_low_address, dp_low_partials, dp_shape);
    dp_stream.combine<dp::both>(dp_all_address, dp_all_partials, dp_shape);
    dp_stream.combine<dp::either>(dp_any_address, dp_any_partials, dp_shape);
    dp_stream.combine<dp::bit_and>(dp_both_address, dp_both_partials, dp_shape);
    dp_stream.combine<dp::bit_or>(dp_either_address, dp_either_partials, dp_shape);
    dp_stream.combine<dp::bit_xor>(dp_odd_address, dp_odd_partials, dp_shape);
    dp_stream.combine<dp::times>(dp_product_address, dp_product_partials, dp_shape);
  });
}

static __global__ void main_parallel_2(int *bins, int *part) {
  {
    /* acc parallel loop reduction(+ : bins, part[2 : 3]) */
    const auto dp_i_loop = dp::count<int>(0, dp::below, N);
    const dp::span<int> dp_bins_original(bins, 4);
    const dp::span<int> dp_part_original(part + 2, 3);
    int bins[4];
    const dp::span<int> dp_bins_mine(bins, 4);
    dp::fill<dp::thread>(dp_bins_mine, dp::plus::identity<int>());
    dp::buffer<dp::thread, int> dp_part_buffer(3);
    int *part = dp_part_buffer.data - 2;
    const dp::span<int> dp_part_mine(part + 2, 3);
    dp::fill<dp::thread>(dp_part_mine, dp::plus::identity<int>());
#pragma unroll 1
    for (int i : dp::share(dp::grid_threads(), dp_i_loop))
      bins[i % 4]++, part[2 + i % 3]++;
    dp::merge<dp::plus, dp::block, dp::thread>(dp_bins_original, dp_bins_mine);
    dp::merge<dp::plus, dp::block, dp::thread>(dp_part_original, dp_part_mine);
  }
}

DP_LAUNCHER void main_parallel_2_cuda_92fec10e91(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  int *bins = *dp_call.object<int [4]>(0, DP_CUDA_MAPPED);
  int *part = dp_call.pointee<int>(1, DP_CUDA_MAPPED);
  dp_call.submit(DP_CUDA_HEAP, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.spread<dp::thread>(
        dp_stream.threads(main_parallel_2, 256), dp::least_load,
        dp::count<int>(0, dp::below, N).trips);
    main_parallel_2<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        bins, part);
    dp_stream.launched();
  });
}

/* acc parallel num_gangs(7) reduction(+ : gangs) */
static __global__ void main_parallel_3(int *dp_gangs_partials) {
  {
    int gangs = dp::plus::identity<int>();
    gangs++;
    dp::deposit<dp::plus, dp::thread>(dp_gangs_partials, gangs);
  }
}

DP_LAUNCHER void main_parallel_3_cuda_2f0c8bb8e9(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  int *dp_gangs_address = dp_call.object<int>(0, DP_CUDA_MAPPED);
  dp_call.submit(DP_CUDA_HEAP, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.spread<dp::block>(
        1, dp::reduction_load,
        1);
    auto *dp_gangs_partials = dp_stream.partials<int>(0, dp_shape);
    main_parallel_3<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        dp_gangs_partials);
    dp_stream.launched();
    dp_stream.combine<dp::plus>(dp_gangs_address, dp_gangs_partials, dp_shape);
  });
}

/* acc parallel copy(total) */
static __global__ void main_parallel_4(long *dp_total_partials) {
  {
    /* acc loop gang reduction(+ : total) */
    const auto dp_i_loop = dp::count<int>(0, dp::below, N);
    const auto dp_j_loop = dp::count<int>(0, dp::below, 10);
    long total = dp::plus::identity<long>();
#pragma unroll 1
    for (int i : dp::share(dp::grid_threads(dp::y), dp_i_loop)) {
#pragma unroll 1
      for (int j : dp::share(dp::grid_threads(), dp_j_loop))
        total += j;
    }
    dp::deposit<dp::plus, dp::thread>(dp_total_partials, total);
  }
}

DP_LAUNCHER void main_parallel_4_cuda_8c778e15c1(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  long *dp_total_address = dp_call.object<long>(0, DP_CUDA_MAPPED);
  dp_call.submit(DP_CUDA_HEAP, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.tiled(dp::reduction_load,
        dp::count<int>(0, dp::below, 10).trips,
        dp::count<int>(0, dp::below, N).trips);
    auto *dp_total_partials = dp_stream.partials<long>(0, dp_shape);
    main_parallel_4<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        dp_total_partials);
    dp_stream.launched();
    dp_stream.combine<dp::plus>(dp_total_address, dp_total_partials, dp_shape);
  });
}

static __global__ void main_parallel_5(long *dp_total_partials) {
  {
    /* acc parallel loop reduction(+ : total) */
    const auto dp_i_loop = dp::count<int>(0, dp::below, N);
    long total = dp::plus::identity<long>();
#pragma unroll 1
    for (int i : dp::share(dp::grid_threads(), dp_i_loop))
      total++;
    dp::deposit<dp::plus, dp::thread>(dp_total_partials, total);
  }
}

DP_LAUNCHER void main_parallel_5_cuda_7895896583(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  long *dp_total_address = dp_call.object<long>(0, DP_CUDA_MAPPED);
  dp_call.submit(DP_CUDA_HEAP, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.spread<dp::thread>(
        dp_stream.threads(main_parallel_5, 256), dp::reduction_load,
        dp::count<int>(0, dp::below, N).trips);
    auto *dp_total_partials = dp_stream.partials<long>(0, dp_shape);
    main_parallel_5<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        dp_total_partials);
    dp_stream.launched();
    dp_stream.combine<dp::plus>(dp_total_address, dp_total_partials, dp_shape);
  });
}

} // namespace kernels_322bc8cb13::gpu
