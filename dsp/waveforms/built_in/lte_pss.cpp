#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// 3GPP TS 36.211, 6.11.1.
Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  constexpr int kRoots[] = {25, 29, 34};
  return sampler.subcarriers(zadoff_chu_subcarriers(kRoots[arguments.whole("nid2")], 63), 15e3);
}

SearchDefaults defaults(const WaveformArguments& /*arguments*/) {
  return {.carrier = {.hertz = 2e9}, .period_s = 5e-3};
}

}  // namespace

Waveform lte_pss_waveform() {
  return {"lte-pss", "LTE's primary synchronisation symbol, without its cyclic prefix",
          "nid2=1",  {kSectorParameter},
          make,      defaults};
}

}  // namespace iqgrep
