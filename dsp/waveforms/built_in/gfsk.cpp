#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  return sampler.fsk(arguments.bits, arguments.number("baud"), arguments.number("deviation"),
                     arguments.number("bt"));
}

}  // namespace

Waveform gfsk_waveform() {
  return {"gfsk",
          "Given bits as Gaussian FSK; 1 is the upper tone",
          "bits=0x556b7d9171,baud=1M,deviation=250k",
          {kBitsParameter,
           kBaudParameter,
           kDeviationParameter,
           {"bt", WaveformParameter::kNumber, "The filter's bandwidth over the baud", 0.1, 10, 0.5}},
          make};
}

}  // namespace iqgrep
