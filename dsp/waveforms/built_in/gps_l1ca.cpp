#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// IS-GPS-200, 3.2.1.3 and 3.3.2.3.
constexpr int kChips = 1023;
constexpr int kG2Delays[] = {5,   6,   7,   8,   17,  18,  139, 140, 141, 251, 252, 254, 255, 256, 257, 258,
                             469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516, 859, 860, 861, 862};

/// The output of a ten-stage register that starts at all ones, and feeds these stages back.
Bits register_output(std::initializer_list<int> stages) {
  Bits bits(kChips, true);
  for (int i = 10; i < kChips; ++i) {
    bool sum = false;
    for (const int stage : stages) sum = sum != bits[i - stage];
    bits[i] = sum;
  }
  return bits;
}

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  const int delay = kG2Delays[arguments.whole("prn") - 1];
  const Bits g2 = register_output({2, 3, 6, 8, 9, 10});
  Bits code = register_output({3, 10});
  for (int i = 0; i < kChips; ++i) code[i] = code[i] != g2[(i + kChips - delay) % kChips];
  return sampler.chips(keyed(code, 1, -1), 1.023e6);
}

SearchDefaults defaults(const WaveformArguments& /*arguments*/) {
  // Each ppm costs 200 rows for the 32 codes, and a receiver that is used for GPS usually has a TCXO.
  return {.carrier = {.hertz = 1575.42e6, .fixed = true, .spread_hz = 5e3, .clock_ppm = 3},
          .period_s = 1e-3,
          .repeats = 10};
}

}  // namespace

Waveform gps_l1ca_waveform() {
  return {"gps-l1ca",
          "GPS L1 C/A: one period of a satellite's code",
          "prn=5",
          {{.name = "prn",
            .kind = WaveformParameter::kMember,
            .help = "The satellite's code",
            .least = 1,
            .most = 32,
            .optional = true}},
          make,
          defaults};
}

}  // namespace iqgrep
