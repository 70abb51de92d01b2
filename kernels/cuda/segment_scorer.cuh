#pragma once

#include "kernels/cuda/correlator.hpp"
#include "kernels/cuda/runs.cuh"
#include "kernels/pass.hpp"

namespace iqgrep::cuda {

constexpr int kWarps = kFftThreads / kWarp;
constexpr int kWarpLags = kWarp * kRun;

/// Followed by KeptRuns: the weights, and with integration each row's sums.
struct FusedShared {
  Exchange exchange;
  Regrouper regrouper;
  RunSums run_sums;
  float largest[kWarps];
};

/// |value| as bits, which sort as the values do, with infinity and NaN on top.
__device__ __forceinline__ int magnitude_bits(float value) { return __float_as_int(value) & 0x7FFFFFFF; }

/// Good to one unit in the last place, for a normal number or infinity.
__device__ __forceinline__ float quick_reciprocal(float value) {
  float reciprocal = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
}

/// What one block of the fused kernel does with its segment.
class SegmentScorer {
 public:
  __device__ SegmentScorer(const SliceJob& job, FusedShared& shared, const TwiddleTable& table)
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
  FusedShared& shared_;
  Fft4096 fft_;
  Segment segment_;
  int tiles_;
  int own_tile_;
  int repeat_ = 0;
  Pass pass_;
  unsigned waiting_ = 0;  ///< The windows of this thread's run that no pass has taken yet.
  TileEnergy energy_;     ///< Of this thread's run alone.
};

}  // namespace iqgrep::cuda
