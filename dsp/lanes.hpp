#pragma once

#include <array>
#include <cstring>

#include "kernels/portable.hpp"

/// Keeps a lambda inside its caller, and so within the caller's choice of vector width.
#define IQGREP_INLINE __attribute__((always_inline))

namespace iqgrep {

/// `Count` sums over the indices from `begin` to `end`, four at a time and in an order that alignment cannot change.
/// `add(at, sums)` adds to each of `sums`; `at(array)` gives that array's current values.
template <int Count, class Add>
IQGREP_SHARED std::array<double, Count> sum_in_lanes(int begin, int end, Add add) {
  constexpr int kLanes = 4;
  using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
  Lanes lanes[Count] = {};
  int index = begin;
  for (; index + kLanes <= end; index += kLanes) {
    add(
        [index](const double* array) IQGREP_INLINE {
          Lanes values;
          std::memcpy(&values, array + index, sizeof values);
          return values;
        },
        lanes);
  }
  std::array<double, Count> sums{};
  for (int i = 0; i < Count; ++i) sums[i] = (lanes[i][0] + lanes[i][2]) + (lanes[i][1] + lanes[i][3]);
  for (; index < end; ++index) add([index](const double* array) IQGREP_INLINE { return array[index]; }, sums);
  return sums;
}

}  // namespace iqgrep
