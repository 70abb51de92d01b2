#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/stored_scores.hpp"
#include "kernels/pass.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 256;

__global__ void write_row_taps(Slice slice, int size, Complex* taps) {
  const int k = blockIdx.y * kThreads + threadIdx.x;
  if (k < size) taps[static_cast<std::size_t>(blockIdx.x) * size + k] = slice.tap(blockIdx.x, k);
}

struct MergeEnergies {
  __device__ TileEnergy operator()(TileEnergy a, TileEnergy b) const {
    return {a.live + b.live, lesser(a.least, b.least)};
  }
};

/// One block per tile, of n lags. Window i holds the samples [i, n), [n, L) and [L, L + i): a suffix, a part
/// that all share, and a prefix. Only additions, so a loud neighbour leaves no residue and silence is exactly
/// 0.
template <int kSize>
__global__ void __launch_bounds__(kSize) window_amplitudes(SliceJob job) {
  using Scan = cub::BlockScan<double, kSize, cub::BLOCK_SCAN_WARP_SCANS>;
  using Reduce = cub::BlockReduce<TileEnergy, kSize>;
  __shared__ typename Scan::TempStorage scan_storage;
  __shared__ typename Reduce::TempStorage reduce_storage;
  const Segment tile = job.dwells.piece(blockIdx.x, job.slice.tile);
  const int length = job.slice.length;
  const int thread = threadIdx.x;
  const auto running_sum = [&](double value, double& carry) {
    double total = 0;
    Scan(scan_storage).InclusiveScan(value, value, Add(), total);
    __syncthreads();
    value += carry;
    carry += total;
    return value;
  };

  TileEnergy mean;
  for (int repeat = 0; repeat < job.dwells.repeats; ++repeat) {
    const int first = job.dwells.window(tile.dwell, repeat, tile.first);
    const auto power_at = [&](int index) { return wide_power(job.sample(first + index)); };
    float* amplitudes = job.amplitudes + job.amplitude_index(tile, repeat);
    if (length < tile.lags) {  // The windows share nothing, but are short.
      double energy = 0;
      for (int k = 0; thread < tile.lags && k < length; ++k) energy += power_at(thread + k);
      if (thread < tile.lags) amplitudes[thread] = amplitude_of(energy);
    } else {
      double shared = 0;
      for (int k = tile.lags + thread; k < length; k += kSize) shared += power_at(k);
      double carry = 0;
      running_sum(shared, carry);
      for (int end = tile.lags; end > 0; end -= kSize) {
        const int i = end - 1 - thread;
        const double energy = running_sum(i >= 0 ? power_at(i) : 0, carry);
        if (i >= 0) amplitudes[i] = amplitude_of(energy);
      }
      __syncthreads();
      carry = 0;
      for (int begin = 0; begin < tile.lags; begin += kSize) {
        const int i = begin + thread;
        const double prefix = running_sum(i > 0 && i < tile.lags ? power_at(length + i - 1) : 0, carry);
        if (i < tile.lags) amplitudes[i] = amplitude_of(wide_power({amplitudes[i], 0}) + prefix);
      }
    }
    TileEnergy own{0, INFINITY};
    for (int i = thread; i < tile.lags; i += kSize)
      own = MergeEnergies()(own, {amplitudes[i] > 0 ? 1.0F : 0, amplitudes[i]});
    mean.add(Reduce(reduce_storage).Reduce(own, MergeEnergies()), job.dwells.repeats);
    __syncthreads();
  }
  if (thread == 0) job.energies[blockIdx.x] = mean;
}

struct MergeCells {
  __device__ CellSummary operator()(CellSummary a, CellSummary b) const { return a.merged(b); }
};

/// One warp per cell.
__global__ void __launch_bounds__(kThreads) summarise_cells(SliceJob job, int tiles) {
  using Reduce = cub::WarpReduce<CellSummary>;
  __shared__ Reduce::TempStorage storage[kThreads / kWarp];
  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const int cell = blockIdx.x * (kThreads / kWarp) + warp;
  if (cell >= tiles * job.slice.row_count) return;
  const Segment tile = job.dwells.piece(cell % tiles, job.slice.tile);
  const float* scores = job.row_scores(cell / tiles) + job.dwells.column(tile);
  CellSummary summary;
#pragma unroll 4
  for (int lag = lane; lag < tile.lags; lag += kWarp)
    summary = summary.merged({scores[lag], scores[lag], lag});
  summary = Reduce(storage[warp]).Reduce(summary, MergeCells());
  if (lane == 0) job.cells[cell] = summary;
}

}  // namespace

void write_taps(const Slice& slice, int size, Complex* taps, const Stream& stream) {
  write_row_taps<<<dim3(slice.row_count, divide_up(size, kThreads)), kThreads, 0, stream.get()>>>(slice, size,
                                                                                                  taps);
  check_launch("write_row_taps");
}

void find_amplitudes(const SliceJob& job, const Stream& stream) {
  const int tiles = job.dwells.pieces(job.slice.tile);
  if (job.slice.tile <= kThreads) {
    window_amplitudes<kWarp><<<tiles, kWarp, 0, stream.get()>>>(job);
  } else {
    window_amplitudes<kThreads><<<tiles, kThreads, 0, stream.get()>>>(job);
  }
  check_launch("window_amplitudes");
}

void summarise_scores(const SliceJob& job, const Stream& stream) {
  const int tiles = job.dwells.pieces(job.slice.tile);
  summarise_cells<<<divide_up(tiles * job.slice.row_count, kThreads / kWarp), kThreads, 0, stream.get()>>>(
      job, tiles);
  check_launch("summarise_cells");
}

}  // namespace iqgrep::cuda
