#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "app/input/recording.hpp"

namespace iqgrep {

/// Of one channel, with full scale at 1. Samples that are not finite are only counted.
struct Level {
  double power = 0;  ///< The mean, with the DC.
  double peak = 0;   ///< Of I or Q.
  std::complex<double> dc;
  /// Samples whose I or Q is at full scale. Nothing for floats that pass 1, as their full scale is unknown.
  std::optional<std::int64_t> clipped;
  std::int64_t non_finite = 0;
};

struct Levels {
  std::int64_t samples = 0;
  std::vector<Level> channels;
};

/// The lesser of a type's two extremes, decoded; 1 for floats. That of 32 bits serves for 24 too.
float full_scale_of(Component component);

/// Reads all of the recording's source.
Levels measure_levels(const Recording& recording, int threads);

}  // namespace iqgrep
