#include "dsp/waveforms/sequences.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  return sampler.chips(keyed(arguments.bits, 0, 1), arguments.number("baud"));
}

}  // namespace

Waveform ook_waveform() {
  return {"ook",
          "Given bits as on/off keying; 1 is on",
          "bits=0xaaaa2dd4,baud=2k",
          {kBitsParameter, kBaudParameter},
          make};
}

}  // namespace iqgrep
