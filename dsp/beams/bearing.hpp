#pragma once

#include "dsp/beams/wavefront.hpp"

namespace iqgrep {

struct Bearing {
  double azimuth = 0;
  int beam = 0;
};

/// The direction of an event that was found in `beam`, at `offset` from the centre frequency. Of the beams
/// that are the same as that one, it names the nearest. The plan must have an aperture.
Bearing find_bearing(const Wavefront& front, const BeamPlan& plan, int beam, double offset);

}  // namespace iqgrep
