#include "dsp/side_peaks.hpp"

#include <algorithm>

namespace iqgrep {
namespace {

constexpr float kMargin = 4;  // How far a side peak may exceed the footprint.

/// The lit cells of one dwell and beam, as they drop one another.
class Contest {
 public:
  Contest(std::span<Candidate> cells, const SearchPlan& plan, Footprints& footprints)
      : plan_(plan), footprints_(footprints) {
    std::ranges::sort(cells, {}, [](const Candidate& cell) {
      return std::tuple(cell.centre, cell.waveform, -cell.peak, cell.offset, cell.beam);
    });
    contenders_.reserve(cells.size());
    for (const Candidate& cell : cells) contenders_.push_back({&cell});
  }

  /// Makes a leader of the best cell of each template and tile that has not yet led. Returns them best first.
  std::vector<const Candidate*> appoint_leaders() {
    std::vector<const Candidate*> leaders;
    for (Contender& contender : contenders_) {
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

  /// Leaders act at once, even those dropped in this round, so their order changes no result. This order
  /// leaves the fewest cells to look up: the strongest first, and within a template before between templates.
  void play_round() {
    const std::vector<const Candidate*> leaders = appoint_leaders();
    for (const bool own_template : {true, false}) {
      if (!own_template && (plan_.settings.threshold || plan_.templates.size() == 1)) break;
      for (const Candidate* leader : leaders) drop_around(*leader, own_template);
      std::erase_if(contenders_, [](const Contender& contender) { return !contender.alive; });
    }
  }

  /// For the survivors of all beams. Each drops those of other beams that have less correlated power, and
  /// that its footprint could explain whatever their score. With `by_tile`, that is only those of its own
  /// tile.
  void merge_beams(bool by_tile) {
    std::vector<const Candidate*> leaders;
    for (Contender& contender : contenders_) {
      contender.led = true;
      leaders.push_back(contender.cell);
    }
    std::ranges::sort(leaders, {}, &Candidate::rank_by_power);
    for (const Candidate* leader : leaders) {
      gather_suspects(*leader, [&](const Contender& near) {
        const Candidate& cell = *near.cell;
        return cell.waveform == leader->waveform && cell.beam != leader->beam &&
               (!by_tile || cell.centre == leader->centre) && cell.rank_by_power() > leader->rank_by_power();
      });
      const std::vector<float> footprints =
          by_tile ? std::vector<float>(places_.size(), 1) : footprints_.at(leader->waveform, places_);
      for (std::size_t i = 0; i < suspects_.size(); ++i) {
        if (kMargin * footprints[i] >= 1) suspects_[i]->alive = false;
      }
    }
  }

  [[nodiscard]] std::vector<Candidate> survivors() const {
    std::vector<Candidate> leaders;
    for (const Contender& contender : contenders_) {
      if (contender.led && contender.alive) leaders.push_back(*contender.cell);
    }
    return leaders;
  }

 private:
  struct Contender {
    const Candidate* cell = nullptr;
    bool alive = true;
    bool led = false;

    [[nodiscard]] float excess() const { return cell->peak - cell->level; }
  };

  /// Lists the living cells within a leader's reach that are `suspect`, and their places in its footprint.
  template <class Suspect>
  void gather_suspects(const Candidate& leader, Suspect suspect) {
    suspects_.clear();
    places_.clear();
    for (const std::int64_t wrap : plan_.wraps) {
      const std::int64_t centre = leader.centre + wrap;
      auto near = std::ranges::lower_bound(contenders_, centre - plan_.side_peak_reach, {},
                                           [](const Contender& contender) { return contender.cell->centre; });
      for (; near != contenders_.end() && near->cell->centre < centre + plan_.side_peak_reach; ++near) {
        if (!near->alive || !suspect(*near)) continue;
        const Candidate& cell = *near->cell;
        suspects_.push_back(&*near);
        places_.push_back({cell.waveform, cell.centre - centre, cell.offset - leader.offset});
      }
    }
  }

  /// Drops each weaker cell that the leader could have caused.
  void drop_around(const Candidate& leader, bool own_template) {
    const float most_caused = (own_template ? 1 : 0.5F) * leader.peak;
    gather_suspects(leader, [&](const Contender& near) {
      return (near.cell->waveform == leader.waveform) == own_template && near.excess() <= most_caused &&
             near.cell->rank() > leader.rank();
    });
    const std::vector<float> footprints = footprints_.at(leader.waveform, places_);
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
      if (suspects_[i]->excess() <= kMargin * footprints[i] * leader.peak) suspects_[i]->alive = false;
    }
  }

  const SearchPlan& plan_;
  Footprints& footprints_;
  std::vector<Contender> contenders_;  ///< By tile, then best first.
  std::vector<Contender*> suspects_;
  std::vector<Footprints::Place> places_;  ///< One per suspect.
};

}  // namespace

std::vector<Candidate> drop_side_peaks(std::span<Candidate> cells, const SearchPlan& plan,
                                       Footprints& footprints) {
  const bool by_tile = plan.settings.threshold && plan.settings.guard;  // The guard replaces the footprints.
  std::vector<Candidate> survivors;
  std::ranges::sort(cells, {}, &Candidate::beam);
  for (auto first = cells.begin(); first != cells.end();) {
    const auto last = std::ranges::upper_bound(first, cells.end(), first->beam, {}, &Candidate::beam);
    Contest contest({first, last}, plan, footprints);
    if (by_tile) contest.appoint_leaders();
    for (int round = 0; !by_tile && round < kRounds; ++round) contest.play_round();
    std::ranges::copy(contest.survivors(), std::back_inserter(survivors));
    first = last;
  }
  if (!plan.merges_beams) return survivors;
  Contest contest(survivors, plan, footprints);
  contest.merge_beams(by_tile);
  return contest.survivors();
}

}  // namespace iqgrep
