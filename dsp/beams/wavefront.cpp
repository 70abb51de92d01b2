#include "dsp/beams/wavefront.hpp"

namespace iqgrep {

void Wavefront::add(std::span<const std::complex<double>> values, Signal& to) const {
  for (int i = 0; i < channels; ++i) {
    for (int j = 0; j < channels; ++j) to[i * channels + j] += values[i] * std::conj(values[j]);
  }
}

double Wavefront::through(std::span<const std::complex<double>> weights, const Signal& of) const {
  double power = 0;
  for (int i = 0; i < channels; ++i) {
    std::complex<double> sum;
    for (int j = 0; j < channels; ++j) sum += of[i * channels + j] * std::conj(weights[j]);
    power += (weights[i] * sum).real();
  }
  return power;
}

}  // namespace iqgrep
