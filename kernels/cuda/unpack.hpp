#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/dc.hpp"

namespace iqgrep::cuda {

struct UnpackJob {
  const std::byte* stored = nullptr;
  SampleFormat format;
  int samples = 0;
  Range counted;
  Complex* unpacked = nullptr;  ///< Not written for a native format.
  Complex* chunk_means = nullptr;
  unsigned* non_finite = nullptr;
};

/// One read of the block gives its float32 samples, its chunks' means and its count of bad samples.
void unpack(const UnpackJob& job, const Stream& stream);

/// Writes each group's DC twice: for the kernels, and into pinned memory for the host.
void estimate_dc(DcGroups groups, const Complex* chunk_means, Complex* on_device, Complex* on_host,
                 const Stream& stream);

}  // namespace iqgrep::cuda
