#include "kernels/cuda/carrier_stage.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cuda/correlator.hpp"

namespace iqgrep::cuda {
namespace {

constexpr int kListCapacity = 1 << 16;
constexpr int kMostProbes = 1 << 12;  ///< At once.

/// cuFFT repeats bit for bit only with the same plan, so a batch depends on the device and never on the
/// block.
int batch_terms(int size) {
  const auto fitting = static_cast<int>(std::bit_floor(attribute(cudaDevAttrL2CacheSize) / 12U));
  return std::max(std::clamp(fitting, 1 << 19, 1 << 22) / size, 1);
}

/// cuFFT is twice as fast on transforms of a few thousand points as on long ones.
BinOrder bin_order(const CarrierBank& bank) {
  if (bank.method == Method::kFused)
    return {bank.size, std::countr_zero(static_cast<unsigned>(bank.size / kFusedPoints))};
  return {bank.size, bank.size > 8192 && bank.size % 16 == 0 ? 4 : 0};
}

/// Enough that reading the samples costs little beside writing the copies, and about the same in each batch.
int usual_rows(int rows) { return divide_up(rows, std::max(rows / 16, 1)); }

struct Sizes : CarrierSizes {
  explicit Sizes(const Workload& workload) : CarrierSizes(workload) {
    for (const auto& [search, bank] : workload.carriers) {
      batch = std::max(batch, batch_terms(bank->size) * bank->size);
      snippets = std::max(snippets, bank->most.repeats * kSnippetBins);
    }
  }

  int batch = 0;
  int snippets = kMostProbes * kSnippetBins;
};

template <class T>
std::vector<T> to_host(const DeviceArray<T>& array, const Stream& stream) {
  std::vector<T> values(array.size());
  stream.copy(values.data(), array.data(), array.size());
  stream.wait();
  return values;
}

}  // namespace

Method CarrierStage::choose_method(const CarrierBank& bank, Method wanted) {
  const bool fits = std::has_single_bit(static_cast<unsigned>(bank.size)) && bank.size >= kFusedPoints &&
                    bank.size <= 16 * kFusedPoints;
  // A block of threads goes through a part's terms in turn, so long parts of few rows leave most of the GPU
  // idle.
  const int terms = batch_terms(bank.size);
  const int in_turn = std::min(terms / usual_rows(bank.row_count()), bank.blocks / DwellParts::kMost);
  const bool keeps_busy =
      terms * (bank.size / kFusedPoints) >= in_turn * attribute(cudaDevAttrMultiProcessorCount) / 2;
  return fits && (wanted == Method::kFused || (wanted == Method::kAuto && keeps_busy)) ? Method::kFused
                                                                                       : Method::kFft;
}

std::int64_t CarrierStage::bytes(const Workload& workload) {
  if (workload.carriers.empty()) return 0;
  const Sizes sizes(workload);
  std::size_t bytes = (sizes.batch + sizes.snippets) * sizeof(Complex) + kListCapacity * sizeof(JudgedTrack);
  for (const auto& [search, bank] : workload.carriers) {
    const int radix_bits = bin_order(*bank).radix_bits;
    bytes += CufftPlan::work_bytes(bank->size >> radix_bits, batch_terms(bank->size) << radix_bits) +
             bank->size * sizeof(float) + bank->row_count() * sizeof(Turns);
  }
  return sizes.bytes() + static_cast<std::int64_t>(bytes);
}

CarrierStage::PreparedBank::PreparedBank(const CarrierBank& bank, const Stream& stream)
    : host(bank),
      order(bin_order(bank)),
      terms(batch_terms(bank.size)),
      plan(bank.size >> order.radix_bits, terms << order.radix_bits, bank.size >> order.radix_bits, stream),
      taper(to_device<float>(bank.taper)),
      rates(to_device<Turns>(bank.rates)) {}

CarrierStage::CarrierStage(const Workload& workload, const Stream& stream, StageTimer& timer)
    : stream_(stream),
      timer_(timer),
      twiddles_(make_twiddles(stream)),
      list_(kListCapacity),
      count_(1),
      host_count_(1),
      transforms_(kMostProbes),
      cuts_(kMostProbes) {
  const Sizes sizes(workload);
  for (const auto& [search, bank] : workload.carriers) banks_.emplace_back(*bank, stream);
  batch_ = DeviceArray<Complex>(sizes.batch);
  largest_ = DeviceArray<float>(sizes.dwells);
  sums_ = DeviceArray<float>(sizes.sums);
  groups_ = DeviceArray<GroupSummary>(sizes.groups);
  snippets_ = PinnedArray<Complex>(sizes.snippets);
  // A short batch transforms, and a short slice's scores copy, whatever else is there too.
  stream.clear(batch_.data(), batch_.size());
  stream.clear(sums_.data(), sums_.size());
  stream.clear(groups_.data(), groups_.size());
  stream.clear(count_.data(), 1);
}

void CarrierStage::queue_sweep(const Block& block, int index, int beam, const Complex* samples,
                               const DcView& dc, std::vector<JudgedTrack>* drained) {
  const CarrierSweep& sweep = block.carrier_sweeps[index];
  const PreparedBank& bank = banks_[sweep.bank];
  const DechirpJob job{{{samples}, dc, sweep.dwells}, bank.taper.data(), bank.rates.data(), largest_.data()};
  stream_.clear(largest_.data(), largest_.size());
  find_largest(job.source, bank.host.size, largest_.data(), stream_);
  timer_.end_stage("scale");

  bank.host.for_each_slice(sweep.dwells.count, [&](TrackSlice slice) {
    const TrackJudge judge{sums_.data(), groups_.data(), largest_.data(), bank.order, {sweep.dwells.repeats},
                           slice,        sweep.rule,     index,           beam};
    sum_slice(bank, job, judge);
    summarise_groups(judge, stream_);
    const Range groups{0, slice.spectra() * judge.group_count()};
    if (drained == nullptr) {
      judge_tracks(judge, groups, list(), stream_);
    } else {
      drain(judge, groups, *drained);
    }
    if (block.carrier_scores) deliver(judge, block.carrier_scores);
    timer_.end_stage("carrier levels");
  });
}

void CarrierStage::sum_slice(const PreparedBank& bank, const DechirpJob& job, const TrackJudge& judge) {
  constexpr int kMostRows = 1 << 15;  // CUDA limits blockIdx.y.
  const auto [rows, dwells] = judge.slice;
  const int blocks = judge.parts.blocks;
  const Range terms{dwells.begin * blocks, dwells.end * blocks};
  const int rows_at_once =
      std::min({std::max(usual_rows(rows.size()), bank.terms / terms.size()), bank.terms, kMostRows});
  for (int row = rows.begin; row < rows.end; row += rows_at_once) {
    Batch batch{batch_.data(), bank.order, blocks, {}, {row, std::min(row + rows_at_once, rows.end)}};
    const int terms_at_once = bank.terms / batch.rows.size();
    for (int term = terms.begin; term < terms.end; term += terms_at_once) {
      batch.terms = {term, std::min(term + terms_at_once, terms.end)};
      dechirp(job, batch, stream_);
      timer_.end_stage("de-chirp");
      if (bank.host.method == Method::kFused) {
        transform_and_sum(batch, judge, twiddles_.data(), stream_);
        timer_.end_stage("transform and sum");
        continue;
      }
      bank.plan.run(batch.values, batch.values, CUFFT_INVERSE);
      timer_.end_stage("transform");
      sum_blocks(batch, judge, stream_);
      timer_.end_stage("sum blocks");
    }
  }
}

TrackList CarrierStage::list() const { return {list_.data(), kListCapacity, count_.data()}; }

void CarrierStage::queue_publishing() {
  stream_.copy(host_count_.data(), count_.data(), 1);
  stream_.clear(count_.data(), 1);
}

bool CarrierStage::take_listed(std::vector<JudgedTrack>& tracks) const {
  if (*host_count_.data() > kListCapacity) return false;
  tracks.insert(tracks.end(), list_.data(), list_.data() + *host_count_.data());
  return true;
}

void CarrierStage::drain(const TrackJudge& judge, Range groups, std::vector<JudgedTrack>& tracks) {
  judge_tracks(judge, groups, list(), stream_);
  queue_publishing();
  stream_.wait();
  if (take_listed(tracks)) return;
  const int middle = groups.begin + groups.size() / 2;
  drain(judge, {groups.begin, middle}, tracks);
  drain(judge, {middle, groups.end}, tracks);
}

void CarrierStage::deliver(TrackJudge judge, const CarrierScores& scores) const {
  std::vector<float> sums = to_host(sums_, stream_);
  std::vector<GroupSummary> groups = to_host(groups_, stream_);
  judge.sums = sums.data();
  judge.groups = groups.data();
  deliver_scores(judge, scores);
}

void CarrierStage::cut_snippets(const CarrierSweep& sweep, const ChannelView& channels, const DcView& dc,
                                std::span<const Probe> probes, Complex* snippets) {
  const PreparedBank& bank = banks_[sweep.bank];
  const DechirpJob job{
      {channels, dc, sweep.dwells}, bank.taper.data(), bank.rates.data(), nullptr, transforms_.data()};
  const int blocks = sweep.dwells.repeats;
  const std::size_t each = blocks * kSnippetBins;
  while (!probes.empty()) {
    const auto some = probes.first(std::min({probes.size(), snippets_.size() / each, cuts_.size()}));
    const std::vector<Probe> transforms = distinct_transforms(some);
    std::vector<Cut> cuts;
    for (const Probe& probe : some) cuts.push_back({probe, transform_of(probe, transforms)});
    stream_.copy(transforms_.data(), transforms.data(), transforms.size());
    stream_.copy(cuts_.data(), cuts.data(), cuts.size());

    const int terms = static_cast<int>(transforms.size()) * blocks;
    for (int term = 0; term < terms; term += bank.terms) {
      const Batch batch{
          batch_.data(), bank.order, blocks, {term, std::min(term + bank.terms, terms)}, {0, 1}};
      dechirp(job, batch, stream_);
      bank.plan.run(batch.values, batch.values, CUFFT_INVERSE);
      copy_snippets(batch, cuts_.data(), static_cast<int>(cuts.size()), snippets_.data(), stream_);
    }
    stream_.wait();
    snippets = std::copy_n(snippets_.data(), some.size() * each, snippets);
    probes = probes.subspan(some.size());
  }
}

}  // namespace iqgrep::cuda
