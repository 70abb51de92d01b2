#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/channels.hpp"
#include "kernels/dc.hpp"
#include "kernels/dwells.hpp"
#include "kernels/pass.hpp"

// A dwell is multiplied by exp(-j pi drift t^2), with t counted from its start. A carrier of that drift then
// stays in one bin of every block's spectrum.

namespace iqgrep {

/// A phase in 2^-64 turns. Whole turns overflow away, so it is exact however long the dwell.
using Turns = std::uint64_t;

/// What t^2 is multiplied by.
inline Turns chirp_rate(double drift) { return static_cast<Turns>(std::llrint(std::ldexp(drift, 63))); }

IQGREP_SHARED std::uint32_t top_bits(Turns turns) { return static_cast<std::uint32_t>(turns >> 32); }

/// The phasor of a phase in 2^-32 turns, within 1e-6.
IQGREP_SHARED Complex unit_phasor(std::uint32_t phase) {
  constexpr float kRadiansPerUnit = 6.283185307179586F / 4294967296.0F;
  const float angle = static_cast<float>(static_cast<std::int32_t>(phase)) * kRadiansPerUnit;
#ifdef __CUDA_ARCH__
  return {__cosf(angle), __sinf(angle)};
#else
  // Unlike sinf(), a series vectorises. This one is for half the angle.
  const float x = angle / 2;
  float sine = 1;
  float cosine = 1;
  for (int k = 12; k > 0; k -= 2) {
    sine = 1 - sine * (x * x) * (1.0F / static_cast<float>(k * (k + 1)));
    cosine = 1 - cosine * (x * x) * (1.0F / static_cast<float>(k * (k - 1)));
  }
  return Complex{cosine, sine * x} * Complex{cosine, sine * x};
#endif
}

/// One dwell of one beam or channel, ready to be de-chirped.
struct DwellSamples {
  const Complex* first = nullptr;
  int stride = 1;
  Complex dc{};  ///< One value for the whole dwell, as a step would spread over many bins.
  float scale = 1;

  [[nodiscard]] IQGREP_SHARED Complex at(int t) const {
    return clean({first[t * stride].re, first[t * stride].im}, {dc.re, dc.im}) * scale;
  }
};

/// Where a sweep's dwells lie in a block's channels, or in one beam.
struct DwellSource {
  ChannelView channels;
  DcView dc;
  Dwells dwells;

  [[nodiscard]] IQGREP_SHARED DwellSamples dwell(int index, int channel, float scale) const {
    const int start = dwells.window(index, 0, 0);
    return {channels.at(channel, start), channels.sample_stride, dc.plane(channel).at(start), scale};
  }
};

/// The power of two that brings a dwell's largest component near 1, and so keeps its powers within float32.
IQGREP_SHARED float dwell_scale(float largest) {
  Pass pass;
  pass.fit(largest);
  return pass.scale;
}

}  // namespace iqgrep
