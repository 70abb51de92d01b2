#include <fmt/format.h>

#include <algorithm>

#include "app/synth/synth.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// Sets one of scan's options.
template <class Target>
void set_as_scan(Options<Target> options, std::string_view name, Target& target, const Given& given) {
  std::ranges::find(options, name, &Option<Target>::name)->set(target, given);
}

void set_fact(SynthSettings& synth, const Given& given) {
  set_as_scan(input_options(), given.name.substr(given.name.find_first_not_of('-')), synth.recording, given);
}

Duration parse_length(std::string_view text) {
  const Duration length = parse_duration(text);
  if (length.value == 0) fail("expected more than 0");
  return length;
}

double parse_snr(std::string_view text) {
  constexpr double kHighestDb = 200;
  const double snr_db = parse_decibels(text);
  if (snr_db > kHighestDb) fail("the limit is {} dB", kHighestDb);
  return snr_db;
}

enum class Kind { kTemplate, kCarrier };

struct Parameter {
  std::string_view key;
  void (*set)(SignalSettings&, std::string_view);
  std::optional<Kind> only;
};

constexpr Parameter kParameters[] = {
    {"at", [](SignalSettings& signal, std::string_view text) { signal.at = parse_whole_duration(text); }},
    {"offset", [](SignalSettings& signal, std::string_view text) { signal.offset_hz = parse_hertz(text); }},
    {"snr", [](SignalSettings& signal, std::string_view text) { signal.snr_db = parse_snr(text); }},
    {"azimuth",
     [](SignalSettings& signal, std::string_view text) { signal.azimuth_deg = parse_degrees(text); }},
    {"every", [](SignalSettings& signal, std::string_view text) { signal.every = parse_length(text); },
     Kind::kTemplate},
    {"repeats", [](SignalSettings& signal, std::string_view text) { signal.repeats = parse_count(text, 1); },
     Kind::kTemplate},
    {"drift",
     [](SignalSettings& signal, std::string_view text) { signal.drift_hz_per_s = parse_drift(text); },
     Kind::kCarrier},
    {"length", [](SignalSettings& signal, std::string_view text) { signal.length = parse_length(text); },
     Kind::kCarrier},
};

/// Takes the planting's parameters out of `WHAT[:KEY=VALUE,...]`, and returns the rest, which is scan's.
std::string take_parameters(std::string_view text, Kind kind, SignalSettings& signal) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::string(text);
  std::vector<std::string_view> left;
  const std::vector<std::string_view> items = split(text.substr(colon + 1), ',');
  for (const std::string_view item : items) {
    const std::size_t equals = item.find('=');
    const std::string key = lowercase(trimmed(item.substr(0, equals)));
    const Parameter* known = std::ranges::find(kParameters, key, &Parameter::key);
    if (equals == std::string_view::npos || known == std::end(kParameters) ||
        known->only.value_or(kind) != kind) {
      left.push_back(item);
    } else {
      parse_named(key, item.substr(equals + 1), [&](std::string_view value) { known->set(signal, value); });
    }
  }
  if (left.size() == items.size()) return std::string(text);
  return fmt::format("{}{}{}", text.substr(0, colon), left.empty() ? "" : ":", fmt::join(left, ","));
}

/// The search that would find a signal, whose own parameters go into `signal`.
SearchSettings search_for(Kind kind, const Given& given, SignalSettings& signal) {
  signal.origin = fmt::format("{} is '{}'", given.name, given.text);
  const std::string rest = take_parameters(given.text, kind, signal);
  Settings scan{.input = {.paths = {kStandardInput}}, .searches = {{}}};
  try {
    set_as_scan(search_options(), kind == Kind::kCarrier ? "carrier" : "template", scan.searches.front(),
                {rest, given.folder, given.name});
  } catch (const Error& error) {
    fail("{}. To plant it, give at, offset, snr, azimuth, {}", error.what(),
         kind == Kind::kCarrier ? "drift or length" : "every or repeats");
  }
  return completed(std::move(scan)).searches.front();
}

void add_templates(SynthSettings& synth, const Given& given) {
  SignalSettings signal;
  const SearchSettings search = search_for(Kind::kTemplate, given, signal);
  if (!signal.every) signal.every = search.period;
  for (const TemplateSettings& waveform : search.templates)
    synth.templates.emplace_back(signal).waveform = waveform;
}

void add_carrier(SynthSettings& synth, const Given& given) {
  SignalSettings& signal = synth.carriers.emplace_back();
  signal.carrier_size = search_for(Kind::kCarrier, given, signal).carrier.value();
}

constexpr Option<SynthSettings> kSynth[] = {
    {.name = "output",
     .value = "FILE.sigmf-meta",
     .help = "Write this file, and the samples beside it as FILE.sigmf-data",
     .set =
         [](SynthSettings& synth, const Given& given) {
           synth.output = given.text;
           if (lowercase(synth.output.extension().string()) != ".sigmf-meta")
             fail("expected a name that ends in .sigmf-meta");
         },
     .letter = "o"},
    {.name = "template",
     .value = "SPEC",
     .help =
         "A waveform to plant, as scan takes it; repeatable. It also takes at, every, repeats, offset, snr "
         "and azimuth: sync.cf32:at=1ms,offset=-2k,snr=20",
     .set = add_templates,
     .letter = "t"},
    {"carrier", "SIZE",
     "A carrier to plant, with its snr in an FFT of this size; repeatable. It takes offset, drift, snr, "
     "azimuth, at and length: 4096:offset=12k,drift=-50",
     add_carrier},
    {"length", "LENGTH", "Samples, or a time such as 10s. Default: 1M, or what the signals need",
     [](SynthSettings& synth, const Given& given) { synth.length = parse_length(given.text); }},
    {"format", "TYPE", "How samples are stored. Default: cf32_le", set_fact},
    {"rate", "HZ", "The sample rate. Default: the highest of the templates' own, or else 4M", set_fact},
    {"center", "HZ", "The centre frequency, such as 433.92M", set_fact},
    {"start-time", "TIME", "The time of the first sample, such as 2025-11-15T17:34:32Z", set_fact},
    {"channels", "N", "The number of channels, or of the antennas in a line or circle", set_fact},
    {"array", "SHAPE", "Receive with antennas at line:SPACING, circle:RADIUS or X:Y,X:Y,... in metres",
     [](SynthSettings& synth, const Given& given) { synth.beams.array = parse_antennas(given.text); }},
    {"seed", "N", "Chooses the noise and the phases. Default: 1",
     [](SynthSettings& synth, const Given& given) { synth.seed = parse_count(given.text, 0); }},
};

}  // namespace

Options<SynthSettings> synth_options() { return kSynth; }

}  // namespace iqgrep
