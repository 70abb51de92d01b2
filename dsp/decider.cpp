#include "dsp/decider.hpp"

#include <algorithm>

#include "dsp/carriers/carrier_decider.hpp"
#include "dsp/side_peaks.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

auto output_order(const Detection& detection) {
  return std::tuple(detection.sample, detection.search, detection.channel, detection.waveform,
                    detection.offset, detection.drift, detection.threshold, detection.beam);
}

/// Single repeats of a fractional period make dwells that share a lag. It belongs to the later one.
bool starts_next_dwell(const Detection& detection, const Specimen& specimen) {
  const Candidate& cell = specimen.candidate;
  const std::int64_t lag = cell.first_lag + detection.sample - cell.start;
  return specimen.plan->repeats() == 1 &&
         lag == specimen.dwells.start(cell.dwell + 1) - specimen.dwells.start(cell.dwell);
}

}  // namespace

Decider::Tables::Tables(const SearchPlan& plan, int threads) : footprints(plan, threads) {
  for (const TemplatePlan& waveform : plan.templates) replicas.emplace_back(waveform.taps, waveform.tile);
}

Decider::Decider(const std::vector<SearchPlan>& plans, const BeamPlan& beams, SampleFormat format,
                 Backend& backend, int threads)
    : plans_(plans), beams_(beams), backend_(backend), measurers_(threads, Measurer(beams, format)) {
  for (const SearchPlan& plan : plans) {
    tables_.emplace_back(plan, threads);
    for (const BankPlan& bank : plan.banks) banks_.push_back(&bank);
  }
}

void Decider::begin(Stretch owned, std::function<void(const Detection&)> on_near_miss) {
  on_near_miss_ = std::move(on_near_miss);
  owned_ = owned;
  waiting_.clear();
  progress_.clear();
  for (const SearchPlan& plan : plans_) progress_.push_back({StreamingGuard(plan)});
}

std::span<const Detection> Decider::decide(const Step& step, const Findings& findings) {
  const auto searches = static_cast<int>(plans_.size());
  specimens_.clear();
  std::vector<int> firsts{0};
  for (int search = 0; search < searches; ++search) {
    select(search, step, findings);
    firsts.push_back(static_cast<int>(specimens_.size()));
  }
  measure(step.block.slot);

  for (int search = 0; search < searches; ++search) {
    const Step::Share& share = step.shares[search];
    settle(search,
           share.carrier_sweep ? carrier_hits(search, step.block, *share.carrier_sweep, findings)
                               : template_hits(search, {firsts[search], firsts[search + 1]}),
           share.complete_to);
  }
  std::ranges::sort(waiting_, {}, output_order);
  const auto unsettled = std::ranges::lower_bound(waiting_, settled_to(), {}, &Detection::sample);
  ready_.assign(waiting_.begin(), unsettled);
  waiting_.erase(waiting_.begin(), unsettled);
  return ready_;
}

std::int64_t Decider::settled_to() const {
  std::int64_t earliest = kEndless;
  for (const Standing& search : progress_) earliest = std::min(earliest, search.guard.settled_to());
  return earliest;
}

std::vector<Detection> Decider::near_misses() const {
  std::vector<Detection> misses;
  for (const Standing& search : progress_) {
    if (!search.found && search.near_miss) misses.push_back(*search.near_miss);
  }
  return misses;
}

Candidate Decider::place(const JudgedCell& cell, const Block& block) const {
  const Sweep& sweep = block.sweeps[cell.sweep];
  const BankPlan& plan = *banks_[sweep.bank];
  const Row row = plan.bank.rows[cell.row];
  const Segment tile = sweep.dwells.piece(cell.tile, plan.bank.tile);
  const std::int64_t start = block.first + sweep.dwells.window(tile.dwell, 0, tile.first);
  return {.waveform = plan.templates[row.waveform],
          .sweep = cell.sweep,
          .beam = cell.beam,
          .dwell = tile.dwell,
          .first_lag = tile.first,
          .peak_lag = cell.lag,
          .start = start,
          .centre = start + plan.bank.tile / 2,
          .offset = row.offset,
          .peak = cell.peak,
          .amplitude = cell.amplitude,
          .level = cell.level,
          .threshold = cell.threshold};
}

void Decider::select(int search, const Step& step, const Findings& findings) {
  const SearchPlan& plan = plans_[search];
  const Step::Share& share = step.shares[search];
  candidates_.clear();
  for (const JudgedCell& cell : findings.cells) {
    if (!share.sweeps.contains(cell.sweep)) continue;
    const Candidate candidate = place(cell, step.block);
    if (cell.lit) {
      candidates_.push_back(candidate);
    } else {
      Detection miss{.search = search,
                     .waveform = candidate.waveform,
                     .sample = candidate.start + candidate.peak_lag,
                     .length = plan.templates[candidate.waveform].length(),
                     .offset = candidate.offset,
                     .score = candidate.peak,
                     .threshold = candidate.threshold};
      beams_.label(miss, candidate.beam);
      note_miss(miss);
    }
  }

  std::ranges::sort(candidates_, {}, &Candidate::dwell);
  for (auto first = candidates_.begin(); first != candidates_.end();) {
    const auto last = std::ranges::upper_bound(first, candidates_.end(), first->dwell, {}, &Candidate::dwell);
    for (const Candidate& survivor : drop_side_peaks({first, last}, plan, tables_[search].footprints)) {
      const Sweep& sweep = step.block.sweeps[survivor.sweep];
      const int tile =
          sweep.dwells.piece_of({survivor.dwell, survivor.first_lag}, plan.templates[survivor.waveform].tile);
      if (!sweep.owned.contains(tile)) continue;
      specimens_.push_back(
          {&plan, &tables_[search].replicas[survivor.waveform], survivor, sweep.dwells, findings.dc[search]});
    }
    first = last;
  }
}

void Decider::measure(int slot) {
  constexpr std::int64_t kWorthSharing = 1 << 15;  // Fewer samples are done before another thread has woken.
  constexpr int kMostHeld = 1 << 24;  // Samples that the threads hold together, at 16 bytes each.
  needed_.clear();
  std::int64_t work = 0;
  int largest = 1;
  for (const Specimen& specimen : specimens_) {
    const int repeats = specimen.dwells.repeats;
    needed_.push_back({specimen.samples(0).begin, specimen.samples(repeats - 1).end});
    work += static_cast<std::int64_t>(specimen.samples(0).size()) * repeats * beams_.channels;
    largest = std::max(largest, specimen.sample_count() * beams_.channels);
  }
  const std::byte* stored = backend_.stored_samples(slot, needed_);
  hits_.resize(specimens_.size());
  const int threads =
      work < kWorthSharing ? 1 : std::min(kMostHeld / largest, static_cast<int>(measurers_.size()));
  parallel_for(specimens_.size(), threads, [&](std::size_t i, int worker) {
    hits_[i] = measurers_[worker].measure(specimens_[i], stored);
  });
}

std::vector<Measurement> Decider::template_hits(int search, Range specimens) {
  const SearchPlan& plan = plans_[search];
  std::vector<Measurement> passed;
  std::vector<Measurement> of_dwell;
  for (int i = specimens.begin; i < specimens.end; ++i) {
    hits_[i].detection.search = search;
    if (!hits_[i].passed) {
      note_miss(hits_[i].detection);
    } else if (!plan.settings.integration) {
      passed.push_back(hits_[i]);
    } else if (!starts_next_dwell(hits_[i].detection, specimens_[i])) {
      of_dwell.push_back(hits_[i]);
    }
    if (i + 1 == specimens.end || specimens_[i + 1].candidate.dwell != specimens_[i].candidate.dwell) {
      std::ranges::copy(apply_guard(of_dwell, plan), std::back_inserter(passed));
      of_dwell.clear();
    }
  }
  return passed;
}

std::vector<Measurement> Decider::carrier_hits(int search, const Block& block, int sweep,
                                               const Findings& findings) {
  const auto threads = static_cast<int>(measurers_.size());
  std::vector<Measurement> hits =
      CarrierDecider(plans_[search], beams_, backend_, block, sweep, threads).decide(findings.tracks);
  for (Measurement& hit : hits) {
    hit.detection.search = search;
    if (!hit.passed) note_miss(hit.detection);
  }
  std::erase_if(hits, [](const Measurement& hit) { return !hit.passed; });
  return hits;
}

void Decider::settle(int search, std::span<const Measurement> passed, std::int64_t complete_to) {
  std::vector<Detection> certain;
  progress_[search].guard.push(passed, complete_to, certain);
  for (const Detection& detection : certain) {
    if (!owned_.contains(detection.sample)) continue;
    add_edges(waiting_.emplace_back(detection));
    progress_[search].found = true;
  }
}

void Decider::note_miss(Detection miss) {
  if (!owned_.contains(miss.sample)) return;
  add_edges(miss);
  if (on_near_miss_) on_near_miss_(miss);
  std::optional<Detection>& best = progress_[miss.search].near_miss;
  if (!best || miss.score > best->score) best = miss;
}

void Decider::add_edges(Detection& detection) const {
  const SearchPlan& plan = plans_[detection.search];
  const double moved = detection.drift.value_or(0) * static_cast<double>(detection.length);
  const double bin = 1.0 / plan.longest;
  const Interval<double> edges =
      plan.carriers ? Interval<double>{std::min(moved, 0.0) - bin, std::max(moved, 0.0) + bin}
                    : plan.templates[detection.waveform].edges;
  detection.low_edge = std::max(detection.offset + edges.begin, -0.5);
  detection.high_edge = std::min(detection.offset + edges.end, 0.5);
}

}  // namespace iqgrep
