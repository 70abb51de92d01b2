#pragma once

#include <array>
#include <vector>

#include "dsp/carriers/examiner.hpp"

namespace iqgrep {

/// The lit tracks of one dwell, in all beams or in one lone channel. A strong carrier lights thousands that
/// merely cross it, so they are examined in rounds, and most are ruled out by the bins that they share with a
/// carrier already examined.
class Suspects {
 public:
  Suspects(std::span<const JudgedTrack* const> lit, std::span<const double> drifts, int size, int blocks);

  /// The next round's tracks: those that nothing examined, and nothing stronger in this round, could explain.
  /// If `patient`, one also waits for a stronger neighbour that should be subtracted from it.
  std::vector<Carrier> pick(bool patient);
  /// Takes a round's verdicts.
  void learn(std::span<const Carrier> examined);

  /// The accepted carriers that disturb one. `own` is its place among those examined, if it is accepted
  /// itself.
  [[nodiscard]] Neighbours neighbours_of(const Carrier& carrier, std::optional<std::size_t> own = {}) const;
  /// They may be examined again, in place.
  [[nodiscard]] std::span<Carrier> examined() { return examined_; }

 private:
  using Leaks = std::array<double, DwellParts::kMost>;  // What examined tracks could put into each part.
  struct Suspect {
    JudgedTrack lit;
    Track row;
    bool picked = false;
  };

  /// The power that the leaks cannot explain, if that passes its threshold; otherwise 0.
  [[nodiscard]] double merit(const Suspect& suspect, const Leaks& leaks) const;
  /// Whether a tone reaches the bins that judge a lit track, which it is seen from.
  [[nodiscard]] bool disturbs(const Tone& seen, const JudgedTrack& lit) const;
  void spread(const Tone& tone, double slack, std::vector<Leaks>& leaks) const;
  template <class Item, class Visit>
  void for_each_near(const std::vector<Item>& items, Track track, Visit visit) const;

  int size_;
  DwellParts parts_;
  double reach_ = 0;               ///< Tracks whose middles lie further apart never meet.
  std::vector<Suspect> suspects_;  ///< By their rows' middles, from 0 to the size.
  std::vector<Leaks> leaks_;       ///< One per suspect.
  std::vector<Carrier> examined_;  ///< In the same order.
};

/// Past this many bins, even the loudest carrier's skirt is lost in float32's rounding.
constexpr double kWidestSkirt = 160;

}  // namespace iqgrep
