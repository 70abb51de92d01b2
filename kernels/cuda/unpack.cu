#include <bit>

#include "kernels/cuda/unpack.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 128;

/// One block per chunk; threadIdx.x is the channel, so that a warp reads neighbouring values. `Stored` is a
/// component's type, or Complex for samples that need no decoding.
template <class Stored, bool kOneChannel>
__global__ void __launch_bounds__(kThreads) unpack_chunks(UnpackJob job) {
  __shared__ Complex means[kThreads];
  constexpr int kEach = kChunk / kThreads;
  const auto* stored = reinterpret_cast<const Stored*>(job.stored);
  const int channels = kOneChannel ? 1 : job.channels;
  const int channel = kOneChannel ? 0 : threadIdx.x;
  const int sharers = kOneChannel ? kThreads : blockDim.y;
  const auto sample_at = [&](int index) {
    if constexpr (std::is_same_v<Stored, Complex>) {
      return stored[index * channels + channel];
    } else {
      return decode_sample(stored, index * channels + channel, job.format);
    }
  };

  const int start = blockIdx.x * kChunk;
  const Complex pivot = finite_or_zero(sample_at(start));
  Complex mean{};
  unsigned non_finite = 0;
  for (int first = start + threadIdx.y; first < start + kChunk; first += kEach * sharers) {
    Complex samples[kEach] = {};
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (first + i * sharers < job.samples) samples[i] = sample_at(first + i * sharers);
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int index = first + i * sharers;
      if (job.unpacked != nullptr && index < job.samples)
        job.unpacked[channel * job.capacity + index] = samples[i];
      if (!is_finite(samples[i]) && job.counted.contains(index)) ++non_finite;
      mean = mean + share_of_mean(finite_or_zero(samples[i]), pivot, kChunk);
    }
  }
  if (non_finite > 0) atomicAdd(job.non_finite, non_finite);

  Complex* own = means + threadIdx.y * channels + channel;
  for (int half = sharers / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) *own = mean;
    __syncthreads();
    if (threadIdx.y < half) mean = mean + own[half * channels];
  }
  if (threadIdx.y == 0) job.chunk_means[channel * (job.capacity / kChunk) + blockIdx.x] = pivot + mean;
}

/// One block per group and channel; threadIdx.x is the voter and threadIdx.y the component.
__global__ void vote_on_dc(DcGroups groups, const Complex* chunk_means, int chunks, Complex* on_device,
                           Complex* on_host) {
  __shared__ float means[2][kMostParts];
  __shared__ float dc[2];
  const Range voters = groups.voters(blockIdx.x);
  const int voter = threadIdx.x;
  const int component = threadIdx.y;
  if (voter == 0) dc[component] = 0;
  if (voter < voters.size()) {
    const Complex mean = groups.part_mean(chunk_means + blockIdx.y * chunks, voters.begin + voter);
    means[component][voter] = component == 0 ? mean.re : mean.im;
  }
  __syncthreads();
  const float vote = voter < voters.size() ? dc_vote(means[component], voters.size(), voter) : 0;
  if (vote != 0) dc[component] = vote;
  __syncthreads();
  if (voter == 0)
    (component == 0 ? on_device : on_host)[blockIdx.y * gridDim.x + blockIdx.x] = {dc[0], dc[1]};
}

template <class Stored>
void launch_unpack(const UnpackJob& job, const Stream& stream) {
  const dim3 threads(job.channels, std::bit_floor(static_cast<unsigned>(kThreads / job.channels)));
  const auto kernel = job.channels == 1 ? unpack_chunks<Stored, true> : unpack_chunks<Stored, false>;
  kernel<<<divide_up(job.samples, kChunk), threads, 0, stream.get()>>>(job);
  check_launch("unpack_chunks");
}

}  // namespace

void unpack(const UnpackJob& job, const Stream& stream) {
  if (job.samples == 0) return;  // CUDA rejects an empty grid.
  if (job.format.is_native()) return launch_unpack<Complex>(job, stream);
  with_component_type(job.format.component, [&](auto value) { launch_unpack<decltype(value)>(job, stream); });
}

void estimate_dc(const UnpackJob& job, DcGroups groups, Complex* on_device, Complex* on_host,
                 const Stream& stream) {
  if (groups.count() == 0) return;
  vote_on_dc<<<dim3(groups.count(), job.channels), dim3(kMostParts, 2), 0, stream.get()>>>(
      groups, job.chunk_means, job.capacity / kChunk, on_device, on_host);
  check_launch("vote_on_dc");
}

}  // namespace iqgrep::cuda
