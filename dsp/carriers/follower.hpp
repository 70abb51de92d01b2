#pragma once

#include "dsp/carriers/snippet.hpp"
#include "dsp/planes.hpp"

namespace iqgrep {

/// Follows tracks between a snippet's bins and drifts, in a few samples per block.
class Follower {
 public:
  /// Each block counts by its power over its level. Borrows `levels`.
  Follower(const Snippet& snippet, std::span<const double> levels);

  /// Each block's correlation with a track. Its phase is the carrier's at the block's start.
  [[nodiscard]] Signal along(Track track) const;
  /// Whether a track stays within the bins that it has.
  [[nodiscard]] bool reaches(Track track) const { return extent(track) < kSamples / 2.0 - 2; }
  /// The mean of power over level.
  [[nodiscard]] double score(Track track) const { return slope_at(track).score; }
  /// The best track uphill from `start`.
  [[nodiscard]] Track climb(Track start) const;

 private:
  static constexpr int kSamples = 32;

  struct Slope {
    double score = 0;
    Track step;  ///< To where the top should be.
  };

  /// Sums of a block's samples along a track, times powers 0, 1 and 2 of the time from the block's middle.
  template <class Visit>
  void for_each_block(Track track, Visit visit) const;
  [[nodiscard]] double extent(Track track) const { return track.furthest(static_cast<int>(levels_.size())); }
  [[nodiscard]] Slope slope_at(Track track) const;

  std::span<const double> levels_;
  Planes samples_;  ///< [block][kSamples]
};

}  // namespace iqgrep
