#pragma once

#include "tests/support/signals.hpp"

// Drifting carriers and a float64 reference for their search. They share no code with the product.

namespace iqgrep::testing {

/// Dwells of `blocks` FFTs of `size` points. Frequencies are in bins, and drifts in bins per dwell.
struct Dwelling {
  int size = 0;
  int blocks = 1;

  [[nodiscard]] std::int64_t length() const { return std::int64_t{size} * blocks; }
  [[nodiscard]] double drift_of(double bins) const { return bins / size / static_cast<double>(length()); }
  [[nodiscard]] double start_bin(const Detection& hit) const { return hit.offset * size; }
  [[nodiscard]] double bins_moved(const Detection& hit) const { return hit.drift.value() / drift_of(1); }

  /// Over the drifts within `reach` either way.
  [[nodiscard]] Search search(double reach) const;
  /// One dwell, or several, of a carrier whose energy in a block is `snr_db` over the density of unit noise.
  [[nodiscard]] Wave carrier(double bin, double moved, double snr_db, int dwells = 1) const;
  /// The mean power of the dwell at `first` along a track, as a direct sum. Unit noise gives 1.
  [[nodiscard]] double track_power(const Wave& x, std::int64_t first, double bin, double moved) const;
};

/// Noise that fills the band from `low` to `high` cycles per sample, with `gain_db` over the density of unit
/// noise.
Wave band_noise(Signals& signals, std::size_t count, double low, double high, double gain_db);

}  // namespace iqgrep::testing
