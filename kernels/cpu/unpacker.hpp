#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/aligned.hpp"

namespace iqgrep::cpu {

/// Turns a block's stored samples into float32, and finds each search's DC.
class Unpacker {
 public:
  static std::int64_t bytes(const Workload& workload);

  Unpacker(const Workload& workload, int threads);

  /// Fills in the findings' DC and count of bad samples. These and the samples last until the next call.
  const Complex* unpack(const Block& block, const std::byte* stored, Findings& findings);

 private:
  DcView estimate_dc(const Block& block, int search);

  SampleFormat format_;
  std::vector<DcGrid> grids_;
  int threads_;
  Aligned<Complex> samples_;
  std::vector<Complex> chunk_means_;
  std::vector<std::vector<Complex>> dc_;  ///< [search][group]
};

}  // namespace iqgrep::cpu
