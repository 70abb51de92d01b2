#include <algorithm>
#include <cmath>

#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

constexpr int kUsualSymbols = 8;

// Rising chirps alone trade time against frequency, and match a symbol early or late. The falling ones do not
// let them.
Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  const double chips = 1 << arguments.whole("sf");
  const double bandwidth_hz = arguments.number("bandwidth");
  const int rising = arguments.whole("symbols");
  const int sync = arguments.whole("sync");
  return sampler.shape(rising + 4.25, bandwidth_hz / chips, bandwidth_hz, [&](double time) {
    const int symbol = static_cast<int>(time);
    if (symbol >= rising + 2) return std::conj(up_chirp(time - symbol, chips));
    const int digit = symbol < rising ? 0 : symbol == rising ? sync / 16 : sync % 16;
    const double shift = std::fmod(8 * digit / chips, 1);
    return up_chirp(std::fmod(time + shift, 1), chips) * std::conj(up_chirp(shift, chips));
  });
}

SearchDefaults defaults(const WaveformArguments& arguments) {
  // A strong packet's payload matches a few symbols by chance, far above the noise. Ask for four, or more.
  const double four_symbols = 4 / (arguments.find("symbols").value_or(kUsualSymbols) + 4.25);
  return {.carrier = {.hertz = 915e6}, .threshold = std::max(four_symbols * four_symbols, 0.1)};
}

}  // namespace

Waveform lora_waveform() {
  return {"lora",
          "The LoRa preamble: rising chirps, two of the sync word, and 2.25 falling ones",
          "sf=7,bandwidth=125k",
          {{"sf", WaveformParameter::kMember, "The spreading factor", 5, 12},
           {"bandwidth", WaveformParameter::kHertz, "The width of the sweep", 1e3, 2e6, 125e3},
           {"symbols", WaveformParameter::kWhole, "The rising chirps before the sync word", 1, 65535,
            kUsualSymbols},
           {"sync", WaveformParameter::kWhole,
            "The sync word: 0x34 (52) for LoRaWAN, 0x12 for private networks", 0, 255, 0x34}},
          make,
          defaults};
}

}  // namespace iqgrep
