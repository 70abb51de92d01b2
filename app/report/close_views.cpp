#include "app/report/close_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/report/packing.hpp"
#include "app/report/picture.hpp"
#include "app/report/probed_levels.hpp"

namespace iqgrep {
namespace {

// A view takes under 7 kB, so these come to under 1.8 MB.
constexpr std::size_t kMostWaveforms = 64;
constexpr std::size_t kMostStrongest = 64;
constexpr std::size_t kMostSpread = 128;
constexpr std::int64_t kMostColumns = 96;
constexpr int kMostBins = 64;
constexpr std::int64_t kEnvelopePoints = 256;

constexpr std::int64_t kMostPoints = 1 << 18;
constexpr std::int64_t kSamplesPerPoint = 1024;
constexpr std::int64_t kLeastMargin = 120;
constexpr double kSmallestFft = 16;
constexpr double kLargestFft = 16384;

/// The hit with its own length on each side, as far as that is held.
Stretch surroundings(const Listed& hit, Stretch held) {
  const std::int64_t margin = std::clamp(hit.length, kLeastMargin, SampleHistory::kMargin);
  return {std::max(hit.sample - margin, held.begin), std::min(hit.sample + hit.length + margin, held.end)};
}

/// Chooses the FFT that resolves the view about as finely in time as in frequency.
Periodogram periodogram_for(Stretch samples, double bandwidth) {
  const double size = std::sqrt(static_cast<double>(samples.size()) / std::min(bandwidth, 1.0));
  return Periodogram(
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(size, kSmallestFft, kLargestFft)))));
}

/// `allowance` pays for it.
Picture picture_of(const Listed& hit, const SampleHistory& history, int channel, std::int64_t& allowance) {
  const Stretch samples = surroundings(hit, history.held());
  const double bandwidth = std::max(3 * hit.edges.size(), 1 / kLargestFft);
  const Periodogram periodogram = periodogram_for(samples, bandwidth);
  const int size = periodogram.size();

  const auto wanted = static_cast<unsigned>(std::min(bandwidth, 1.0) * size * 0.75);
  const int shown = std::min(std::max(static_cast<int>(std::bit_ceil(wanted)), kMostBins / 2), size);
  const auto middle = static_cast<int>(std::lround(((hit.edges.begin + hit.edges.end) / 2 + 0.5) * size));
  const int first = std::clamp(middle - shown / 2, 0, size - shown);
  Picture picture{samples, periodogram.band_of({first, first + shown}), std::min(shown, kMostBins)};

  const int pooled = shown / picture.bins;
  const std::int64_t columns = std::min({1 + 4 * samples.size() / size, kMostPoints / size, kMostColumns});
  picture.powers.resize(columns * picture.bins);
  for (std::int64_t column = 0; column < columns; ++column) {
    const std::int64_t at = samples.begin + (2 * column + 1) * samples.size() / (2 * columns);
    const std::vector<float> powers = periodogram.at(history, at, channel);
    for (int bin = 0; bin < shown; ++bin)
      picture.powers[column * picture.bins + bin / pooled] +=
          powers[first + bin] / static_cast<float>(pooled);
  }
  allowance -= columns * size + kEnvelopePoints * kMostBins;
  return picture;
}

std::vector<float> envelope_of(Stretch samples, const SampleHistory& history, int channel) {
  constexpr std::int64_t kMostAveraged = 256;
  const std::int64_t points = std::min(samples.size(), kEnvelopePoints);
  std::vector<float> powers(points);
  for (std::int64_t i = 0; i < points; ++i) {
    const std::int64_t begin = samples.begin + i * samples.size() / points;
    const std::int64_t end =
        std::min(samples.begin + (i + 1) * samples.size() / points, begin + kMostAveraged);
    powers[i] = static_cast<float>(mean_power_of(history.decoded({begin, end}, channel)));
  }
  return powers;
}

std::string view_json(const Listed& hit, const SampleHistory& history, std::int64_t& allowance) {
  const int channel = std::isnan(hit.channel) ? 0 : static_cast<int>(hit.channel);
  const Picture picture = picture_of(hit, history, channel, allowance);
  const std::vector<float> envelope = envelope_of(picture.samples, history, channel);
  return fmt::format(R"({{"channel":{},"picture":{},"points":{},"envelope":{}}})", channel, picture.json(),
                     envelope.size(), packed_decibels(envelope));
}

}  // namespace

void CloseViews::earn(std::int64_t samples) { allowance_ += samples / kSamplesPerPoint; }

void CloseViews::consider(const Listed& hit, const SampleHistory& history) {
  const std::int64_t order = considered_++;
  if (allowance_ <= 0 || !history.held().contains(hit.sample)) return;

  const auto rival = best_of_waveform_.find(hit.waveform);
  const bool best = rival == best_of_waveform_.end() ? best_of_waveform_.size() < kMostWaveforms
                                                     : hit.margin() > rival->second->margin;
  const bool strong = strongest_.size() < kMostStrongest || hit.margin() > strongest_.begin()->first;
  const bool in_spread = order % stride_ == 0;
  if (!best && !strong && !in_spread) return;

  const auto view =
      std::make_shared<const View>(View{hit.serial, hit.margin(), view_json(hit, history, allowance_)});
  if (best) best_of_waveform_[hit.waveform] = view;
  if (strong) strongest_.emplace(hit.margin(), view);
  if (in_spread) spread_[order] = view;
  if (strongest_.size() > kMostStrongest) strongest_.erase(strongest_.begin());
  while (spread_.size() > kMostSpread) {
    stride_ *= 2;
    std::erase_if(spread_, [&](const auto& entry) { return entry.first % stride_ != 0; });
  }
}

std::map<std::int64_t, const CloseViews::View*> CloseViews::by_serial() const {
  std::map<std::int64_t, const View*> views;
  const auto gather = [&](const auto& kept) {
    for (const auto& [key, view] : kept) views[view->serial] = view.get();
  };
  gather(best_of_waveform_);
  gather(strongest_);
  gather(spread_);
  return views;
}

std::string CloseViews::json() const {
  std::string members;
  for (const auto& [serial, view] : by_serial())
    append_item(members, fmt::format(R"("{}":{})", serial, view->json));
  return fmt::format("{{{}}}", members);
}

std::string CloseViews::index_json(std::span<const Listed> rows) const {
  std::string members;
  for (const auto& [serial, view] : by_serial()) {
    const auto row = std::ranges::lower_bound(rows, serial, {}, &Listed::serial);
    if (row == rows.end() || row->serial != serial) continue;
    append_item(members, fmt::format(R"("{}":{})", row - rows.begin(), serial));
  }
  return fmt::format("{{{}}}", members);
}

}  // namespace iqgrep
