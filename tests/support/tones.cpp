#include "tests/support/tones.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace iqgrep::testing {
namespace {

using std::numbers::pi;

std::complex<double> on_track(double offset, double drift, std::int64_t sample) {
  const auto t = static_cast<double>(sample);
  return std::polar(1.0, 2 * pi * std::fmod(offset * t + drift * t * t / 2, 1));
}

}  // namespace

Search Dwelling::search(double reach) const {
  return {.carrier = CarrierSearch{size, blocks, {-drift_of(reach), drift_of(reach)}}};
}

Wave Dwelling::carrier(double bin, double moved, double snr_db, int dwells) const {
  const double amplitude = std::sqrt(std::pow(10, snr_db / 10) / size);
  Wave x(length() * dwells);
  for (std::int64_t t = 0; t < std::ssize(x); ++t)
    x[t] = amplitude * on_track(bin / size, drift_of(moved), t);
  return x;
}

double Dwelling::track_power(const Wave& x, std::int64_t first, double bin, double moved) const {
  double power = 0;
  double energy = 0;
  for (int block = 0; block < blocks; ++block) {
    std::complex<double> sum;
    for (int n = 0; n < size; ++n) {
      const double taper = std::pow(std::sin(std::min(std::min(n, size - n) * 8.0 / size, 1.0) * pi / 2), 2);
      const std::int64_t t = std::int64_t{block} * size + n;
      sum += taper * x.at(first + t) * std::conj(on_track(bin / size, drift_of(moved), t));
      energy += taper * taper;
    }
    power += std::norm(sum);
  }
  return power / energy;
}

Wave band_noise(Signals& signals, std::size_t count, double low, double high, double gain_db) {
  const auto points = static_cast<double>(std::bit_ceil(count));
  Wave spectrum = signals.noise(std::bit_ceil(count), std::sqrt(points * std::pow(10, gain_db / 10)));
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    const double frequency = std::remainder(static_cast<double>(k) / points, 1);
    if (frequency < low || frequency > high) spectrum[k] = 0;
  }
  Wave x;
  Eigen::FFT<double>().inv(x, spectrum);
  x.resize(count);
  return x;
}

}  // namespace iqgrep::testing
