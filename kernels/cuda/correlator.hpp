#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cuda/runtime.hpp"

namespace iqgrep::cuda {

/// Some rows of a bank, as kernels see them.
struct Slice {
  const Complex* taps = nullptr;  ///< [waveform][length]
  const Row* rows = nullptr;      ///< From the slice's first.
  int row_count = 0;
  int length = 0;
  int tile = 0;
  Layout layout;

  /// Tap k of a row's replica, padded with zeros.
  [[nodiscard]] IQGREP_SHARED Complex tap(int row, int k) const {
    return k < length ? replica_tap(taps, length, rows[row], k) : Complex{};
  }
};

/// A slice over a block: what a method reads, and where it writes. All of it is in GPU memory.
struct SliceJob {
  Slice slice;
  bool opens_sweep = false;  ///< What all rows share is computed with a sweep's first slice.
  const Complex* samples = nullptr;
  DcView dc;
  Dwells dwells;
  const Complex* replicas = nullptr;  ///< [row][replica]
  CellSummary* cells = nullptr;       ///< [row][tile]
  TileEnergy* energies = nullptr;     ///< [tile]
  float* scores = nullptr;            ///< [row][column]. The fused method takes null.
  float* amplitudes = nullptr;        ///< [dwell][repeat][lag]. The fused method needs none.

  [[nodiscard]] IQGREP_SHARED Complex sample(int index) const { return clean(samples[index], dc.at(index)); }
  [[nodiscard]] IQGREP_SHARED int amplitude_index(Segment segment, int repeat) const {
    return (segment.dwell * dwells.repeats + repeat) * dwells.lags + segment.first;
  }
  [[nodiscard]] IQGREP_SHARED float* row_scores(int row) const {
    return scores + static_cast<std::int64_t>(row) * dwells.columns();
  }
};

/// One method of turning samples into cell summaries. It queues its work on the stream that it was made with.
class Correlator {
 public:
  virtual ~Correlator() = default;
  /// Writes each row's replica, in the form that this method takes.
  virtual void make_replicas(const Slice& slice, Complex* replicas) = 0;
  virtual void summarise(const SliceJob& job) = 0;
};

constexpr int kMostSliceRows = 1 << 15;
constexpr int kFusedPoints = 4096;
constexpr int kLongestFused = kFusedPoints / 2;

inline int replica_size(int length, Layout layout) {
  return layout.method == Method::kDirect ? length : layout.points;
}

/// Whether this GPU has the shared memory for it, which Turing has not.
bool fused_fits();
std::unique_ptr<Correlator> make_fused_correlator(const Stream& stream);
std::unique_ptr<Correlator> make_direct_correlator(const Stream& stream);
/// It serves all of the workload's banks that use this method, in fft_correlator_bytes() of its own.
std::unique_ptr<Correlator> make_fft_correlator(const Workload& workload, const Stream& stream);
std::int64_t fft_correlator_bytes(const Workload& workload);

}  // namespace iqgrep::cuda
