#include <algorithm>
#include <cfloat>

#include "kernels/cuda/correlator.hpp"
#include "kernels/cuda/runs.cuh"
#include "kernels/pass.hpp"

// One kernel from samples to cell summaries. A block takes one segment: its spectrum stays in registers while the
// rows go by, and each row's scores live only in shared memory.

namespace iqgrep::cuda {
namespace {

constexpr int kWarps = kFftThreads / kWarp;
constexpr int kWarpLags = kWarp * kRun;
constexpr int kLagBits = 8;  ///< The longest tile here is 256 lags.

/// Followed by KeptRuns: the weights, and with integration each row's sums.
struct Shared {
  Exchange exchange;
  Regrouper regrouper;
  RunSums run_sums;
  float largest[kWarps];
};

__global__ void tabulate_twiddles(ThreadTwiddles* twiddles) { twiddles[threadIdx.x] = ThreadTwiddles::of(threadIdx.x); }

/// A replica is conj(G) / N, as [pair of k3][thread].
__global__ void __launch_bounds__(kFftThreads) transform_replicas(Slice slice, const ThreadTwiddles* twiddles, Pair* replicas) {
  __shared__ Exchange exchange;
  Points taps;
  Points spectrum;
#pragma unroll
  for (int n1 = 0; n1 < kRadix; ++n1) taps[n1] = slice.tap(blockIdx.x, threadIdx.x + kFftThreads * n1) * (1.0F / kFusedPoints);
  Fft4096(exchange, twiddles[threadIdx.x]).forward(taps, spectrum);
  Pair* own = replicas + static_cast<std::size_t>(blockIdx.x) * (kFusedPoints / 2) + threadIdx.x;
#pragma unroll
  for (int k3 = 0; k3 < kRadix; k3 += 2) own[k3 / 2 * kFftThreads] = {conj(spectrum[k3]), conj(spectrum[k3 + 1])};
}

/// What one block does with its segment.
class SegmentScorer {
 public:
  __device__ SegmentScorer(const SliceJob& job, Shared& shared, const ThreadTwiddles& twiddles)
      : job_(job),
        shared_(shared),
        fft_(shared.exchange, twiddles),
        segment_(job.dwells.piece(blockIdx.x, job.slice.layout.hop)) {}

  /// Whether this warp has lags in the run layout.
  __device__ bool has_runs() const { return round_down(static_cast<int>(threadIdx.x), kWarp) * kRun < segment_.lags; }
  __device__ KeptRuns kept(int index) const {
    return {reinterpret_cast<float4*>(&shared_ + 1) + index * (round_up(job_.slice.layout.hop, kWarpLags) / 4)};
  }

  __device__ void begin_repeat(int repeat) {
    repeat_ = repeat;
    pass_ = {};
    tile_ = {0, INFINITY};
    waiting_ = (1U << lesser(greater(segment_.lags - static_cast<int>(threadIdx.x) * kRun, 0), kRun)) - 1;
  }

  /// Makes the spectrum and the weights of the repeat's next pass. Returns whether another must follow.
  __device__ __forceinline__ bool prepare_pass(Points& spectrum) {
    Points samples;
    load(samples);
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1) {
      // A sample that is not 0 must not underflow to silence.
      const float least = largest_component(samples[n1]) > 0 ? FLT_MIN : 0;
      samples[n1] = samples[n1] * pass_.scale;
      (&shared_.regrouper.padded(threadIdx.x))[n1 * kRadix * (kRun + 1)] = fmaxf(power(samples[n1]), least);
    }
    fft_.forward(samples, spectrum);
    weigh();
    pass_ = pass_.next();
    if (__syncthreads_or(waiting_ != 0) != 0) return true;
    add_tile_energies();
    return false;
  }

  /// Calls `take(row, scores)` in each warp that has runs, with this pass's part of each row's scores.
  template <class Take>
  __device__ __forceinline__ void score_rows(const Points& spectrum, Range rows, Take take) const {
    Points v;
    load_replica(rows.begin, v);
    for (int row = rows.begin; row < rows.end; ++row) {
      fft_.inverse_of_product(spectrum, v);
      constexpr int kMostlyValid = 12;
#pragma unroll
      for (int n1 = 0; n1 < kMostlyValid; ++n1) shared_.regrouper.put(n1, power(v[reversed(n1)]));
      if (segment_.lags > kMostlyValid * kFftThreads) {
#pragma unroll
        for (int n1 = kMostlyValid; n1 < kRadix; ++n1) shared_.regrouper.put(n1, power(v[reversed(n1)]));
      }
      load_replica(lesser(row + 1, rows.end - 1), v);  // Early, so that the wait hides behind the work below.
      __syncthreads();
      if (!has_runs()) continue;
      Run scores;
      Run weights;
      shared_.regrouper.take(scores);
      kept(0).load(weights);
#pragma unroll
      for (int i = 0; i < kRun; ++i) scores[i] *= weights[i];
      take(row, scores);
    }
  }

  /// Writes a row's cells, and its scores if those are wanted. `adds` keeps what an earlier pass wrote.
  __device__ __forceinline__ void write_row(int row, const Run& scores, bool adds) const {
    // The peak carries its lag in its last bits, which costs it at most 3e-5 of its value.
    constexpr int kLagMask = (1 << kLagBits) - 1;
    float sum = 0;
    int peak = 0;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      sum += scores[i];
      peak = max(peak, (__float_as_int(scores[i]) & ~kLagMask) | (kLagMask - i));
    }
    sum = across_lanes(sum, tile_lanes(), Add());
    peak = across_lanes(peak - lane_in_tile() * kRun, tile_lanes(), Greater());
    if (leads_tile()) {
      CellSummary& cell = job_.cells[row * job_.dwells.pieces(job_.slice.tile) + own_tile()];
      const CellSummary summary{sum, __int_as_float(peak & ~kLagMask), kLagMask - (peak & kLagMask)};
      cell = adds ? cell.merged(summary) : summary;
    }
    if (job_.scores == nullptr) return;
    float* out = job_.row_scores(row) + job_.dwells.column(segment_) + threadIdx.x * kRun;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (threadIdx.x * kRun + i < segment_.lags) out[i] = adds ? out[i] + scores[i] : scores[i];
    }
  }

 private:
  __device__ int tile_lanes() const { return job_.slice.tile / kRun; }
  __device__ int lane_in_tile() const { return threadIdx.x & (tile_lanes() - 1); }
  __device__ bool leads_tile() const { return lane_in_tile() == 0 && threadIdx.x * kRun < segment_.lags; }
  __device__ int own_tile() const { return job_.dwells.piece_of(segment_, job_.slice.tile) + threadIdx.x / tile_lanes(); }

  /// Loads the samples that the pass admits, and fits the pass to them. Has one barrier.
  __device__ __forceinline__ void load(Points& samples) {
    const int first = job_.dwells.window(segment_.dwell, repeat_, segment_.first);
    const int count = segment_.lags + job_.slice.length - 1;
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1) {
      const int n = threadIdx.x + kFftThreads * n1;
      samples[n1] = n < count ? job_.samples[first + n] : Complex{NAN, 0};  // Cleaning makes that 0.
    }
    // A DC group is longer than a segment, so two values are enough.
    const int change = job_.dc.next_change(first) - first;
    const Complex early_dc = job_.dc.at(first);
    const Complex late_dc = job_.dc.at(first + count - 1);
    float largest = 0;
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1) {
      samples[n1] = pass_.admit(clean(samples[n1], threadIdx.x + kFftThreads * n1 < change ? early_dc : late_dc));
      largest = fmaxf(largest, largest_component(samples[n1]));
    }
    largest = across_lanes(largest, kWarp, Greater());
    if (threadIdx.x % kWarp == 0) shared_.largest[threadIdx.x / kWarp] = largest;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < kWarps; ++warp) largest = fmaxf(largest, shared_.largest[warp]);
    pass_.fit(largest);
  }

  /// Takes the waiting windows that are silent or loud enough for this pass. Has one barrier.
  __device__ __forceinline__ void weigh() {
    Run weights;
    run_energies(shared_.regrouper, shared_.run_sums, job_.slice.length, segment_.lags, weights);
    if (!has_runs()) return;
    const float floor = power({pass_.floor * pass_.scale, 0});
    const float share = 1.0F / job_.dwells.repeats;
    float least = INFINITY;
    unsigned live = 0;
    unsigned left = 0;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const float energy = weights[i];
      const bool waits = (waiting_ >> i & 1) != 0;
      const bool leaves = waits && energy > 0 && energy < floor;
      const bool taken = waits && energy > 0 && !leaves;
      if (leaves) left |= 1U << i;
      if (taken) ++live;
      if (waits && !leaves) least = fminf(least, energy);
      weights[i] = taken ? __fdividef(share, energy) : 0;
    }
    kept(0).store(weights);
    waiting_ = left;
    tile_ = {tile_.live + static_cast<float>(live), fminf(tile_.least, sqrtf(least) / pass_.scale)};
  }

  __device__ __forceinline__ void add_tile_energies() const {
    if (!job_.opens_sweep || blockIdx.y > 0 || !has_runs()) return;
    const TileEnergy whole{across_lanes(tile_.live, tile_lanes(), Add()), across_lanes(tile_.least, tile_lanes(), Lesser())};
    if (!leads_tile()) return;
    TileEnergy mean = repeat_ == 0 ? TileEnergy{} : job_.energies[own_tile()];
    mean.add(whole, job_.dwells.repeats);
    job_.energies[own_tile()] = mean;
  }

  __device__ __forceinline__ void load_replica(int row, Points& v) const {
    const auto* own = reinterpret_cast<const float4*>(job_.replicas + static_cast<std::size_t>(row) * kFusedPoints) + threadIdx.x;
#pragma unroll
    for (int k3 = 0; k3 < kRadix; k3 += 2) {
      const float4 pair = __ldg(own + k3 / 2 * kFftThreads);
      v[k3] = {pair.x, pair.y};
      v[k3 + 1] = {pair.z, pair.w};
    }
  }

  const SliceJob& job_;
  Shared& shared_;
  Fft4096 fft_;
  Segment segment_;
  int repeat_ = 0;
  Pass pass_;
  unsigned waiting_ = 0;  ///< The windows of this thread's run that no pass has taken yet.
  TileEnergy tile_;       ///< Of this thread's run alone.
};

/// blockIdx.x is the segment, and blockIdx.y a group of `group_rows` rows.
template <bool kIntegrates>
__global__ void __launch_bounds__(kFftThreads, 2)
    correlate_fused(const __grid_constant__ SliceJob job, const ThreadTwiddles* __restrict__ twiddles, int group_rows) {
  extern __shared__ float4 shared_memory[];
  SegmentScorer scorer(job, *reinterpret_cast<Shared*>(shared_memory), twiddles[threadIdx.x]);
  const int first_row = blockIdx.y * group_rows;
  const Range rows{first_row, lesser(first_row + group_rows, job.slice.row_count)};
  bool adds = false;
  for (int repeat = 0; repeat < (kIntegrates ? job.dwells.repeats : 1); ++repeat) {
    scorer.begin_repeat(repeat);
    for (bool more = true; more; adds = true) {
      Points spectrum;
      more = scorer.prepare_pass(spectrum);
      scorer.score_rows(spectrum, rows, [&](int row, Run& scores) {
        if constexpr (kIntegrates) {
          const KeptRuns kept = scorer.kept(1 + row - first_row);
          Run sums = {};
          if (adds) kept.load(sums);
#pragma unroll
          for (int i = 0; i < kRun; ++i) sums[i] += scores[i];
          kept.store(sums);
        } else {
          scorer.write_row(row, scores, adds);
        }
      });
    }
  }
  for (int row = rows.begin; kIntegrates && scorer.has_runs() && row < rows.end; ++row) {
    Run sums;
    scorer.kept(1 + row - first_row).load(sums);
    scorer.write_row(row, sums, false);
  }
}

class FusedCorrelator : public Correlator {
 public:
  explicit FusedCorrelator(const Stream& stream)
      : stream_(stream),
        twiddles_(kFftThreads),
        resident_blocks_(2 * attribute(cudaDevAttrMultiProcessorCount)),
        most_shared_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    for (const auto kernel : {correlate_fused<false>, correlate_fused<true>}) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_), "raising shared memory");
    }
    tabulate_twiddles<<<1, kFftThreads, 0, stream.get()>>>(twiddles_.data());
    check_launch("tabulate_twiddles");
  }

  void make_replicas(const Slice& slice, Complex* replicas) override {
    transform_replicas<<<slice.row_count, kFftThreads, 0, stream_.get()>>>(slice, twiddles_.data(), reinterpret_cast<Pair*>(replicas));
    check_launch("transform_replicas");
  }

  void summarise(const SliceJob& job) override {
    constexpr int kMostGroups = 65535;  // CUDA's limit for blockIdx.y.
    const int segments = job.dwells.pieces(job.slice.layout.hop);
    const int rows = job.slice.row_count;
    const int kept_bytes = round_up(job.slice.layout.hop, kWarpLags) * sizeof(float);
    const int fixed_bytes = sizeof(Shared) + kept_bytes;
    // With few segments, the blocks share out the rows as well, though each then repeats the forward transform.
    int group_rows = divide_up(rows, std::min(divide_up(2 * resident_blocks_, segments), rows));
    const bool integrates = job.dwells.repeats > 1;
    if (integrates) {
      // Half the multiprocessor's shared memory keeps two blocks on it; with under 3 rows, one block is better.
      const auto rows_in = [&](int bytes) { return (bytes - fixed_bytes) / kept_bytes; };
      group_rows = std::min(group_rows, rows_in(most_shared_ / 2 - 512) >= 3 ? rows_in(most_shared_ / 2 - 512) : rows_in(most_shared_));
    }
    static_assert(kMostSliceRows <= kMostGroups);
    const auto kernel = integrates ? correlate_fused<true> : correlate_fused<false>;
    kernel<<<dim3(segments, divide_up(rows, group_rows)), kFftThreads, fixed_bytes + (integrates ? group_rows * kept_bytes : 0),
             stream_.get()>>>(job, twiddles_.data(), group_rows);
    check_launch("correlate_fused");
  }

 private:
  const Stream& stream_;
  DeviceArray<ThreadTwiddles> twiddles_;
  int resident_blocks_;
  int most_shared_;
};

}  // namespace

bool fused_fits() {
  return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >= static_cast<int>(sizeof(Shared) + 2 * kFusedPoints * sizeof(float));
}

std::unique_ptr<Correlator> make_fused_correlator(const Stream& stream) { return std::make_unique<FusedCorrelator>(stream); }

}  // namespace iqgrep::cuda
