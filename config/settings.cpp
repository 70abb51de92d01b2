#include "config/settings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "config/text.hpp"

namespace iqgrep {
namespace {

/// A template given twice would report each hit twice, and two with one stem could not be told apart.
void make_distinct(std::vector<TemplateSettings>& templates) {
  std::set<std::string> seen;
  std::erase_if(templates,
                [&](const TemplateSettings& waveform) { return !seen.insert(waveform.typed).second; });
  std::map<std::string, int> uses;
  for (const TemplateSettings& waveform : templates) ++uses[waveform.name];
  for (TemplateSettings& waveform : templates) {
    if (uses[waveform.name] > 1) waveform.name = waveform.typed;
  }
}

void complete(SearchSettings& search) {
  if (search.templates.empty()) {
    fail("{}there is nothing to look for; give a template with -t FILE, or under a search's templates",
         search.origin);
  }
  if (search.period.has_value() != search.integrate.has_value()) {
    fail("{}--period and --integrate go together, such as --period 1ms --integrate 10", search.origin);
  }
  make_distinct(search.templates);
}

}  // namespace

Settings completed(Settings settings) {
  const std::vector<Path>& paths = settings.input.paths;
  if (paths.empty()) {
    fail("there is no recording to search; name a file, or - for standard input{}",
         settings.configuration ? ", here or under input.paths in " + settings.configuration->string() : "");
  }
  if (std::ranges::count(paths, Path(kStandardInput)) > 1) fail("standard input (-) can be read only once");
  if (settings.output.scores && paths.size() > 1) {
    fail("--scores holds one recording's scores, but there are {} recordings; search each alone",
         paths.size());
  }

  std::set<std::string> names;
  for (SearchSettings& search : settings.searches) {
    if (search.name.empty()) search.name = fmt::format("search{}", names.size() + 1);
    if (!names.insert(search.name).second) {
      fail("{}two searches have the name '{}'; give each its own", search.origin, search.name);
    }
    complete(search);
  }
  return settings;
}

}  // namespace iqgrep
