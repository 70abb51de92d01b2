#include "kernels/cpu/segment_scorer.hpp"

#include <algorithm>
#include <bit>

#include "kernels/window_energy.hpp"

namespace iqgrep::cpu {
namespace {

IQGREP_VECTORISED void find_amplitudes(const Complex* samples, int length, int lags, double* __restrict power,
                                       double* __restrict energy, float* __restrict amplitudes) {
  for (int i = 0; i < lags + length - 1; ++i) power[i] = wide_power({samples[i].re, samples[i].im});
  window_energies(power, length, {energy, static_cast<std::size_t>(lags)});
  for (int i = 0; i < lags; ++i) amplitudes[i] = amplitude_of(energy[i]);
}

IQGREP_VECTORISED TileEnergy tile_energy(const float* amplitudes, int lags) {
  int live = 0;
  int least = std::bit_cast<int>(amplitudes[0]);  // Floats that are not negative sort as their bits do.
  for (int i = 0; i < lags; ++i) {
    live += static_cast<int>(amplitudes[i] > 0);
    least = std::min(least, std::bit_cast<int>(amplitudes[i]));
  }
  return {static_cast<float>(live), std::bit_cast<float>(least)};
}

IQGREP_VECTORISED Pass admit_and_scale(const Complex* samples, int count, Pass pass,
                                       Complex* __restrict scaled) {
  int largest = 0;
  for (int i = 0; i < count; ++i) {
    largest =
        std::max(largest, std::bit_cast<int>(largest_component(pass.admit({samples[i].re, samples[i].im}))));
  }
  pass.fit(std::bit_cast<float>(largest));
  for (int i = 0; i < count; ++i) {
    const Complex value = pass.admit({samples[i].re, samples[i].im}) * pass.scale;
    scaled[i].re = value.re;
    scaled[i].im = value.im;
  }
  return pass;
}

IQGREP_VECTORISED bool weigh(const float* amplitudes, int lags, Pass pass, int repeats,
                             float* __restrict weights) {
  int left = 0;
  for (int i = 0; i < lags; ++i) {
    weights[i] = pass.weight(amplitudes[i], repeats);
    left += static_cast<int>(pass.leaves(amplitudes[i]));
  }
  return left > 0;
}

IQGREP_VECTORISED void accumulate(const Complex* correlation, const float* weights, int lags, bool first,
                                  float* __restrict sums) {
  for (int i = 0; i < lags; ++i) {
    sums[i] = (first ? 0 : sums[i]) + power({correlation[i].re, correlation[i].im}) * weights[i];
  }
}

/// `scores` is padded with zeros to whole tiles, which are multiples of 16.
IQGREP_VECTORISED void summarise(const float* scores, int tiles, int tile, CellSummary* __restrict cells) {
  constexpr int kLanes = 4;  // Every processor has these, and compares them in one instruction.
  constexpr int kGroup = 4 * kLanes;
  using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));
  using Ints = int __attribute__((vector_size(kLanes * sizeof(int))));
  const auto larger = [](Floats a, Floats b) { return a > b ? a : b; };
  for (int t = 0; t < tiles; ++t, scores += tile) {
    // Each lane finds its peak, and the group that holds it.
    const auto* quads = reinterpret_cast<const Floats*>(scores);
    Floats sums = {};
    Floats peaks = {};
    Ints firsts = {};
    for (int first = 0; first < tile; first += kGroup, quads += 4) {
      sums += (quads[0] + quads[1]) + (quads[2] + quads[3]);
      const Floats most = larger(larger(quads[0], quads[1]), larger(quads[2], quads[3]));
      firsts = most > peaks ? first : firsts;
      peaks = larger(most, peaks);
    }
    const float peak = std::max(std::max(peaks[0], peaks[1]), std::max(peaks[2], peaks[3]));
    firsts = peaks == peak ? firsts : tile - kGroup;
    const float* group = scores + std::min(std::min(firsts[0], firsts[1]), std::min(firsts[2], firsts[3]));
    const auto lag = static_cast<int>(std::find(group, group + kGroup - 1, peak) - scores);
    cells[t] = {(sums[0] + sums[1]) + (sums[2] + sums[3]), peak, lag};
  }
}

}  // namespace

int SegmentScorer::most_rows(const Bank& bank) {
  return std::min(std::clamp((1 << 21) / bank.layout.hop, 2, 64), bank.row_count());
}

std::int64_t SegmentScorer::bytes(int points, std::int64_t sums) {
  return static_cast<std::int64_t>(points * (4 * sizeof(Complex) + 2 * sizeof(double) + 2 * sizeof(float)) +
                                   sums * sizeof(float));
}

SegmentScorer::SegmentScorer(int points, std::int64_t sums)
    : samples_(points),
      segment_(points),
      scratch_(points),
      correlation_(points),
      power_(points),
      energy_(points),
      amplitudes_(points),
      weights_(points),
      sums_(sums) {}

void SegmentScorer::prepare_replica(const Bank& bank, const Correlator& correlator, int row,
                                    Complex* replica) {
  Complex* taps = scratch_.data();
  for (int k = 0; k < bank.length; ++k)
    taps[k] = replica_tap(bank.taps.data(), bank.length, bank.rows[row], k);
  std::fill(taps + bank.length, taps + bank.layout.points, Complex{});
  correlator.prepare_replica(taps, replica);
}

void SegmentScorer::score(const SliceJob& job, Segment segment, Range rows) {
  const Bank& bank = *job.bank;
  const int tiles = divide_up(segment.lags, bank.tile);
  bool first = true;
  for (int repeat = 0; repeat < job.dwells.repeats; ++repeat) {
    load(job, segment, repeat);
    if (rows.begin == 0) add_energies(job, segment, repeat);
    Pass pass;
    for (bool more = true; more; first = false, pass = pass.next()) {
      more = prepare_pass(job, segment, pass);
      const bool last = !more && repeat == job.dwells.repeats - 1;
      for (std::int64_t row = rows.begin; row < rows.end; ++row) {
        // With a single term, one row's sums can serve them all, and stay in the cache.
        float* sums = sums_.data() + (first && last ? 0 : (row - rows.begin) * bank.layout.hop);
        job.correlator->correlate(segment_.data(), job.replicas + row * job.correlator->replica_size(),
                                  segment.lags, scratch_.data(), correlation_.data());
        accumulate(correlation_.data(), weights_.data(), segment.lags, first, sums);
        if (!last) continue;
        std::fill(sums + segment.lags, sums + tiles * bank.tile, 0.0F);
        summarise(sums, tiles, bank.tile,
                  job.cells + row * job.dwells.pieces(bank.tile) + job.dwells.piece_of(segment, bank.tile));
        if (job.scores != nullptr) {
          std::copy_n(sums, segment.lags,
                      job.scores + row * job.dwells.columns() + job.dwells.column(segment));
        }
      }
    }
  }
}

void SegmentScorer::load(const SliceJob& job, Segment segment, int repeat) {
  const int first = job.dwells.window(segment.dwell, repeat, segment.first);
  clean_samples(job.samples + first, job.dc, first, segment.lags + job.bank->length - 1, samples_.data());
  find_amplitudes(samples_.data(), job.bank->length, segment.lags, power_.data(), energy_.data(),
                  amplitudes_.data());
}

void SegmentScorer::add_energies(const SliceJob& job, Segment segment, int repeat) {
  const int tile = job.bank->tile;
  TileEnergy* energy = job.energies + job.dwells.piece_of(segment, tile);
  for (int lag = 0; lag < segment.lags; lag += tile, ++energy) {
    if (repeat == 0) *energy = {};
    energy->add(tile_energy(amplitudes_.data() + lag, std::min(tile, segment.lags - lag)),
                job.dwells.repeats);
  }
}

bool SegmentScorer::prepare_pass(const SliceJob& job, Segment segment, Pass& pass) {
  const int count = segment.lags + job.bank->length - 1;
  pass = admit_and_scale(samples_.data(), count, pass, scratch_.data());
  std::fill(scratch_.data() + count, scratch_.data() + job.bank->layout.points, Complex{});
  job.correlator->prepare_segment(scratch_.data(), segment_.data());
  return weigh(amplitudes_.data(), segment.lags, pass, job.dwells.repeats, weights_.data());
}

}  // namespace iqgrep::cpu
