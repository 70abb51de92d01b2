#include "dsp/waveforms/sequences.hpp"
#include "kernels/error.hpp"

namespace iqgrep {
namespace {

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  for (const std::string_view code :
       {"+-", "++-", "++-+", "+++-+", "+++--+-", "+++---+--+-", "+++++--++-+-+"}) {
    if (std::ssize(code) == arguments.whole("length"))
      return sampler.chips(signs_of(code), arguments.find("baud"));
  }
  throw Error("a Barker code's length is 2, 3, 4, 5, 7, 11 or 13");
}

}  // namespace

Waveform barker_waveform() {
  return {
      "barker",
      "A Barker code, as BPSK",
      "length=13,baud=1M",
      {{"length", WaveformParameter::kWhole, "2, 3, 4, 5, 7, 11 or 13 chips", 2, 13, 13}, kChipRateParameter},
      make};
}

}  // namespace iqgrep
