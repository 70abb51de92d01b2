#pragma once

#include <cstdint>
#include <tuple>

#include "dsp/search.hpp"

namespace iqgrep {

/// A judged cell, placed in the stream.
struct Candidate {
  int waveform = 0;
  int sweep = 0;
  int beam = 0;
  int dwell = 0;            ///< Within the sweep.
  int first_lag = 0;        ///< Its tile's, counted from the dwell's start.
  int peak_lag = 0;         ///< Counted from the tile's start.
  std::int64_t start = 0;   ///< The sample at which its tile starts.
  std::int64_t centre = 0;  ///< That of its tile's centre.
  double offset = 0;
  float peak = 0;
  float amplitude = 0;  ///< The root of its tile's least window energy.
  float level = 0;
  float threshold = 0;

  /// Best first. No two cells of one dwell and beam tie.
  [[nodiscard]] auto rank() const { return std::tuple(-peak, centre, waveform, offset); }
  /// Likewise across beams, by correlated power: a loud burst scores near 1 in all of them.
  [[nodiscard]] auto rank_by_power() const {
    return std::tuple(-double{peak} * amplitude * amplitude, rank(), beam);
  }
};

/// A measured candidate.
struct Measurement {
  Detection detection;
  double judged_score = 0;  ///< Its score before refinement, which is what thresholds and guards compare.
  bool passed = false;

  [[nodiscard]] auto rank() const {
    return std::tuple(-judged_score, detection.sample, detection.waveform, detection.offset,
                      detection.channel);
  }
};

}  // namespace iqgrep
