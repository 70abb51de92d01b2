#pragma once

#include "kernels/portable.hpp"
#include "kernels/sample_format.hpp"

// Only the DC on which three quarters of a group's parts agree is removed, so bursts and noise subtract
// nothing.

namespace iqgrep {

/// Unpacking yields the mean of each chunk of this many samples. Blocks start on whole chunks.
constexpr int kChunk = 1024;
constexpr int kMostParts = 64;

/// One of `count` values' share of their mean, counted from the first of them. The mean of a constant is then
/// exact, so that removing it leaves silence and not a fainter constant.
IQGREP_SHARED Complex share_of_mean(Complex value, Complex first, int count) {
  const float share = 1.0F / count;
  return (value * 0.5F - first * 0.5F) * (2 * share);  // Halves cannot overflow.
}

/// Chunks make parts, and parts make groups, counted from the stream's start. Each group has one DC value.
struct DcGrid {
  int chunks_per_part = 1;
  int parts_per_group = 0;  ///< 0 keeps the DC.

  [[nodiscard]] IQGREP_SHARED bool removes() const { return parts_per_group > 0; }
  [[nodiscard]] IQGREP_SHARED int part() const { return chunks_per_part * kChunk; }
  [[nodiscard]] IQGREP_SHARED int group() const { return part() * greater(parts_per_group, 1); }
};

/// The groups that begin within one block.
struct DcGroups {
  DcGrid grid;
  int origin = 0;   ///< Where the first begins.
  int samples = 0;  ///< From there to the block's end.

  DcGroups() = default;
  DcGroups(DcGrid on, std::int64_t block_first, int block_samples)
      : grid(on),
        origin(static_cast<int>(round_up(block_first, on.group()) - block_first)),
        samples(greater(block_samples - origin, 0)) {}

  [[nodiscard]] IQGREP_SHARED int count() const {
    return grid.removes() ? divide_up(samples, grid.group()) : 0;
  }

  /// The parts that vote on a group. A short last group borrows from the one before; fewer than 3 have no
  /// say.
  [[nodiscard]] IQGREP_SHARED Range voters(int group) const {
    const int end = lesser((group + 1) * grid.parts_per_group, samples / grid.part());
    return end < 3 ? Range{} : Range{greater(end - grid.parts_per_group, 0), end};
  }

  [[nodiscard]] IQGREP_SHARED Complex part_mean(const Complex* chunk_means, int part) const {
    const Complex* first = chunk_means + origin / kChunk + part * grid.chunks_per_part;
    Complex mean{};
    for (int i = 1; i < grid.chunks_per_part; ++i)
      mean = mean + share_of_mean(first[i], *first, grid.chunks_per_part);
    return *first + mean;
  }
};

/// What `means[voter]` adds to the DC, which is 0 clamped between the quartiles. At most one vote is not 0.
IQGREP_SHARED float dc_vote(const float* means, int count, int voter) {
  const float own = means[voter];
  int rank = 0;
  for (int i = 0; i < count; ++i) rank += static_cast<int>(i < voter ? means[i] <= own : means[i] < own);
  const bool decides = own > 0 ? rank == count / 4 : rank == count - 1 - count / 4;
  return decides ? own : 0;
}

/// A block's DC values, as one search sees them.
struct DcView {
  DcGroups groups;
  const Complex* values = nullptr;  ///< [plane][group]: the channels, and then any beams that they form.

  /// The view that begins with this plane.
  [[nodiscard]] IQGREP_SHARED DcView plane(int index) const {
    return {groups, values + index * groups.count()};
  }
  [[nodiscard]] IQGREP_SHARED Complex at(int index) const {
    return groups.grid.removes() ? values[(index - groups.origin) / groups.grid.group()] : Complex{};
  }
  /// Where the value at `index` stops applying.
  [[nodiscard]] IQGREP_SHARED int next_change(int index) const {
    return groups.origin + round_up(index - groups.origin + 1, groups.grid.group());
  }
};

/// A sample as the detector sees it.
IQGREP_SHARED Complex clean(Complex sample, Complex dc) { return finite_or_zero(sample - dc); }

/// Cleans `count` samples on the host, of which the first is the block's sample `first`. May work in place.
void clean_samples(const Complex* samples, const DcView& dc, int first, int count, Complex* cleaned);

}  // namespace iqgrep
