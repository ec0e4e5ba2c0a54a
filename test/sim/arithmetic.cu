// The same expressions give the same values on the device and on the host.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %nvcc -arch=compute_75 %s -o %t
// RUN: %depragma sim -- %t

#include "Inputs/cases.h"
#include <stdint.h>

constexpr int Inputs = 96, Room = 160;

template <typename T>
__host__ __device__ void integers(T A, T B, uint64_t *&Out) {
  const int Shift = B & (sizeof(T) * 8 - 1);
  const T Divisor = B == 0 || B == T(-1) ? 3 : B;
  const T Values[] = {T(uint64_t(A) * B + A),
                      T(A / Divisor),
                      T(A % Divisor),
                      T(A / 7),
                      T(A >> Shift),
                      T(uint64_t(A) << Shift),
                      A < B ? A : B,
                      T(A >= B),
                      T((A & ~B) ^ (A >> 3 & 31)),
                      T(float(A) / 4),
                      T(double(A) / 4)};
  for (const T Value : Values)
    *Out++ = Value;
}

#ifdef __CUDA_ARCH__
#define EITHER(Device, Host) Device
#else
#define EITHER(Device, Host) Host
#endif

__host__ __device__ void exact(uint64_t A, uint64_t B, uint64_t *Out) {
  integers<int8_t>(A, B, Out);
  integers<uint8_t>(A, B, Out);
  integers<int16_t>(A, B, Out);
  integers<uint16_t>(A, B, Out);
  integers<int32_t>(A, B, Out);
  integers<uint32_t>(A, B, Out);
  integers<int64_t>(A, B, Out);
  integers<uint64_t>(A, B, Out);
  const __uint128_t Wide = __uint128_t(A) * B + (__uint128_t(B) << 40) - A;
  *Out++ = Wide >> 64;
  *Out++ = Wide % (B | 1);
  *Out++ = __int128(int64_t(A)) * int64_t(B) >> 64;
  *Out++ = uint32_t(A) << (B & 31) | uint32_t(A) >> (-B & 31);
  *Out++ = EITHER(__popcll(A), __builtin_popcountll(A));
  *Out++ = EITHER(__clzll(A | 1), __builtin_clzll(A | 1));
  *Out++ = EITHER(__ffs(A), __builtin_ffs(A));
  *Out++ = EITHER(__byte_perm(A, 0, 0x0123), __builtin_bswap32(A));
  *Out++ = EITHER(__dp2a_hi(int(A), int(B), 5),
                  int16_t(A) * int8_t(B >> 16) +
                      int16_t(A >> 16) * int8_t(B >> 24) + 5);
  *Out++ = EITHER(__dp4a(unsigned(A), 0x02000001U, 0U),
                  uint8_t(A) + uint8_t(A >> 24) * 2U);
}

template <typename T> __host__ __device__ void library(T X, double *&Out) {
  const T Size = fabs(X), Unit = X / (1 + Size);
  const T Values[] = {sin(X),
                      cos(X),
                      tan(X),
                      sin(X * T(1e12)),
                      asin(Unit),
                      acos(Unit),
                      atan(X),
                      atan2(X, Unit - 2),
                      exp(X),
                      exp2(X),
                      expm1(Unit),
                      log(Size),
                      log2(Size),
                      log10(Size),
                      log1p(Size),
                      pow(Size, X),
                      sqrt(X),
                      cbrt(X),
                      hypot(X, Unit),
                      sinh(X),
                      cosh(X),
                      tanh(X),
                      erf(X),
                      erfc(Unit),
                      tgamma(Size),
                      floor(X),
                      ceil(X),
                      round(X),
                      trunc(X),
                      rint(X),
                      fmod(X, T(0.7)),
                      remainder(X, T(0.7)),
                      fmin(sqrt(X), Unit),
                      fmax(X, Unit),
                      copysign(Size, -X),
                      ldexp(X, 5),
                      T(lround(X)),
                      T(isnan(sqrt(X))),
                      T(isinf(1 / X)),
                      T(float(X))};
  for (const T Value : Values)
    *Out++ = Value;
}

__host__ __device__ void inexact(int I, double *Out) {
  library<double>((I - Inputs / 2) * 0.25, Out);
  Out += Room / 2 - 40;
  library<float>((I - Inputs / 2) * 0.25F, Out);
}

__host__ __device__ uint64_t scramble(uint64_t I) {
  const uint64_t Edges[] = {0, 1, ~0ULL, 1ULL << 63, 1ULL << 31, 0x7FFFFFFF};
  return I < 6 ? Edges[I] : I * 0x9E3779B97F4A7C15 >> I % 3 * 17;
}

__global__ void compute(uint64_t (*Exact)[Room], double (*Inexact)[Room]) {
  const int I = threadIdx.x;
  exact(scramble(I), scramble(I * 7 % Inputs), Exact[I]);
  inexact(I, Inexact[I]);
}

__global__ void rounding(float One, float Tiny, double *Out) {
  const double Values[] = {__fadd_ru(One, Tiny),
                           __fadd_rd(One, -Tiny),
                           __fadd_rz(-One, Tiny),
                           double(__float2int_rd(-Tiny)),
                           double(__float2int_rn(One * 2.5F)),
                           double(__float2int_rz(One / Tiny)),
                           double(__float2uint_rz(-One)),
                           __ull2float_rz(~0ULL << int(One)),
                           __saturatef(One * 3),
                           __double2float_ru(One + 1e-12)};
  memcpy(Out, Values, sizeof Values);
}

int main() {
  auto *Exact = managed<uint64_t[Room]>(Inputs);
  auto *Inexact = managed<double[Room]>(Inputs);
  double *Rounded = managed<double>(10);
  compute<<<1, Inputs>>>(Exact, Inexact);
  rounding<<<1, 1>>>(1, 1e-20F, Rounded);
  OK(cudaDeviceSynchronize());

  int Wrong = 0;
  for (int I = 0; I < Inputs; ++I) {
    uint64_t Bits[Room] = {};
    double Reals[Room] = {};
    exact(scramble(I), scramble(I * 7 % Inputs), Bits);
    inexact(I, Reals);
    for (int K = 0; K < Room; ++K) {
      const double Got = Inexact[I][K], Want = Reals[K];
      const double Tolerance = K < Room / 2 ? 4e-15 : 2e-6;
      if (Exact[I][K] != Bits[K])
        Wrong += printf("input %d, integer %d: %lx, not %lx\n", I, K,
                        Exact[I][K], Bits[K]);
      if (Got != Want && !(isnan(Got) && isnan(Want)) &&
          !(fabs(Got / Want - 1) <= Tolerance))
        Wrong += printf("input %d, real %d: %a, not %a\n", I, K, Got, Want);
    }
  }
  REQUIRE(Wrong == 0);
  const double Want[] = {1 + 0x1p-23, 1 - 0x1p-24, 0x1p-24 - 1, -1,
                         2,           0x7FFFFFFF,  0,           0x1p64 - 0x1p40,
                         1,           1 + 0x1p-23};
  REQUIRE(memcmp(Rounded, Want, sizeof Want) == 0);
}
