#include "dsp/rows.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/portable.hpp"

namespace iqgrep {
namespace {

constexpr int kMostHalvings = 3;

/// What a template scores against itself at each offset from 0 up, which depends on its envelope alone.
class OffsetResponse {
 public:
  explicit OffsetResponse(const Signal& taps) {
    constexpr std::size_t kMostBins = 128;
    const std::size_t bin = divide_up(taps.size(), kMostBins);
    Signal envelope(divide_up(taps.size(), bin));
    for (std::size_t k = 0; k < taps.size(); ++k) envelope[k / bin] += std::norm(taps[k]);
    const Signal spectrum = spectrum_of(envelope, envelope.size() * (8 << kMostHalvings));
    spacing_ = 1.0 / static_cast<double>(spectrum.size() * bin);
    for (std::size_t i = 0; i <= spectrum.size() / 2; ++i)
      scores_.push_back(std::norm(spectrum[i] / spectrum[0]));
  }

  [[nodiscard]] double at(double offset) const { return scores_[index_of(offset)]; }

  /// The highest score past the main lobe, up to `reach`.
  [[nodiscard]] double side_lobe(double reach) const {
    const auto within = std::span(scores_).first(index_of(reach) + 1);
    const auto trough = std::ranges::adjacent_find(within, std::less());
    return trough == within.end() ? 0 : *std::max_element(trough, within.end());
  }

 private:
  [[nodiscard]] std::size_t index_of(double offset) const {
    return std::min<std::size_t>(std::llround(offset / spacing_), scores_.size() - 1);
  }

  std::vector<double> scores_;
  double spacing_;
};

}  // namespace

double row_step(const Signal& taps, const Span& offsets) {
  if (offsets.step) return *offsets.step;
  double step = 0.5 / static_cast<double>(taps.size());
  if (offsets.low == offsets.high) return step;
  const OffsetResponse response(taps);
  const double needed = (1 + response.side_lobe(offsets.high - offsets.low)) / 2;
  for (int i = 0; i < kMostHalvings && response.at(step / 2) < needed; ++i) step /= 2;
  return step;
}

double row_count(const Span& offsets, double step) {
  const double steps = (offsets.high - offsets.low) / step;
  return offsets.step ? std::floor(steps + 1e-6) + 1 : 2 * std::rint(steps / 2) + 1;
}

std::vector<double> row_offsets(const Span& offsets, double step) {
  std::vector<double> rows(static_cast<std::size_t>(row_count(offsets, step)));
  const double anchor = offsets.step ? offsets.low : (offsets.low + offsets.high) / 2;
  const auto anchor_row = offsets.step ? 0 : std::ssize(rows) / 2;
  for (int row = 0; row < std::ssize(rows); ++row)
    rows[row] = anchor + step * static_cast<double>(row - anchor_row);
  return rows;
}

}  // namespace iqgrep
