#include "dsp/carriers/suspects.hpp"

#include <numeric>
#include <tuple>

namespace iqgrep {
namespace {

/// No two tracks tie.
constexpr auto kOrder = [](const auto& item) {
  return std::tuple(item.row.middle, item.lit.row, item.lit.bin, item.lit.beam);
};

}  // namespace

Suspects::Suspects(std::span<const JudgedTrack* const> lit, std::span<const double> drifts, int size,
                   int blocks)
    : size_(size), parts_{blocks}, leaks_(lit.size()) {
  for (const JudgedTrack* track : lit) {
    const double sweep = drifts[track->row] * size * size;
    const double middle = track->bin + sweep * blocks / 2;
    suspects_.push_back({*track, {middle - size * std::floor(middle / size), sweep}});
  }
  std::ranges::sort(suspects_, {}, kOrder);
  const auto [slowest, fastest] =
      std::ranges::minmax(suspects_, {}, [](const Suspect& one) { return one.row.sweep; });
  reach_ = kWidestSkirt + (fastest.row.sweep - slowest.row.sweep) * blocks / 2;
}

template <class Item, class Visit>
void Suspects::for_each_near(const std::vector<Item>& items, Track track, Visit visit) const {
  const double width = std::min<double>(2 * reach_, size_);
  double low = track.middle - width / 2;
  low -= size_ * std::floor(low / size_);
  const auto first =
      std::ranges::lower_bound(items, low, {}, [](const Item& item) { return item.row.middle; });
  for (std::size_t n = 0, i = first - items.begin(); n < items.size(); ++n, ++i) {
    if (items[i % items.size()].row.middle + (i < items.size() ? 0 : size_) > low + width) break;
    visit(i % items.size());
  }
}

double Suspects::merit(const Suspect& suspect, const Leaks& leaks) const {
  constexpr double kMargin = 2;  // A sweeping carrier's spectrum ripples by this much.
  const JudgedTrack& lit = suspect.lit;
  const double scale = std::pow(lit.scale, 2.0);
  const auto parts = std::span(leaks).first(parts_.count());
  const double mean_leak =
      kMargin * scale * std::accumulate(parts.begin(), parts.end(), 0.0) / parts_.count();
  // The darkest of several parts already errs on the low side.
  const double least_leak = (parts.size() > 1 ? 1.2 : kMargin) * scale * std::ranges::min(parts);
  const double left = std::max(lit.power - mean_leak, lit.least - least_leak);
  return !suspect.picked && left > 0.9999 * lit.threshold * lit.level ? left / scale : 0;
}

bool Suspects::disturbs(const Tone& seen, const JudgedTrack& lit) const {
  constexpr double kNegligible = 0.1;  // Of the level.
  constexpr double kReach = Snippet::kReach;
  constexpr double kHalfASide =
      kReach / 4;  // Either way. A carrier that fills less is left out of the level.
  const double distance = seen.track.closest(times_of({0, parts_.blocks}, parts_.blocks));
  const double moved = std::abs(seen.track.sweep) * parts_.blocks;
  const double smeared = distance < kReach && moved > kHalfASide ? 1 / moved : 0;
  const double share = std::max(skirt(std::max(std::min(distance, kHalfASide), distance - kReach)), smeared);
  return share * seen.power * std::pow(lit.scale, 2.0) > kNegligible * lit.level;
}

void Suspects::spread(const Tone& tone, double slack, std::vector<Leaks>& leaks) const {
  for_each_near(suspects_, tone.track, [&](std::size_t i) {
    const Track seen = tone.track.seen_from(suspects_[i].row, size_);
    for (int part = 0; part < parts_.count(); ++part)
      leaks[i][part] += tone.power * seen.leak(times_of(parts_.blocks_of(part), parts_.blocks), slack);
  });
}

std::vector<Carrier> Suspects::pick(bool patient) {
  // Until it is refined, a carrier may lie a bin from its row, and be this much stronger.
  constexpr double kSlack = 1;
  constexpr double kLostOffRow = 2;
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t i = 0; i < suspects_.size(); ++i) {
    if (const double left = merit(suspects_[i], leaks_[i]); left > 0) ranking.emplace_back(-left, i);
  }
  std::ranges::sort(ranking);
  std::vector<Leaks> presumed = leaks_;
  std::vector<bool> waits(suspects_.size());
  std::vector<Carrier> picks;
  for (const auto& [rank, i] : ranking) {
    if (waits[i] || merit(suspects_[i], presumed[i]) == 0) continue;
    suspects_[i].picked = true;
    const Carrier& carrier = picks.emplace_back(Carrier{suspects_[i].lit, suspects_[i].row});
    const double power = kLostOffRow * carrier.unscaled(carrier.lit.power);
    spread({carrier.row, power}, kSlack, presumed);
    if (!patient) continue;
    for_each_near(suspects_, carrier.row, [&](std::size_t other) {
      if (disturbs({carrier.row.seen_from(suspects_[other].row, size_), power}, suspects_[other].lit))
        waits[other] = true;
    });
  }
  return picks;
}

void Suspects::learn(std::span<const Carrier> examined) {
  // A rejected track holds power too, and lights others as a carrier would.
  for (const Carrier& carrier : examined) spread(carrier.tone, 0, leaks_);
  examined_.insert(examined_.end(), examined.begin(), examined.end());
  std::ranges::sort(examined_, {}, kOrder);
}

Neighbours Suspects::neighbours_of(const Carrier& carrier, std::optional<std::size_t> own) const {
  constexpr std::size_t kMost = 6;
  const Interval<double> times = times_of({0, parts_.blocks}, parts_.blocks);
  struct Near {
    double leak;
    bool is_weaker;
    Tone tone;
  };
  std::vector<Near> found;
  for_each_near(examined_, carrier.row, [&](std::size_t i) {
    if (i == own || examined_[i].verdict == Carrier::Verdict::kRejected) return;
    const Tone tone{examined_[i].tone.track.seen_from(carrier.row, size_), examined_[i].tone.power};
    if (!disturbs(tone, carrier.lit)) return;
    found.push_back({tone.power * skirt(tone.track.closest(times)),
                     own && std::pair(tone.power, i) < std::pair(carrier.tone.power, *own), tone});
  });
  std::ranges::stable_sort(found, std::greater(), &Near::leak);
  found.resize(std::min(found.size(), kMost));
  std::ranges::stable_sort(found, {}, &Near::is_weaker);
  Neighbours neighbours;
  for (const Near& near : found) {
    neighbours.tones.push_back(near.tone);
    neighbours.stronger += near.is_weaker ? 0 : 1;
  }
  return neighbours;
}

}  // namespace iqgrep
