#pragma once

#include "dsp/fourier.hpp"

namespace iqgrep {

/// The same waveform at `ratio` times the sample rate, with the same start and level, less what lies outside
/// the new band. It has round(ratio x size) samples.
Signal resampled(const Signal& samples, double ratio);

}  // namespace iqgrep
