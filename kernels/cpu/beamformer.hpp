#pragma once

#include "kernels/channels.hpp"

namespace iqgrep::cpu {

/// beams[b][n] = sum over c of weights[b][c] channels[c][n], with the beams `stride` apart.
void form_beams(const ChannelView& channels, int samples, const Complex* weights, int count, Complex* beams,
                int stride, int threads);

}  // namespace iqgrep::cpu
