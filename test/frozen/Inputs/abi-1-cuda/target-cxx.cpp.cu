// The kernels of target-cxx.cpp.

#include <depragma/cuda.cuh>

namespace kernels_d55185728d::gpu {

struct Vector;
struct Point;
struct lambda;

constexpr int N = 96;

struct Vector {
  long *values;
  long step;
  __device__ long at(int i) const;
};
static_assert(sizeof(Vector) == 16);

struct Point {
  int x;
  int y;
};
static_assert(sizeof(Point) == 8);

struct lambda {
  int slope;
  __device__ int operator()(int i) const;
};
static_assert(sizeof(lambda) == 4);

inline __device__ long Vector::at(int i) const { return values[i]; }

inline __device__ int lambda::operator()(int i) const { return slope * i; }

static __global__ void ramp_target_1(long *values, long step,
    unsigned long *who) {
  /* omp target teams distribute parallel for */
#pragma unroll 1
  for (int i : dp::share(dp::grid_threads(),
      dp::count<int>(0, dp::below, N)))
    values[i] = step * i, who[i] = ((unsigned long)dp::pthread_self());
}

DP_LAUNCHER void ramp_target_1_cuda_bcd8b2cf6e(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  switch (dp_call.number(0)) {
  case 0x2899bd15d93fb47b: { /* Vector<long>::ramp */
    long *values = dp_call.pointer<long>(1);
    long step = dp_call.value<long>(2);
    unsigned long *who = *dp_call.object<unsigned long [96]>(3, DP_CUDA_MAPPED);
    dp_call.submit(0, [=](dp::stream &dp_stream) {
      const dp::shape dp_shape = dp_stream.spread<dp::thread>(
          dp_stream.threads(ramp_target_1, 256), dp::full_load,
          dp::count<int>(0, dp::below, N).trips);
      ramp_target_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
          values, step, who);
      dp_stream.launched();
    });
    break;
  }
  default:
    dp_call.has_no_kernel("ramp_target_1");
  }
}

static __global__ void sum_target_1(const Vector *dp_this,
    long *dp_total_partials) {
  {
    /* omp target teams loop reduction(+ : total) */
    const auto dp_i_loop = dp::count<int>(0, dp::below, N);
    long total = dp::plus::identity<long>();
#pragma unroll 1
    for (int i : dp::share(dp::grid_threads(), dp_i_loop))
      total += dp_this->at(i);
    dp::deposit<dp::plus, dp::thread>(dp_total_partials, total);
  }
}

DP_LAUNCHER void sum_target_1_cuda_376c02f99f(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  switch (dp_call.number(0)) {
  case 0x2899bd15d93fb47b: { /* Vector<long>::sum */
    auto *dp_this = dp_call.object<const Vector>(1, DP_CUDA_MAPPED);
    long *dp_total_address = dp_call.object<long>(2, DP_CUDA_MAPPED);
    dp_call.submit(0, [=](dp::stream &dp_stream) {
      const dp::shape dp_shape = dp_stream.spread<dp::thread>(
          dp_stream.threads(sum_target_1, 256), dp::reduction_load,
          dp::count<int>(0, dp::below, N).trips);
      auto *dp_total_partials = dp_stream.partials<long>(0, dp_shape);
      sum_target_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
          dp_this, dp_total_partials);
      dp_stream.launched();
      dp_stream.combine<dp::plus>(dp_total_address, dp_total_partials, dp_shape);
    });
    break;
  }
  default:
    dp_call.has_no_kernel("sum_target_1");
  }
}

/* omp target map(from : to) */
static __global__ void assign_target_1(Point *dp_to_address,
    Point *dp_from_address) {
  Point &to = *dp_to_address;
  Point &from = *dp_from_address;
  to = from;
}

/* omp target map(from : to) */
static __global__ void assign_target_1_2(int *dp_to_address, int from) {
  int &to = *dp_to_address;
  to = from;
}

DP_LAUNCHER void assign_target_1_cuda_5d043dac02(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  switch (dp_call.number(0)) {
  case 0x5f05b54482fdc8df: { /* assign<Point> */
    Point *dp_to_address = dp_call.object<Point>(1, DP_CUDA_MAPPED);
    Point *dp_from_address = dp_call.object<Point>(2, DP_CUDA_MAPPED);
    dp_call.submit(0, [=](dp::stream &dp_stream) {
      const dp::shape dp_shape = {1, 1};
      assign_target_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
          dp_to_address, dp_from_address);
      dp_stream.launched();
    });
    break;
  }
  case 0x8db82d19f4186549: { /* assign<int> */
    int *dp_to_address = dp_call.object<int>(1, DP_CUDA_MAPPED);
    int from = dp_call.value<int>(2);
    dp_call.submit(0, [=](dp::stream &dp_stream) {
      const dp::shape dp_shape = {1, 1};
      assign_target_1_2<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
          dp_to_address, from);
      dp_stream.launched();
    });
    break;
  }
  default:
    dp_call.has_no_kernel("assign_target_1");
  }
}

/* omp target */
static __global__ void bump_target_1(int *array, int scalar) {
  array[1] = ++scalar;
}

DP_LAUNCHER void bump_target_1_cuda_c9438ae55d(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  int *array = *dp_call.object<int [2]>(0, DP_CUDA_MAPPED);
  int scalar = dp_call.value<int>(1);
  dp_call.submit(0, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = {1, 1};
    bump_target_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        array, scalar);
    dp_stream.launched();
  });
}

static __global__ void main_target_1(int *out, lambda line, int scalar,
    unsigned long *who) {
  /* omp target teams distribute map(from : out) */
#pragma unroll 1
  for (int i : dp::share(dp::grid_threads(),
      dp::count<int>(0, dp::below, N)))
    out[i] = line(i) + scalar, who[i] = ((unsigned long)dp::pthread_self());
}

DP_LAUNCHER void main_target_1_cuda_3b98027b90(dp_cuda_call *dp_state) {
  dp::call dp_call(dp_state);
  int *out = *dp_call.object<int [96]>(0, DP_CUDA_MAPPED);
  lambda line = dp_call.value<lambda>(1);
  int scalar = dp_call.value<int>(2);
  unsigned long *who = *dp_call.object<unsigned long [96]>(3, DP_CUDA_MAPPED);
  dp_call.submit(0, [=](dp::stream &dp_stream) {
    const dp::shape dp_shape = dp_stream.spread<dp::thread>(
        dp_stream.threads(main_target_1, 256), dp::full_load,
        dp::count<int>(0, dp::below, N).trips);
    main_target_1<<<dp_shape.grid, dp_shape.block, 0, dp_stream>>>(
        out, line, scalar, who);
    dp_stream.launched();
  });
}

} // namespace kernels_d55185728d::gpu
