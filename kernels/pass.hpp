#pragma once

#include <cmath>

#include "kernels/portable.hpp"

namespace iqgrep {

IQGREP_SHARED float largest_component(Complex sample) { return greater(fabsf(sample.re), fabsf(sample.im)); }

/// A float32 FFT buries a quiet window in the rounding noise of a loud neighbour, so a segment is scored in
/// passes. Each takes the windows whose amplitude, the root of their energy, lies from `floor` up to
/// `ceiling`. No such window holds a sample above the ceiling, so those are zeroed first, which changes no
/// score. Most segments need one pass; each further one reaches at least 18 dB lower.
struct Pass {
  float ceiling = INFINITY;
  float floor = 0;
  float scale = 1;  ///< The power of two that brings the largest remaining component near 1.

  /// The factor 2 keeps a sample whose window was rounded to just under the ceiling.
  [[nodiscard]] IQGREP_SHARED bool admits(float component) const { return component < 2 * ceiling; }
  [[nodiscard]] IQGREP_SHARED Complex admit(Complex sample) const {
    const bool admitted = admits(largest_component(sample));
    return {admitted ? sample.re : 0, admitted ? sample.im : 0};
  }

  /// Sets the floor and the scale from the largest component admitted.
  IQGREP_SHARED void fit(float largest) {
    constexpr int kLowest = -120;  // These two keep the scale a normal number.
    constexpr int kHighest = 126;
    constexpr int kDepth = 4;
    int exponent = 0;
    frexpf(largest, &exponent);
    exponent = largest > 0 ? lesser(greater(exponent, kLowest), kHighest) : kLowest;
    scale = ldexpf(1, -exponent);
    floor = exponent > kLowest ? ldexpf(1, exponent - kDepth) : 0;
  }

  /// Whether a window is left for a later pass.
  [[nodiscard]] IQGREP_SHARED bool leaves(float amplitude) const {
    return amplitude > 0 && amplitude < floor;
  }

  /// What turns |c|^2 of the scaled samples into this pass's part of a score.
  [[nodiscard]] IQGREP_SHARED float weight(float amplitude, int repeats) const {
    const float scaled = amplitude * scale;
    const bool taken = amplitude > 0 && amplitude >= floor && amplitude < ceiling;
    return taken ? 1 / (scaled * scaled * repeats) : 0;
  }

  [[nodiscard]] IQGREP_SHARED Pass next() const { return {floor}; }
};

/// The energy of a float32 sample can lie outside float32.
IQGREP_SHARED double wide_power(Complex sample) {
  return static_cast<double>(sample.re) * sample.re + static_cast<double>(sample.im) * sample.im;
}
IQGREP_SHARED float amplitude_of(double energy) { return static_cast<float>(lesser(sqrt(energy), 3e38)); }

}  // namespace iqgrep
