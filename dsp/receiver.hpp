#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "dsp/search.hpp"
#include "kernels/sample_format.hpp"

namespace iqgrep {

constexpr int kMaxChannels = 64;
constexpr int kMaxBeams = 1024;

/// An antenna's place east and north of any origin, in wavelengths at the centre frequency.
struct Position {
  double x = 0;
  double y = 0;
};

/// How channels are combined. Give `positions` or `weights`.
struct Beamforming {
  std::vector<Position> positions;  ///< One per channel.
  /// Degrees clockwise from north, over at most 360. Default: all that the array can tell apart. The default
  /// step loses at most 0.9 dB between beams.
  std::optional<Span> azimuths;
  double rate_over_center = 0;  ///< How the wavelength changes across the band.

  /// [beam][channel]: a beam is the sum of weight x sample.
  std::vector<std::vector<std::complex<double>>> weights;
  /// What each channel is multiplied by first. Empty for none.
  std::vector<std::complex<double>> corrections;
};

/// What made a stream. One sample of the stream holds one value of each channel, side by side.
struct Receiver {
  SampleFormat format;
  int channels = 1;
  std::optional<Beamforming> beams;  ///< Without it, each channel is searched alone.
};

}  // namespace iqgrep
