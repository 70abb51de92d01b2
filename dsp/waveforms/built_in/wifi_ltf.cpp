#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// IEEE 802.11-2020, 17.3.3: the second half of the symbol, and then the symbol twice.
Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  const Signal values = signs_of("++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++");
  return sampler.subcarriers(values, arguments.number("bandwidth") / 64, 2.5, 0.5);
}

SearchDefaults defaults(const WaveformArguments& /*arguments*/) {
  return {.carrier = {.hertz = 5.8e9, .spread_hz = 120e3}};  // A transmitter may be 20 ppm off.
}

}  // namespace

Waveform wifi_ltf_waveform() {
  return {"wifi-ltf",
          "The legacy long training field of 802.11a, g, n, ac, ax and p",
          "bandwidth=10M",
          {{"bandwidth", WaveformParameter::kHertz, "The channel's width: 20M, 10M or 5M", 5e6, 20e6, 20e6}},
          make,
          defaults};
}

}  // namespace iqgrep
