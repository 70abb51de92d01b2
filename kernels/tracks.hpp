#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/dechirp.hpp"

// A track is one bin of one drift through a dwell. Its power is the mean over the dwell's blocks, and the
// bins beside it say what background it must rise above. docs/carriers.md gives the rules and their reasons.

namespace iqgrep {

/// A dwell's blocks are summed in up to four parts. A track that only crosses a carrier is dark in one.
struct DwellParts {
  static constexpr int kMost = 4;
  int blocks = 1;

  [[nodiscard]] IQGREP_SHARED int count() const { return lesser(blocks, int{kMost}); }
  [[nodiscard]] IQGREP_SHARED Range blocks_of(int part) const {
    return {part * blocks / count(), (part + 1) * blocks / count()};
  }
  [[nodiscard]] IQGREP_SHARED int part_of(int block) const { return ((block + 1) * count() - 1) / blocks; }
};

/// Sorts a few values without a branch, and returns the one that `rank` others precede.
template <class T, int kCount>
IQGREP_SHARED T ranked(T (&values)[kCount], int rank = kCount / 2) {
  for (int round = 0; round < divide_up(kCount, 2); ++round) {
    IQGREP_UNROLL_ON_GPU(16)
    for (int pair = 0; pair < kCount - 1; ++pair) {
      const int i =
          pair < kCount / 2 ? 2 * pair : 2 * (pair - kCount / 2) + 1;  // The even pairs, then the odd.
      const T low = lesser(values[i], values[i + 1]);
      values[i + 1] = greater(values[i], values[i + 1]);
      values[i] = low;
    }
  }
  return values[rank];
}

/// The wide level is the median of this many groups of bins on one side, beyond a gap.
constexpr int kSideGroups = 16;
constexpr int kGapGroups = 2;
constexpr int kLargestGroup = 16;
/// More bins give a steadier level, and fewer follow a slope better.
IQGREP_SHARED int group_bins(int size) {
  return lesser(greater(size / 256, lesser(size / 64, 4)), int{kLargestGroup});
}

/// The bins this close to a track hold its own power, and say nothing of its background.
constexpr int kNearGap = 2;

struct TrackRule {
  float threshold = 0;  ///< Power over level, in steady noise.
  float noted = 0;      ///< From here up to the threshold, a track is a near miss.
  /// Noise in bursts averages over fewer blocks, which shows as a greater spread between bins. Past this
  /// spread, the threshold is 1 + per_root x sqrt(spread) + per_spread x spread.
  float steady_spread = INFINITY;
  float per_root = 0;
  float per_spread = 0;

  [[nodiscard]] IQGREP_SHARED float threshold_for(float spread) const {
    spread = lesser(spread, 1.0F);
    return spread > steady_spread ? greater(1 + per_root * sqrtf(spread) + per_spread * spread, threshold)
                                  : threshold;
  }
};

struct GroupSummary {
  float mean = 0;
  float spread = 0;  ///< The variance over the mean's square.
  float peak = 0;
};

/// A track with its verdict. Its powers are those of samples times `scale`.
struct JudgedTrack {
  int sweep = 0;
  int beam = 0;
  int dwell = 0;
  int row = 0;
  int bin = 0;  ///< In an FFT's order.
  float power = 0;
  float least = 0;  ///< The power of its darkest part.
  float level = 0;  ///< The wide one.
  float threshold = 0;
  float scale = 1;
  bool lit = false;
};

/// The drifts and dwells whose spectra are held at once. Spectra are counted row by row.
struct TrackSlice {
  Range rows;
  Range dwells;

  [[nodiscard]] IQGREP_SHARED int spectra() const { return rows.size() * dwells.size(); }
  [[nodiscard]] IQGREP_SHARED int row(int spectrum) const { return rows.begin + spectrum / dwells.size(); }
  [[nodiscard]] IQGREP_SHARED int dwell(int spectrum) const {
    return dwells.begin + spectrum % dwells.size();
  }
};

/// Where a transform leaves its bins: those that differ by 2^radix_bits lie together.
struct BinOrder {
  int size = 0;
  int radix_bits = 0;

  /// `bin` may lie up to one spectrum outside, and wraps round.
  [[nodiscard]] IQGREP_SHARED int place(int bin) const {
    bin += bin < 0 ? size : bin >= size ? -size : 0;
    return (bin & ((1 << radix_bits) - 1)) * (size >> radix_bits) + (bin >> radix_bits);
  }
};

/// Judges one slice's summed spectra.
struct TrackJudge {
  float* sums = nullptr;           ///< [spectrum][part][place]
  GroupSummary* groups = nullptr;  ///< [spectrum][group]
  const float* largest = nullptr;  ///< [dwell of the sweep]
  BinOrder order;
  DwellParts parts;
  TrackSlice slice;
  TrackRule rule;
  int sweep = 0;
  int beam = 0;

  [[nodiscard]] IQGREP_SHARED int group_count() const {
    return divide_up(order.size, group_bins(order.size));
  }
  [[nodiscard]] IQGREP_SHARED float* part_sums(int spectrum, int part) const {
    return sums + (spectrum * parts.count() + part) * order.size;
  }

  [[nodiscard]] IQGREP_SHARED float power(int spectrum, int bin) const {
    const int place = order.place(bin);
    float sum = 0;
    IQGREP_UNROLL_ON_GPU(4)
    for (int part = 0; part < DwellParts::kMost; ++part) {
      if (part < parts.count()) sum += part_sums(spectrum, part)[place];
    }
    return sum * (1.0F / static_cast<float>(parts.blocks));
  }

  /// All groups must be summarised before any is judged.
  IQGREP_SHARED void summarise(int spectrum, int group) const {
    const int bins = group_bins(order.size);
    float powers[kLargestGroup];
    GroupSummary summary;
    IQGREP_UNROLL_ON_GPU(16)
    for (int i = 0; i < kLargestGroup; ++i) {
      powers[i] = i < bins ? power(spectrum, group * bins + i) : 0;
      summary.mean += powers[i] * (1.0F / static_cast<float>(bins));
      summary.peak = greater(summary.peak, powers[i]);
    }
    const float per_mean = 1 / greater(summary.mean, 1e-30F);
    for (int i = 0; i < kLargestGroup; ++i) {
      const float deviation = i < bins ? powers[i] * per_mean - 1 : 0;
      summary.spread += deviation * deviation;
    }
    summary.spread /= static_cast<float>(greater(bins - 1, 1));
    groups[spectrum * group_count() + group] = summary;
  }

  /// The wide level of a group's bins.
  [[nodiscard]] IQGREP_SHARED float level(int spectrum, int group) const {
    // float32 leaves spurs 125 dB under a full-scale tone, whose power is about the size.
    const float rounding = 1e-12F * static_cast<float>(order.size);
    return greater(larger_median(spectrum, group, &GroupSummary::mean), rounding);
  }

  /// Calls `list` with each of a group's tracks that is a peak, and lit or a near miss.
  template <class List>
  IQGREP_SHARED void report(int spectrum, int group, List list) const {
    if (surely_dark(spectrum, group)) return;
    const float wide = level(spectrum, group);
    const float threshold = rule.threshold_for(larger_median(spectrum, group, &GroupSummary::spread));
    const float noted = threshold * (rule.noted / rule.threshold);
    const int first = group * group_bins(order.size);
    const int bins = lesser(group_bins(order.size), order.size - first);
    unsigned high = 0;  // First for all bins at once, so that their loads overlap.
    IQGREP_UNROLL_ON_GPU(16)
    for (int i = 0; i < kLargestGroup; ++i)
      high |= static_cast<unsigned>(power(spectrum, first + lesser(i, bins - 1)) > noted * wide) << i;
    for (int bin = first; bin < first + bins; ++bin, high >>= 1) {
      if ((high & 1) == 0 || !is_peak(spectrum, bin)) continue;
      const float own = power(spectrum, bin);
      // One crowded side may hold another carrier, which only the host can take away.
      const float needed = greater(own / threshold, wide);
      if (is_crowded(spectrum, bin, -1, needed) && is_crowded(spectrum, bin, 1, needed)) continue;
      const int dwell = slice.dwell(spectrum);
      list(JudgedTrack{sweep, beam, dwell, slice.row(spectrum), bin, own, least(spectrum, bin), wide,
                       threshold, dwell_scale(largest[dwell]), own > threshold * wide});
    }
  }

 private:
  /// The i-th group of the side that lies in `direction`.
  [[nodiscard]] IQGREP_SHARED const GroupSummary& beside(int spectrum, int group, int direction,
                                                         int i) const {
    const int count = group_count();
    group += direction * (kGapGroups + 1 + i);
    return groups[spectrum * count + group + (group < 0 ? count : group >= count ? -count : 0)];
  }

  [[nodiscard]] IQGREP_SHARED float larger_median(int spectrum, int group,
                                                  float GroupSummary::*member) const {
    float larger = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
      float side[kSideGroups];
      IQGREP_UNROLL_ON_GPU(16)
      for (int i = 0; i < kSideGroups; ++i) side[i] = beside(spectrum, group, direction, i).*member;
      larger = greater(larger, ranked(side));
    }
    return larger;
  }

  /// True only for groups of which report() would list nothing. It needs no median.
  [[nodiscard]] IQGREP_SHARED bool surely_dark(int spectrum, int group) const {
    const float peak = groups[spectrum * group_count() + group].peak;
    int high = 0;
    for (int i = 0; i < kSideGroups; ++i)
      high += static_cast<int>(beside(spectrum, group, 1, i).mean * rule.noted >= peak);
    return high >= kSideGroups / 2;
  }

  [[nodiscard]] IQGREP_SHARED float least(int spectrum, int bin) const {
    float least = INFINITY;
    for (int part = 0; part < parts.count(); ++part) {
      least = lesser(least, part_sums(spectrum, part)[order.place(bin)] /
                                static_cast<float>(parts.blocks_of(part).size()));
    }
    return least;
  }

  /// Whether most of the close bins on one side lie over `level`. Within a wider signal, they do.
  [[nodiscard]] IQGREP_SHARED bool is_crowded(int spectrum, int bin, int direction, float level) const {
    constexpr int kBins = 24;
    int high = 0;
    IQGREP_UNROLL_ON_GPU(12)
    for (int out = kNearGap + 1; out <= kNearGap + kBins; ++out)
      high += static_cast<int>(power(spectrum, bin + direction * out) > level);
    return high >= kBins * 2 / 3;
  }

  /// A weak carrier on a louder one's flank still peaks in its darkest part.
  [[nodiscard]] IQGREP_SHARED bool is_peak(int spectrum, int bin) const {
    const auto peaks = [&](auto at) { return at(bin) > at(bin - 1) && at(bin) >= at(bin + 1); };
    return peaks([&](int at) { return power(spectrum, at); }) ||
           peaks([&](int at) { return least(spectrum, at); });
  }
};

}  // namespace iqgrep
