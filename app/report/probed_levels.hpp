#pragma once

#include <complex>
#include <span>
#include <string>

#include "kernels/sample_format.hpp"

namespace iqgrep {

double mean_power_of(std::span<const Complex> samples);

/// A recording's level, DC and clipping, from probes spread over it.
class ProbedLevels {
 public:
  explicit ProbedLevels(SampleFormat format);

  /// Adds a probe that stands for `weight` samples.
  void add(std::span<const Complex> probe, double weight);
  /// Members of a JSON object.
  [[nodiscard]] std::string json() const;

 private:
  float rail_;  ///< An integer's last value. Floats have none.
  double weight_ = 0;
  double probed_ = 0;
  double power_ = 0;
  std::complex<double> dc_;
  double clipped_ = 0;
};

}  // namespace iqgrep
