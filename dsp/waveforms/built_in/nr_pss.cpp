#include <algorithm>

#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// 3GPP TS 38.211, 7.4.2.2 and 7.4.3.1.
Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  constexpr int kLength = 127;
  Bits x = bits_of("0110111");
  x.resize(kLength);
  for (int i = 0; i + 7 < kLength; ++i) x[i + 7] = x[i + 4] != x[i];
  Signal values = keyed(x, 1, -1);
  std::ranges::rotate(values, values.begin() + 43 * arguments.whole("nid2"));
  // It fills subcarriers 56 to 182 of a block whose centre is 120: one more below that than above.
  values.emplace_back(0);
  return sampler.subcarriers(values, arguments.number("scs"));
}

SearchDefaults defaults(const WaveformArguments& /*arguments*/) {
  return {.carrier = {.hertz = 3.5e9}, .period_s = 20e-3};
}

}  // namespace

Waveform nr_pss_waveform() {
  return {"nr-pss",
          "5G NR's primary synchronisation symbol, without its cyclic prefix; 0 Hz is the SS block's centre",
          "scs=15k",
          {kSectorParameter,
           {"scs", WaveformParameter::kHertz, "The subcarrier spacing: 15k, 30k, 120k or 240k", 15e3, 960e3,
            30e3}},
          make,
          defaults};
}

}  // namespace iqgrep
