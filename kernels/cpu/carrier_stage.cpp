#include "kernels/cpu/carrier_stage.hpp"

#include <algorithm>
#include <bit>

#include "kernels/parallel.hpp"

namespace iqgrep::cpu {
namespace {

IQGREP_VECTORISED float largest_of(const Complex* samples, Complex dc, int count) {
  const DwellSamples dwell{samples, 1, dc};
  int largest = 0;  // Floats that are not negative sort as their bits do.
  for (int t = 0; t < count; ++t)
    largest = std::max(largest, std::bit_cast<int>(largest_component(dwell.at(t))));
  return std::bit_cast<float>(largest);
}

IQGREP_VECTORISED void dechirp(DwellSamples dwell, const float* taper, Turns rate, int first, int size,
                               Complex* __restrict dechirped) {
  // Within a run, 32 bits hold the phase well enough, and fill vectors.
  constexpr int kRun = 64;
  std::uint32_t curve[kRun];
  for (int i = 0; i < kRun; ++i) curve[i] = top_bits(rate * i * i);
  for (int done = 0; done < size; done += kRun) {
    const int count = std::min(kRun, size - done);
    const Turns t = first + done;
    const std::uint32_t phase = top_bits(rate * t * t);
    const std::uint32_t step = top_bits(2 * rate * t);
    Complex gathered[kRun];
    DwellSamples run{dwell.first + t * dwell.stride, 1, dwell.dc, dwell.scale};
    if (dwell.stride > 1) {
      for (int i = 0; i < count; ++i) gathered[i] = run.first[i * dwell.stride];
      run.first = gathered;
    }
    for (int i = 0; i < count; ++i) {
      const Complex value = run.at(i) * taper[done + i] * conj(unit_phasor(phase + step * i + curve[i]));
      dechirped[done + i].re = value.re;
      dechirped[done + i].im = value.im;
    }
  }
}

IQGREP_VECTORISED void add_powers(const Complex* spectrum, int size, bool first, float* __restrict sums) {
  for (int k = 0; k < size; ++k) sums[k] = (first ? 0 : sums[k]) + power({spectrum[k].re, spectrum[k].im});
}

IQGREP_VECTORISED void judge_spectrum(const TrackJudge judge, int spectrum,
                                      std::vector<JudgedTrack>& listed) {
  for (int group = 0; group < judge.group_count(); ++group) judge.summarise(spectrum, group);
  for (int group = 0; group < judge.group_count(); ++group)
    judge.report(spectrum, group, [&](const JudgedTrack& track) { listed.push_back(track); });
}

}  // namespace

std::int64_t CarrierStage::bytes(const Workload& workload, int threads) {
  const CarrierSizes sizes(workload);
  return sizes.bytes() + std::int64_t{2} * threads * sizes.points * std::int64_t{sizeof(Complex)};
}

CarrierStage::CarrierStage(const Workload& workload, int threads) : workload_(workload), threads_(threads) {
  const CarrierSizes sizes(workload);
  for (const auto& [search, bank] : workload.carriers) transforms_.emplace_back(bank->size, FFTW_FORWARD);
  for (int i = 0; i < threads; ++i)
    workers_.push_back({Aligned<Complex>(sizes.points), Aligned<Complex>(sizes.points)});
  sums_ = Aligned<float>(sizes.sums);
  groups_ = Aligned<GroupSummary>(sizes.groups);
  largest_.resize(sizes.dwells);
}

void CarrierStage::sweep(const Block& block, int index, int beam, const Complex* samples, const DcView& dc,
                         std::vector<JudgedTrack>& tracks) {
  const CarrierSweep& sweep = block.carrier_sweeps[index];
  const CarrierBank& bank = *workload_.carriers[sweep.bank].bank;
  const DwellSource source{{samples}, dc, sweep.dwells};
  const DwellParts parts{sweep.dwells.repeats};
  parallel_for(sweep.dwells.count, threads_, [&](std::size_t dwell, int /*worker*/) {
    const DwellSamples own = source.dwell(static_cast<int>(dwell), 0, 1);
    largest_[dwell] = largest_of(own.first, own.dc, parts.blocks * bank.size);
  });

  bank.for_each_slice(sweep.dwells.count, [&](TrackSlice slice) {
    const TrackJudge judge{sums_.data(), groups_.data(), largest_.data(), {bank.size}, parts,
                           slice,        sweep.rule,     index,           beam};
    parallel_for(slice.spectra() * parts.count(), threads_, [&](std::size_t task, int worker) {
      const auto [spectrum, part] = std::div(static_cast<int>(task), parts.count());
      const int dwell = slice.dwell(spectrum);
      const DwellSamples own = source.dwell(dwell, 0, dwell_scale(largest_[dwell]));
      const Range blocks = parts.blocks_of(part);
      for (int i = blocks.begin; i < blocks.end; ++i) {
        add_powers(transform(sweep.bank, own, slice.row(spectrum), i, worker), bank.size, i == blocks.begin,
                   judge.part_sums(spectrum, part));
      }
    });
    std::vector<std::vector<JudgedTrack>> listed(threads_);
    parallel_for(slice.spectra(), threads_, [&](std::size_t spectrum, int worker) {
      judge_spectrum(judge, static_cast<int>(spectrum), listed[worker]);
    });
    for (const auto& some : listed) tracks.insert(tracks.end(), some.begin(), some.end());
    if (block.carrier_scores) deliver_scores(judge, block.carrier_scores);
  });
}

void CarrierStage::cut_snippets(const CarrierSweep& sweep, const ChannelView& channels, const DcView& dc,
                                std::span<const Probe> probes, Complex* snippets) {
  const DwellSource source{channels, dc, sweep.dwells};
  const BinOrder order{workload_.carriers[sweep.bank].bank->size};
  const std::vector<Probe> transforms = distinct_transforms(probes);
  std::vector<std::vector<std::size_t>> sharers(transforms.size());
  for (std::size_t i = 0; i < probes.size(); ++i) sharers[transform_of(probes[i], transforms)].push_back(i);

  const std::size_t blocks = sweep.dwells.repeats;
  parallel_for(transforms.size() * blocks, threads_, [&](std::size_t task, int worker) {
    const Probe& shared = transforms[task / blocks];
    const Complex* spectrum = transform(sweep.bank, source.dwell(shared.dwell, shared.channel, 1), shared.row,
                                        static_cast<int>(task % blocks), worker);
    for (const std::size_t probe : sharers[task / blocks]) {
      Complex* bins = snippets + (probe * blocks + task % blocks) * kSnippetBins;
      for (int i = 0; i < kSnippetBins; ++i) bins[i] = spectrum[order.place(probes[probe].bin_at(i))];
    }
  });
}

const Complex* CarrierStage::transform(int bank, const DwellSamples& dwell, int row, int block, int worker) {
  const CarrierBank& of = *workload_.carriers[bank].bank;
  const auto& [dechirped, spectrum] = workers_[worker];
  dechirp(dwell, of.taper.data(), of.rates[row], block * of.size, of.size, dechirped.data());
  transforms_[bank](dechirped.data(), spectrum.data());
  return spectrum.data();
}

}  // namespace iqgrep::cpu
