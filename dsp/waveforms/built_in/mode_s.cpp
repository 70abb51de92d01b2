#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

// ICAO Annex 10, volume IV, 3.1.2.2, in slots of 0.5 us.
Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  Bits slots = bits_of("1010000101000000");
  for (const bool bit : arguments.bits) slots.insert(slots.end(), {bit, !bit});
  return sampler.pulses(keyed(slots, 0, 1), 2e6);
}

SearchDefaults defaults(const WaveformArguments& arguments) {
  SearchDefaults search{.carrier = {.hertz = 1090e6, .fixed = true, .spread_hz = 1e6}};
  // Four pulses are too few for the automatic threshold: the end of a message can match up to 0.8.
  if (arguments.bits.size() < 32) search.threshold = 0.81;
  return search;
}

}  // namespace

Waveform mode_s_waveform() {
  return {"mode-s",
          "The preamble of a Mode S reply or ADS-B message",
          "bits=0x8d4840d6",
          {{.name = "bits",
            .kind = WaveformParameter::kBits,
            .help = "The message, or its start: binary, or hexadecimal after 0x",
            .optional = true}},
          make,
          defaults};
}

}  // namespace iqgrep
