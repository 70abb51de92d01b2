#pragma once

#include <complex>
#include <string_view>
#include <vector>

#include "dsp/receiver.hpp"

namespace iqgrep {

/// Where the antennas stand, in metres. A line or a circle has as many as a recording has channels.
struct Antennas {
  enum class Shape { kLine, kCircle, kListed };

  Shape shape = Shape::kListed;
  double size_m = 0;               ///< A line's spacing, or a circle's radius.
  std::vector<Position> listed_m;  ///< In metres, unlike the library's.

  /// In wavelengths, as the library takes them.
  [[nodiscard]] std::vector<Position> positions(int channels, double center_hz) const;
};

/// `line:SPACING`, `circle:RADIUS` or `X:Y,X:Y,...`.
Antennas parse_antennas(std::string_view text);

/// A range of degrees, over at most a full turn.
Span parse_azimuths(std::string_view text);

/// `GAIN_DB:PHASE_DEG,...`, as factors.
std::vector<std::complex<double>> parse_corrections(std::string_view text);

}  // namespace iqgrep
