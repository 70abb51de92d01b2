#include "dsp/beams/bearing.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "dsp/peak.hpp"

namespace iqgrep {
namespace {

using Matrix = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// How well a direction explains an event: its correlated power, once the channels are weighed against all
/// else that they received. That is the plain beam's power in white noise, and is not pulled by a loud
/// interferer.
class Likelihood {
 public:
  Likelihood(const Wavefront& front, const BeamPlan& plan, double offset)
      : aperture_(*plan.aperture), offset_(offset), whitened_(front.channels), response_(front.channels) {
    const int count = front.channels;
    Matrix matched(count, count);
    Matrix rest(count, count);
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < count; ++j) {
        const std::complex<double> correction = plan.corrections[i] * std::conj(plan.corrections[j]);
        matched(i, j) = front.matched[i * count + j] * correction;
        rest(i, j) = front.rest[i * count + j] * correction;
      }
    }
    // A few values do not show a background's shape, and the event's own skirts and mismatch are no
    // interferer.
    const double doubt =
        std::max(1 / front.freedom, 1e-3 / count) * std::abs(rest.trace()) + 0.3 * std::abs(matched.trace());
    rest.diagonal().array() += doubt;
    Eigen::Map<Matrix> inverse(whitened_.rest.data(), count, count);
    inverse = (rest / doubt).llt().solve(Matrix::Identity(count, count));
    Eigen::Map<Matrix>(whitened_.matched.data(), count, count) = inverse * matched * inverse;
  }

  Peak at(double azimuth) {
    aperture_.response(azimuth, offset_, response_);
    for (auto& value : response_) value = std::conj(value);
    return {azimuth,
            whitened_.through(response_, whitened_.matched) / whitened_.through(response_, whitened_.rest)};
  }

  /// The top within `step` of a point that is higher than those a step away. It can be too sharp for a
  /// parabola.
  Peak climb(Peak peak, double step) {
    for (int halving = 0; halving < 13; ++halving) {
      step /= 2;
      peak = std::ranges::max({peak, at(peak.place - step), at(peak.place + step)}, {}, &Peak::height);
    }
    return peak;
  }

 private:
  const Aperture& aperture_;
  double offset_;
  Wavefront whitened_;
  Signal response_;
};

/// The highest peaks all round, as a loud event outside the azimuths searched still lights their side lobes.
std::vector<Peak> find_peaks(Likelihood& likelihood, const Aperture& aperture) {
  constexpr int kMostPoints = 1 << 16;
  constexpr std::size_t kMostPeaks = 16;
  const double width = aperture.is_line ? 180 : 360;
  const auto steps = static_cast<int>(std::min<double>(std::ceil(2 * width / aperture.step), kMostPoints));
  const double step = width / steps;
  const auto point = [&](int index) { return likelihood.at(aperture.facing - width / 2 + index * step); };
  std::vector<Peak> peaks;
  Peak before = point(-1);
  Peak middle = point(0);
  for (int index = 0; index <= steps; ++index) {
    const Peak after = point(index + 1);
    if (middle.height >= std::max(before.height, after.height)) peaks.push_back(middle);
    before = std::exchange(middle, after);
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::height);
  peaks.resize(std::min(peaks.size(), kMostPeaks));
  for (Peak& peak : peaks) peak = likelihood.climb(peak, step);
  for (std::size_t i = peaks.size(); aperture.is_line && i-- > 0;)
    peaks.push_back({2 * aperture.facing + 180 - peaks[i].place, peaks[i].height});
  return peaks;
}

/// Of directions that the array cannot tell apart: one that was searched, and then the nearest to straight
/// ahead.
double choose(std::vector<Peak> peaks, const Aperture& aperture) {
  constexpr double kDoubtOutside = 1.05;
  constexpr double kTie = 0.999;
  for (Peak& peak : peaks) peak.height /= aperture.outside(peak.place) > aperture.step ? kDoubtOutside : 1;
  const double highest = std::ranges::max(peaks, {}, &Peak::height).height;
  return std::ranges::min(peaks, {},
                          [&](const Peak& peak) {
                            return std::tuple(peak.height < kTie * highest, aperture.outside(peak.place),
                                              std::abs(std::remainder(peak.place - aperture.facing, 360)));
                          })
      .place;
}

int nearest_twin(const BeamPlan& plan, int beam, double azimuth) {
  const auto distance = [&](int other) {
    return std::abs(std::remainder(plan.azimuths[other] - azimuth, 360));
  };
  for (int other = 0; other < plan.count; ++other) {
    std::complex<double> overlap;
    for (int i = 0; i < plan.channels; ++i)
      overlap += plan.weights_of(beam)[i] * std::conj(plan.weights_of(other)[i]);
    if (std::norm(overlap) > 1 - 1e-12 && distance(other) < distance(beam)) beam = other;
  }
  return beam;
}

}  // namespace

Bearing find_bearing(const Wavefront& front, const BeamPlan& plan, int beam, double offset) {
  Likelihood likelihood(front, plan, offset);
  const std::vector<Peak> peaks = find_peaks(likelihood, *plan.aperture);
  const double azimuth = peaks.empty() ? plan.azimuths[beam] : choose(peaks, *plan.aperture);
  return {plan.aperture->as_searched(azimuth), nearest_twin(plan, beam, azimuth)};
}

}  // namespace iqgrep
