#include "dsp/carriers/background.hpp"

#include "dsp/thresholds.hpp"

namespace iqgrep {
namespace {

constexpr int kFirst = kNearGap + 1;
constexpr int kSideBins = Snippet::kReach - kFirst;

}  // namespace

Background::Background(const Snippet& snippet, Range blocks) : blocks_(blocks.size()) {
  for (int block = blocks.begin; block < blocks.end; ++block) {
    for (int i = 0; i < kSnippetBins; ++i) powers_[i] += snippet.power(block, i - Snippet::kReach);
  }
  for (double& power : powers_) power /= blocks_;
}

Background::Level Background::side(int direction) const {
  constexpr double kOutlier = 3.3;  // Deviations.
  constexpr double kOwnMargin = 4;
  std::array<double, kSideBins> sorted{};
  for (int i = 0; i < kSideBins; ++i) sorted[i] = at(direction * (kFirst + i));
  std::ranges::nth_element(sorted, sorted.begin() + kSideBins / 2);
  const double median = sorted[kSideBins / 2];
  const double highest = median * gamma_at(blocks_, kOutlier) / gamma_at(blocks_, 0);

  int first = kFirst;
  while (kOwnMargin * own() * skirt(first - 1) > median) {
    if (++first > kFirst + kSideBins / 2) return {};  // The median is its own skirt.
  }
  Level mean;
  for (int out = first; out < Snippet::kReach; ++out) {
    if (at(direction * out) <= highest) mean = {mean.power + at(direction * out), mean.bins + 1};
  }
  mean.power /= std::max(mean.bins, 1);
  return mean;
}

Background::Level Background::level(double wide) const {
  constexpr double kSure = 2.6;  // Deviations: a chance of 1 in 200.
  const auto is_high = [&](Level near) {
    return near.bins > 0 && near.power > wide * gamma_at(near.bins * blocks_ / kBinsPerFreedom, kSure);
  };
  const auto highest_of = [&](Level left, Level right) {
    const int bins = left.bins + right.bins;
    const Level both{(left.power * left.bins + right.power * right.bins) / std::max(bins, 1), bins};
    Level highest{wide};
    for (const Level near : {both, left, right}) {
      if (near.power > highest.power && is_high(near)) highest = near;
    }
    return highest;
  };
  // Plain means are no lower and much quicker, and mostly settle it.
  const auto plain = [&](int direction) {
    Level mean{0, kSideBins};
    for (int out = kFirst; out < Snippet::kReach; ++out)
      mean.power += at(direction * out) * (1.0 / kSideBins);
    return mean;
  };
  return highest_of(plain(-1), plain(1)).bins == 0 ? Level{wide} : highest_of(side(-1), side(1));
}

double Background::body(double level) const {
  constexpr int kBins = 9;          // Another carrier fills fewer than half.
  constexpr double kSure = 3;       // Times the level, which the median of noise passes once in 10,000.
  constexpr double kPerMedian = 2;  // More than the mean, as so few bins can be far out.
  // The shares of the track's own power that its skirts, or a weaker carrier sweeping by, stay under.
  constexpr double kOnBothSides = 0.04;
  constexpr double kOnOneSide = 0.1;
  const auto median = [&](int direction) {
    double bins[kBins];
    for (int i = 0; i < kBins; ++i) bins[i] = at(direction * (kFirst + i));
    const bool is_high =
        std::ranges::count_if(bins, [&](double power) { return power > kSure * level; }) > kBins / 2;
    return is_high ? ranked(bins) : 0;
  };
  const auto [lower, higher] = std::ranges::minmax({median(-1), median(1)});
  return lower > kOnBothSides * own() || higher > kOnOneSide * own() ? kPerMedian * higher : level;
}

bool Background::is_narrow_line(double level, double threshold) const {
  constexpr double kLeastContrast = 8;
  constexpr double kMostContrast = 25;  // Its own skirts are lower.
  double beside[] = {at(-4), at(-3), at(-2), at(2), at(3), at(4)};
  return at(0) - level > std::clamp(threshold, kLeastContrast, kMostContrast) * (ranked(beside, 2) - level);
}

}  // namespace iqgrep
