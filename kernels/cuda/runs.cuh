#pragma once

#include "kernels/cuda/fft4096.cuh"
#include "kernels/cuda/reduce.cuh"

// The FFT leaves each thread with lags 256 apart, but energies and tiles want neighbours. So for those,
// thread t takes the run of lags from 16 t to 16 t + 15, by way of shared memory.

namespace iqgrep::cuda {

constexpr int kRun = 16;
constexpr int kQuads = kRun / 4;
using Run = float[kRun];

__device__ __forceinline__ void set_quad(Run& run, int quad, float4 values) {
  run[4 * quad] = values.x;
  run[4 * quad + 1] = values.y;
  run[4 * quad + 2] = values.z;
  run[4 * quad + 3] = values.w;
}

/// Shared memory in which each thread keeps a run of its own, in 16-byte pieces that meet no bank conflict.
struct KeptRuns {
  float4* quads;  ///< [warp][quad][lane]

  __device__ float4& own(int quad) const {
    return quads[(threadIdx.x / kWarp * kQuads + quad) * kWarp + threadIdx.x % kWarp];
  }
  __device__ __forceinline__ void load(Run& run) const {
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad) set_quad(run, quad, own(quad));
  }
  __device__ __forceinline__ void store(const Run& run) const {
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad)
      own(quad) = {run[4 * quad], run[4 * quad + 1], run[4 * quad + 2], run[4 * quad + 3]};
  }
};

/// Turns one value per point from the FFT's layout into runs. A barrier must come between writing and
/// reading.
struct alignas(16) Regrouper {
  float values[kFftThreads * (kRun + 1)];

  /// Each pair of runs swaps its quads differently, so that neither side meets a bank conflict.
  __device__ void put(int n1, float value) {
    values[(threadIdx.x ^ (threadIdx.x / kWarp % kQuads * 4)) + kFftThreads * n1] = value;
  }
  __device__ __forceinline__ void take(Run& run) const {
    const auto* quads = reinterpret_cast<const float4*>(values) + threadIdx.x * kQuads;
#pragma unroll
    for (int quad = 0; quad < kQuads; ++quad) set_quad(run, quad, quads[quad ^ (threadIdx.x / 2 % kQuads)]);
  }

  /// A second layout of the same memory, for reading from any start.
  __device__ float& padded(unsigned point) { return values[point + point / kRun]; }
  __device__ void put_padded(int n1, float value) {
    (&padded(threadIdx.x))[n1 * (kFftThreads + kFftThreads / kRun)] = value;
  }
};

/// Sums of whole runs, each warp's from its start and to its end.
struct RunSums {
  float own[kFftThreads];
  float rising[kFftThreads];
  float falling[kFftThreads];

  __device__ __forceinline__ void put(float sum) {
    const int lane = threadIdx.x % kWarp;
    float up = sum;
    float down = sum;
#pragma unroll
    for (int distance = 1; distance < kWarp; distance *= 2) {
      const float before = __shfl_up_sync(kAllLanes, up, distance);
      const float after = __shfl_down_sync(kAllLanes, down, distance);
      if (lane >= distance) up += before;
      if (lane + distance < kWarp) down += after;
    }
    own[threadIdx.x] = sum;
    rising[threadIdx.x] = up;
    falling[threadIdx.x] = down;
  }

  __device__ __forceinline__ float over(unsigned first, unsigned last) const {
    float sum = 0;
    if (first / kWarp >= last / kWarp) {
#pragma unroll 1
      for (unsigned run = first; run <= last; ++run) sum += own[run];
      return sum;
    }
#pragma unroll 1
    for (unsigned warp = first / kWarp + 1; warp < last / kWarp; ++warp) sum += falling[warp * kWarp];
    return falling[first] + sum + rising[last];
  }
};

/// The energies of this thread's run of windows, from powers in the padded layout: the rest of its own run,
/// the samples that all 16 windows share, and what each adds beyond. Only additions, so a loud neighbour
/// leaves no residue. Has one barrier. A thread whose run starts at or past `lags` gets nothing of use.
__device__ __forceinline__ void run_energies(Regrouper& powers, RunSums& sums, int length, int lags,
                                             Run& energies) {
  const int first = threadIdx.x * kRun;
  const float* own = &powers.padded(first);
  float suffix = 0;
#pragma unroll
  for (int i = kRun - 1; i >= 0; --i) energies[i] = suffix += own[i];
  sums.put(suffix);
  __syncthreads();
  if (first >= lags) return;
  if (length < kRun) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) energies[i] = 0;
#pragma unroll 1
    for (int k = 0; k < length; ++k) {
#pragma unroll
      for (int i = 0; i < kRun; ++i) energies[i] += powers.padded(first + k + i);
    }
    return;
  }
  const int whole = length / kRun;
  const int odd = length % kRun;
  const float* beyond = &powers.padded(first + whole * kRun);
  float rest = sums.over(threadIdx.x + 1, threadIdx.x + whole - 1);
#pragma unroll 1
  for (int k = 0; k < odd; ++k) rest += beyond[k];
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    energies[i] += rest;
    if (i + 1 < kRun) rest += (odd + i < kRun ? beyond + odd : beyond + odd + 1)[i];
  }
}

}  // namespace iqgrep::cuda
