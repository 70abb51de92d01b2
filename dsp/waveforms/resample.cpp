#include "dsp/waveforms/resample.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace iqgrep {
namespace {

constexpr int kReach = 32;   // Zero crossings each way: flat to 92% of the band, and 80 dB down from 108%.
constexpr int kSteps = 512;  // Entries between zero crossings.

/// One side of a sinc under Kaiser's window, and a zero beyond its end.
std::vector<double> tabulate_kernel() {
  constexpr double kBeta = 8;
  std::vector<double> kernel(kReach * kSteps + 2);
  kernel[0] = 1;
  for (int i = 1; i < kReach * kSteps; ++i) {
    const double angle = std::numbers::pi * i / kSteps;
    const double along = static_cast<double>(i) / (kReach * kSteps);
    kernel[i] = std::sin(angle) / angle * std::cyl_bessel_i(0, kBeta * std::sqrt(1 - along * along)) /
                std::cyl_bessel_i(0, kBeta);
  }
  return kernel;
}

}  // namespace

Signal resampled(const Signal& samples, double ratio) {
  static const std::vector<double> kernel = tabulate_kernel();
  const auto size = static_cast<double>(samples.size());
  const double band = std::min(ratio, 1.0);
  Signal result(std::llround(size * ratio));
  for (std::size_t k = 0; k < result.size(); ++k) {
    const double time = static_cast<double>(k) / ratio;
    const auto first = static_cast<std::int64_t>(std::max(std::ceil(time - kReach / band), 0.0));
    const auto last = static_cast<std::int64_t>(std::min(time + kReach / band, size - 1));
    std::complex<double> sum;
    for (std::int64_t n = first; n <= last; ++n) {
      const double place = std::abs(static_cast<double>(n) - time) * band * kSteps;
      const int entry = static_cast<int>(place);
      sum += samples[n] * (kernel[entry] + (place - entry) * (kernel[entry + 1] - kernel[entry]));
    }
    result[k] = sum * band;
  }
  return result;
}

}  // namespace iqgrep
