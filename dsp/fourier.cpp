#include "dsp/fourier.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace iqgrep {
namespace {

/// It keeps each size's twiddle factors, and is not thread-safe.
Eigen::FFT<double>& transform() {
  thread_local Eigen::FFT<double> fft;
  return fft;
}

}  // namespace

Signal spectrum_of(Signal signal, std::size_t least_size) {
  signal.resize(std::bit_ceil(least_size));
  Signal spectrum;
  transform().fwd(spectrum, signal);
  return spectrum;
}

Signal signal_of(const Signal& spectrum) {
  Signal signal;
  transform().inv(signal, spectrum);
  return signal;
}

Signal circular_correlation(Signal x, const Signal& h) {
  for (std::size_t k = 0; k < x.size(); ++k) x[k] *= std::conj(h[k]);
  return signal_of(x);
}

std::complex<double> phasor(double turns) {
  return std::polar(1.0, 2 * std::numbers::pi * (turns - std::rint(turns)));
}

}  // namespace iqgrep
