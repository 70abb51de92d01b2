#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "app/report/shortlist.hpp"

namespace iqgrep {

/// Counts every hit of something, listed or not.
struct HitTally {
  std::int64_t hits = 0;
  std::optional<Listed> best;  ///< The hit with the highest margin, or with none the nearest miss.

  [[nodiscard]] std::pair<bool, double> rank() const { return {hits > 0, best ? best->margin() : 0}; }

  void add(const HitTally& other) {
    if (other.rank() > rank()) best = other.best;
    hits += other.hits;
  }
};

/// What one recording gave, or all of them.
struct Haul {
  static constexpr std::size_t kMostHits = 100'000;
  static constexpr std::size_t kMostMisses = 100;

  Shortlist hits{kMostHits};
  Shortlist misses{kMostMisses};
  HitTally total;
  std::map<int, HitTally> by_waveform;

  void add(const Listed& row, bool passed) {
    (passed ? hits : misses).add(row);
    const HitTally one{passed ? 1 : 0, row};
    total.add(one);
    by_waveform[row.waveform].add(one);
  }

  void add(const Haul& other) {
    hits.add(other.hits);
    misses.add(other.misses);
    total.add(other.total);
    for (const auto& [waveform, tally] : other.by_waveform) by_waveform[waveform].add(tally);
  }
};

}  // namespace iqgrep
