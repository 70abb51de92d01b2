#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "app/output/sample_history.hpp"
#include "dsp/fourier.hpp"

namespace iqgrep {

/// A spectrogram.
struct Picture {
  Stretch samples;
  Interval<double> band{-0.5, 0.5};  ///< In cycles per sample.
  int bins = 1;
  std::vector<float> powers;  ///< [column][bin], with frequency rising. 0 is silence, or not read.

  [[nodiscard]] std::int64_t columns() const { return std::ssize(powers) / bins; }
  /// Merges neighbours, keeping the louder, until it has at most this many pixels.
  void shrink_to(std::int64_t pixels);
  [[nodiscard]] std::string json() const;
};

/// JSON for powers, as decibels in one digit each.
std::string packed_decibels(std::span<const float> powers);

/// Takes windowed spectra of one size.
class Periodogram {
 public:
  explicit Periodogram(int size);

  [[nodiscard]] int size() const { return static_cast<int>(window_.size()); }
  /// What the bins from `bins.begin` to `bins.end` cover, in cycles per sample.
  [[nodiscard]] Interval<double> band_of(Interval<int> bins) const;
  /// The powers of the held samples nearest to `middle`, lowest frequency first. A full-scale tone gives 1.
  [[nodiscard]] std::vector<float> at(const SampleHistory& history, std::int64_t middle, int channel) const;

 private:
  Signal window_;
};

}  // namespace iqgrep
