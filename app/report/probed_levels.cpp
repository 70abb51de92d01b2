#include "app/report/probed_levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "app/input/levels.hpp"
#include "app/report/packing.hpp"

namespace iqgrep {
namespace {

float rail_of(SampleFormat format) {
  const float full_scale = full_scale_of(format.component);
  return full_scale < 1 ? full_scale : std::numeric_limits<float>::infinity();  // Floats may pass 1.
}

std::string rounded(double value, double scale) { return page_number(std::round(value * scale) / scale); }

}  // namespace

double mean_power_of(std::span<const Complex> samples) {
  double sum = 0;
  for (const Complex sample : samples) sum += double{sample.re} * sample.re + double{sample.im} * sample.im;
  return sum / static_cast<double>(samples.size());
}

ProbedLevels::ProbedLevels(SampleFormat format) : rail_(rail_of(format)) {}

void ProbedLevels::add(std::span<const Complex> probe, double weight) {
  std::complex<double> sum;
  int clipped = 0;
  for (const Complex sample : probe) {
    sum += std::complex<double>(sample.re, sample.im);
    clipped += static_cast<int>(std::max(std::abs(sample.re), std::abs(sample.im)) >= rail_);
  }
  const auto count = static_cast<double>(probe.size());
  weight_ += weight;
  probed_ += count;
  power_ += mean_power_of(probe) * weight;
  dc_ += sum * (weight / count);
  clipped_ += clipped * (weight / count);
}

std::string ProbedLevels::json() const {
  return fmt::format(R"("level":{},"dc":{},"clipped":{},"estimated":{})",
                     rounded(10 * std::log10(power_ / weight_), 10),
                     rounded(10 * std::log10(std::norm(dc_ / weight_)), 10),
                     std::isfinite(rail_) ? rounded(clipped_ / weight_, 1e6) : "null", probed_ < weight_);
}

}  // namespace iqgrep
