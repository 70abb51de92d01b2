#include "dsp/carriers/carrier_decider.hpp"

#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

/// Whether subtracting one list in place of the other would leave more than noise.
bool differ(std::span<const Tone> before, std::span<const Tone> now, int blocks, double level) {
  return !std::ranges::equal(before, now, [&](const Tone& a, const Tone& b) {
    const double bins = (a.track - b.track).furthest(blocks);
    return b.power * std::pow(bins, 4) < 0.1 * level;  // Subtraction allows for the first power of the error.
  });
}

}  // namespace

CarrierDecider::CarrierDecider(const SearchPlan& plan, const BeamPlan& beams, Backend& backend,
                               const Block& block, int sweep, int threads)
    : plan_(*plan.carriers),
      settings_(plan.settings),
      beams_(beams),
      backend_(backend),
      block_(block),
      sweep_(sweep),
      dwells_(block.carrier_sweeps[sweep].dwells),
      threads_(threads) {}

std::vector<Measurement> CarrierDecider::decide(std::span<const JudgedTrack> tracks) {
  constexpr std::ptrdiff_t kMostSuspects = 1 << 17;  // Held at once, unless one dwell has more.
  const int size = plan_.bank.size;
  // A carrier that is not wanted must still be known, or the tracks that cross it would be reported.
  const double crossing =
      kWidestSkirt + (plan_.drifts.back() - plan_.drifts.front()) * size * size * dwells_.repeats;
  std::vector<Measurement> hits;
  std::vector<const JudgedTrack*> lit;
  for (const JudgedTrack& track : tracks) {
    const double offset = std::remainder(1.0 * track.bin / size, 1);
    if (track.sweep != sweep_ || !is_wanted(offset, track.lit ? crossing : 0.5)) continue;
    if (track.lit) {
      lit.push_back(&track);
      continue;
    }
    Detection miss{.length = std::int64_t{size} * dwells_.repeats,
                   .offset = offset,
                   .drift = plan_.drifts[track.row],
                   .score = track.power / track.level,
                   .threshold = track.threshold};
    beams_.label(miss, track.beam);
    hits.push_back({placed(miss, track)});
  }

  const auto key = [&](const JudgedTrack* track) {
    return std::pair(track->dwell, beams_.channels_of(track->beam).begin);
  };
  std::ranges::sort(lit, {}, key);
  for (auto first = lit.begin(); first != lit.end();) {
    std::vector<Suspects> dwells;
    for (const auto held_from = first; first != lit.end() && first - held_from < kMostSuspects;) {
      const auto last = std::ranges::upper_bound(first, lit.end(), key(*first), {}, key);
      dwells.emplace_back(std::span(first, last), plan_.drifts, size, dwells_.repeats);
      first = last;
    }
    settle(std::move(dwells), hits);
  }
  return hits;
}

void CarrierDecider::settle(std::vector<Suspects> dwells, std::vector<Measurement>& hits) {
  constexpr int kMostRounds = 12;
  constexpr int kReviews = 3;
  for (int round = 0; round < kMostRounds && play_round(dwells, round < kMostRounds / 2);) ++round;
  for (int i = 0; i < kReviews; ++i) review(dwells, i + 1 == kReviews);
  for (Suspects& dwell : dwells) {
    for (const Carrier& carrier : dwell.examined()) {
      const bool passed = carrier.verdict == Carrier::Verdict::kPassed ||
                          (carrier.verdict == Carrier::Verdict::kDc && settings_.keep_dc);
      if (passed && is_wanted(carrier.detection.offset, 0.5))
        hits.push_back({placed(carrier.detection, carrier.lit), carrier.detection.score, true});
    }
  }
}

bool CarrierDecider::play_round(std::vector<Suspects>& dwells, bool patient) {
  std::vector<std::vector<Carrier>> picks(dwells.size());
  parallel_for(dwells.size(), threads_,
               [&](std::size_t i, int /*worker*/) { picks[i] = dwells[i].pick(patient); });
  std::vector<Examination> examinations;
  for (std::size_t i = 0; i < dwells.size(); ++i) {
    for (Carrier& pick : picks[i]) examinations.push_back({&pick, dwells[i].neighbours_of(pick)});
  }
  if (examinations.empty()) return false;
  examine(examinations);
  parallel_for(dwells.size(), threads_, [&](std::size_t i, int /*worker*/) { dwells[i].learn(picks[i]); });
  return true;
}

void CarrierDecider::review(std::vector<Suspects>& dwells, bool is_last) {
  std::vector<Examination> examinations;
  for (Suspects& dwell : dwells) {
    for (std::size_t i = 0; i < dwell.examined().size(); ++i) {
      Carrier& carrier = dwell.examined()[i];
      const bool rejected = carrier.verdict == Carrier::Verdict::kRejected;
      if (rejected && is_last) continue;
      Neighbours neighbours = rejected ? dwell.neighbours_of(carrier) : dwell.neighbours_of(carrier, i);
      if (differ(carrier.neighbours, neighbours.tones, dwells_.repeats, carrier.unscaled(carrier.lit.level)))
        examinations.push_back({&carrier, std::move(neighbours)});
    }
  }
  examine(examinations);
}

void CarrierDecider::examine(std::span<const Examination> examinations) {
  constexpr std::size_t kMostValues = 1 << 21;  // Held at once, unless one carrier has more.
  const Examiner examiner{beams_, block_.carrier_sweeps[sweep_].rule.threshold,
                          settings_.threshold.has_value(), plan_.bank.size};
  const std::size_t each = std::size_t{kSnippetBins} * dwells_.repeats * beams_.channels_of(0).size();
  std::vector<Complex> values;
  while (!examinations.empty()) {
    const auto some = examinations.first(std::clamp<std::size_t>(kMostValues / each, 1, examinations.size()));
    std::vector<Probe> probes;
    for (const Examination& examination : some) {
      const JudgedTrack& lit = examination.carrier->lit;
      const Range channels = beams_.channels_of(lit.beam);
      for (int channel = channels.begin; channel < channels.end; ++channel)
        probes.push_back({lit.dwell, lit.row, channel, lit.bin});
    }
    values.resize(some.size() * each);
    backend_.cut_snippets(block_.slot, sweep_, probes, values.data());
    parallel_for(some.size(), threads_, [&](std::size_t i, int /*worker*/) {
      *some[i].carrier =
          examiner.examine(*some[i].carrier, some[i].neighbours, std::span(values).subspan(i * each, each));
    });
    examinations = examinations.subspan(some.size());
  }
}

bool CarrierDecider::is_wanted(double offset, double slack) const {
  const auto& [low, high, step] = plan_.offsets;
  return std::abs(std::remainder(offset - (low + high) / 2, 1)) <= (high - low) / 2 + slack / plan_.bank.size;
}

Detection CarrierDecider::placed(Detection detection, const JudgedTrack& track) const {
  detection.sample = block_.first + dwells_.start(track.dwell);
  return detection;
}

}  // namespace iqgrep
