#include "config/search_defaults.hpp"

#include <algorithm>
#include <utility>

namespace iqgrep {
namespace {

/// Those of a template's defaults that the search does not override.
SearchDefaults defaults_used(const TemplateSettings& waveform, const SearchSettings& search) {
  SearchDefaults used = waveform.defaults();
  if (search.offsets) used.carrier = {};
  if (search.period || !(search.integrate || used.repeats)) used.period_s.reset();
  if (search.integrate) used.repeats.reset();
  if (search.threshold || search.false_alarms) used.threshold.reset();
  return used;
}

SearchSettings filled(SearchSettings search, const SearchDefaults& used) {
  search.usual_carrier = used.carrier;
  if (used.period_s) search.period = Duration{*used.period_s, true};
  if (used.repeats) search.integrate = used.repeats;
  if (used.threshold) search.threshold = used.threshold;
  return search;
}

}  // namespace

std::vector<SearchSettings> with_waveform_defaults(SearchSettings search) {
  std::vector<SearchDefaults> kinds;
  std::vector<SearchSettings> parts;
  for (TemplateSettings& waveform : std::exchange(search.templates, {})) {
    const SearchDefaults used = defaults_used(waveform, search);
    const auto kind = std::ranges::find(kinds, used) - kinds.begin();
    if (kind == std::ssize(kinds)) {
      kinds.push_back(used);
      parts.push_back(filled(search, used));
    }
    parts[kind].templates.push_back(std::move(waveform));
  }
  for (SearchSettings& part : parts) {
    if (part.false_alarms) part.false_alarms->count /= static_cast<double>(parts.size());
  }
  return parts;
}

}  // namespace iqgrep
