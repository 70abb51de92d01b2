#pragma once

#include "kernels/portable.hpp"

namespace iqgrep::cuda {

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = ~0U;

// Operators for CUB, whose own changed names between CUDA 12 and 13.
struct Add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};
struct Greater {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return greater(a, b);
  }
};
struct Lesser {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return lesser(a, b);
  }
};

/// Gives every lane the result.
template <class T, class Operator>
__device__ __forceinline__ T across_warp(T value, Operator combine) {
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

}  // namespace iqgrep::cuda
