#include "kernels/cpu/beamformer.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <complex>

#include "kernels/dc.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep::cpu {
namespace {

using Value = std::complex<float>;
using Matrix = Eigen::Matrix<Value, Eigen::Dynamic, Eigen::Dynamic>;
using View = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

View view_of(const Complex* values, int rows, int columns, int stride) {
  return {reinterpret_cast<const Value*>(values), rows, columns, Eigen::OuterStride<>(stride)};
}

}  // namespace

void form_beams(const ChannelView& channels, int samples, const Complex* weights, int count, Complex* beams,
                int stride, int threads) {
  const View by_beam = view_of(weights, channels.channels, count, channels.channels);
  // Chunk by chunk, so that the rounding depends on neither the block nor the threads.
  parallel_for(divide_up(samples, kChunk), threads, [&](std::size_t chunk, int /*worker*/) {
    const auto first = static_cast<int>(chunk * kChunk);
    const int length = std::min(kChunk, samples - first);
    Eigen::Map<Matrix, 0, Eigen::OuterStride<>> out(reinterpret_cast<Value*>(beams + first), length, count,
                                                    Eigen::OuterStride<>(stride));
    const Complex* in = channels.at(0, first);
    if (channels.sample_stride == 1) {
      out.noalias() = view_of(in, length, channels.channels, channels.channel_stride) * by_beam;
    } else {
      out.noalias() = view_of(in, channels.channels, length, channels.sample_stride).transpose() * by_beam;
    }
  });
}

}  // namespace iqgrep::cpu
