#pragma once

#include <span>
#include <vector>

#include "dsp/replicas.hpp"

namespace iqgrep {

/// An echo can peak within the same tile, and be the better match at an offset between the rows. Rescores the
/// tile by FFT, from each repeat's samples as tuned to the row, and returns the lags of the few peaks high
/// enough for that.
std::vector<int> rival_peaks(std::span<const PlanesView> repeats, Replicas& replicas);

}  // namespace iqgrep
