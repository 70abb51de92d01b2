#pragma once

#include "kernels/carrier_bank.hpp"
#include "kernels/cuda/twiddles.hpp"

// The kernels of a carrier search. A term is one block of one dwell, and a batch holds some consecutive terms
// of some rows, as [row][term][place]. De-chirping also does the first stage of a long transform, and leaves
// several short ones, which fit in shared memory.
//
// The batch is the conjugate of the de-chirped samples, so that its inverse transform is the conjugate of
// their spectrum, and fft4096.cuh's butterflies serve.

namespace iqgrep::cuda {

struct Batch {
  Complex* values = nullptr;
  BinOrder order;
  int blocks = 1;  ///< Per dwell.
  Range terms;
  Range rows;
};

struct DechirpJob {
  DwellSource source;
  const float* taper = nullptr;
  const Turns* rates = nullptr;
  const float* largest = nullptr;  ///< Of each dwell.
  /// If not null, terms count through these, unscaled, in place of the dwells.
  const Probe* transforms = nullptr;
};

/// Raises each dwell's `largest` to its largest component.
void find_largest(const DwellSource& source, int size, float* largest, const Stream& stream);
/// Replicates each term once per row, de-chirping each copy on the way.
void dechirp(const DechirpJob& job, const Batch& batch, const Stream& stream);
/// Adds the transformed batch to the judge's sums, always in the order of the blocks.
void sum_blocks(const Batch& batch, const TrackJudge& judge, const Stream& stream);
/// The same for a batch of 4096-point transforms that are still to be done, and never leave the registers.
void transform_and_sum(const Batch& batch, const TrackJudge& judge, const TwiddleTable* twiddles,
                       const Stream& stream);
void summarise_groups(const TrackJudge& judge, const Stream& stream);

struct TrackList {
  JudgedTrack* tracks = nullptr;  ///< Pinned, so that the host needs no copy.
  unsigned capacity = 0;
  unsigned* count = nullptr;  ///< Those offered, which may be more than it holds.
};

/// `groups` counts through all of the slice's spectra.
void judge_tracks(const TrackJudge& judge, Range groups, const TrackList& list, const Stream& stream);

struct Cut {
  Probe probe;
  int transform = 0;
};

/// Copies what a transformed batch holds of each cut's snippet.
void copy_snippets(const Batch& batch, const Cut* cuts, int count, Complex* snippets, const Stream& stream);

}  // namespace iqgrep::cuda
