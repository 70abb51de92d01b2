#pragma once

#include <complex>
#include <cstdint>
#include <random>
#include <vector>

#include "dsp/search.hpp"

// Test signals and a float64 reference. They share no code with the product.

namespace iqgrep::testing {

using Wave = std::vector<std::complex<double>>;

class Signals {
 public:
  explicit Signals(std::uint64_t seed) : random_(seed) {}

  /// White, with a power of amplitude^2.
  Wave noise(std::size_t count, double amplitude = 1);
  /// Random phases of magnitude 1, each held for `hold` samples.
  Wave code(std::size_t count, int hold = 1);
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution<std::int64_t>(low, high)(random_);
  }

 private:
  std::mt19937_64 random_;
};

/// Adds gain h[k] exp(2 pi j offset k) to x[at + k].
void plant(Wave& x, const Wave& h, std::int64_t at, std::complex<double> gain = 1, double offset = 0);
Wave scaled(Wave x, double factor);
/// As float32 stores it.
Wave rounded(Wave x);

/// The score's definition, as a direct sum.
double reference_score(const Wave& x, const Wave& h, std::int64_t at, double offset = 0);

Search search_for(const std::vector<Wave>& templates);

}  // namespace iqgrep::testing
