#include "dsp/carriers/carrier_plan.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "dsp/carriers/track.hpp"
#include "dsp/require.hpp"
#include "dsp/rows.hpp"
#include "dsp/thresholds.hpp"

namespace iqgrep {
namespace {

void check(const Search& search) {
  const std::string name = name_of(search);
  const auto& [size, blocks, drifts, offsets] = *search.carrier;
  require(search.templates.empty() && !search.integration && !search.guard, name,
          "a carrier search takes no template, period or guard; give those a search of their own");
  require(size >= kMinCarrierSize && size <= kMaxCarrierSize, name,
          fmt::format("the FFT's size must be from {} to the limit of {}", kMinCarrierSize, kMaxCarrierSize));
  require(blocks >= 1 && blocks <= kMaxRepeats, name,
          fmt::format("the number of blocks must be from 1 to the limit of {}", kMaxRepeats));
  require(-0.5 <= drifts.low * size && drifts.low <= drifts.high && drifts.high * size <= 0.5, name,
          "drifts must run from low to high, and sweep at most half the band in one block");
  require(drifts.step.value_or(1) > 0, name, "the step between drifts must be above 0");
  require(
      -0.5 <= offsets.low && offsets.low <= offsets.high && offsets.high <= 0.5 && !offsets.step, name,
      "a carrier's offsets must run from low to high, within half the sample rate either way, with no step");
  require(search.threshold.value_or(2) > 1, name,
          "a carrier's threshold is a power over the level, and so above 1");
}

std::vector<float> unit_taper(int size) {
  double energy = 0;
  std::vector<float> taper(size);
  for (int n = 0; n < size; ++n)
    energy += std::pow(taper[n] = static_cast<float>(taper_at(1.0 * n / size)), 2);
  for (float& weight : taper) weight = static_cast<float>(weight / std::sqrt(energy));
  return taper;
}

/// Where the upper median of `count` normal values lies, at `deviations` of its own.
double median_at(int count, double deviations) {
  const double slope = std::sqrt(std::numbers::pi / 2);
  return slope / (count + 1) + deviations * slope / std::sqrt(count + 0.5);
}

/// The power over the wide level that noise passes with `chance`. That level is itself noisy: it is the
/// larger of two medians of groups.
double track_threshold(double chance, int blocks, int size) {
  constexpr double kStep = 0.25;
  const double shape = std::max(group_bins(size) / kBinsPerFreedom, 1.0) * blocks;
  const auto chance_of = [&](double threshold) {
    double sum = 0;
    for (int i = -32; i <= 20; ++i) {
      const double z = i * kStep;
      const double density =
          std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) * std::erfc(-z / std::numbers::sqrt2);
      sum += kStep * density * tail_chance(threshold * gamma_at(shape, median_at(kSideGroups, z)), blocks);
    }
    return sum;
  };
  double low = 1;
  double high = 1e9;
  for (int i = 0; i < 40; ++i) {
    const double middle = std::sqrt(low * high);
    (chance_of(middle) > chance ? low : high) = middle;
  }
  return high;
}

}  // namespace

CarrierPlan::CarrierPlan(const Search& search, int beams)
    : offsets(search.carrier->offsets), threshold_(search.threshold) {
  check(search);
  const int size = search.carrier->size;
  const int blocks = search.carrier->blocks;
  const Span& span = search.carrier->drifts;
  const double step = span.step.value_or(1.0 / size / size / blocks);
  const double rows = row_count(span, step);
  require(rows <= kMaxRows, name_of(search),
          fmt::format(
              "{:.0f} drifts are over the limit of {} rows; narrow them, give a larger step, or integrate "
              "fewer blocks",
              rows, kMaxRows));
  drifts = row_offsets(span, step);
  bank = {size, blocks, unit_taper(size)};
  for (const double drift : drifts) bank.rates.push_back(chirp_rate(drift));
  const double bins = std::min<double>((offsets.high - offsets.low) * size + 1, size);
  chance_per_block_ = search.false_alarms * size / (rows * bins * beams);
  rule = rule_for(blocks);
}

TrackRule CarrierPlan::rule_for(int count) const {
  constexpr double kNearMissChance = 1e-5;
  constexpr double kSteady = 1.4;  // The spread's own noise stays under this.
  const double chance = chance_per_block_ * count;
  const double threshold = threshold_ ? *threshold_ : track_threshold(chance, count, bank.size);
  TrackRule made{static_cast<float>(threshold),
                 static_cast<float>(std::min(track_threshold(kNearMissChance, count, bank.size), threshold))};
  if (threshold_ || count == 1 || group_bins(bank.size) < 4) return made;
  // Through this threshold at the spread of `count` equal blocks, and a single block's at a spread of 1.
  const double steady = 1.0 / count;
  const double single = track_threshold(chance, 1, bank.size) - 1;
  const double per_root = (threshold - 1 - single * steady) / (std::sqrt(steady) - steady);
  made.steady_spread = static_cast<float>(kSteady * steady);
  made.per_root = static_cast<float>(per_root);
  made.per_spread = static_cast<float>(single - per_root);
  return made;
}

}  // namespace iqgrep
