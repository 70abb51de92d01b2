#include "dsp/carriers/follower.hpp"

#include <array>
#include <numbers>

namespace iqgrep {
namespace {

// Over a tapered block, with the time t from its middle: the variance of t, and that of t^2 / 2 over it.
constexpr double kTimeVariance = 0.0645;
constexpr double kCurveShare = 0.0135;

}  // namespace

Follower::Follower(const Snippet& snippet, std::span<const double> levels) : levels_(levels) {
  samples_.reserve(levels.size() * kSamples);
  Signal spectrum(kSamples);
  for (int block = 0; block < snippet.blocks(); ++block) {
    for (int bin = -kSamples / 2; bin < kSamples / 2; ++bin)
      spectrum[(bin + kSamples) % kSamples] = snippet.at(block, bin);
    std::ranges::copy(signal_of(spectrum), std::back_inserter(samples_));
  }
}

template <class Visit>
void Follower::for_each_block(Track track, Visit visit) const {
  const auto blocks = static_cast<int>(levels_.size());
  // From one block to the next, each sample's phasor turns by its own constant.
  std::array<std::complex<double>, kSamples> phasors;
  std::array<std::complex<double>, kSamples> turns;
  chirp(-track.at(-blocks / 2.0), -track.sweep, phasors);
  chirp(-track.sweep, 0, turns);
  for (int block = 0; block < blocks; ++block) {
    std::array<std::complex<double>, 3> sums{};
    for (int n = 0; n < kSamples; ++n) {
      const double time = 1.0 * n / kSamples - 0.5;
      const std::complex<double> value = samples_[block * kSamples + n] * phasors[n];
      sums[0] += value;
      sums[1] += value * time;
      sums[2] += value * (time * time);
      phasors[n] *= turns[n];
    }
    visit(block, sums);
  }
}

Signal Follower::along(Track track) const {
  Signal values;
  for_each_block(track, [&](int /*block*/, const auto& sums) { values.push_back(sums[0]); });
  return values;
}

/// A Gauss-Newton step: the exact gradient, over the curvature that a clean carrier of this power would have.
Follower::Slope Follower::slope_at(Track track) const {
  const auto blocks = static_cast<double>(levels_.size());
  double by_middle = 0;
  double by_sweep = 0;
  std::array<double, 3> moments{};  // Of the power over the blocks' times.
  for_each_block(track, [&](int block, const auto& sums) {
    const double time = block + 0.5 - blocks / 2;
    const std::complex<double> weight = std::conj(sums[0]) / levels_[block];
    const double power = (weight * sums[0]).real();
    by_middle += (weight * sums[1]).imag();
    by_sweep += (weight * (sums[1] * time + sums[2] / 2.0)).imag();
    moments = {moments[0] + power, moments[1] + power * time,
               moments[2] + power * (time * time + kCurveShare)};
  });
  const double score = moments[0] / blocks;
  const double signal_share = std::max(1 - 1 / score, 0.05);
  const double divisor = 2 * std::numbers::pi * kTimeVariance * signal_share *
                         (moments[0] * moments[2] - moments[1] * moments[1]);
  if (!(divisor > 0)) return {score};
  return {score,
          {(moments[2] * by_middle - moments[1] * by_sweep) / divisor,
           (moments[0] * by_sweep - moments[1] * by_middle) / divisor}};
}

Track Follower::climb(Track start) const {
  constexpr int kMostTries = 60;
  constexpr double kWidestStep = 0.4;  // Bins: within the main lobe.
  constexpr double kSettled = 0.01;    // Of the noise's own error, about.
  const auto blocks = static_cast<double>(levels_.size());
  Slope here = slope_at(start);
  double stride = 1;
  for (int tries = 0; tries < kMostTries; ++tries) {
    stride = std::min(stride, kWidestStep / (extent(here.step) + 1e-300));
    if (stride * extent(here.step) * std::sqrt(here.score * blocks) < kSettled) break;
    const Track next{start.middle + stride * here.step.middle, start.sweep + stride * here.step.sweep};
    const Slope there = reaches(next) ? slope_at(next) : Slope{};
    if (there.score > here.score) {
      start = next;
      here = there;
      stride = 1;
    } else {
      stride /= 2;
    }
  }
  return start;
}

}  // namespace iqgrep
