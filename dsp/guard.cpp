#include "dsp/guard.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "dsp/grid.hpp"

namespace iqgrep {
namespace {

std::int64_t guard_of(const SearchPlan& plan) {
  return std::min(plan.settings.guard.value_or(0), kEndless / 16);
}

/// Hits that hide whatever of their template and channel lies within the guard.
class Cover {
 public:
  explicit Cover(const SearchPlan& plan) : plan_(plan) {}

  void add(const Measurement& hit) { places_.insert(place_of(hit, hit.detection.sample)); }

  [[nodiscard]] bool hides(const Measurement& hit) const {
    return std::ranges::any_of(plan_.wraps, [&](std::int64_t wrap) {
      const std::int64_t sample = hit.detection.sample + wrap;
      const auto nearest = places_.lower_bound(place_of(hit, sample - guard_of(plan_)));
      return nearest != places_.end() && *nearest <= place_of(hit, sample + guard_of(plan_));
    });
  }

 private:
  using Place = std::tuple<int, int, std::int64_t>;
  static Place place_of(const Measurement& hit, std::int64_t sample) {
    return {hit.detection.channel.value_or(0), hit.detection.waveform, sample};
  }

  const SearchPlan& plan_;
  std::set<Place> places_;
};

}  // namespace

std::int64_t guard_reach(const SearchPlan& plan) {
  return plan.settings.integration ? 0 : (2 * kRounds - 1) * guard_of(plan);
}

std::vector<Measurement> apply_guard(std::span<const Measurement> hits, const SearchPlan& plan) {
  std::vector<Measurement> undecided(hits.begin(), hits.end());
  if (!plan.settings.guard) return undecided;
  std::ranges::sort(undecided, {}, &Measurement::rank);
  std::vector<Measurement> kept;
  for (int round = 0; round < kRounds; ++round) {
    Cover stronger(plan);
    Cover winners(plan);
    for (const Measurement& hit : undecided) {
      if (!stronger.hides(hit)) {
        kept.push_back(hit);
        winners.add(hit);
      }
      stronger.add(hit);
    }
    std::erase_if(undecided, [&](const Measurement& hit) { return winners.hides(hit); });
  }
  return kept;
}

void StreamingGuard::push(std::span<const Measurement> hits, std::int64_t complete_to,
                          std::vector<Detection>& detections) {
  const std::int64_t reach = guard_reach(*plan_);
  const Stretch certain{settled_to_, std::max(complete_to - reach, settled_to_)};
  recent_.insert(recent_.end(), hits.begin(), hits.end());
  if (certain.empty()) return;
  for (const Measurement& hit : plan_->settings.integration ? recent_ : apply_guard(recent_, *plan_)) {
    if (certain.contains(hit.detection.sample)) detections.push_back(hit.detection);
  }
  settled_to_ = certain.end;
  std::erase_if(recent_, [&](const Measurement& hit) { return hit.detection.sample < settled_to_ - reach; });
}

}  // namespace iqgrep
