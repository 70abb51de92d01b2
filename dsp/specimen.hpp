#pragma once

#include <algorithm>

#include "dsp/candidate.hpp"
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

}  // namespace iqgrep
