#pragma once

#include "kernels/portable.hpp"

// A 4096-point FFT by 256 threads, each holding 16 points: 4096 = 16 x 16 x 16. With W = exp(2 pi j / 4096),
//
//   bin k = k1 + 16 k2 + 256 k3          time n = n3 + 16 n2 + 256 n1
//
//   stage   thread     turns       after the twiddle       then exchanges
//   1       (k1, k2)   k3 to n3    none                    within its half-warp
//   2       (k1, n3)   k2 to n2    W^(16 n3 k2)            across the block
//   3       (n2, n3)   k1 to n1    W^((n3 + 16 n2) k1)
//
// That is the inverse transform. The forward one runs the same network backwards on the conjugate, so it
// shares the twiddles and leaves the spectrum just where the inverse wants it.

namespace iqgrep::cuda {

constexpr int kRadix = 16;
constexpr int kFftThreads = kRadix * kRadix;
using Points = Complex[kRadix];

/// Where radix 16 leaves its output `index`.
__device__ constexpr int reversed(int index) {
  return (index & 1) << 3 | (index & 2) << 1 | (index & 4) >> 1 | (index & 8) >> 3;
}

/// Radix 16 with twiddles w^k evaluates a polynomial at w times each 16th root of unity, in four rounds of
/// butterflies. Their factors are these eight, and the same times j.
struct Twiddles {
  Complex factors[8];

  /// For w = exp(2 pi j turns).
  __device__ static Twiddles of(float turns) {
    const auto phasor = [](float at) {
      Complex value;
      sincospif(2 * at, &value.im, &value.re);
      return value;
    };
    return {{phasor(8 * turns), phasor(4 * turns), phasor(2 * turns), phasor(2 * turns + 0.125F),
             phasor(turns), phasor(turns + 0.0625F), phasor(turns + 0.125F), phasor(turns + 0.1875F)}};
  }
};

struct NoTwiddles {};

/// Butterfly `pair` of the 8 in a round: the two points that it joins, and its factor.
struct Butterfly {
  int a;
  int b;
  int factor;
  bool times_j;

  __device__ constexpr Butterfly(int round, int pair)
      : a(pair / (8 >> round) * (16 >> round) + pair % (8 >> round)),
        b(a + (8 >> round)),
        factor(round == 0 ? 0 : (1 << round) / 2 + (reversed(a) & ((1 << round) / 2 - 1))),
        times_j(round > 0 && (reversed(a) & (1 << round) / 2) != 0) {}

  __device__ Complex turned(Complex value) const { return times_j ? Complex{-value.im, value.re} : value; }
  __device__ Complex weight(const Twiddles& twiddles) const { return turned(twiddles.factors[factor]); }
  __device__ Complex weight(NoTwiddles) const {
    constexpr float kCos = 0.9238795325F;
    constexpr float kSin = 0.3826834324F;
    constexpr float kHalf = 0.7071067812F;
    return turned(factor == 5   ? Complex{kCos, kSin}
                  : factor == 7 ? Complex{kSin, kCos}
                                : Complex{kHalf, kHalf});
  }
  __device__ constexpr bool is_plain(const Twiddles&) const { return false; }
  /// Whether the factor is 1 or j, which the compiler may not fold away by itself.
  __device__ constexpr bool is_plain(NoTwiddles) const { return (factor & (factor - 1)) == 0; }
};

/// (a + w x, a - w x) in six fused multiply-adds.
__device__ __forceinline__ void join(Complex& a, Complex& b, Complex w, Complex x) {
  const Complex sum = multiply_add(a, w, x);
  b = {fmaf(2, a.re, -sum.re), fmaf(2, a.im, -sum.im)};
  a = sum;
}

template <class Factors>
__device__ __forceinline__ void radix16(Points& v, const Factors& twiddles, int first_round = 0) {
#pragma unroll
  for (int round = first_round; round < 4; ++round) {
#pragma unroll
    for (int pair = 0; pair < 8; ++pair) {
      const Butterfly fly(round, pair);
      if (fly.is_plain(twiddles)) {
        const Complex turned = fly.turned(v[fly.b]);
        v[fly.b] = v[fly.a] - turned;
        v[fly.a] = v[fly.a] + turned;
      } else {
        join(v[fly.a], v[fly.b], fly.weight(twiddles), v[fly.b]);
      }
    }
  }
}

/// The transpose of radix16(): it takes its input in reversed() order, and twiddles its output. Ending at
/// `last_round` makes it radix 16 >> last_round, from every (1 << last_round)-th input to the first outputs.
template <class Factors>
__device__ __forceinline__ void radix16_backwards(Points& v, const Factors& twiddles, int last_round = 0) {
#pragma unroll
  for (int round = 3; round >= last_round; --round) {
#pragma unroll
    for (int pair = 0; pair < 8; ++pair) {
      const Butterfly fly(round, pair);
      const Complex difference = v[fly.a] - v[fly.b];
      v[fly.a] = v[fly.a] + v[fly.b];
      v[fly.b] = fly.is_plain(twiddles) ? fly.turned(difference) : difference * fly.weight(twiddles);
    }
  }
}

/// Two points, for 16-byte accesses.
struct alignas(16) Pair {
  Complex first;
  Complex second;
};

/// Row k1 belongs to half-warp k1. Within the half-warp it is a 16 x 16 matrix, padded to avoid bank
/// conflicts.
struct alignas(16) Exchange {
  static constexpr int kPitch = kRadix + 2;
  Complex rows[kRadix][kRadix * kPitch];
};

/// The twiddles of the second and third stage, laid out so that a warp reads them together.
struct TwiddleTable {
  Pair inner[4][kRadix];
  Pair outer[4][kFftThreads];

  /// By one block.
  __device__ void fill() {
    const int thread = threadIdx.x;
    const Twiddles own_inner = Twiddles::of(static_cast<float>(thread) / 256);
    const Twiddles own_outer = Twiddles::of(static_cast<float>(thread) / 4096);
    for (int i = 0; i < 4; ++i) {
      if (thread < kRadix) inner[i][thread] = {own_inner.factors[2 * i], own_inner.factors[2 * i + 1]};
      outer[i][thread] = {own_outer.factors[2 * i], own_outer.factors[2 * i + 1]};
    }
  }

  template <int kColumns>
  __device__ static Twiddles read(const Pair (&table)[4][kColumns]) {
    Twiddles twiddles;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Pair pair = table[i][threadIdx.x % kColumns];
      twiddles.factors[2 * i] = pair.first;
      twiddles.factors[2 * i + 1] = pair.second;
    }
    return twiddles;
  }
};

class Fft4096 {
 public:
  __device__ Fft4096(Exchange& exchange, const TwiddleTable& table)
      : exchange_(exchange),
        own_(exchange.rows[threadIdx.x / kRadix]),
        lane_(threadIdx.x % kRadix),
        inner_(TwiddleTable::read(table.inner)),
        outer_(TwiddleTable::read(table.outer)) {}

  /// From samples[n1] = x[thread + 256 n1] to this thread's 16 bins. Has one barrier, and needs one before
  /// it.
  __device__ __forceinline__ void forward(const Points& samples, Points& v) const {
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1) v[reversed(n1)] = conj(samples[n1]);
    radix16_backwards(v, outer_);
#pragma unroll
    for (int k1 = 0; k1 < kRadix; ++k1) exchange_.rows[k1][threadIdx.x] = v[k1];
    __syncthreads();
#pragma unroll
    for (int n2 = 0; n2 < kRadix; ++n2) v[reversed(n2)] = own_[n2 * kRadix + lane_];
    radix16_backwards(v, inner_);
    __syncwarp();
#pragma unroll
    for (int k2 = 0; k2 < kRadix; k2 += 2) own_pairs()[k2 / 2] = {v[k2], v[k2 + 1]};
    __syncwarp();
#pragma unroll
    for (int n3 = 0; n3 < kRadix; ++n3) v[reversed(n3)] = own_[n3 * Exchange::kPitch + lane_];
    radix16_backwards(v, NoTwiddles());
#pragma unroll
    for (int k3 = 0; k3 < kRadix; ++k3) v[k3] = conj(v[k3]);
  }

  // The unscaled inverse of `spectrum` times `v`, in three stages. The caller puts a barrier between each
  // two.
  __device__ __forceinline__ static void first_stage(const Points& spectrum, Points& v) {
#pragma unroll
    for (int k3 = 0; k3 < kRadix / 2; ++k3) {  // Half of the products fold into the first round.
      v[k3] = v[k3] * spectrum[k3];
      join(v[k3], v[k3 + 8], spectrum[k3 + 8], v[k3 + 8]);
    }
    radix16(v, NoTwiddles(), 1);
  }

  /// Afterwards `v` is free.
  __device__ __forceinline__ void second_stage(Points& v) const {
#pragma unroll
    for (int n3 = 0; n3 < kRadix; ++n3) own_[n3 * Exchange::kPitch + lane_] = v[reversed(n3)];
    __syncwarp();
#pragma unroll
    for (int k2 = 0; k2 < kRadix; k2 += 2) {
      const Pair pair = own_pairs()[k2 / 2];
      v[k2] = pair.first;
      v[k2 + 1] = pair.second;
    }
    __syncwarp();
    radix16(v, inner_);
#pragma unroll
    for (int n2 = 0; n2 < kRadix; ++n2) own_[n2 * kRadix + lane_] = v[reversed(n2)];
  }

  /// Leaves time thread + 256 n1 in v[reversed(n1)].
  __device__ __forceinline__ void third_stage(Points& v) const {
#pragma unroll
    for (int k1 = 0; k1 < kRadix; ++k1) v[k1] = exchange_.rows[k1][threadIdx.x];
    radix16(v, outer_);
  }

 private:
  __device__ Pair* own_pairs() const { return reinterpret_cast<Pair*>(own_ + lane_ * Exchange::kPitch); }

  Exchange& exchange_;
  Complex* own_;
  int lane_;
  Twiddles inner_;
  Twiddles outer_;
};

}  // namespace iqgrep::cuda
