#include "dsp/carriers/track.hpp"

#include <numbers>

namespace iqgrep {

double taper_at(double place) {
  const double edge = std::min(place, 1 - place) * 8;
  return edge < 1 ? (1 - std::cos(std::numbers::pi * edge)) / 2 : 1;
}

double skirt(double bins) {
  const double amplitude =
      1 / (std::max(kTaperMean * std::numbers::pi * bins, 1.0) * std::max(bins * bins / 16 - 1, 1.0));
  return amplitude * amplitude;
}

Signal chirp(double start, double sweep, int count) {
  Signal samples(count);
  const std::complex<double> second_turn = phasor(sweep / count / count);
  std::complex<double> turn = phasor((start + sweep / count / 2) / count);
  std::complex<double> running = 1;
  for (auto& sample : samples) {
    sample = running;
    running *= turn;
    turn *= second_turn;
  }
  return samples;
}

double Track::leak(Interval<double> times, double slack) const {
  const double distance = std::max(closest(times) - slack, 0.0);
  // A track that moves far is near for only part of the time.
  const double near_bins = std::max(distance, 1 / kTaperEfficiency);
  const double moved = std::max(std::abs(sweep) * times.size() - slack, 0.0);
  return skirt(distance) * near_bins / std::max(moved + distance, near_bins);
}

}  // namespace iqgrep
