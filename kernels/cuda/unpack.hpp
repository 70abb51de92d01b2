#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/dc.hpp"

namespace iqgrep::cuda {

struct UnpackJob {
  const std::byte* stored = nullptr;
  SampleFormat format;
  int channels = 1;
  int capacity = 0;
  int samples = 0;
  Range counted;
  Complex* unpacked = nullptr;     ///< [channel][capacity], or null.
  Complex* chunk_means = nullptr;  ///< [channel][capacity / kChunk]
  unsigned* non_finite = nullptr;
};

/// One read of the block gives its float32 samples, its chunks' means and its count of bad samples.
void unpack(const UnpackJob& job, const Stream& stream);

/// Writes the DC of each channel and group twice: for the kernels, and into pinned memory for the host.
void estimate_dc(const UnpackJob& job, DcGroups groups, Complex* on_device, Complex* on_host,
                 const Stream& stream);

}  // namespace iqgrep::cuda
