#include <array>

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

/// A thread takes R = 2^kBits samples of one term, size / R apart. With W = exp(2 pi j / size),
///
///   out[r][n] = sum over i of y[n + i size / R] W^(r (n + i size / R)),  whose transform is the bins R k +
///   r.
template <int kBits>
__global__ void __launch_bounds__(kThreads) dechirp_terms(DechirpJob job, Batch batch) {
  constexpr int kPoints = 1 << kBits;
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
  const Twiddles twiddles = Twiddles::of(static_cast<float>(n) / static_cast<float>(size));

  const int first_row = blockIdx.y * kRowsEach;
  for (int row = first_row; row < lesser(first_row + kRowsEach, batch.rows.size()); ++row) {
    const Turns rate = job.rates[probe.row + batch.rows.begin + row];
    Complex* out = batch.values + (row * batch.terms.size() + term - batch.terms.begin) * size + n;
    Turns phase = rate * start * start;
    Turns step = rate * span * (2 * start + span);
    const Turns second_step = 2 * rate * span * span;
    Points v = {};
#pragma unroll
    for (int i = 0; i < kPoints; ++i, phase += step, step += second_step)
      v[reversed(i * (kRadix / kPoints))] = samples[i] * unit_phasor(top_bits(phase));
    radix16_backwards(v, twiddles, 4 - kBits);
#pragma unroll
    for (int r = 0; r < kPoints; ++r) out[r * span] = v[r];
  }
}

/// The parts that a batch has terms of, counted through the dwells.
Range parts_in(const Batch& batch, DwellParts parts) {
  const auto part_of = [&](int term) {
    return term / batch.blocks * parts.count() + parts.part_of(term % batch.blocks);
  };
  return {part_of(batch.terms.begin), part_of(batch.terms.end - 1) + 1};
}

/// What a batch has of one such part, in row blockIdx.y.
struct PartTerms {
  __device__ PartTerms(const Batch& batch, const TrackJudge& judge, int index) {
    const int dwell = index / judge.parts.count();
    const int part = index % judge.parts.count();
    const Range blocks = judge.parts.blocks_of(part);
    const int opening = dwell * batch.blocks + blocks.begin;
    const int first = greater(opening, batch.terms.begin);
    const int row = batch.rows.begin + blockIdx.y;
    values = batch.values + (blockIdx.y * batch.terms.size() + first - batch.terms.begin) * batch.order.size;
    sums = judge.part_sums(
        (row - judge.slice.rows.begin) * judge.slice.dwells.size() + dwell - judge.slice.dwells.begin, part);
    count = lesser(opening + blocks.size(), batch.terms.end) - first;
    opens = first == opening;
  }

  const Complex* values;
  float* sums;
  int count;
  bool opens;
};

/// Spelt out, so that it rounds alike wherever a batch cuts a part.
__device__ float add_power(float sum, Complex value) {
  return fmaf(value.re, value.re, fmaf(value.im, value.im, sum));
}

/// A thread takes one place of one part.
__global__ void __launch_bounds__(kThreads) sum_terms(Batch batch, TrackJudge judge, Range parts) {
  const int size = batch.order.size;
  const int place = thread_index() % size;
  const int index = parts.begin + thread_index() / size;
  if (index >= parts.end) return;
  const PartTerms terms(batch, judge, index);
  float sum = terms.opens ? 0 : terms.sums[place];
#pragma unroll 8
  for (int i = 0; i < terms.count; ++i) sum = add_power(sum, terms.values[i * size + place]);
  terms.sums[place] = sum;
}

/// A block takes one short transform of one part, and loads each term while it transforms the one before.
__global__ void __launch_bounds__(kFftThreads) transform_terms(Batch batch, TrackJudge judge, int first_part,
                                                               const TwiddleTable* __restrict__ twiddles) {
  __shared__ Exchange exchange;
  const Fft4096 fft(exchange, *twiddles);
  const PartTerms terms(batch, judge, first_part + (blockIdx.x >> batch.order.radix_bits));
  const int first = blockIdx.x * kRadix * kFftThreads % batch.order.size;
  const Complex* in = terms.values + first + threadIdx.x;
  float* out = terms.sums + first;
  // The transform leaves this thread the bins that lie 256 apart from its own index with its digits swapped.
  const int own = threadIdx.x % kRadix * kRadix + threadIdx.x / kRadix;
  Points next;
  float sums[kRadix];
#pragma unroll
  for (int i = 0; i < kRadix; ++i) {
    next[i] = in[i * kFftThreads];
    sums[i] = terms.opens ? 0 : out[own + i * kFftThreads];
  }
#pragma unroll 1
  for (int left = terms.count; left > 0; --left) {
    Points samples;
    Points spectrum;
    in += batch.order.size;
#pragma unroll
    for (int i = 0; i < kRadix; ++i) {
      samples[i] = conj(next[i]);
      if (left > 1) next[i] = in[i * kFftThreads];
    }
    __syncthreads();
    fft.forward(samples, spectrum);
#pragma unroll
    for (int i = 0; i < kRadix; ++i) sums[i] = add_power(sums[i], spectrum[i]);
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kRadix; ++i) exchange.rows[i][own + own / kRadix].re = sums[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kRadix; ++i)
    out[threadIdx.x + i * kFftThreads] = exchange.rows[i][threadIdx.x + threadIdx.x / kRadix].re;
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
  static constexpr std::array kByBits{dechirp_terms<0>, dechirp_terms<1>, dechirp_terms<2>, dechirp_terms<3>,
                                      dechirp_terms<4>};
  launch(kByBits[batch.order.radix_bits], "dechirp_terms",
         batch.terms.size() * (batch.order.size >> batch.order.radix_bits),
         divide_up(batch.rows.size(), kRowsEach), stream, job, batch);
}

void sum_blocks(const Batch& batch, const TrackJudge& judge, const Stream& stream) {
  const Range parts = parts_in(batch, judge.parts);
  launch(sum_terms, "sum_terms", parts.size() * batch.order.size, batch.rows.size(), stream, batch, judge,
         parts);
}

void transform_and_sum(const Batch& batch, const TrackJudge& judge, const TwiddleTable* twiddles,
                       const Stream& stream) {
  const Range parts = parts_in(batch, judge.parts);
  transform_terms<<<dim3(parts.size() << batch.order.radix_bits, batch.rows.size()), kFftThreads, 0,
                    stream.get()>>>(batch, judge, parts.begin, twiddles);
  check_launch("transform_terms");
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
