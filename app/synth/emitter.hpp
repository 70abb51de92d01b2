#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "dsp/fourier.hpp"
#include "kernels/portable.hpp"

namespace iqgrep {

/// A planted signal in the library's units, over noise whose power is 1: repeats of a waveform, or a carrier.
struct Emitter {
  std::string name;
  Signal waveform;  ///< Of unit energy. Empty for a carrier.
  std::int64_t first = 0;
  std::int64_t length = 0;  ///< Of one repeat.
  double every = 1;
  std::int64_t repeats = 1;
  double offset = 0;  ///< A carrier's is that at `first`.
  double drift = 0;
  double snr_db = 0;
  int carrier_size = 0;  ///< The samples that a carrier's SNR is for.
  std::optional<double> azimuth_deg;
  Signal gains;  ///< Of each channel.

  [[nodiscard]] Stretch repeat(std::int64_t index) const;
  /// The band that holds 98% of a waveform's energy, or that a carrier passes through.
  [[nodiscard]] Interval<double> edges() const;
  /// No sample of it is larger.
  [[nodiscard]] double peak() const;
  /// Adds what lies within `block` to its interleaved `values`.
  void add_to(Stretch block, std::span<std::complex<double>> values) const;
};

}  // namespace iqgrep
