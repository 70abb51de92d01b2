#pragma once

#include <cstdint>

#include "kernels/bank.hpp"
#include "kernels/cpu/aligned.hpp"
#include "kernels/cpu/correlator.hpp"
#include "kernels/dc.hpp"
#include "kernels/pass.hpp"

namespace iqgrep::cpu {

/// A slice of a bank's rows over a block: what the scorers read, and where they write.
struct SliceJob {
  const Bank* bank = nullptr;
  const Correlator* correlator = nullptr;
  const Complex* samples = nullptr;
  DcView dc;
  Dwells dwells;
  const Complex* replicas = nullptr;  ///< [row of the slice][replica]
  CellSummary* cells = nullptr;       ///< [row of the slice][tile]
  TileEnergy* energies = nullptr;     ///< [tile]
  float* scores = nullptr;            ///< [row of the slice][column], or null.
};

/// One thread's working memory. A segment stays in its cache from samples to summaries.
class SegmentScorer {
 public:
  /// The most rows that one call of score() takes.
  static int most_rows(const Bank& bank);
  static std::int64_t bytes(int points, std::int64_t sums);

  /// `points` is the largest of any layout, and `sums` the largest most_rows() x hop.
  SegmentScorer(int points, std::int64_t sums);

  /// Scores some rows of the slice. The call that has its first row also writes the tiles' energies.
  void score(const SliceJob& job, Segment segment, Range rows);

  /// Makes one row's replica.
  void prepare_replica(const Bank& bank, const Correlator& correlator, int row, Complex* replica);

 private:
  void load(const SliceJob& job, Segment segment, int repeat);
  void add_energies(const SliceJob& job, Segment segment, int repeat);
  /// Sets the pass's scale, the segment and the weights. Returns whether another pass must follow.
  bool prepare_pass(const SliceJob& job, Segment segment, Pass& pass);

  Aligned<Complex> samples_, segment_, scratch_, correlation_;
  Aligned<double> power_, energy_;
  Aligned<float> amplitudes_, weights_, sums_;
};

}  // namespace iqgrep::cpu
