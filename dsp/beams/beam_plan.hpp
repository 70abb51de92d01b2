#pragma once

#include <span>
#include <vector>

#include "dsp/fourier.hpp"
#include "dsp/receiver.hpp"

namespace iqgrep {

/// What antennas at known places can tell about directions. Angles are degrees clockwise from north.
struct Aperture {
  /// Throws Error for positions that give no bearing.
  explicit Aperture(const Beamforming& settings);

  /// What each antenna sees of a wave from `azimuth`, at `offset` from the centre frequency.
  void response(double azimuth, double offset, std::span<std::complex<double>> values) const;
  /// How far `azimuth` lies outside those searched.
  [[nodiscard]] double outside(double azimuth) const;
  /// The same direction, in the numbers of those searched: from 0 to 360, or from -180 to 180.
  [[nodiscard]] double as_searched(double azimuth) const;

  std::vector<Position> positions;
  double rate_over_center = 0;
  double span = 0;  ///< Between the furthest two antennas.
  double step = 0;  ///< The widest between beams that loses at most 0.9 dB.
  bool is_line = false;
  double facing = 0;  ///< A line's broadside, on its northern or else its eastern side. Otherwise north.
  Span searched;
};

/// A checked receiver, with its beams. Without weights, each channel is a beam of its own.
struct BeamPlan {
  /// Throws Error for a receiver that cannot be.
  explicit BeamPlan(const Receiver& receiver);

  [[nodiscard]] bool forms_beams() const { return !weights.empty(); }
  [[nodiscard]] std::span<const std::complex<double>> weights_of(int beam) const {
    return std::span(weights).subspan(beam * channels, channels);
  }
  /// The channels that a beam is made from.
  [[nodiscard]] Range channels_of(int beam) const {
    return forms_beams() ? Range{0, channels} : Range{beam, beam + 1};
  }
  /// Names the channel or beam in a detection that was measured with weights_of(), and restores the beam's
  /// gain.
  void label(Detection& detection, int beam) const;

  int channels = 1;
  int count = 1;
  Signal weights;                       ///< [beam][channel]: corrected, and each beam of unit energy.
  std::vector<Complex> narrow_weights;  ///< The same in float32.
  std::vector<double> gains_db;         ///< What that scaling took from each beam.
  Signal corrections;                   ///< One per channel.
  std::optional<Aperture> aperture;
  std::vector<double> azimuths;  ///< With an aperture, one per beam.

 private:
  void add_beam(Signal beam);
};

}  // namespace iqgrep
