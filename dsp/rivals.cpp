#include "dsp/rivals.hpp"

#include <algorithm>

#include "kernels/window_energy.hpp"

namespace iqgrep {
namespace {

std::vector<double> tile_scores(std::span<const PlanesView> repeats, Replicas& replicas) {
  const int length = replicas.delayed(0).size;
  const Signal& replica = replicas.tile_spectrum();
  std::vector<double> scores(repeats[0].size - length + 1);
  std::vector<double> energies(scores.size());
  std::vector<double> power(repeats[0].size);
  for (const PlanesView& repeat : repeats) {
    Signal samples = repeat.signal();
    std::ranges::transform(samples, power.begin(), [](auto sample) { return std::norm(sample); });
    window_energies(power.data(), length, energies);
    const Signal correlation = circular_correlation(spectrum_of(std::move(samples), replica.size()), replica);
    for (std::size_t lag = 0; lag < scores.size(); ++lag) {
      if (energies[lag] > 0) scores[lag] += std::norm(correlation[lag]) / energies[lag];
    }
  }
  return scores;
}

}  // namespace

std::vector<int> rival_peaks(std::span<const PlanesView> repeats, Replicas& replicas) {
  constexpr double kLeastShare = 0.6;  // What a peak keeps on a row that is three quarters of a step away.
  constexpr std::size_t kMostPeaks = 4;
  const std::vector<double> scores = tile_scores(repeats, replicas);
  const double least = kLeastShare * std::ranges::max(scores);
  const auto lags = static_cast<int>(scores.size());
  std::vector<int> peaks;
  for (int lag = 0; lag < lags; ++lag) {
    const bool is_peak =
        (lag == 0 || scores[lag] > scores[lag - 1]) && (lag + 1 == lags || scores[lag] >= scores[lag + 1]);
    if (is_peak && scores[lag] >= least) peaks.push_back(lag);
  }
  std::ranges::stable_sort(peaks, std::greater(), [&](int lag) { return scores[lag]; });
  peaks.resize(std::min(peaks.size(), kMostPeaks));
  return peaks;
}

}  // namespace iqgrep
