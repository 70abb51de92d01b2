#pragma once

#include <vector>

#include "dsp/search.hpp"
#include "kernels/carrier_bank.hpp"

namespace iqgrep {

/// A checked carrier search, with all that follows from it.
struct CarrierPlan {
  /// Throws Error for a search that cannot run.
  CarrierPlan(const Search& search, int beams);

  /// For a dwell that a short stream leaves with fewer blocks.
  [[nodiscard]] TrackRule rule_for(int count) const;

  std::vector<double> drifts;  ///< One per row.
  Span offsets;
  CarrierBank bank;
  TrackRule rule;  ///< For whole dwells.

 private:
  std::optional<double> threshold_;
  double chance_per_block_ = 0;  ///< Of a false alarm on one track.
};

}  // namespace iqgrep
