#include "tests/support/signals.hpp"

#include <numbers>

namespace iqgrep::testing {
namespace {

std::complex<double> turned(double turns) { return std::polar(1.0, 2 * std::numbers::pi * turns); }

}  // namespace

Wave Signals::noise(std::size_t count, double amplitude) {
  std::normal_distribution<double> normal(0, amplitude / std::numbers::sqrt2);
  Wave x(count);
  for (auto& sample : x) sample = {normal(random_), normal(random_)};
  return x;
}

Wave Signals::code(std::size_t count, int hold) {
  Wave h(count);
  for (std::size_t k = 0; k < count; ++k)
    h[k] = k % hold == 0 ? turned(std::uniform_real_distribution<>()(random_)) : h[k - 1];
  return h;
}

void plant(Wave& x, const Wave& h, std::int64_t at, std::complex<double> gain, double offset) {
  for (std::size_t k = 0; k < h.size(); ++k)
    x.at(at + k) += gain * h[k] * turned(offset * static_cast<double>(k));
}

Wave scaled(Wave x, double factor) {
  for (auto& sample : x) sample *= factor;
  return x;
}

Wave rounded(Wave x) {
  const std::vector<std::complex<float>> narrow(x.begin(), x.end());
  x.assign(narrow.begin(), narrow.end());
  return x;
}

double reference_score(const Wave& x, const Wave& h, std::int64_t at, double offset) {
  const std::complex<double> turn = turned(offset);
  std::complex<double> carrier = 1;
  std::complex<double> sum = 0;
  double window_energy = 0;
  double template_energy = 0;
  for (std::size_t k = 0; k < h.size(); ++k, carrier *= turn) {
    sum += x.at(at + k) * std::conj(h[k] * carrier);
    window_energy += std::norm(x[at + k]);
    template_energy += std::norm(h[k]);
  }
  return window_energy > 0 ? std::norm(sum) / window_energy / template_energy : 0;
}

Search search_for(const std::vector<Wave>& templates) {
  Search search;
  for (const Wave& samples : templates)
    search.templates.push_back({"code" + std::to_string(search.templates.size()), samples});
  return search;
}

}  // namespace iqgrep::testing
