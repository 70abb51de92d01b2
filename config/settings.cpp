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

void check_threshold(const SearchSettings& search) {
  if (!search.threshold) return;
  const double level = *search.threshold;
  if (search.carrier && !search.templates.empty()) {
    fail(
        "{}; that is ambiguous, as templates and carriers score on different scales; use two searches in a "
        "YAML file",
        search.threshold_given);
  }
  if (search.carrier && level <= 1) {
    fail("{}; expected a carrier's power over the local level, above 1, such as 5", search.threshold_given);
  }
  if (!search.carrier && (level <= 0 || level > 1)) {
    fail("{}; expected a score above 0 and at most 1, such as 0.45", search.threshold_given);
  }
}

void check(const InputSettings& input) {
  const std::int64_t files = std::ssize(input.paths);
  if (std::ranges::count(input.paths, Path(kStandardInput)) > 1)
    fail("standard input (-) can be read only once");
  if (!input.channel_files) return;
  if (files > kMaxChannels) fail("{} channel files are over the limit of {} channels", files, kMaxChannels);
  if (const int channels = input.read.channels.value_or(1); channels != 1 && channels != files) {
    fail("--channels is {}, but there are {}; give one file for each channel, or leave out --channels",
         channels, counted(files, "channel file"));
  }
}

void check(const BeamSettings& beams) {
  if (beams.azimuths && !beams.array) {
    fail("{}--azimuths needs --array, such as --array line:0.13", beams.origin);
  }
  if (!beams.corrections.empty() && !beams.wanted()) {
    fail("{}--corrections needs --array or --weights, as it applies only to beams", beams.origin);
  }
}

void check(const SearchSettings& search) {
  if (search.drifts && !search.carrier) {
    fail("{}--drifts needs --carrier, such as --carrier 32768; a template takes --offsets", search.origin);
  }
  if (!search.templates.empty()) {
    if (search.period ? !search.integrate : search.integrate && !search.carrier) {
      fail("{}--period and --integrate go together, such as --period 1ms --integrate 10", search.origin);
    }
    return;
  }
  if (!search.carrier) {
    fail(
        "{}there is nothing to look for; give a template with -t FILE, or under a search's templates, or "
        "look for carriers with --carrier SIZE",
        search.origin);
  }
  if (search.period) {
    fail("{}--period is for templates; for carriers, --integrate alone gives the blocks of a dwell",
         search.origin);
  }
  if (search.guard) fail("{}--guard is for templates; a carrier gives one hit in each dwell", search.origin);
  if (search.offsets && search.offsets->step) {
    fail("{}--offsets takes no step for carriers, as the FFT's bins set it; give LOW:HIGH", search.origin);
  }
}

/// Takes the carriers out of a search that has templates too.
SearchSettings split_off_carriers(SearchSettings& both) {
  SearchSettings carriers{.origin = both.origin,
                          .name = both.name,
                          .carrier = std::exchange(both.carrier, {}),
                          .drifts = std::exchange(both.drifts, {}),
                          .integrate = both.integrate,
                          .false_alarms = both.false_alarms,
                          .keep_dc = both.keep_dc};
  if (!both.period) both.integrate.reset();
  return carriers;
}

}  // namespace

Settings completed(Settings settings) {
  std::ranges::for_each(settings.searches, check_threshold);
  const std::vector<Path>& paths = settings.input.paths;
  if (paths.empty()) {
    fail("there is no recording to search; name a file, or - for standard input{}",
         settings.configuration ? ", here or under input.paths in " + settings.configuration->string() : "");
  }
  check(settings.input);
  check(settings.beams);
  if (settings.output.scores && paths.size() > 1 && !settings.input.channel_files) {
    fail("--scores holds one recording's scores, but there are {} recordings; search each alone",
         paths.size());
  }

  std::set<std::string> names;
  for (SearchSettings& search : std::exchange(settings.searches, {})) {
    if (search.name.empty()) search.name = fmt::format("search{}", names.size() + 1);
    if (!names.insert(search.name).second) {
      fail("{}two searches have the name '{}'; give each its own", search.origin, search.name);
    }
    check(search);
    make_distinct(search.templates);
    SearchSettings& added = settings.searches.emplace_back(std::move(search));
    if (added.carrier && !added.templates.empty()) settings.searches.push_back(split_off_carriers(added));
  }
  return settings;
}

}  // namespace iqgrep
