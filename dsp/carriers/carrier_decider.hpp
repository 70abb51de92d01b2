#pragma once

#include <vector>

#include "dsp/candidate.hpp"
#include "dsp/carriers/suspects.hpp"
#include "dsp/plan.hpp"

namespace iqgrep {

/// Turns one carrier sweep's lit tracks into one hit per carrier and dwell. It knows no processor.
class CarrierDecider {
 public:
  /// For the block that the back end collected last.
  CarrierDecider(const SearchPlan& plan, const BeamPlan& beams, Backend& backend, const Block& block,
                 int sweep, int threads);

  /// Returns the hits, and the near misses as measurements that did not pass.
  std::vector<Measurement> decide(std::span<const JudgedTrack> tracks);

 private:
  struct Examination {
    Carrier* carrier = nullptr;
    Neighbours neighbours;
  };

  /// Examines some dwells together, and appends their hits.
  void settle(std::vector<Suspects> dwells, std::vector<Measurement>& hits);
  /// Returns whether there was anything to examine.
  bool play_round(std::vector<Suspects>& dwells, bool patient);
  /// Examines again those whose neighbours have changed since. The last review admits no more.
  void review(std::vector<Suspects>& dwells, bool is_last);
  void examine(std::span<const Examination> examinations);
  /// Whether `offset` lies within `slack` bins of those to be reported.
  [[nodiscard]] bool is_wanted(double offset, double slack) const;
  [[nodiscard]] Detection placed(Detection detection, const JudgedTrack& track) const;

  const CarrierPlan& plan_;
  const Search& settings_;
  const BeamPlan& beams_;
  Backend& backend_;
  const Block& block_;
  int sweep_;
  const Dwells& dwells_;
  int threads_;
};

}  // namespace iqgrep
