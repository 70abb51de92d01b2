#include <algorithm>

#include "kernels/cuda/correlator.hpp"
#include "kernels/cuda/runs.cuh"
#include "kernels/pass.hpp"

// One kernel from samples to cell summaries. A block takes one segment: its spectrum stays in registers while
// the rows go by, and each row's scores live only in shared memory.

namespace iqgrep::cuda {
namespace {

constexpr int kWarps = kFftThreads / kWarp;
constexpr int kWarpLags = kWarp * kRun;

/// Followed by KeptRuns: the weights, and with integration each row's sums.
struct Shared {
  Exchange exchange;
  Regrouper regrouper;
  RunSums run_sums;
  float largest[kWarps];
};

__global__ void tabulate_twiddles(TwiddleTable* table) { table->fill(); }

/// A replica is conj(G) / N, as [pair of k3][thread].
__global__ void __launch_bounds__(kFftThreads)
    transform_replicas(Slice slice, const TwiddleTable* twiddles, Pair* replicas) {
  __shared__ Exchange exchange;
  Points taps;
  Points spectrum;
#pragma unroll
  for (int n1 = 0; n1 < kRadix; ++n1)
    taps[n1] = slice.tap(blockIdx.x, threadIdx.x + kFftThreads * n1) * (1.0F / kFusedPoints);
  Fft4096(exchange, *twiddles).forward(taps, spectrum);
  Pair* own = replicas + static_cast<std::size_t>(blockIdx.x) * (kFusedPoints / 2) + threadIdx.x;
#pragma unroll
  for (int k3 = 0; k3 < kRadix; k3 += 2)
    own[k3 / 2 * kFftThreads] = {conj(spectrum[k3]), conj(spectrum[k3 + 1])};
}

/// |value| as bits, which sort as the values do, with infinity and NaN on top.
__device__ __forceinline__ int magnitude_bits(float value) { return __float_as_int(value) & 0x7FFFFFFF; }

/// Good to one unit in the last place, for a normal number or infinity.
__device__ __forceinline__ float quick_reciprocal(float value) {
  float reciprocal = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
}

/// What one block does with its segment.
class SegmentScorer {
 public:
  __device__ SegmentScorer(const SliceJob& job, Shared& shared, const TwiddleTable& table)
      : job_(job),
        shared_(shared),
        fft_(shared.exchange, table),
        segment_(job.dwells.piece(blockIdx.x, job.slice.layout.hop)),
        tiles_(job.dwells.pieces(job.slice.tile)),
        own_tile_(job.dwells.piece_of({segment_.dwell, segment_.first + first_lag()}, job.slice.tile)) {}

  /// Whether this warp has lags in the run layout.
  __device__ bool has_runs() const { return round_down(first_lag(), kWarpLags) < segment_.lags; }
  __device__ KeptRuns kept(int index) const {
    return {reinterpret_cast<float4*>(&shared_ + 1) +
            index * (round_up(job_.slice.layout.hop, kWarpLags) / 4)};
  }

  __device__ void begin_repeat(int repeat) {
    repeat_ = repeat;
    pass_ = {};
    energy_ = {0, INFINITY};
    waiting_ = (1U << lesser(greater(segment_.lags - first_lag(), 0), kRun)) - 1;
  }

  /// Makes the spectrum and the weights of the repeat's next pass. Returns whether another must follow.
  __device__ __forceinline__ bool prepare_pass(Points& spectrum) {
    Points samples;
    load(samples);
    fit_pass(samples);
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1) {
      // A sample that is not 0 must not underflow to silence.
      const unsigned least =
          min(1U, (__float_as_uint(samples[n1].re) | __float_as_uint(samples[n1].im)) & 0x7FFFFFFFU);
      samples[n1] = samples[n1] * pass_.scale;
      shared_.regrouper.put_padded(n1, fmaxf(power(samples[n1]), __uint_as_float(least)));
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
    const auto finish = [&](int row) {
      if (!has_runs()) return;
      Run scores;
      Run weights;
      shared_.regrouper.take(scores);
      kept(0).load(weights);
#pragma unroll
      for (int i = 0; i < kRun; ++i) scores[i] *= weights[i];
      take(row, scores);
    };
    for (int row = rows.begin; row < rows.end; ++row) {
      Points v;
      load_replica(row, v);
      fft_.first_stage(spectrum, v);
      __syncthreads();
      fft_.second_stage(v);
      if (row > rows.begin) finish(row - 1);  // Here, where the FFT has registers to spare.
      __syncthreads();
      fft_.third_stage(v);
      constexpr int kMostlyValid = 12;
#pragma unroll
      for (int n1 = 0; n1 < kMostlyValid; ++n1) shared_.regrouper.put(n1, power(v[reversed(n1)]));
      if (segment_.lags > kMostlyValid * kFftThreads) {
#pragma unroll
        for (int n1 = kMostlyValid; n1 < kRadix; ++n1) shared_.regrouper.put(n1, power(v[reversed(n1)]));
      }
    }
    __syncthreads();
    finish(rows.end - 1);
  }

  /// Writes a row's cells, and its scores if those are wanted. `adds` keeps what an earlier pass wrote.
  __device__ __forceinline__ void write_row(int row, const Run& scores, bool adds) const {
    // A score's last bits carry its lag, counted down so that the earlier of two wins. That costs it at most
    // 3e-5.
    const int lag_mask = job_.slice.tile - 1;
    float sums[kQuads] = {};
    int peaks[kQuads] = {};
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const int tagged = (__float_as_int(scores[i]) & ~lag_mask) | (kRun - 1 - i);
      sums[i / 4] = i % 4 == 0 ? scores[i] : sums[i / 4] + scores[i];
      peaks[i / 4] = i % 4 == 0 ? tagged : max(peaks[i / 4], tagged);
    }
    float sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    int peak = max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3])) | (~first_lag() & lag_mask & -kRun);
    across_tile(sum, Add(), peak, Greater());
    if (leads_tile()) {
      CellSummary& cell = job_.cells[row * tiles_ + own_tile_];
      const CellSummary summary{sum, __int_as_float(peak & ~lag_mask), ~peak & lag_mask};
      cell = adds ? cell.merged(summary) : summary;
    }
    if (job_.scores == nullptr) return;
    float* out = job_.row_scores(row) + job_.dwells.column(segment_) + first_lag();
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (first_lag() + i < segment_.lags) out[i] = adds ? out[i] + scores[i] : scores[i];
    }
  }

 private:
  __device__ static int first_lag() { return threadIdx.x * kRun; }
  __device__ bool leads_tile() const {
    return (first_lag() & (job_.slice.tile - 1)) == 0 && first_lag() < segment_.lags;
  }

  /// Combines two values over the threads of a tile.
  template <class A, class CombineA, class B, class CombineB>
  __device__ __forceinline__ void across_tile(A& a, CombineA combine_a, B& b, CombineB combine_b) const {
#pragma unroll
    for (int distance = 1; distance < kWarp / 2; distance *= 2) {
      const A other_a = __shfl_xor_sync(kAllLanes, a, distance);
      const B other_b = __shfl_xor_sync(kAllLanes, b, distance);
      if (distance * kRun < job_.slice.tile) {
        a = combine_a(a, other_a);
        b = combine_b(b, other_b);
      }
    }
  }

  /// Loads the repeat's samples, less their DC and padded with zeros.
  __device__ __forceinline__ void load(Points& samples) const {
    const int first = job_.dwells.window(segment_.dwell, repeat_, segment_.first);
    const int count = segment_.lags + job_.slice.length - 1;
    const Complex* own = job_.samples + first + threadIdx.x;
    const int own_count = count - threadIdx.x;
#pragma unroll
    for (int n1 = 0; n1 < kRadix; ++n1)
      samples[n1] = kFftThreads * n1 < own_count ? own[kFftThreads * n1] : Complex{};
    // Once for each DC group, which is mostly just one.
    for (int done = 0; done < count;) {
      const Complex dc = job_.dc.at(first + done);
      const int end = lesser(job_.dc.next_change(first + done) - first, count);
#pragma unroll
      for (int n1 = 0; n1 < kRadix; ++n1) {
        const unsigned past = threadIdx.x - done + kFftThreads * n1;
        if (past < static_cast<unsigned>(end - done)) samples[n1] = samples[n1] - dc;
      }
      done = end;
    }
  }

  /// Zeroes the samples that are not finite or not admitted, which is mostly none, and fits the pass to the
  /// rest.
  __device__ __forceinline__ void fit_pass(Points& samples) {
    const auto largest_bits = [&] {
      int bits = 0;
#pragma unroll
      for (int n1 = 0; n1 < kRadix; ++n1)
        bits = max(bits, max(magnitude_bits(samples[n1].re), magnitude_bits(samples[n1].im)));
      return bits;
    };
    float largest = __int_as_float(largest_bits());
    if (!pass_.admits(largest)) {
#pragma unroll
      for (int n1 = 0; n1 < kRadix; ++n1) samples[n1] = pass_.admit(finite_or_zero(samples[n1]));
      largest = __int_as_float(largest_bits());
    }
    largest = across_warp(largest, Greater());
    if (threadIdx.x % kWarp == 0) shared_.largest[threadIdx.x / kWarp] = largest;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < kWarps; ++warp) largest = fmaxf(largest, shared_.largest[warp]);
    pass_.fit(largest);
  }

  /// Takes the waiting windows that are silent or loud enough for this pass. Has one barrier.
  /// Unlike Pass::weight(), it has only the energies of the scaled and admitted samples to go by.
  __device__ __forceinline__ void weigh() {
    Run energies;
    run_energies(shared_.regrouper, shared_.run_sums, job_.slice.length, segment_.lags, energies);
    if (!has_runs()) return;
    const float floor = power({pass_.floor * pass_.scale, 0});
    float least = INFINITY;
#pragma unroll
    for (int i = 0; i < kRun; ++i) least = fminf(least, energies[i]);
    int live = kRun;
    unsigned left = 0;
    if (waiting_ != (1U << kRun) - 1 || least <= floor) {
      least = INFINITY;
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        const bool waits = (waiting_ >> i & 1) != 0;
        if (waits && energies[i] > 0 && energies[i] < floor) left |= 1U << i;
        const bool taken = waits && (left >> i & 1) == 0;
        if (taken) least = fminf(least, energies[i]);
        if (taken && energies[i] > 0) continue;
        energies[i] = INFINITY;  // Its weight is 0.
        --live;
      }
    }
    Run weights;
    const float share = __frcp_rn(job_.dwells.repeats);
#pragma unroll
    for (int i = 0; i < kRun; ++i) weights[i] = share * quick_reciprocal(energies[i]);
    kept(0).store(weights);
    waiting_ = left;
    energy_ = {energy_.live + static_cast<float>(live), fminf(energy_.least, sqrtf(least) / pass_.scale)};
  }

  __device__ __forceinline__ void add_tile_energies() {
    if (!job_.opens_sweep || blockIdx.y > 0 || !has_runs()) return;
    across_tile(energy_.live, Add(), energy_.least, Lesser());
    if (!leads_tile()) return;
    TileEnergy mean = repeat_ == 0 ? TileEnergy{} : job_.energies[own_tile_];
    mean.add(energy_, job_.dwells.repeats);
    job_.energies[own_tile_] = mean;
  }

  __device__ __forceinline__ void load_replica(int row, Points& v) const {
    const auto* own =
        reinterpret_cast<const float4*>(job_.replicas + static_cast<std::size_t>(row) * kFusedPoints) +
        threadIdx.x;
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
  int tiles_;
  int own_tile_;
  int repeat_ = 0;
  Pass pass_;
  unsigned waiting_ = 0;  ///< The windows of this thread's run that no pass has taken yet.
  TileEnergy energy_;     ///< Of this thread's run alone.
};

/// blockIdx.x is the segment, and blockIdx.y a group of `group_rows` rows.
template <bool kIntegrates>
__global__ void __launch_bounds__(kFftThreads, 2)
    correlate_fused(const __grid_constant__ SliceJob job, const TwiddleTable* __restrict__ twiddles,
                    int group_rows) {
  extern __shared__ float4 shared_memory[];
  SegmentScorer scorer(job, *reinterpret_cast<Shared*>(shared_memory), *twiddles);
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

/// At the lowest priority, so that the small kernels around other blocks' correlations need not queue behind
/// it.
template <class... Parameters, class... Arguments>
void launch_in_background(void (*kernel)(Parameters...), dim3 grid, int threads, int shared_bytes,
                          const Stream& stream, const Arguments&... arguments) {
  cudaLaunchAttribute lowest{cudaLaunchAttributePriority};
  lowest.val.priority = 0;
  const cudaLaunchConfig_t config{grid,         dim3(threads), static_cast<std::size_t>(shared_bytes),
                                  stream.get(), &lowest,       1};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "correlate_fused");
}

class FusedCorrelator : public Correlator {
 public:
  explicit FusedCorrelator(const Stream& stream)
      : stream_(stream),
        twiddles_(1),
        resident_blocks_(2 * attribute(cudaDevAttrMultiProcessorCount)),
        most_shared_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    for (const auto kernel : {correlate_fused<false>, correlate_fused<true>}) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_),
            "raising shared memory");
    }
    tabulate_twiddles<<<1, kFftThreads, 0, stream.get()>>>(twiddles_.data());
    check_launch("tabulate_twiddles");
  }

  void make_replicas(const Slice& slice, Complex* replicas) override {
    transform_replicas<<<slice.row_count, kFftThreads, 0, stream_.get()>>>(slice, twiddles_.data(),
                                                                           reinterpret_cast<Pair*>(replicas));
    check_launch("transform_replicas");
  }

  void summarise(const SliceJob& job) override {
    constexpr int kMostGroups = 65535;  // CUDA's limit for blockIdx.y.
    const int segments = job.dwells.pieces(job.slice.layout.hop);
    const int rows = job.slice.row_count;
    const int kept_bytes = round_up(job.slice.layout.hop, kWarpLags) * sizeof(float);
    const int fixed_bytes = sizeof(Shared) + kept_bytes;
    // With few segments, the blocks share out the rows as well, though each then repeats the forward
    // transform.
    constexpr int kMostGroupRows = 64;  // Longer blocks leave the last wave idle for longer than they save.
    int group_rows = divide_up(rows, std::max(resident_blocks_ / segments, divide_up(rows, kMostGroupRows)));
    const bool integrates = job.dwells.repeats > 1;
    if (integrates) {
      // Half the multiprocessor's shared memory keeps two blocks on it; with under 3 rows, one block is
      // better.
      const auto rows_in = [&](int bytes) { return (bytes - fixed_bytes) / kept_bytes; };
      group_rows = std::min(group_rows, rows_in(most_shared_ / 2 - 512) >= 3 ? rows_in(most_shared_ / 2 - 512)
                                                                             : rows_in(most_shared_));
    }
    static_assert(kMostSliceRows <= kMostGroups);
    launch_in_background(integrates ? correlate_fused<true> : correlate_fused<false>,
                         dim3(segments, divide_up(rows, group_rows)), kFftThreads,
                         fixed_bytes + (integrates ? group_rows * kept_bytes : 0), stream_, job,
                         twiddles_.data(), group_rows);
  }

 private:
  const Stream& stream_;
  DeviceArray<TwiddleTable> twiddles_;
  int resident_blocks_;
  int most_shared_;
};

}  // namespace

bool fused_fits() {
  return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >=
         static_cast<int>(sizeof(Shared) + 2 * kFusedPoints * sizeof(float));
}

std::unique_ptr<Correlator> make_fused_correlator(const Stream& stream) {
  return std::make_unique<FusedCorrelator>(stream);
}

}  // namespace iqgrep::cuda
