#pragma once

#include <array>
#include <cstring>

#include "kernels/portable.hpp"

/// Keeps a lambda inside its caller, and so within the caller's choice of vector width.
#define IQGREP_INLINE __attribute__((always_inline))

namespace iqgrep {

/// `kCount` sums over the indices from `begin` to `end`, `kWidth` at a time and in an order that alignment
/// cannot change. `add(at, sums)` adds to each of `sums`; `at(array)` gives that array's current values.
template <int kCount, int kWidth = 4, class Add>
IQGREP_SHARED std::array<double, kCount> sum_in_lanes(int begin, int end, Add add) {
  constexpr int kLanes = 4;
  using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
  Lanes lanes[kWidth / kLanes][kCount] = {};
  int index = begin;
  while (index + kWidth <= end) {
#pragma GCC unroll 4
    for (auto& some : lanes) {
      const auto at = [index](const double* array) IQGREP_INLINE {
        Lanes values;
        std::memcpy(&values, array + index, sizeof values);
        return values;
      };
      add(at, some);
      index += kLanes;
    }
  }
  std::array<double, kCount> sums;
  for (int i = 0; i < kCount; ++i) {
    Lanes total = lanes[0][i];
    for (int some = 1; some < kWidth / kLanes; ++some) total += lanes[some][i];
    sums[i] = (total[0] + total[2]) + (total[1] + total[3]);
  }
  for (; index < end; ++index) add([index](const double* array) IQGREP_INLINE { return array[index]; }, sums);
  return sums;
}

}  // namespace iqgrep
