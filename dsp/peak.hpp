#pragma once

#include <complex>
#include <span>

namespace iqgrep {

struct Peak {
  double place = 0;
  double height = 0;
};

/// The highest point, from -1 to 1, of the parabola through three heights at -1, 0 and 1.
Peak parabola_peak(double before, double middle, double after);

/// The offset from `low` to `high` at which windows correlate best, and the sum of their |c|^2 there. `sums`
/// holds each window's correlation in `parts` stretches of `part` samples, which is enough within a few turns
/// per window.
Peak best_offset(std::span<const std::complex<double>> sums, int parts, int part, double low, double high);

}  // namespace iqgrep
