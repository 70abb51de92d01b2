#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  return sampler.fsk(arguments.bits, arguments.number("baud"), arguments.number("deviation"));
}

}  // namespace

Waveform fsk_waveform() {
  return {"fsk",
          "Given bits as continuous-phase FSK; 1 is the upper tone",
          "bits=0xaaaa2dd4,baud=38.4k,deviation=20k",
          {kBitsParameter, kBaudParameter, kDeviationParameter},
          make};
}

}  // namespace iqgrep
