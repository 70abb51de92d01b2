#include "kernels/cuda/beams.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kEach = 2;  ///< Samples per thread, which share each load of a weight.

/// A thread holds its samples of every channel in registers while the beams go by.
template <int kChannels>
__global__ void __launch_bounds__(kThreads) form_from_registers(BeamJob job) {
  const int first = blockIdx.x * kThreads * kEach + threadIdx.x;
  Complex held[kEach][kChannels] = {};
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      if (first + i * kThreads < job.samples)
        held[i][channel] = *job.channels.at(channel, first + i * kThreads);
    }
  }
  Complex* out = job.beams + first;
  for (int beam = 0; beam < job.count; ++beam, out += job.stride) {
    Complex weights[kChannels];
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      const float2 weight = __ldg(reinterpret_cast<const float2*>(job.weights) + beam * kChannels + channel);
      weights[channel] = {weight.x, weight.y};
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const Complex sample = ChannelView{held[i], kChannels, 0, 1}.combined(weights, 0);
      if (first + i * kThreads < job.samples) out[i * kThreads] = sample;
    }
  }
}

__global__ void form_from_memory(BeamJob job) {
  const int sample = blockIdx.x * kThreads + threadIdx.x;
  if (sample >= job.samples) return;
  job.beams[blockIdx.y * job.stride + sample] =
      job.channels.combined(job.weights + blockIdx.y * job.channels.channels, sample);
}

template <int kChannels>
void launch_for_channels(const BeamJob& job, const Stream& stream) {
  if constexpr (kChannels > 1) {
    if (job.channels.channels < kChannels) return launch_for_channels<kChannels - 1>(job, stream);
  }
  form_from_registers<kChannels>
      <<<divide_up(job.samples, kThreads * kEach), kThreads, 0, stream.get()>>>(job);
}

}  // namespace

void form_beams(const BeamJob& job, const Stream& stream) {
  if (job.channels.channels <= kMostRegisterChannels) {
    launch_for_channels<kMostRegisterChannels>(job, stream);
  } else {
    form_from_memory<<<dim3(divide_up(job.samples, kThreads), job.count), kThreads, 0, stream.get()>>>(job);
  }
  check_launch("form_beams");
}

}  // namespace iqgrep::cuda
