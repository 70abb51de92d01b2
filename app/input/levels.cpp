#include "app/input/levels.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/parallel.hpp"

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

  void add(const Sums& other) {
    power += other.power;
    re += other.re;
    im += other.im;
    peak = std::max(peak, other.peak);
    clipped += other.clipped;
    finite += other.finite;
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

Levels measure_levels(const Recording& recording, int threads) {
  constexpr std::int64_t kMostPieces = 64;
  const int channels = recording.channels;
  const std::int64_t piece = (1 << 16) / channels;
  const std::int64_t frame_bytes = Frame{recording.format, channels}.bytes();
  const std::int64_t batch =
      std::clamp<std::int64_t>(recording.length().value_or(piece), 1, kMostPieces * piece);
  const float full_scale = full_scale_of(recording.format.component);
  std::vector<std::byte> stored(batch * frame_bytes);
  std::vector<std::vector<Complex>> decoded(threads);
  std::vector<Sums> sums(channels);
  Levels levels;
  for (Source::Read read; !read.ended; levels.samples += read.samples) {
    read = recording.source->read(levels.samples, batch, stored.data());
    const std::int64_t pieces = divide_up(read.samples, piece);
    std::vector<Sums> parts(pieces * channels);
    parallel_for(pieces, threads, [&](std::size_t index, int worker) {
      const std::int64_t first = static_cast<std::int64_t>(index) * piece;
      const std::int64_t samples = std::min(piece, read.samples - first);
      std::vector<Complex>& values = decoded[worker];
      values.resize(samples * channels);
      decode_samples(&stored[first * frame_bytes], recording.format, samples * channels, values.data());
      for (int channel = 0; channel < channels; ++channel) {
        Sums sum;  // A local stays in registers.
        for (std::int64_t i = 0; i < samples; ++i) sum.add(values[i * channels + channel], full_scale);
        parts[index * channels + channel] = sum;
      }
    });
    for (std::size_t i = 0; i < parts.size(); ++i) sums[i % channels].add(parts[i]);
  }
  levels.channels.reserve(channels);
  for (const Sums& sum : sums) levels.channels.push_back(sum.level(levels.samples));
  return levels;
}

}  // namespace iqgrep
