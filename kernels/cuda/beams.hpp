#pragma once

#include "kernels/channels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace iqgrep::cuda {

/// beams[b][n] = sum over c of weights[b][c] channels[c][n]. All of it is in GPU memory.
struct BeamJob {
  ChannelView channels;
  int samples = 0;
  const Complex* weights = nullptr;
  int count = 0;
  Complex* beams = nullptr;
  int stride = 0;  ///< Between beams.
};

constexpr int kMostRegisterChannels = 16;

/// As fast as memory allows for up to kMostRegisterChannels, and slow for more.
void form_beams(const BeamJob& job, const Stream& stream);

}  // namespace iqgrep::cuda
