#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "dsp/fourier.hpp"

namespace iqgrep {

using Bits = std::vector<bool>;

/// Turns waveforms into samples. Throws an Error if the rate is unknown or too low, or they are too many.
class Sampler {
 public:
  /// A waveform's value, at a time counted in symbols.
  using Shape = std::function<std::complex<double>(double)>;

  explicit Sampler(std::optional<double> rate_hz) : rate_hz_(rate_hz) {}

  /// The first `symbols` of a shape that needs a rate of `least_rate_hz`.
  [[nodiscard]] Signal shape(double symbols, double baud, double least_rate_hz, const Shape& at) const;
  /// Rectangular chips. With no `baud`, each is one sample.
  [[nodiscard]] Signal chips(const Signal& values, std::optional<double> baud) const;
  /// The same, but a sample that two chips share takes their mean, as in a receiver. That matters for a few
  /// short pulses.
  [[nodiscard]] Signal pulses(const Signal& values, double baud) const;
  /// An OFDM symbol whose middle value, or the upper of the two, lies at 0 Hz. It may be continued, to run
  /// for `symbols` from `start`.
  [[nodiscard]] Signal subcarriers(const Signal& values, double spacing_hz, double symbols = 1,
                                   double start = 0) const;
  /// Continuous-phase FSK, with 1 at +`deviation_hz`. `bt` is that of a Gaussian filter.
  [[nodiscard]] Signal fsk(const Bits& bits, double baud, double deviation_hz,
                           std::optional<double> bt = {}) const;

 private:
  std::optional<double> rate_hz_;
};

}  // namespace iqgrep
