#pragma once

#include "kernels/cuda/correlator.hpp"

// The steps before and after the methods that write their scores to memory.

namespace iqgrep::cuda {

/// Writes each row's taps, padded with zeros to `size`.
void write_taps(const Slice& slice, int size, Complex* taps, const Stream& stream);

/// Writes the root of every window's energy, and the tiles' energies.
void find_amplitudes(const SliceJob& job, const Stream& stream);

/// Reduces the job's scores to its cells.
void summarise_scores(const SliceJob& job, const Stream& stream);

}  // namespace iqgrep::cuda
