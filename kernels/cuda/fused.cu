#include <algorithm>

#include "kernels/cuda/correlator.hpp"
#include "kernels/cuda/segment_scorer.cuh"
#include "kernels/cuda/twiddles.hpp"

// One kernel from samples to cell summaries. A block takes one segment: its spectrum stays in registers while
// the rows go by, and each row's scores live only in shared memory.

namespace iqgrep::cuda {
namespace {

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

/// blockIdx.x is the segment, and blockIdx.y a group of `group_rows` rows.
template <bool kIntegrates>
__global__ void __launch_bounds__(kFftThreads, 2)
    correlate_fused(const __grid_constant__ SliceJob job, const TwiddleTable* __restrict__ twiddles,
                    int group_rows) {
  extern __shared__ float4 shared_memory[];
  SegmentScorer scorer(job, *reinterpret_cast<FusedShared*>(shared_memory), *twiddles);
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
        twiddles_(make_twiddles(stream)),
        resident_blocks_(2 * attribute(cudaDevAttrMultiProcessorCount)),
        most_shared_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    for (const auto kernel : {correlate_fused<false>, correlate_fused<true>}) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_),
            "raising shared memory");
    }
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
    const int fixed_bytes = sizeof(FusedShared) + kept_bytes;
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

DeviceArray<TwiddleTable> make_twiddles(const Stream& stream) {
  DeviceArray<TwiddleTable> table(1);
  tabulate_twiddles<<<1, kFftThreads, 0, stream.get()>>>(table.data());
  check_launch("tabulate_twiddles");
  return table;
}

bool fused_fits() {
  return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >=
         static_cast<int>(sizeof(FusedShared) + 2 * kFusedPoints * sizeof(float));
}

std::unique_ptr<Correlator> make_fused_correlator(const Stream& stream) {
  return std::make_unique<FusedCorrelator>(stream);
}

}  // namespace iqgrep::cuda
