#pragma once

#include <cstdint>

#include "kernels/portable.hpp"

namespace iqgrep {

/// The channels of a block as float32, wherever they lie: side by side as stored, or one after another.
struct ChannelView {
  const Complex* values = nullptr;
  int channels = 1;
  int sample_stride = 1;
  int channel_stride = 0;

  [[nodiscard]] IQGREP_SHARED const Complex* at(int channel, int sample) const {
    return values + channel * channel_stride + sample * sample_stride;
  }

  /// One sample of the beam that has these weights.
  [[nodiscard]] IQGREP_SHARED Complex combined(const Complex* weights, int sample) const {
    Complex sum{};
    for (int channel = 0; channel < channels; ++channel)
      sum = multiply_add(sum, weights[channel], *at(channel, sample));
    return sum;
  }
};

}  // namespace iqgrep
