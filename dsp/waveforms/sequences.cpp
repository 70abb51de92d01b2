#include "dsp/waveforms/sequences.hpp"

#include <algorithm>
#include <cstdint>

namespace iqgrep {

Bits bits_of(std::string_view digits) {
  Bits bits(digits.size());
  std::transform(digits.begin(), digits.end(), bits.begin(), [](char digit) { return digit == '1'; });
  return bits;
}

Signal keyed(const Bits& bits, double zero, double one) {
  Signal levels(bits.size());
  std::ranges::transform(bits, levels.begin(), [&](bool bit) { return bit ? one : zero; });
  return levels;
}

Signal signs_of(std::string_view signs) {
  Signal levels(signs.size());
  std::ranges::transform(signs, levels.begin(), [](char sign) {
    return sign == '+' ? 1. : sign == '-' ? -1. : 0.;
  });
  return levels;
}

Signal zadoff_chu_sequence(int root, int length) {
  Signal values(length);
  for (std::int64_t n = 0; n < length; ++n) {
    const std::int64_t half_turns = root * n * (n + length % 2) % (2 * length);
    values[n] = phasor(-0.5 * static_cast<double>(half_turns) / length);
  }
  return values;
}

Signal zadoff_chu_subcarriers(int root, int length) {
  Signal values = zadoff_chu_sequence(root, length);
  values[length / 2] = 0;
  return values;
}

std::complex<double> up_chirp(double time, double product) { return phasor(product * time * (time - 1) / 2); }

}  // namespace iqgrep
