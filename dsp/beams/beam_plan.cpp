#include "dsp/beams/beam_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dsp/require.hpp"
#include "dsp/rows.hpp"

namespace iqgrep {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

void require_of_beams(bool holds, const std::string& complaint) { require(holds, "beams", complaint); }

void require_one_per_channel(std::size_t count, std::string_view what, int channels) {
  require_of_beams(
      count == static_cast<std::size_t>(channels),
      fmt::format("there are {} {} for {} channel(s); give one for each", count, what, channels));
}

std::vector<double> beam_azimuths(const Aperture& aperture) {
  Span span = aperture.searched;
  const double width = span.high - span.low;
  if (!span.step) span.step = width > 0 ? width / std::ceil(width / aperture.step) : 1;
  if (width >= 360) span.high -= std::min(*span.step, 360.0) / 2;  // The ends meet.
  const double beams = row_count(span, *span.step);
  require_of_beams(
      beams <= kMaxBeams,
      fmt::format(
          "{:.0f} azimuths are over the limit of {}; narrow them or widen their step, or if the array "
          "should not span {:.4g} wavelengths, check its units and the centre frequency",
          beams, kMaxBeams, aperture.span));
  return row_offsets(span, *span.step);
}

}  // namespace

Aperture::Aperture(const Beamforming& settings)
    : positions(settings.positions), rate_over_center(settings.rate_over_center) {
  // The positions' squares, as complex numbers, add up to the direction and size of their spread.
  const auto count = static_cast<double>(positions.size());
  std::complex<double> mean;
  for (const auto [x, y] : positions) mean += std::complex(x, y) / count;
  std::complex<double> elongation;
  double spread = 0;
  for (const auto [x, y] : positions) {
    elongation += std::pow(std::complex(x, y) - mean, 2) / count;
    spread += std::norm(std::complex(x, y) - mean) / count;
  }
  constexpr double kLeastSpan = 0.002;
  for (const Position a : positions) {
    for (const Position b : positions) span = std::max(span, std::hypot(a.x - b.x, a.y - b.y));
  }
  require_of_beams(std::isfinite(spread + rate_over_center), "the antennas' positions must be finite");
  require_of_beams(
      span >= kLeastSpan,
      fmt::format("the array spans {:.2g} wavelengths, and a bearing needs at least {}; check that its "
                  "positions are different, their units, and the centre frequency",
                  span, kLeastSpan));
  const double widest = std::sqrt((spread + std::abs(elongation)) / 2);
  // Half a step off, a beam loses (pi widest step)^2 of its power.
  step = std::min(std::sqrt(0.2) / (std::numbers::pi * widest) / kDegree, 30.0);
  is_line = spread - std::abs(elongation) <
            std::min(1e-5, 1e-3 * spread);  // Within about 0.002 wavelengths of one.
  if (is_line) facing = std::round(-std::arg(elongation) / 2 / kDegree * 1e6) / 1e6 + 0.0;
  if (facing == -90) facing = 90;

  searched = settings.azimuths.value_or(is_line ? Span{facing - 90, facing + 90} : Span{0, 360});
  require_of_beams(
      searched.low <= searched.high && searched.high - searched.low <= 360 && searched.step.value_or(1) > 0,
      "azimuths must run from low to high over at most 360 degrees, by a step above 0");
}

void Aperture::response(double azimuth, double offset, std::span<std::complex<double>> values) const {
  const double stretch = 1 + offset * rate_over_center;
  const double east = stretch * std::sin(azimuth * kDegree);
  const double north = stretch * std::cos(azimuth * kDegree);
  std::ranges::transform(positions, values.begin(),
                         [&](Position at) { return phasor(at.x * east + at.y * north); });
}

double Aperture::outside(double azimuth) const {
  const double from_middle = std::abs(std::remainder(azimuth - (searched.low + searched.high) / 2, 360));
  return std::max(from_middle - (searched.high - searched.low) / 2, 0.0);
}

double Aperture::as_searched(double azimuth) const {
  double middle = (searched.low + searched.high) / 2;
  if (searched.low >= 0 && searched.high <= 360) {
    middle = 180;
  } else if (searched.low >= -180 && searched.high <= 180) {
    middle = 0;
  }
  return middle + std::remainder(azimuth - middle, 360);
}

BeamPlan::BeamPlan(const Receiver& receiver) : channels(receiver.channels), count(receiver.channels) {
  require(channels >= 1 && channels <= kMaxChannels, "channels",
          fmt::format("their number must be from 1 to the limit of {}", kMaxChannels));
  if (!receiver.beams) return;
  const Beamforming& settings = *receiver.beams;
  require_of_beams(settings.positions.empty() != settings.weights.empty(),
                   "give either positions or weights");
  corrections = settings.corrections.empty() ? Signal(channels, 1) : settings.corrections;
  require_one_per_channel(corrections.size(), "corrections", channels);
  require_of_beams(
      settings.weights.size() <= kMaxBeams,
      fmt::format("{} rows of weights are over the limit of {}", settings.weights.size(), kMaxBeams));
  for (const Signal& beam : settings.weights) add_beam(beam);
  if (!settings.positions.empty()) {
    require_one_per_channel(settings.positions.size(), "antenna positions", channels);
    azimuths = beam_azimuths(aperture.emplace(settings));
  }
  for (const double azimuth : azimuths) {
    Signal beam(channels);
    aperture->response(azimuth, 0, beam);
    for (auto& weight : beam) weight = std::conj(weight) / static_cast<double>(channels);
    add_beam(beam);
  }
  count = static_cast<int>(gains_db.size());
}

void BeamPlan::add_beam(Signal beam) {
  require_one_per_channel(beam.size(), "weights in a beam", channels);
  double energy = 0;
  for (int channel = 0; channel < channels; ++channel)
    energy += std::norm(beam[channel] *= corrections[channel]);
  require_of_beams(
      std::isnormal(energy),
      fmt::format("the weights of beam {}, times any corrections, are all zeros, or not all finite",
                  gains_db.size()));
  gains_db.push_back(10 * std::log10(energy));
  for (const auto weight : beam) {
    const std::complex<float> narrow(weights.emplace_back(weight / std::sqrt(energy)));
    narrow_weights.push_back({narrow.real(), narrow.imag()});
  }
}

void BeamPlan::label(Detection& detection, int beam) const {
  if (forms_beams()) {
    detection.beam = beam;
    detection.power_dbfs += gains_db[beam];
  } else if (channels > 1) {
    detection.channel = beam;
  }
}

}  // namespace iqgrep
