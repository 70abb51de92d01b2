#include "kernels/carrier_bank.hpp"

namespace iqgrep {
namespace {

Probe without_bin(Probe probe) {
  probe.bin = 0;
  return probe;
}

}  // namespace

std::vector<Probe> distinct_transforms(std::span<const Probe> probes) {
  std::vector<Probe> transforms(probes.size());
  std::ranges::transform(probes, transforms.begin(), without_bin);
  std::ranges::sort(transforms);
  transforms.erase(std::unique(transforms.begin(), transforms.end()), transforms.end());
  return transforms;
}

int transform_of(const Probe& probe, std::span<const Probe> transforms) {
  return static_cast<int>(std::ranges::lower_bound(transforms, without_bin(probe)) - transforms.begin());
}

void deliver_scores(const TrackJudge& judge, const CarrierScores& deliver) {
  const int size = judge.order.size;
  const int bins = group_bins(size);
  std::vector<float> scores(size);
  for (int spectrum = 0; spectrum < judge.slice.spectra(); ++spectrum) {
    float level = 0;
    for (int bin = 0; bin < size; ++bin) {
      if (bin % bins == 0) level = judge.level(spectrum, bin / bins);
      scores[(bin + size / 2) % size] = judge.power(spectrum, bin) / level;
    }
    deliver(judge.sweep, judge.beam, judge.slice.row(spectrum), judge.slice.dwell(spectrum), scores);
  }
}

}  // namespace iqgrep
