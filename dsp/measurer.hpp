#pragma once

#include <vector>

#include "dsp/candidate.hpp"
#include "dsp/peak.hpp"
#include "dsp/plan.hpp"
#include "dsp/replicas.hpp"

namespace iqgrep {

/// A candidate and all that measuring it reads.
struct Specimen {
  const SearchPlan* plan = nullptr;
  Replicas* replicas = nullptr;
  Candidate candidate;
  Dwells dwells;
  DcView dc;

  [[nodiscard]] const TemplatePlan& waveform() const { return plan->templates[candidate.waveform]; }
  [[nodiscard]] int lags() const { return std::min(waveform().tile, dwells.lags - candidate.first_lag); }
  /// The block's samples under its tile in one repeat.
  [[nodiscard]] Range samples(int repeat) const {
    const int first = dwells.window(candidate.dwell, repeat, candidate.first_lag);
    return {first, first + lags() + waveform().length() - 1};
  }
  /// Those that the repeat before does not have.
  [[nodiscard]] Range fresh_samples(int repeat) const {
    const Range all = samples(repeat);
    return {repeat > 0 ? std::max(all.begin, samples(repeat - 1).end) : all.begin, all.end};
  }
  [[nodiscard]] int sample_count() const {
    int count = 0;
    for (int repeat = 0; repeat < dwells.repeats; ++repeat) count += fresh_samples(repeat).size();
    return count;
  }
};

/// Measures candidates by direct sums in float64, on the host, so that every method and processor reports the
/// same numbers. It holds one thread's working memory.
class Measurer {
 public:
  /// `stored` is the block's samples.
  Measurement measure(const Specimen& specimen, const std::byte* stored, SampleFormat format);

 private:
  /// Means over the repeats, at one lag and exactly the offset tuned to.
  struct Match {
    double score = 0;
    double energy = 0;
    double phase = 0;  ///< Of the first repeat.
  };

  void load(const std::byte* stored, SampleFormat format);
  /// Moves the samples, so that the template matches at `offset` as it stands.
  void tune(double offset);
  [[nodiscard]] PlanesView window(int repeat) const;
  /// Correlates each repeat's window with a replica, in parts.
  void correlate(PlanesView replica);
  [[nodiscard]] std::complex<double> correlation(int repeat) const;
  /// From the last correlation: its best offset within a range.
  [[nodiscard]] Peak best_within(double low, double high) const;

  /// Moves to the tile's best lag, with the offset free from `low` to `high`. Returns the best offset there.
  double find_best_lag(double low, double high);
  /// Moves uphill from the current lag. Returns the best offset at the top, and the score's sum there.
  Peak climb(double low, double high);
  Match match();
  double raised_threshold(double score);
  Match refine_offset(Match matched);
  /// The delay below one sample, with the offset free, and the mean |c|^2 there.
  Peak refine_delay();

  const Specimen* specimen_ = nullptr;
  int length_ = 0;
  int part_ = 0;
  int parts_ = 0;
  int lag_ = 0;
  double offset_ = 0;
  std::vector<Complex> decoded_;
  Planes samples_;
  std::vector<PlanesView> repeats_;         ///< Into the samples, which overlapping repeats share.
  std::vector<std::complex<double>> sums_;  ///< [repeat][part]
};

}  // namespace iqgrep
