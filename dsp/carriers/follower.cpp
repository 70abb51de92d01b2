#include "dsp/carriers/follower.hpp"

#include <array>
#include <numbers>

#include "dsp/lanes.hpp"

namespace iqgrep {
namespace {

// Over a tapered block, with the time t from its middle: the variance of t, and that of t^2 / 2 over it.
constexpr double kTimeVariance = 0.0645;
constexpr double kCurveShare = 0.0135;

IQGREP_VECTORISED std::array<double, 6> sum_moments(PlanesView x, PlanesView phasors, const double* times) {
  return sum_in_lanes<6>(0, x.size, [&](auto at, auto& sums) IQGREP_INLINE {
    auto re = at(x.re) * at(phasors.re) - at(x.im) * at(phasors.im);
    auto im = at(x.re) * at(phasors.im) + at(x.im) * at(phasors.re);
    for (int power = 0; power < 3; ++power, re *= at(times), im *= at(times)) {
      sums[2 * power] += re;
      sums[2 * power + 1] += im;
    }
  });
}

IQGREP_VECTORISED void multiply(Planes& values, PlanesView by) {
  double* re = values.re.data();
  double* im = values.im.data();
#pragma omp simd
  for (int n = 0; n < by.size; ++n) {
    const double real = re[n] * by.re[n] - im[n] * by.im[n];
    im[n] = re[n] * by.im[n] + im[n] * by.re[n];
    re[n] = real;
  }
}

}  // namespace

Follower::Follower(const Snippet& snippet, std::span<const double> levels) : levels_(levels) {
  samples_.resize(snippet.blocks() * kSamples);
  Signal spectrum(kSamples);
  for (int block = 0; block < snippet.blocks(); ++block) {
    for (int bin = -kSamples / 2; bin < kSamples / 2; ++bin)
      spectrum[(bin + kSamples) % kSamples] = snippet.at(block, bin);
    for (int place = block * kSamples; const auto sample : signal_of(spectrum)) {
      samples_.re[place] = sample.real();
      samples_.im[place++] = sample.imag();
    }
  }
}

template <class Visit>
void Follower::for_each_block(Track track, Visit visit) const {
  const auto blocks = static_cast<int>(levels_.size());
  // From one block to the next, each sample's phasor turns by its own constant.
  Planes phasors(chirp(-track.at(-blocks / 2.0), -track.sweep, kSamples));
  const Planes turns(chirp(-track.sweep, 0, kSamples));
  std::array<double, kSamples> times{};
  for (int n = 0; n < kSamples; ++n) times[n] = 1.0 * n / kSamples - 0.5;
  for (int block = 0; block < blocks; ++block, multiply(phasors, turns.view())) {
    const auto sums =
        sum_moments(samples_.view().part(block * kSamples, kSamples), phasors.view(), times.data());
    visit(block, std::array{std::complex(sums[0], sums[1]), std::complex(sums[2], sums[3]),
                            std::complex(sums[4], sums[5])});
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

double Follower::share(Track track, double level) const {
  const auto blocks = static_cast<double>(levels_.size());
  const double own = energy_of(Planes(along(track)).view()) / blocks - level;
  const double all = (energy_of(samples_.view()) / blocks - level) * kSamples * kTaperEfficiency;
  return all > own ? own / all : 1;
}

Track Follower::follow(Track start, double level) const {
  constexpr int kFewBlocks = 4;
  const auto blocks = static_cast<int>(levels_.size());
  const Track top = climb(start);
  // Within few blocks, a carrier that sweeps past a row ripples, and the climb ends on a ripple.
  if (blocks > kFewBlocks || share(top, level) > 0.7) return top;
  Track best = top;
  double highest = 1.5 * score(top);
  for (int moved = -kSamples / 2; moved <= kSamples / 2; moved += 2) {
    for (int half_bins = -std::abs(moved); half_bins <= std::abs(moved); ++half_bins) {
      const Track other = top + Track{half_bins / 2.0, 1.0 * moved / blocks};
      if (const double height = reaches(other) ? score(other) : 0; height > highest)
        std::tie(best, highest) = std::pair(other, height);
    }
  }
  return climb(best);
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
