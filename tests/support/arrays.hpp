#pragma once

#include "dsp/receiver.hpp"
#include "tests/support/signals.hpp"

// Antenna arrays and what they receive. They share no code with the product.

namespace iqgrep::testing {

std::vector<Position> line(int count, double spacing = 0.5);
std::vector<Position> circle(int count, double radius);
Receiver receiver_with(const std::vector<Position>& positions, std::optional<Span> azimuths = {});

/// What each antenna sees of a wave of gain 1 from `azimuth`, in degrees.
Wave response(const std::vector<Position>& positions, double azimuth);
/// The angle between two azimuths.
double degrees_apart(double a, double b);

/// The channels of a recording.
struct Channels {
  /// White noise of its own in each.
  Channels(Signals& signals, int count, std::size_t length, double amplitude = 1);

  /// Plants `h` in each channel, times that channel's gain.
  void plant(const Wave& h, std::int64_t at, const Wave& gains, double offset = 0);
  /// The sum of weight x channel, as float32 stores the channels.
  [[nodiscard]] Wave beam(const Wave& weights) const;
  [[nodiscard]] Wave interleaved() const;

  std::vector<Wave> each;
};

}  // namespace iqgrep::testing
