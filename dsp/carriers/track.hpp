#pragma once

#include <algorithm>
#include <cmath>

#include "dsp/fourier.hpp"
#include "kernels/portable.hpp"

namespace iqgrep {

/// Each block fades in over its first eighth and out over its last, so that a loud carrier's skirts stay
/// close. `place` runs from 0 to 1.
double taper_at(double place);
constexpr double kTaperMean = 0.875;
/// The share of a block's signal-to-noise ratio that the taper keeps.
constexpr double kTaperEfficiency = kTaperMean * kTaperMean / 0.84375;
/// The taper ties neighbouring bins, so that this many count as one.
constexpr double kBinsPerFreedom = 1.15;

/// The most of a steady tone's power that shows this many bins away.
double skirt(double bins);

/// A straight line through a dwell.
struct Track {
  double middle = 0;  ///< Its frequency at the dwell's middle, in bins.
  double sweep = 0;   ///< Its drift, in bins per block.

  Track operator+(Track other) const { return {middle + other.middle, sweep + other.sweep}; }
  Track operator-(Track other) const { return {middle - other.middle, sweep - other.sweep}; }

  /// `time` is in blocks from the dwell's middle.
  [[nodiscard]] double at(double time) const { return middle + sweep * time; }
  /// The same track as seen from `other`, in a spectrum that wraps round at `size` bins.
  [[nodiscard]] Track seen_from(Track other, int size) const {
    return {std::remainder(middle - other.middle, size), sweep - other.sweep};
  }
  /// How near it comes to bin 0.
  [[nodiscard]] double closest(Interval<double> times) const {
    return std::max(
        {std::min(at(times.begin), at(times.end)), -std::max(at(times.begin), at(times.end)), 0.0});
  }
  /// How far it gets from bin 0 in a dwell.
  [[nodiscard]] double furthest(int blocks) const { return std::abs(middle) + std::abs(sweep) * blocks / 2; }
  /// Roughly the most of its power that shows in bin 0, if it may lie `slack` bins nearer.
  [[nodiscard]] double leak(Interval<double> times, double slack) const;
};

/// The times of some of a dwell's blocks.
inline Interval<double> times_of(Range blocks, int of) {
  return {blocks.begin - of / 2.0, blocks.end - of / 2.0};
}

/// One block, in `count` samples, of a tone that starts at bin `start` with phase 0.
Signal chirp(double start, double sweep, int count);

/// A carrier's track and power.
struct Tone {
  Track track;
  double power = 0;
};

}  // namespace iqgrep
