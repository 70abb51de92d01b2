#pragma once

#include <memory>
#include <vector>

#include "dsp/source.hpp"
#include "kernels/sample_format.hpp"

namespace iqgrep {

/// One stream whose channels are these sources, which have one channel each and the same known length.
std::unique_ptr<Source> interleaved(std::vector<std::unique_ptr<Source>> channels, SampleFormat format,
                                    int threads);

}  // namespace iqgrep
