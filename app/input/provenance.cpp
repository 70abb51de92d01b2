#include "app/input/provenance.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

std::string centers_text(const Recording& recording) {
  const std::optional<double> highest = recording.tuning().center_hz;
  if (!highest) return {};
  double lowest = *highest;
  for (const Capture& capture : recording.captures)
    lowest = std::min(lowest, capture.center_hz.value_or(lowest));
  return (lowest < highest ? fmt::format("{} to ", lowest) : "") + hertz_text(highest);
}

std::string time_text(const Recording& recording) {
  const auto timed = std::ranges::find_if(recording.captures,
                                          [](const Capture& capture) { return capture.time.has_value(); });
  if (timed == recording.captures.end()) return {};
  std::string text = format_utc(timed->time.value_or(Utc{}));
  text.erase(text.find_last_not_of("0Z") + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + 'Z' + (timed->first_sample > 0 ? fmt::format(" at sample {}", timed->first_sample) : "");
}

}  // namespace

std::vector<KnownFact> known_facts(const Recording& recording) {
  const Origins& origins = recording.origins;
  std::vector<KnownFact> facts{
      {"type", datatype_name(recording.format), origins.format},
      {"channels", recording.channels > 1 ? std::to_string(recording.channels) : "", origins.channels},
      {"rate", hertz_text(recording.rate_hz), origins.rate},
      {"centre", centers_text(recording), origins.center},
      {"time", time_text(recording), origins.time}};
  std::erase_if(facts, [](const KnownFact& fact) { return fact.origin.empty() || fact.value.empty(); });
  return facts;
}

std::string clock_text(Utc time) {
  const std::string text = format_utc(time);
  return fmt::format("{} {}", text.substr(0, 10), text.substr(11, 8));
}

void Provenance::add(const Recording& recording) {
  ++recordings_;
  if (recording.clock_time) ++without_zone_;
  for (const KnownFact& fact : known_facts(recording)) {
    const auto found = std::ranges::find_if(taken_, [&](const Taken& taken) {
      return taken.fact.name == fact.name && taken.fact.origin == fact.origin;
    });
    Taken& taken = found != taken_.end() ? *found : taken_.emplace_back(Taken{fact});
    ++taken.recordings;
    if (taken.fact.value != fact.value) taken.fact.value.clear();
  }
}

void Provenance::log() const {
  std::vector<std::string_view> origins;
  std::vector<std::string> clauses;
  for (const Taken& first : taken_) {
    if (std::ranges::count(origins, first.fact.origin) > 0) continue;
    origins.push_back(first.fact.origin);
    std::vector<std::string> facts;
    for (const auto& [fact, recordings] : taken_) {
      if (fact.origin != first.fact.origin) continue;
      facts.push_back(
          fmt::format("{}{}{}{}", fact.name, fact.value.empty() ? "" : " ", fact.value,
                      recordings < recordings_ ? fmt::format(" ({} of {})", recordings, recordings_) : ""));
    }
    clauses.push_back(fmt::format("{} from {}", fmt::join(facts, ", "), first.fact.origin));
  }
  if (without_zone_ > 0) {
    clauses.push_back(fmt::format("no time{}, as its zone is unknown (see --start-time)",
                                  recordings_ > 1 ? " for " + counted(without_zone_, "recording") : ""));
  }
  spdlog::info("took {}", fmt::join(clauses, "; "));
}

}  // namespace iqgrep
