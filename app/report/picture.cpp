#include "app/report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "app/report/packing.hpp"

namespace iqgrep {
namespace {

void merge_neighbours(Picture& picture, int across_columns, int across_bins) {
  const std::int64_t columns = (picture.columns() + across_columns - 1) / across_columns;
  const int bins = picture.bins / across_bins;
  std::vector<float> merged(columns * bins);
  for (std::int64_t i = 0; i < std::ssize(picture.powers); ++i) {
    float& power = merged[i / picture.bins / across_columns * bins + i % picture.bins / across_bins];
    power = std::max(power, picture.powers[i]);
  }
  const std::int64_t column_width = picture.samples.size() / picture.columns() * across_columns;
  picture.samples.end = picture.samples.begin + columns * column_width;
  picture.bins = bins;
  picture.powers = std::move(merged);
}

}  // namespace

void Picture::shrink_to(std::int64_t pixels) {
  while (std::ssize(powers) > pixels) {
    const bool wide = columns() > 2 * bins;
    merge_neighbours(*this, wide ? 2 : 1, wide ? 1 : 2);
  }
}

std::string Picture::json() const {
  return fmt::format(R"({{"samples":[{},{}],"band":[{},{}],"columns":{},"bins":{},"db":{}}})", samples.begin,
                     samples.end, band.begin, band.end, columns(), bins, packed_decibels(powers));
}

std::string packed_decibels(std::span<const float> powers) {
  constexpr double kSteps = 62;
  constexpr double kLeastStepDb = 0.1;
  constexpr double kDeepestDb = 100;
  std::vector<double> decibels(powers.size());
  std::ranges::transform(powers, decibels.begin(), [](float power) { return 10 * std::log10(power); });
  std::vector<double> known = decibels;
  std::erase_if(known, [](double value) { return !std::isfinite(value); });
  if (known.empty()) return packed_column(decibels, 1);

  // The deepest nulls of noise would use up the few levels that there are.
  const double high = std::ranges::max(known);
  const auto quiet = known.begin() + std::ssize(known) / 50;
  std::ranges::nth_element(known, quiet);
  const double low = std::max(*quiet, high - kDeepestDb);
  for (double& value : decibels) {
    if (std::isfinite(value)) value = std::max(value, low);
  }
  return packed_column(decibels, std::max((high - low) / kSteps, kLeastStepDb));
}

Periodogram::Periodogram(int size) : window_(size) {
  // Hann's window, moved by half a bin so that the bins end at the band's edges.
  for (int i = 0; i < size; ++i)
    window_[i] = (1 - phasor((i + 0.5) / size).real()) / size * phasor(-0.5 * i / size);
}

Interval<double> Periodogram::band_of(Interval<int> bins) const {
  const double bin = 1.0 / size();
  return {bins.begin * bin - 0.5, bins.end * bin - 0.5};
}

std::vector<float> Periodogram::at(const SampleHistory& history, std::int64_t middle, int channel) const {
  const Stretch held = history.held();
  const std::int64_t first = std::max(held.begin, std::min(middle - size() / 2, held.end - size()));
  const std::vector<Complex> samples = history.decoded({first, std::min(first + size(), held.end)}, channel);
  Signal signal(size());
  const std::size_t padding = (signal.size() - samples.size()) / 2;
  for (std::size_t i = 0; i < samples.size(); ++i)
    signal[padding + i] = window_[padding + i] * std::complex<double>(samples[i].re, samples[i].im);

  const Signal spectrum = spectrum_of(std::move(signal), size());
  constexpr double kLargest = std::numeric_limits<float>::max();
  std::vector<float> powers(size());
  const int half = size() / 2;
  for (int bin = 0; bin < size(); ++bin)
    powers[bin ^ half] = static_cast<float>(std::min(std::norm(spectrum[bin]), kLargest));
  return powers;
}

}  // namespace iqgrep
