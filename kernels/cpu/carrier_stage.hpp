#pragma once

#include <deque>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/transform.hpp"

namespace iqgrep::cpu {

/// Runs a workload's carrier banks. Each block stays in one thread's cache from samples to sums.
class CarrierStage {
 public:
  static std::int64_t bytes(const Workload& workload, int threads);

  /// Borrows `workload`.
  CarrierStage(const Workload& workload, int threads);

  /// Appends the tracks that one of the block's carrier sweeps lists in one beam.
  void sweep(const Block& block, int index, int beam, const Complex* samples, const DcView& dc,
             std::vector<JudgedTrack>& tracks);
  void cut_snippets(const CarrierSweep& sweep, const ChannelView& channels, const DcView& dc,
                    std::span<const Probe> probes, Complex* snippets);

 private:
  struct Worker {
    Aligned<Complex> dechirped;
    Aligned<Complex> spectrum;
  };

  /// The spectrum of one block of a dwell, which lasts until that worker's next.
  const Complex* transform(int bank, const DwellSamples& dwell, int row, int block, int worker);

  const Workload& workload_;
  int threads_;
  std::deque<Transform> transforms_;  ///< One per bank.
  std::vector<Worker> workers_;
  Aligned<float> sums_;
  Aligned<GroupSummary> groups_;
  std::vector<float> largest_;
};

}  // namespace iqgrep::cpu
