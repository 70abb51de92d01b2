#include "app/synth/emitter.hpp"

#include <algorithm>
#include <cmath>

namespace iqgrep {

Stretch Emitter::repeat(std::int64_t index) const {
  const std::int64_t start = first + std::llround(static_cast<double>(index) * every);
  return {start, start + length};
}

Interval<double> Emitter::edges() const {
  const double moved = drift * static_cast<double>(length);
  const Interval<double> band = waveform.empty() ? Interval<double>{std::min(moved, 0.0) - 1.0 / carrier_size,
                                                                    std::max(moved, 0.0) + 1.0 / carrier_size}
                                                 : occupied_band(spectrum_of(waveform, 2 * waveform.size()));
  return {std::max(offset + band.begin, -0.5), std::min(offset + band.end, 0.5)};
}

double Emitter::peak() const {
  double largest = waveform.empty() ? 1 : 0;
  for (const std::complex<double> sample : waveform) largest = std::max(largest, std::abs(sample));
  const double overlapping =
      std::min<double>(repeats, std::ceil(static_cast<double>(length) / std::floor(every)));
  return largest * overlapping * std::abs(gains.front());
}

void Emitter::add_to(Stretch block, std::span<std::complex<double>> values) const {
  const auto earliest = static_cast<std::int64_t>(static_cast<double>(block.begin - length - first) / every);
  for (auto index = std::max<std::int64_t>(earliest, 0); index < repeats; ++index) {
    const Stretch samples = repeat(index);
    if (samples.begin >= block.end) break;
    for (auto n = std::max(samples.begin, block.begin); n < std::min(samples.end, block.end); ++n) {
      // The phase runs on between repeats, as one transmitter's does.
      const auto time = static_cast<double>(n - first);
      std::complex<double> value = phasor((offset + drift * time / 2) * time);
      if (!waveform.empty()) value *= waveform[n - samples.begin];
      for (auto* to = &values[(n - block.begin) * gains.size()]; const std::complex<double> gain : gains)
        *to++ += gain * value;
    }
  }
}

}  // namespace iqgrep
