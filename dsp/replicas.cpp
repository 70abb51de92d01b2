#include "dsp/replicas.hpp"

#include <cmath>

namespace iqgrep {
namespace {

Signal delay(const Signal& taps, double samples) {
  Signal spectrum = spectrum_of(taps, 2 * taps.size());
  const auto size = std::ssize(spectrum);
  for (std::ptrdiff_t k = 0; k < size; ++k) {
    const auto turn =
        phasor(-samples * static_cast<double>(k < size / 2 ? k : k - size) / static_cast<double>(size));
    spectrum[k] *= k == size / 2 ? turn.real() : turn;  // That bin stands for both ends of the band.
  }
  Signal delayed = signal_of(spectrum);
  delayed.resize(taps.size());
  const double amplitude = std::sqrt(energy_of(Planes(delayed).view()));
  for (auto& tap : delayed) tap /= amplitude;
  return delayed;
}

}  // namespace

PlanesView Replicas::delayed(int steps) {
  Planes& replica = delayed_[steps + kMostSteps];
  std::call_once(delayed_once_[steps + kMostSteps], [&] {
    replica = Planes(steps == 0 ? taps_ : delay(taps_, static_cast<double>(steps) / kStepsPerSample));
  });
  return replica.view();
}

const Signal& Replicas::tile_spectrum() {
  std::call_once(spectrum_once_, [&] { spectrum_ = spectrum_of(taps_, taps_.size() + tile_ - 1); });
  return spectrum_;
}

const Replicas::Tapers& Replicas::tapers() {
  std::call_once(tapers_once_, [&] {
    const std::size_t length = taps_.size();
    for (std::size_t k = 0; k < length; ++k) {
      const auto quarter_turn =
          phasor(static_cast<double>(k * kSections % length) / static_cast<double>(4 * length));
      tapers_.falling.push_back(quarter_turn.real());
      tapers_.rising.push_back(quarter_turn.imag());
    }
  });
  return tapers_;
}

}  // namespace iqgrep
