#include "tests/support/arrays.hpp"

#include <numbers>

namespace iqgrep::testing {

using std::numbers::pi;

std::vector<Position> line(int count, double spacing) {
  std::vector<Position> positions(count);
  for (int m = 0; m < count; ++m) positions[m].x = m * spacing;
  return positions;
}

std::vector<Position> circle(int count, double radius) {
  std::vector<Position> positions(count);
  for (int m = 0; m < count; ++m)
    positions[m] = {radius * std::sin(2 * pi * m / count), radius * std::cos(2 * pi * m / count)};
  return positions;
}

Receiver receiver_with(const std::vector<Position>& positions, std::optional<Span> azimuths) {
  return {.channels = static_cast<int>(positions.size()), .beams = Beamforming{positions, azimuths}};
}

Wave response(const std::vector<Position>& positions, double azimuth) {
  Wave gains;
  for (const auto [x, y] : positions)
    gains.push_back(
        std::polar(1.0, 2 * pi * (x * std::sin(azimuth * pi / 180) + y * std::cos(azimuth * pi / 180))));
  return gains;
}

double degrees_apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

Channels::Channels(Signals& signals, int count, std::size_t length, double amplitude) {
  for (int i = 0; i < count; ++i) each.push_back(signals.noise(length, amplitude));
}

void Channels::plant(const Wave& h, std::int64_t at, const Wave& gains, double offset) {
  for (std::size_t i = 0; i < each.size(); ++i) testing::plant(each[i], h, at, gains.at(i), offset);
}

Wave Channels::beam(const Wave& weights) const {
  Wave sum(each[0].size());
  for (std::size_t i = 0; i < each.size(); ++i) testing::plant(sum, rounded(each[i]), 0, weights.at(i));
  return sum;
}

Wave Channels::interleaved() const {
  Wave values;
  for (std::size_t n = 0; n < each[0].size(); ++n) {
    for (const Wave& channel : each) values.push_back(channel[n]);
  }
  return values;
}

}  // namespace iqgrep::testing
