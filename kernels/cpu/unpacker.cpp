#include "kernels/cpu/unpacker.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/parallel.hpp"

namespace iqgrep::cpu {
namespace {

IQGREP_VECTORISED Complex chunk_mean(const Complex* chunk) {
  Complex samples[kChunk];
  clean_samples(chunk, {}, 0, kChunk, samples);
  constexpr int kLanes = 16;  // Explicit lanes fix the order of the sum, whatever the array's alignment.
  const Complex pivot = samples[0];
  float re[kLanes] = {};
  float im[kLanes] = {};
  for (int first = 0; first < kChunk; first += kLanes) {
#pragma omp simd
    for (int i = 0; i < kLanes; ++i) {
      const Complex share =
          share_of_mean({samples[first + i].re, samples[first + i].im}, {pivot.re, pivot.im}, kChunk);
      re[i] += share.re;
      im[i] += share.im;
    }
  }
  Complex mean{};
  for (int i = 0; i < kLanes; ++i) mean = mean + Complex{re[i], im[i]};
  return pivot + mean;
}

IQGREP_VECTORISED int count_non_finite(const Complex* samples, Range range) {
  int count = 0;
  for (int i = range.begin; i < range.end; ++i)
    count += static_cast<int>(!is_finite({samples[i].re, samples[i].im}));
  return count;
}

}  // namespace

std::int64_t Unpacker::bytes(const Workload& workload) {
  return workload.format.is_native() ? 0 : workload.capacity * static_cast<std::int64_t>(sizeof(Complex));
}

Unpacker::Unpacker(const Workload& workload, int threads)
    : format_(workload.format),
      grids_(workload.dc),
      threads_(threads),
      samples_(bytes(workload) / sizeof(Complex)),
      chunk_means_(workload.capacity / kChunk) {
  for (const DcGrid& grid : grids_) dc_.emplace_back(DcGroups(grid, 0, workload.capacity).count());
}

const Complex* Unpacker::unpack(const Block& block, const std::byte* stored, Findings& findings) {
  const Complex* samples = format_.is_native() ? reinterpret_cast<const Complex*>(stored) : samples_.data();
  std::atomic<std::int64_t> non_finite = 0;
  parallel_for(divide_up(block.samples, kChunk), threads_, [&](std::size_t chunk, int /*worker*/) {
    const auto first = static_cast<int>(chunk * kChunk);
    const int end = std::min(first + kChunk, block.samples);
    if (!format_.is_native()) {
      decode_samples(stored + first * format_.bytes(), format_, end - first, samples_.data() + first);
    }
    if (end - first == kChunk) chunk_means_[chunk] = chunk_mean(samples + first);
    const int bad =
        count_non_finite(samples, {std::max(first, block.counted.begin), std::min(end, block.counted.end)});
    if (bad > 0) non_finite += bad;
  });
  findings.non_finite = non_finite;
  findings.dc.resize(grids_.size());
  for (std::size_t search = 0; search < grids_.size(); ++search) {
    findings.dc[search] = estimate_dc(block, static_cast<int>(search));
  }
  return samples;
}

DcView Unpacker::estimate_dc(const Block& block, int search) {
  const DcGroups groups(grids_[search], block.first, block.samples);
  for (int group = 0; group < groups.count(); ++group) {
    const Range voters = groups.voters(group);
    std::array<float, kMostParts> re{};
    std::array<float, kMostParts> im{};
    for (int i = 0; i < voters.size(); ++i) {
      const Complex mean = groups.part_mean(chunk_means_.data(), voters.begin + i);
      re[i] = mean.re;
      im[i] = mean.im;
    }
    Complex dc{};
    for (int i = 0; i < voters.size(); ++i) {
      dc = dc + Complex{dc_vote(re.data(), voters.size(), i), dc_vote(im.data(), voters.size(), i)};
    }
    dc_[search][group] = dc;
  }
  return {groups, dc_[search].data()};
}

}  // namespace iqgrep::cpu
