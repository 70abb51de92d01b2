#include <cub/block/block_reduce.cuh>

#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/unpack.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 128;

/// One block per chunk. `Stored` is a component's type, or Complex for samples that need no unpacking.
template <class Stored>
__global__ void __launch_bounds__(kThreads) unpack_chunks(UnpackJob job) {
  using Reduce = cub::BlockReduce<Complex, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  constexpr int kEach = kChunk / kThreads;
  constexpr bool kNative = std::is_same_v<Stored, Complex>;
  const auto* stored = reinterpret_cast<const Stored*>(job.stored);
  const int first = blockIdx.x * kChunk + threadIdx.x;
  const auto sample_at = [&](int index) {
    if constexpr (kNative) {
      return stored[index];
    } else {
      return decode_sample(stored, index, job.format);
    }
  };

  Complex samples[kEach] = {};
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    if (first + i * kThreads < job.samples) samples[i] = sample_at(first + i * kThreads);
  }
  const Complex pivot = finite_or_zero(sample_at(blockIdx.x * kChunk));
  Complex mean{};
  unsigned non_finite = 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const int index = first + i * kThreads;
    if (!kNative && index < job.samples) job.unpacked[index] = samples[i];
    if (!is_finite(samples[i]) && job.counted.contains(index)) ++non_finite;
    mean = mean + share_of_mean(finite_or_zero(samples[i]), pivot, kChunk);
  }
  if (non_finite > 0) atomicAdd(job.non_finite, non_finite);
  mean = Reduce(storage).Reduce(mean, Add());
  if (threadIdx.x == 0) job.chunk_means[blockIdx.x] = pivot + mean;
}

/// One block per group; threadIdx.x is the voter and threadIdx.y the component.
__global__ void vote_on_dc(DcGroups groups, const Complex* chunk_means, Complex* on_device,
                           Complex* on_host) {
  __shared__ float means[2][kMostParts];
  __shared__ float dc[2];
  const Range voters = groups.voters(blockIdx.x);
  const int voter = threadIdx.x;
  const int component = threadIdx.y;
  if (voter == 0) dc[component] = 0;
  if (voter < voters.size()) {
    const Complex mean = groups.part_mean(chunk_means, voters.begin + voter);
    means[component][voter] = component == 0 ? mean.re : mean.im;
  }
  __syncthreads();
  const float vote = voter < voters.size() ? dc_vote(means[component], voters.size(), voter) : 0;
  if (vote != 0) dc[component] = vote;
  __syncthreads();
  if (voter == 0) (component == 0 ? on_device : on_host)[blockIdx.x] = {dc[0], dc[1]};
}

template <class Stored>
void launch_unpack(const UnpackJob& job, const Stream& stream) {
  unpack_chunks<Stored><<<divide_up(job.samples, kChunk), kThreads, 0, stream.get()>>>(job);
  check_launch("unpack_chunks");
}

}  // namespace

void unpack(const UnpackJob& job, const Stream& stream) {
  if (job.samples == 0) return;  // CUDA rejects an empty grid.
  if (job.format.is_native()) return launch_unpack<Complex>(job, stream);
  with_component_type(job.format.component, [&](auto value) { launch_unpack<decltype(value)>(job, stream); });
}

void estimate_dc(DcGroups groups, const Complex* chunk_means, Complex* on_device, Complex* on_host,
                 const Stream& stream) {
  if (groups.count() == 0) return;
  vote_on_dc<<<groups.count(), dim3(kMostParts, 2), 0, stream.get()>>>(groups, chunk_means, on_device,
                                                                       on_host);
  check_launch("vote_on_dc");
}

}  // namespace iqgrep::cuda
