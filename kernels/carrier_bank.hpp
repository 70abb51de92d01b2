#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/dwells.hpp"
#include "kernels/engine.hpp"
#include "kernels/tracks.hpp"

namespace iqgrep {

/// The rows of a carrier search. Its dwells have one lag, and a period of `size`.
struct CarrierBank {
  int size = 0;
  int blocks = 1;                ///< Of a whole dwell.
  std::vector<float> taper;      ///< Of unit energy.
  std::vector<Turns> rates;      ///< One per drift.
  Method method = Method::kFft;  ///< It never depends on the block size.
  Dwells most;                   ///< The most dwells and blocks that one block of the stream can ask for.

  [[nodiscard]] int row_count() const { return static_cast<int>(rates.size()); }
  [[nodiscard]] int sums_per_spectrum() const { return DwellParts{most.repeats}.count() * size; }
  /// Few enough for their sums to stay in a large cache.
  [[nodiscard]] int most_spectra() const {
    constexpr int kMostSums = 1 << 22;
    return static_cast<int>(
        std::clamp<std::int64_t>(kMostSums / sums_per_spectrum(), 1, std::int64_t{row_count()} * most.count));
  }
  [[nodiscard]] int most_sums() const { return most_spectra() * sums_per_spectrum(); }
  [[nodiscard]] int most_groups() const { return most_spectra() * divide_up(size, group_bins(size)); }

  template <class Visit>
  void for_each_slice(int dwells, Visit visit) const {
    const int rows_at_once = divide_up(row_count(), divide_up(row_count(), most_spectra()));
    const int dwells_at_once = most_spectra() / rows_at_once;
    for (int dwell = 0; dwell < dwells; dwell += dwells_at_once) {
      for (int row = 0; row < row_count(); row += rows_at_once) {
        visit(TrackSlice{{row, std::min(row + rows_at_once, row_count())},
                         {dwell, std::min(dwell + dwells_at_once, dwells)}});
      }
    }
  }
};

/// One carrier bank over one block.
struct CarrierSweep {
  int bank = 0;  ///< An index into Workload::carriers.
  Dwells dwells;
  TrackRule rule;
};

/// A snippet is the unscaled spectrum of each block of a dwell, around one track: [block][kSnippetBins].
constexpr int kSnippetBins = 64;

/// Asks for a snippet of one channel. The track's own bin is in the middle.
struct Probe {
  int dwell = 0;
  int row = 0;
  int channel = 0;
  int bin = 0;

  auto operator<=>(const Probe&) const = default;
  [[nodiscard]] IQGREP_SHARED int bin_at(int index) const { return bin + index - kSnippetBins / 2; }
};

/// Probes that differ only in their bins share their transforms. Returns one of each such kind, sorted.
std::vector<Probe> distinct_transforms(std::span<const Probe> probes);
/// The place of a probe's kind among those.
int transform_of(const Probe& probe, std::span<const Probe> transforms);

/// Takes each bin's power over its wide level, in order of frequency.
using CarrierScores = std::function<void(int sweep, int beam, int row, int dwell, std::span<const float>)>;

/// From a judge whose arrays are on the host.
void deliver_scores(const TrackJudge& judge, const CarrierScores& deliver);

}  // namespace iqgrep
