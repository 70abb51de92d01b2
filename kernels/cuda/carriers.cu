#include "kernels/cuda/carriers.hpp"
#include "kernels/cuda/fft4096.cuh"
#include "kernels/cuda/reduce.cuh"

namespace iqgrep::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kRowsEach = 4;  ///< Rows that share one thread's loads.
constexpr int kSurveyedEach = 16;

__device__ int thread_index() { return blockIdx.x * kThreads + threadIdx.x; }

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const char* name, int threads, int rows, const Stream& stream,
            const Arguments&... arguments) {
  kernel<<<dim3(divide_up(threads, kThreads), rows), kThreads, 0, stream.get()>>>(arguments...);
  check_launch(name);
}

/// Each dwell has `blocks_each` blocks of threads.
__global__ void survey_dwells(DwellSource source, int samples, int blocks_each, float* largest) {
  const int index = blockIdx.x / blocks_each;
  const DwellSamples dwell = source.dwell(index, 0, 1);
  const int first = blockIdx.x % blocks_each * kThreads * kSurveyedEach + threadIdx.x;
  float own = 0;
#pragma unroll
  for (int i = 0; i < kSurveyedEach; ++i)
    own = greater(own, largest_component(dwell.at(lesser(first + i * kThreads, samples - 1))));
  own = across_warp(own, Greater());
  // Floats that are not negative sort as their bits do.
  if (threadIdx.x % kWarp == 0 && own > largest[index])
    atomicMax(reinterpret_cast<int*>(largest + index), __float_as_int(own));
}

/// A thread takes kPoints samples of one term, size / kPoints apart. With 16 of them, and W = exp(2 pi j /
/// size):
///
///   out[r][n] = sum over i of y[n + i size / 16] W^(r (n + i size / 16)),  whose transform is bins 16 k + r.
template <int kPoints>
__global__ void __launch_bounds__(kThreads) dechirp_terms(DechirpJob job, Batch batch) {
  const int size = batch.order.size;
  const int span = size / kPoints;
  const int n = thread_index() % span;
  const int term = batch.terms.begin + thread_index() / span;
  if (term >= batch.terms.end) return;
  const int index = term / batch.blocks;
  const Probe probe = job.transforms != nullptr ? job.transforms[index] : Probe{index};
  const DwellSamples dwell = job.source.dwell(
      probe.dwell, probe.channel, job.transforms != nullptr ? 1 : dwell_scale(job.largest[index]));
  const int start = term % batch.blocks * size + n;
  Complex samples[kPoints];
#pragma unroll
  for (int i = 0; i < kPoints; ++i) samples[i] = conj(dwell.at(start + i * span)) * job.taper[n + i * span];
  [[maybe_unused]] const Twiddles twiddles = Twiddles::of(static_cast<float>(n) / static_cast<float>(size));

  const int first_row = blockIdx.y * kRowsEach;
  for (int row = first_row; row < lesser(first_row + kRowsEach, batch.rows.size()); ++row) {
    const Turns rate = job.rates[probe.row + batch.rows.begin + row];
    Complex* out = batch.values + (row * batch.terms.size() + term - batch.terms.begin) * size + n;
    Turns phase = rate * start * start;
    if constexpr (kPoints == 1) {
      *out = samples[0] * unit_phasor(phase);
    } else {
      Turns step = rate * span * (2 * start + span);
      const Turns second_step = 2 * rate * span * span;
      Points v;
#pragma unroll
      for (int i = 0; i < kPoints; ++i, phase += step, step += second_step)
        v[reversed(i)] = samples[i] * unit_phasor(phase);
      radix16_backwards(v, twiddles);
#pragma unroll
      for (int r = 0; r < kPoints; ++r) out[r * span] = v[r];
    }
  }
}

/// A thread takes one place of one row, through the batch's terms of one part. Parts count through the
/// dwells.
__global__ void __launch_bounds__(kThreads) sum_terms(Batch batch, TrackJudge judge, Range parts) {
  const int size = batch.order.size;
  const int place = thread_index() % size;
  const int index = parts.begin + thread_index() / size;
  if (index >= parts.end) return;
  const int dwell = index / judge.parts.count();
  const int part = index % judge.parts.count();
  const Range blocks = judge.parts.blocks_of(part);
  const int opening = dwell * batch.blocks + blocks.begin;
  const Range terms{greater(opening, batch.terms.begin), lesser(opening + blocks.size(), batch.terms.end)};
  const int row = batch.rows.begin + blockIdx.y;
  const int spectrum =
      (row - judge.slice.rows.begin) * judge.slice.dwells.size() + dwell - judge.slice.dwells.begin;

  float* out = judge.part_sums(spectrum, part) + place;
  const Complex* in =
      batch.values + (blockIdx.y * batch.terms.size() + terms.begin - batch.terms.begin) * size + place;
  float sum = terms.begin == opening ? 0 : *out;
#pragma unroll 8
  for (int i = 0; i < terms.size(); ++i) {
    const Complex value = in[i * size];
    sum = fmaf(value.re, value.re, fmaf(value.im, value.im, sum));  // The same whether unrolled or not.
  }
  *out = sum;
}

__global__ void summarise_each_group(TrackJudge judge) {
  const int spectrum = thread_index() / judge.group_count();
  if (spectrum < judge.slice.spectra()) judge.summarise(spectrum, thread_index() % judge.group_count());
}

__global__ void judge_each_group(TrackJudge judge, Range groups, TrackList list) {
  const int index = groups.begin + thread_index();
  if (index >= groups.end) return;
  judge.report(index / judge.group_count(), index % judge.group_count(), [&](const JudgedTrack& track) {
    const unsigned place = atomicAdd(list.count, 1U);
    if (place < list.capacity) list.tracks[place] = track;
  });
}

/// blockIdx.y is the cut, and a thread takes one bin of one block.
__global__ void copy_each_bin(Batch batch, const Cut* cuts, Complex* snippets) {
  const Cut cut = cuts[blockIdx.y];
  const int opening = cut.transform * batch.blocks;
  const int term = greater(opening, batch.terms.begin) + thread_index() / kSnippetBins;
  if (term >= lesser(opening + batch.blocks, batch.terms.end)) return;
  const int bin = thread_index() % kSnippetBins;
  snippets[(blockIdx.y * batch.blocks + term - opening) * kSnippetBins + bin] = conj(
      batch.values[(term - batch.terms.begin) * batch.order.size + batch.order.place(cut.probe.bin_at(bin))]);
}

}  // namespace

void find_largest(const DwellSource& source, int size, float* largest, const Stream& stream) {
  const int samples = source.dwells.repeats * size;
  const int blocks_each = divide_up(samples, kThreads * kSurveyedEach);
  survey_dwells<<<blocks_each * source.dwells.count, kThreads, 0, stream.get()>>>(source, samples,
                                                                                  blocks_each, largest);
  check_launch("survey_dwells");
}

void dechirp(const DechirpJob& job, const Batch& batch, const Stream& stream) {
  launch(batch.order.radix_bits > 0 ? dechirp_terms<kRadix> : dechirp_terms<1>, "dechirp_terms",
         batch.terms.size() * (batch.order.size >> batch.order.radix_bits),
         divide_up(batch.rows.size(), kRowsEach), stream, job, batch);
}

void sum_blocks(const Batch& batch, const TrackJudge& judge, const Stream& stream) {
  const auto part_of = [&](int term) {
    return term / batch.blocks * judge.parts.count() + judge.parts.part_of(term % batch.blocks);
  };
  const Range parts{part_of(batch.terms.begin), part_of(batch.terms.end - 1) + 1};
  launch(sum_terms, "sum_terms", parts.size() * batch.order.size, batch.rows.size(), stream, batch, judge,
         parts);
}

void summarise_groups(const TrackJudge& judge, const Stream& stream) {
  launch(summarise_each_group, "summarise_each_group", judge.slice.spectra() * judge.group_count(), 1, stream,
         judge);
}

void judge_tracks(const TrackJudge& judge, Range groups, const TrackList& list, const Stream& stream) {
  launch(judge_each_group, "judge_each_group", groups.size(), 1, stream, judge, groups, list);
}

void copy_snippets(const Batch& batch, const Cut* cuts, int count, Complex* snippets, const Stream& stream) {
  launch(copy_each_bin, "copy_each_bin", lesser(batch.blocks, batch.terms.size()) * kSnippetBins, count,
         stream, batch, cuts, snippets);
}

}  // namespace iqgrep::cuda
