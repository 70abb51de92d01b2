#pragma once

#include <algorithm>
#include <span>

namespace iqgrep {

/// energy[n] = power[n] + ... + power[n + length - 1], on the host. It only ever adds, so a loud neighbour
/// leaves no residue and silence is exactly 0: each window is the end of one stretch of `length` plus the
/// start of the next.
inline void window_energies(const double* power, int length, std::span<double> energy) {
  const auto count = static_cast<int>(energy.size());
  for (int first = 0; first < count; first += length) {
    const int lags = std::min(length, count - first);
    double suffix = 0;
    for (int i = length - 1; i >= lags; --i) suffix += power[first + i];
    for (int i = lags - 1; i >= 0; --i) energy[first + i] = suffix += power[first + i];
    double prefix = 0;
    for (int i = 1; i < lags; ++i) energy[first + i] += prefix += power[first + length + i - 1];
  }
}

}  // namespace iqgrep
