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
  /// Whether a track stays within the bins that it has, with some to spare.
  [[nodiscard]] bool reaches(Track track, double spare = 0) const {
    return extent(track) + spare < kSamples / 2.0 - 2;
  }
  /// The mean of power over level.
  [[nodiscard]] double score(Track track) const { return slope_at(track).score; }
  /// The share that a track has of all the power in reach, over a noise of `level`.
  [[nodiscard]] double share(Track track, double level) const;
  /// The best track uphill from `start`, or a much better one that crosses it.
  [[nodiscard]] Track follow(Track start, double level) const;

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
  [[nodiscard]] Track climb(Track start) const;

  std::span<const double> levels_;
  Planes samples_;  ///< [block][kSamples]
};

}  // namespace iqgrep
