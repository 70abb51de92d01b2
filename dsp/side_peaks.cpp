#include "dsp/side_peaks.hpp"

#include <algorithm>

namespace iqgrep {
namespace {

/// The lit cells of one dwell, as they drop one another.
class Contest {
 public:
  Contest(std::span<Candidate> cells, const SearchPlan& plan, Footprints& footprints)
      : plan_(plan), footprints_(footprints) {
    std::ranges::sort(cells, {}, [](const Candidate& cell) {
      return std::tuple(cell.centre, cell.waveform, -cell.peak, cell.offset);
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

  [[nodiscard]] std::vector<Candidate> survivors() const {
    std::vector<Candidate> leaders;
    for (const Contender& contender : contenders_) {
      if (contender.led) leaders.push_back(*contender.cell);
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

  /// Drops each weaker cell that the leader could have caused.
  void drop_around(const Candidate& leader, bool own_template) {
    constexpr float kMargin = 4;  // How far a side peak may exceed the footprint.
    const float most_caused = (own_template ? 1 : 0.5F) * leader.peak;
    suspects_.clear();
    places_.clear();
    for (const std::int64_t wrap : plan_.wraps) {
      const std::int64_t centre = leader.centre + wrap;
      auto near = std::ranges::lower_bound(contenders_, centre - plan_.side_peak_reach, {},
                                           [](const Contender& contender) { return contender.cell->centre; });
      for (; near != contenders_.end() && near->cell->centre < centre + plan_.side_peak_reach; ++near) {
        if (!near->alive) continue;
        const Candidate& cell = *near->cell;
        if ((cell.waveform == leader.waveform) != own_template || near->excess() > most_caused ||
            cell.rank() <= leader.rank())
          continue;
        suspects_.push_back(&*near);
        places_.push_back({cell.waveform, cell.centre - centre, cell.offset - leader.offset});
      }
    }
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
  Contest contest(cells, plan, footprints);
  if (plan.settings.threshold && plan.settings.guard) {
    contest.appoint_leaders();  // The user's guard takes the place of the footprints.
  } else {
    for (int round = 0; round < kRounds; ++round) contest.play_round();
  }
  return contest.survivors();
}

}  // namespace iqgrep
