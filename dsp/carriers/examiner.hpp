#pragma once

#include <span>
#include <vector>

#include "dsp/beams/beam_plan.hpp"
#include "dsp/carriers/snippet.hpp"

namespace iqgrep {

/// A lit track, and what examining it found.
struct Carrier {
  JudgedTrack lit;
  Track row;  ///< The lit track's line.

  enum class Verdict { kRejected, kDc, kPassed };
  Verdict verdict = Verdict::kRejected;
  Tone tone;  ///< Refined, with the power of its loudest part; if rejected, what was left on its row.
  std::vector<Tone> neighbours;  ///< Those taken out to examine it.
  Detection detection;           ///< Without its search and sample.

  /// A power of the lit track's, in the samples' own scale.
  [[nodiscard]] double unscaled(float power) const { return power / std::pow(lit.scale, 2.0); }
};

/// The accepted carriers near one that is examined, as seen from its row.
struct Neighbours {
  std::vector<Tone> tones;
  std::size_t stronger = 0;  ///< These come first.
};

/// Decides whether a lit track is a carrier of its own, and measures it, in float64.
struct Examiner {
  const BeamPlan& beams;
  double threshold = 0;
  bool is_fixed = false;  ///< The threshold is the user's.
  int size = 0;

  /// `values` is its snippets, of each channel of its beam.
  [[nodiscard]] Carrier examine(Carrier carrier, const Neighbours& neighbours,
                                std::span<const Complex> values) const;
};

}  // namespace iqgrep
