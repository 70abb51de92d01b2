#include "dsp/waveforms/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dsp/search.hpp"
#include "kernels/error.hpp"

namespace iqgrep {
namespace {

/// What a Gaussian of this deviation adds to a ramp of slope 1, at this distance from its corner.
double rounding_of_corner(double distance, double deviation) {
  const double z = std::abs(distance) / deviation / std::numbers::sqrt2;
  return deviation / std::numbers::sqrt2 * (std::exp(-z * z) * std::numbers::inv_sqrtpi - z * std::erfc(z));
}

}  // namespace

Signal Sampler::shape(double symbols, double baud, double least_rate_hz, const Shape& at) const {
  if (!rate_hz_) throw Error("it needs the sample rate, which is unknown; give --rate, such as --rate 2.4M");
  constexpr double kRounding = 1e-4;  // Receivers' rates are seldom exact.
  if (*rate_hz_ < least_rate_hz * (1 - kRounding)) {
    throw Error(fmt::format("a sample rate of {:.10g} Hz is too low for it; it needs at least {:.10g} Hz",
                            *rate_hz_, least_rate_hz));
  }
  const double length = std::round(symbols * *rate_hz_ / baud);
  if (length > kMaxTemplateLength) {
    throw Error(fmt::format(
        "at {:.10g} Hz its {:.0f} samples are over the limit of {} for a template; shorten it, or "
        "decimate the recording",
        *rate_hz_, length, kMaxTemplateLength));
  }
  Signal samples(static_cast<std::size_t>(length));
  for (int k = 0; k < std::ssize(samples); ++k) samples[k] = at(k * baud / *rate_hz_);
  return samples;
}

Signal Sampler::chips(const Signal& values, std::optional<double> baud) const {
  if (!baud) return values;
  return shape(static_cast<double>(values.size()), *baud, *baud,
               [&](double time) { return values[static_cast<std::size_t>(time)]; });
}

Signal Sampler::pulses(const Signal& values, double baud) const {
  const auto chip = [&](double index) {
    return index >= 0 && index < static_cast<double>(values.size()) ? values[static_cast<std::size_t>(index)]
                                                                    : 0;
  };
  return shape(static_cast<double>(values.size()), baud, baud, [&](double time) {
    // A sample is centred on its time, unless samples fit chips exactly and so need share none.
    const double width = baud / *rate_hz_;
    const double begin = std::abs(std::remainder(1 / width, 1)) < 1e-3 ? time : time - width / 2;
    const double first = std::floor(begin);
    const double share = std::min((first + 1 - begin) / width, 1.0);
    return share * chip(first) + (1 - share) * chip(first + 1);
  });
}

Signal Sampler::subcarriers(const Signal& values, double spacing_hz, double symbols, double start) const {
  const auto count = static_cast<double>(values.size());
  return shape(symbols, spacing_hz, count * spacing_hz, [&](double time) {
    const std::complex<double> step = phasor(start + time);
    std::complex<double> sum;
    for (auto value = values.rbegin(); value != values.rend(); ++value) sum = sum * step + *value;
    return sum * phasor(-std::floor(count / 2) * (start + time)) / std::sqrt(count);
  });
}

Signal Sampler::fsk(const Bits& bits, double baud, double deviation_hz, std::optional<double> bt) const {
  const int count = static_cast<int>(bits.size());
  const auto slope = [&](int bit) { return bits[bit] ? 1 : -1; };
  std::vector<int> before(count + 1);
  for (int bit = 0; bit < count; ++bit) before[bit + 1] = before[bit] + slope(bit);

  // The phase is a chain of ramps, whose corners the filter rounds.
  const double blur = bt ? std::sqrt(std::numbers::ln2) / (2 * std::numbers::pi * *bt) : 0;
  const int reach = static_cast<int>(std::ceil(6 * blur));
  return shape(count, baud, baud + 2 * deviation_hz, [&](double time) {
    const int bit = static_cast<int>(time);
    double phase = before[bit] + slope(bit) * (time - bit);
    for (int corner = std::max(bit + 1 - reach, 1); corner <= std::min(bit + reach, count - 1); ++corner)
      phase += (slope(corner) - slope(corner - 1)) * rounding_of_corner(time - corner, blur);
    return phasor(phase * deviation_hz / baud);
  });
}

}  // namespace iqgrep
