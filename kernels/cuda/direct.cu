#include "kernels/cuda/correlator.hpp"
#include "kernels/cuda/stored_scores.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kRun = 8;  ///< Neighbouring lags per thread.
constexpr int kLags = kThreads * kRun;
constexpr int kTaps = 512;  ///< Per tile of shared memory.

/// One spare place per run puts the threads' runs in different banks.
__device__ constexpr int padded(int index) { return index + index / kRun; }

/// c[n] = sum of x[n + k] conj(g[k]). A block takes kLags lags of one row, and walks the template in tiles.
/// Each thread slides its run of samples through registers, so one sample and one tap read feed kRun
/// products.
__global__ void __launch_bounds__(kThreads) correlate_directly(SliceJob job, int segments) {
  __shared__ Complex samples[padded(kLags + kTaps + kRun)];
  __shared__ __align__(16) Complex taps[kTaps];
  const int row = blockIdx.x / segments;
  const Segment segment = job.dwells.piece(blockIdx.x % segments, kLags);
  const int length = job.slice.length;
  const Complex* replica = job.replicas + static_cast<std::size_t>(row) * length;
  const int first_lag = threadIdx.x * kRun;

  float scores[kRun] = {};
  for (int repeat = 0; repeat < job.dwells.repeats; ++repeat) {
    const int first = job.dwells.window(segment.dwell, repeat, segment.first);
    Complex totals[kRun] = {};
    for (int first_tap = 0; first_tap < length; first_tap += kTaps) {
      const int count = round_up(lesser(kTaps, length - first_tap), kRun);
      __syncthreads();
      for (int k = threadIdx.x; k < count; k += kThreads)
        taps[k] = first_tap + k < length ? conj(replica[first_tap + k]) : Complex{};
      for (int i = threadIdx.x; i < round_up(segment.lags, kRun) + count; i += kThreads) {
        samples[padded(i)] =
            first_tap + i < segment.lags + length - 1 ? job.sample(first + first_tap + i) : Complex{};
      }
      __syncthreads();
      if (first_lag >= segment.lags) continue;

      const Complex* run = samples + padded(first_lag);
      Complex held[kRun];
      Complex sums[kRun] = {};  // Summing in two levels keeps a long template's rounding small.
#pragma unroll
      for (int i = 0; i < kRun; ++i) held[i] = run[i];
      for (int k = 0; k < count; k += kRun) {
        run += padded(kRun);
#pragma unroll
        for (int step = 0; step < kRun; ++step) {
          const Complex tap = taps[k + step];
#pragma unroll
          for (int i = 0; i < kRun; ++i) sums[i] = multiply_add(sums[i], held[(i + step) % kRun], tap);
          held[step] = run[step];
        }
      }
#pragma unroll
      for (int i = 0; i < kRun; ++i) totals[i] = totals[i] + sums[i];
    }
    const float* amplitudes = job.amplitudes + job.amplitude_index(segment, repeat) + first_lag;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const float amplitude = first_lag + i < segment.lags ? amplitudes[i] : 0;
      // Dividing before squaring keeps any scale of input in range.
      if (amplitude > 0)
        scores[i] += lesser(1.0F, power({totals[i].re / amplitude, totals[i].im / amplitude}));
    }
  }
  float* out = job.row_scores(row) + job.dwells.column(segment) + first_lag;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if (first_lag + i < segment.lags) out[i] = scores[i] / job.dwells.repeats;
  }
}

class DirectCorrelator : public Correlator {
 public:
  explicit DirectCorrelator(const Stream& stream) : stream_(stream) {}

  void make_replicas(const Slice& slice, Complex* replicas) override {
    write_taps(slice, slice.length, replicas, stream_);
  }

  void summarise(const SliceJob& job) override {
    if (job.opens_sweep) find_amplitudes(job, stream_);
    const int segments = job.dwells.pieces(kLags);
    correlate_directly<<<segments * job.slice.row_count, kThreads, 0, stream_.get()>>>(job, segments);
    check_launch("correlate_directly");
    summarise_scores(job, stream_);
  }

 private:
  const Stream& stream_;
};

}  // namespace

std::unique_ptr<Correlator> make_direct_correlator(const Stream& stream) {
  return std::make_unique<DirectCorrelator>(stream);
}

}  // namespace iqgrep::cuda
