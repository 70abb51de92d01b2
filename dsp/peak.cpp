#include "dsp/peak.hpp"

#include <algorithm>
#include <array>

#include "dsp/fourier.hpp"
#include "kernels/portable.hpp"

namespace iqgrep {
namespace {

constexpr int kPoints = 16;
using Heights = std::array<double, kPoints>;

/// Each window's c is a polynomial in one phasor, so Horner's rule gives it at all points at once.
IQGREP_VECTORISED Heights heights_from(std::span<const std::complex<double>> sums, int parts,
                                       double first_turns, double step_turns) {
  Heights turn_re{};
  Heights turn_im{};
  std::complex<double> turn = phasor(-first_turns);
  const std::complex<double> step = phasor(-step_turns);
  for (int i = 0; i < kPoints; ++i, turn *= step) {
    turn_re[i] = turn.real();
    turn_im[i] = turn.imag();
  }
  Heights heights{};
  for (std::size_t window = 0; window < sums.size(); window += parts) {
    Heights re{};
    Heights im{};
    for (int p = parts - 1; p >= 0; --p) {
      const double sum_re = sums[window + p].real();
      const double sum_im = sums[window + p].imag();
#pragma omp simd
      for (int i = 0; i < kPoints; ++i) {
        const double next_re = sum_re + re[i] * turn_re[i] - im[i] * turn_im[i];
        im[i] = sum_im + re[i] * turn_im[i] + im[i] * turn_re[i];
        re[i] = next_re;
      }
    }
    for (int i = 0; i < kPoints; ++i) heights[i] += re[i] * re[i] + im[i] * im[i];
  }
  return heights;
}

}  // namespace

Peak parabola_peak(double before, double middle, double after) {
  const double slope = (after - before) / 2;
  const double curve = (before + after) / 2 - middle;
  if (curve >= 0)
    return after == before ? Peak{0, middle} : after > before ? Peak{1, after} : Peak{-1, before};
  const double place = std::clamp(-slope / (2 * curve), -1.0, 1.0);
  return {place, middle + place * (slope + place * curve)};
}

Peak best_offset(std::span<const std::complex<double>> sums, int parts, int part, double low, double high) {
  constexpr double kFineTurns = 1.0 / 50;  // Per window. A parabola's height is then within 1e-6.
  const double step = (high - low) / (kPoints - 1);
  const Heights heights = heights_from(sums, parts, low * part, step * part);
  const auto best = std::clamp<int>(std::ranges::max_element(heights) - heights.begin(), 1, kPoints - 2);
  const double centre = low + best * step;
  if (step * part * parts > kFineTurns) return best_offset(sums, parts, part, centre - step, centre + step);
  const Peak peak = parabola_peak(heights[best - 1], heights[best], heights[best + 1]);
  return {std::clamp(centre + peak.place * step, low, high), peak.height};
}

}  // namespace iqgrep
