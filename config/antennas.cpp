#include "config/antennas.hpp"

#include <cctype>
#include <cmath>
#include <numbers>

#include "config/quantity.hpp"
#include "config/range.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

constexpr double kLightMetresPerSecond = 299'792'458;
constexpr double kFullTurnDeg = 360;

double radians(double degrees) { return degrees * (2 * std::numbers::pi / kFullTurnDeg); }

/// The halves of each item of `A:B,A:B,...`, which has one item for each channel.
std::vector<std::pair<std::string_view, std::string_view>> split_pairs(std::string_view text,
                                                                       std::string_view expected) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  for (const std::string_view item : split(text, ',')) {
    const auto halves = split(item, ':');
    if (halves.size() != 2) fail("expected {}", expected);
    pairs.emplace_back(halves[0], halves[1]);
  }
  if (pairs.size() > kMaxChannels) fail("the limit is {} channels", kMaxChannels);
  return pairs;
}

Position place_of(const Antennas& antennas, int channel, int channels) {
  if (antennas.shape == Antennas::Shape::kListed) return antennas.listed_m.at(channel);
  if (antennas.shape == Antennas::Shape::kLine) return {channel * antennas.size_m, 0};
  const double bearing = radians(kFullTurnDeg * channel / channels);
  return {antennas.size_m * std::sin(bearing), antennas.size_m * std::cos(bearing)};
}

}  // namespace

std::vector<Position> Antennas::positions(int channels, double center_hz) const {
  const double wavelength_m = kLightMetresPerSecond / center_hz;
  std::vector<Position> all;
  for (int channel = 0; channel < channels; ++channel) {
    const Position place = place_of(*this, channel, channels);
    all.push_back({place.x / wavelength_m, place.y / wavelength_m});
  }
  return all;
}

Antennas parse_antennas(std::string_view text) {
  const auto pairs =
      split_pairs(text, "line:SPACING, circle:RADIUS, or X:Y for each antenna, in metres; such as line:0.13");
  const auto& [shape, size] = pairs.front();
  Antennas antennas;
  if (pairs.size() == 1 && !shape.empty() && std::isalpha(static_cast<unsigned char>(shape.front())) != 0) {
    antennas.shape = static_cast<Antennas::Shape>(parse_choice(shape, {"line", "circle"}));
    antennas.size_m = parse_metres(size);
    if (antennas.size_m <= 0) fail("expected a spacing or radius above 0");
    return antennas;
  }
  for (const auto& [x, y] : pairs) antennas.listed_m.push_back({parse_metres(x), parse_metres(y)});
  return antennas;
}

Span parse_azimuths(std::string_view text) {
  const auto azimuths = parse_range<Span>(text, parse_degrees, "-60:60:10, which passes through north");
  if (azimuths.high - azimuths.low > kFullTurnDeg) fail("expected at most a full turn, such as 0:360");
  return azimuths;
}

std::vector<std::complex<double>> parse_corrections(std::string_view text) {
  std::vector<std::complex<double>> factors;
  for (const auto& [gain, phase] :
       split_pairs(text, "GAIN_DB:PHASE_DEG for each channel, such as 0:0,-1.5:30")) {
    factors.push_back(std::polar(std::pow(10, parse_decibels(gain) / 20), radians(parse_degrees(phase))));
  }
  return factors;
}

}  // namespace iqgrep
