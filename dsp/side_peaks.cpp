#include "dsp/side_peaks.hpp"

#include <algorithm>

namespace iqgrep {
namespace {

struct Contender {
  const Candidate* cell = nullptr;
  bool alive = true;
  bool led = false;
};

bool could_cause(const Candidate& a, const Candidate& b, const SearchPlan& plan, Footprints& footprints) {
  constexpr float kMargin = 4;  // How far a side peak may exceed the footprint.
  const bool same = a.waveform == b.waveform;
  if (!same && plan.settings.threshold) return false;
  const float excess = b.peak - b.level;
  if (excess > (same ? 1 : 0.5F) * a.peak) return false;
  return std::ranges::any_of(plan.wraps, [&](std::int64_t wrap) {
    return excess <=
           kMargin * a.peak *
               footprints.at(a.waveform, b.waveform, b.centre - a.centre + wrap, b.offset - a.offset);
  });
}

/// Makes a leader of the best cell of each template and tile that has not yet led. Returns them best first,
/// so that the strongest spares the others most of their work.
std::vector<const Candidate*> appoint_leaders(std::vector<Contender>& contenders) {
  std::vector<const Candidate*> leaders;
  for (Contender& contender : contenders) {
    const Candidate& cell = *contender.cell;
    const bool taken = !leaders.empty() && leaders.back()->centre == cell.centre &&
                       leaders.back()->waveform == cell.waveform;
    if (contender.led || taken) continue;
    contender.led = true;
    leaders.push_back(&cell);
  }
  std::ranges::sort(leaders, {}, &Candidate::rank);
  return leaders;
}

}  // namespace

std::vector<Candidate> drop_side_peaks(std::span<Candidate> cells, const SearchPlan& plan,
                                       Footprints& footprints) {
  std::ranges::sort(cells, {}, [](const Candidate& cell) {
    return std::tuple(cell.centre, cell.waveform, -cell.peak, cell.offset);
  });
  std::vector<Contender> contenders;
  contenders.reserve(cells.size());
  for (const Candidate& cell : cells) contenders.push_back({&cell});

  const auto drop_around = [&](const Candidate& leader, std::int64_t centre) {
    auto near = std::ranges::lower_bound(contenders, centre - plan.side_peak_reach, {},
                                         [](const Contender& contender) { return contender.cell->centre; });
    for (; near != contenders.end() && near->cell->centre < centre + plan.side_peak_reach; ++near) {
      if (near->alive && leader.rank() < near->cell->rank())
        near->alive = !could_cause(leader, *near->cell, plan, footprints);
    }
  };
  if (plan.settings.threshold && plan.settings.guard) {
    appoint_leaders(contenders);  // The user's guard takes the place of the footprints.
  } else {
    for (int round = 0; round < kRounds; ++round) {
      // Leaders act at once, even those dropped in this round.
      for (const Candidate* leader : appoint_leaders(contenders)) {
        for (const std::int64_t wrap : plan.wraps) drop_around(*leader, leader->centre + wrap);
      }
      std::erase_if(contenders, [](const Contender& contender) { return !contender.alive; });
    }
  }

  std::vector<Candidate> survivors;
  for (const Contender& contender : contenders) {
    if (contender.led) survivors.push_back(*contender.cell);
  }
  return survivors;
}

}  // namespace iqgrep
