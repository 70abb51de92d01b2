#include "app/report/overview.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace iqgrep {
namespace {

constexpr int kFewestBins = 8;
constexpr int kMostBins = 256;
constexpr std::int64_t kMostColumns = 2048;
constexpr std::int64_t kSlotsPerColumn = 8;
constexpr std::int64_t kProbesPerSlot = 16;
constexpr std::int64_t kProbeLength = 64;
/// No burst this long falls between probes. It is odd, so as not to keep step with a signal's period.
constexpr std::int64_t kLongestStride = 32767;
constexpr int kHitsPerColumn = 2;

int bins_for(std::optional<std::int64_t> expected, std::int64_t pixels) {
  const auto cells = static_cast<double>(std::min(expected.value_or(pixels), pixels / 2));
  return std::clamp(static_cast<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(cells)))), kFewestBins,
                    kMostBins);
}

std::int64_t divided_up(std::int64_t count, std::int64_t by) { return (count + by - 1) / by; }

}  // namespace

Overview::Overview(SampleFormat format, std::optional<std::int64_t> expected, std::int64_t pixels)
    : periodogram_(bins_for(expected, pixels)),
      most_columns_(std::min(pixels / periodogram_.size(), kMostColumns)),
      width_(
          std::max<std::int64_t>(divided_up(expected.value_or(0), most_columns_), periodogram_.size() / 2)),
      levels_(format) {}

void Overview::add(const SampleHistory& history, Stretch fresh) {
  if (seen_.empty()) seen_ = fresh;
  seen_.end = std::max(seen_.end, fresh.end);
  while (seen_.size() > most_columns_ * width_) widen();

  const std::int64_t slots = std::min(width_ / (periodogram_.size() / 2), kSlotsPerColumn);
  const std::int64_t stride = std::clamp(width_ / slots / kProbesPerSlot, kProbeLength, kLongestStride);
  for (std::int64_t at = std::max(fresh.begin, seen_.begin); at < fresh.end;) {
    const std::int64_t slot = (at - seen_.begin) * slots / width_;
    const std::int64_t slot_end = seen_.begin + divided_up((slot + 1) * width_, slots);
    const Probe loudest = loudest_in(history, {at, std::min(slot_end, fresh.end)}, stride);
    Column& column = column_at(at);
    if (loudest.power > slot_power_ || column.spectra == 0) {
      transform(history, loudest.middle, column);
      slot_power_ = loudest.power;
    }
    if (slot_end <= fresh.end) slot_power_ = -1;
    at = slot_end;
  }
}

void Overview::show(const SampleHistory& history, std::int64_t sample) {
  if (!history.held().contains(sample) || !seen_.contains(sample)) return;
  Column& column = column_at(sample);
  if (column.hits >= kHitsPerColumn) return;
  ++column.hits;
  transform(history, sample, column);
}

Overview::Probe Overview::loudest_in(const SampleHistory& history, Stretch piece, std::int64_t stride) {
  Probe loudest;
  for (std::int64_t at = piece.begin; at < piece.end; at += stride) {
    const std::vector<Complex> probe = history.decoded({at, std::min(at + kProbeLength, piece.end)});
    levels_.add(probe, static_cast<double>(std::min(stride, piece.end - at)));
    const double power = mean_power_of(probe);
    if (power > loudest.power) loudest = {at + std::ssize(probe) / 2, power};
  }
  return loudest;
}

void Overview::transform(const SampleHistory& history, std::int64_t middle, Column& column) const {
  const std::vector<float> powers = periodogram_.at(history, middle, 0);
  for (std::size_t bin = 0; bin < powers.size(); ++bin) {
    column.sums[bin] += powers[bin];
    column.peaks[bin] = std::max(column.peaks[bin], powers[bin]);
  }
  ++column.spectra;
}

Overview::Column& Overview::column_at(std::int64_t sample) {
  const std::int64_t index = (sample - seen_.begin) / width_;
  if (index >= std::ssize(columns_)) {
    const std::vector<float> zeros(periodogram_.size());
    columns_.resize(index + 1, {zeros, zeros});
  }
  return columns_[index];
}

void Overview::widen() {
  const std::vector<Column> narrow = std::exchange(columns_, {});
  const std::int64_t narrow_width = std::exchange(width_, 2 * width_);
  for (std::int64_t i = 0; i < std::ssize(narrow); ++i) {
    Column& wide = column_at(seen_.begin + i * narrow_width);
    for (int bin = 0; bin < periodogram_.size(); ++bin) {
      wide.sums[bin] += narrow[i].sums[bin];
      wide.peaks[bin] = std::max(wide.peaks[bin], narrow[i].peaks[bin]);
    }
    wide.spectra += narrow[i].spectra;
  }
}

Picture Overview::picture() const {
  const int bins = periodogram_.size();
  Picture picture{
      {seen_.begin, seen_.begin + std::ssize(columns_) * width_}, periodogram_.band_of({0, bins}), bins};
  picture.powers.reserve(columns_.size() * bins);
  for (const Column& column : columns_) {
    // The mean is smooth but dilutes a burst. The peak shows where it is well above what noise would reach.
    const auto spectra = static_cast<float>(std::max(column.spectra, 1));
    const float reach_of_noise = 2 + std::log(spectra);
    for (int bin = 0; bin < bins; ++bin)
      picture.powers.push_back(std::max(column.sums[bin] / spectra, column.peaks[bin] / reach_of_noise));
  }
  return picture;
}

}  // namespace iqgrep
