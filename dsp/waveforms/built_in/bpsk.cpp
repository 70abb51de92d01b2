#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  return sampler.chips(keyed(arguments.bits, 1, -1), arguments.number("baud"));
}

}  // namespace

Waveform bpsk_waveform() {
  return {"bpsk",
          "Given bits as rectangular BPSK; 0 is +1 and 1 is -1",
          "bits=0x1acffc1d,baud=9600",
          {kBitsParameter, kBaudParameter},
          make};
}

}  // namespace iqgrep
