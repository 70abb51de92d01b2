#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  const double bandwidth_hz = arguments.number("bandwidth");
  const double duration_s = arguments.number("duration");
  const double product = bandwidth_hz * duration_s * (arguments.whole("down") == 1 ? -1 : 1);
  return sampler.shape(1, 1 / duration_s, bandwidth_hz, [&](double time) { return up_chirp(time, product); });
}

}  // namespace

Waveform chirp_waveform() {
  return {"chirp",
          "A linear sweep through a band centred on 0 Hz",
          "bandwidth=100k,duration=1ms",
          {{"bandwidth", WaveformParameter::kHertz, "The width of the sweep"},
           {"duration", WaveformParameter::kSeconds, "The time that it takes"},
           {"down", WaveformParameter::kSwitch, "Sweep from the top down", 0, 1, 0}},
          make};
}

}  // namespace iqgrep
