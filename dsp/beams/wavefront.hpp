#pragma once

#include "dsp/beams/beam_plan.hpp"

namespace iqgrep {

/// How one event reached the channels, as sums of x[i] conj(x[j]) for each pair: [i][j].
struct Wavefront {
  explicit Wavefront(int count) : channels(count), matched(count * count), rest(count * count) {}

  /// Adds one value of each channel to `matched` or `rest`.
  void add(std::span<const std::complex<double>> values, Signal& to) const;
  /// What a beam gets of `matched` or `rest`.
  [[nodiscard]] double through(std::span<const std::complex<double>> weights, const Signal& of) const;

  int channels;
  Signal matched;      ///< Of its correlations.
  Signal rest;         ///< Of all else that came with it.
  double freedom = 0;  ///< The number of independent values in `rest`.
};

}  // namespace iqgrep
