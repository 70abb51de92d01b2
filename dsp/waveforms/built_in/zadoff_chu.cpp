#include "dsp/waveforms/sequences.hpp"
#include "kernels/error.hpp"

namespace iqgrep {
namespace {

constexpr int kMostSubcarriers = 4096;

Signal make(const WaveformArguments& arguments, const Sampler& sampler) {
  const int root = arguments.whole("root");
  const int length = arguments.whole("length");
  if (root >= length) throw Error("its root must be less than its length");
  const std::optional<double> spacing_hz = arguments.find("scs");
  if (!spacing_hz) return sampler.chips(zadoff_chu_sequence(root, length), arguments.find("baud"));
  if (arguments.find("baud")) throw Error("give baud for chips in time or scs for subcarriers, but not both");
  if (length > kMostSubcarriers)
    throw Error("the limit is " + std::to_string(kMostSubcarriers) + " subcarriers");
  return sampler.subcarriers(zadoff_chu_subcarriers(root, length), *spacing_hz);
}

}  // namespace

Waveform zadoff_chu_waveform() {
  return {"zadoff-chu",
          "A Zadoff-Chu sequence, as chips in time or on the subcarriers of an OFDM symbol",
          "root=147,length=601,scs=15k",
          {{"root", WaveformParameter::kMember, "Less than the length", 1, kMaxTemplateLength},
           {"length", WaveformParameter::kWhole, "Chips or subcarriers", 2, kMaxTemplateLength},
           kChipRateParameter,
           {.name = "scs",
            .kind = WaveformParameter::kHertz,
            .help = "Put it on subcarriers this far apart, with that at 0 Hz empty",
            .optional = true}},
          make};
}

}  // namespace iqgrep
