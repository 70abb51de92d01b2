#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// EN 13757-4. More of the preamble would also match early, within the preamble.
Signal make(const WaveformArguments& /*arguments*/, const Sampler& sampler) {
  return sampler.fsk(bits_of("010101010000111101"), 100e3, 50e3);
}

SearchDefaults defaults(const WaveformArguments& /*arguments*/) {
  return {.carrier = {.hertz = 868.95e6, .fixed = true, .spread_hz = 52e3}};  // A meter may be 60 ppm off.
}

}  // namespace

Waveform wmbus_t1_waveform() {
  return {"wmbus-t1", "Wireless M-Bus mode T1: the last 8 chips of the preamble, and the sync word",
          "",         {},
          make,       defaults};
}

}  // namespace iqgrep
