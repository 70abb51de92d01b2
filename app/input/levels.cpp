#include "app/input/levels.hpp"

#include <algorithm>
#include <cmath>

namespace iqgrep {
namespace {

struct Sums {
  double power = 0;
  double re = 0;
  double im = 0;
  float peak = 0;
  std::int64_t clipped = 0;
  std::int64_t finite = 0;

  void add(Complex sample, float full_scale) {
    if (!is_finite(sample)) return;
    const float reach = std::max(std::abs(sample.re), std::abs(sample.im));
    power += static_cast<double>(sample.re) * sample.re + static_cast<double>(sample.im) * sample.im;
    re += sample.re;
    im += sample.im;
    peak = std::max(peak, reach);
    clipped += reach >= full_scale ? 1 : 0;
    ++finite;
  }

  [[nodiscard]] Level level(std::int64_t samples) const {
    const auto count = static_cast<double>(std::max<std::int64_t>(finite, 1));
    return {power / count,
            peak,
            {re / count, im / count},
            peak <= 1 ? std::optional(clipped) : std::nullopt,
            samples - finite};
  }
};

}  // namespace

float full_scale_of(Component component) {
  return with_component_type(component, []<class Stored>(Stored) {
    if (std::is_floating_point_v<Stored>) return 1.0F;
    return std::min(decode_component(std::numeric_limits<Stored>::max(), false), 1 - 0x1p-23F);
  });
}

Levels measure_levels(const Recording& recording) {
  const int channels = recording.channels;
  const std::int64_t batch = (1 << 16) / channels;
  const float full_scale = full_scale_of(recording.format.component);
  std::vector<std::byte> stored(batch * Frame{recording.format, channels}.bytes());
  std::vector<Complex> values(batch * channels);
  std::vector<Sums> sums(channels);
  Levels levels;
  for (Source::Read read; !read.ended; levels.samples += read.samples) {
    read = recording.source->read(levels.samples, batch, stored.data());
    decode_samples(stored.data(), recording.format, read.samples * channels, values.data());
    for (int channel = 0; channel < channels; ++channel) {
      Sums sum = sums[channel];  // A copy stays in registers.
      for (std::int64_t i = 0; i < read.samples; ++i) sum.add(values[i * channels + channel], full_scale);
      sums[channel] = sum;
    }
  }
  levels.channels.reserve(channels);
  for (const Sums& sum : sums) levels.channels.push_back(sum.level(levels.samples));
  return levels;
}

}  // namespace iqgrep
