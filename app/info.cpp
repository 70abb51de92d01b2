#include "app/info.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>

#include "app/file.hpp"
#include "app/input/inputs.hpp"
#include "app/input/levels.hpp"
#include "app/input/provenance.hpp"
#include "app/input/runs.hpp"
#include "app/output/json_text.hpp"
#include "app/output/outputs.hpp"
#include "app/scan.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

double decibels(double power) { return 10 * std::log10(power); }

std::string level_text(const Level& level, std::int64_t samples, bool is_complex) {
  std::string text = level.power > 0 ? fmt::format("{:.2f} dBFS, peak {:.2f} dBFS", decibels(level.power),
                                                   decibels(level.peak * level.peak))
                                     : "silent";
  text += fmt::format("; DC {:.3g}", level.dc.real());
  if (is_complex) text += fmt::format("{:+.3g}j", level.dc.imag());
  if (level.clipped) {
    text += fmt::format("; clipped {} ({:.3g}%)", counted(*level.clipped, "sample"),
                        100 * static_cast<double>(*level.clipped) / static_cast<double>(samples));
  } else {
    text += "; clipping unknown, as its values pass 1";
  }
  return level.non_finite > 0 ? fmt::format("{}; {} NaN or infinite", text, level.non_finite) : text;
}

std::string as_text(const Recording& recording, const Levels& levels) {
  std::string text = fmt::format("{}: {}\n", recording.label, recording.container);
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<11}{}\n", name, value);
  };
  const std::vector<KnownFact> facts = known_facts(recording);
  const auto add_fact = [&](std::string_view name, const std::string& otherwise) {
    const auto fact = std::ranges::find(facts, name, &KnownFact::name);
    add(name, fact != facts.end() ? fmt::format("{}, from {}", fact->value, fact->origin) : otherwise);
  };
  add_fact("type", "");
  add_fact("channels", "1");
  add_fact("rate", "unknown; give --rate");
  add_fact("centre", "unknown; give --center");
  add_fact("time",
           (recording.clock_time ? clock_text(*recording.clock_time) + " in an unknown zone" : "unknown") +
               "; give --start-time");
  std::string length = counted(levels.samples, "sample");
  if (recording.rate_hz)
    length += fmt::format(" ({:.6g} s)", static_cast<double>(levels.samples) / *recording.rate_hz);
  add("length", recording.start > 0 ? fmt::format("{} from sample {}", length, recording.start) : length);
  if (recording.captures.size() > 1) {
    add("captures", fmt::format("{}, in {} between retunes and gaps", recording.captures.size(),
                                counted(std::ssize(runs_of(recording)), "run")));
  }
  for (int channel = 0; channel < recording.channels; ++channel) {
    add(recording.channels > 1 ? fmt::format("level {}", channel) : "level",
        level_text(levels.channels[channel], levels.samples, recording.format.is_complex));
  }
  return text;
}

std::string level_json(const Level& level) {
  std::string json = "{";
  if (level.power > 0) {
    json += fmt::format(R"("level_dbfs":{:.2f},"peak_dbfs":{:.2f},)", decibels(level.power),
                        decibels(level.peak * level.peak));
  }
  json += fmt::format(R"("dc_i":{:.6g},"dc_q":{:.6g})", level.dc.real(), level.dc.imag());
  if (level.clipped) json += fmt::format(R"(,"clipped":{})", *level.clipped);
  return json + fmt::format(R"(,"non_finite":{}}})", level.non_finite);
}

std::string as_json(const Recording& recording, const Levels& levels) {
  std::string json = fmt::format(R"({{"recording":{},"container":{})", json_string(recording.path.native()),
                                 json_string(recording.container));
  std::vector<std::string> origins;
  const auto add = [&](std::string_view key, const auto& value, std::string_view origin = {}) {
    json += fmt::format(R"(,"{}":{})", key, value);
    if (!origin.empty()) origins.push_back(fmt::format(R"("{}":{})", key, json_string(origin)));
  };
  const Capture& first = recording.captures.front();
  add("format", json_string(datatype_name(recording.format)), recording.origins.format);
  add("channels", recording.channels, recording.origins.channels);
  if (recording.rate_hz) add("rate_hz", *recording.rate_hz, recording.origins.rate);
  if (first.center_hz) add("center_hz", *first.center_hz, recording.origins.center);
  if (first.time) add("utc", json_string(format_utc(*first.time)), recording.origins.time);
  if (recording.clock_time) add("clock_time", json_string(clock_text(*recording.clock_time)));
  add("start", recording.start);
  add("samples", levels.samples);
  if (recording.rate_hz) add("duration_s", static_cast<double>(levels.samples) / *recording.rate_hz);
  add("captures", recording.captures.size());
  add("runs", runs_of(recording).size());
  std::vector<std::string> channels(levels.channels.size());
  std::ranges::transform(levels.channels, channels.begin(), level_json);
  return json +
         fmt::format(R"(,"from":{{{}}},"levels":[{}]}})", fmt::join(origins, ","), fmt::join(channels, ",")) +
         '\n';
}

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw OutputError("standard output: cannot write: " + system_error_text());
}

}  // namespace

int run_info(const InfoSettings& settings) {
  if (settings.input.shard) fail("--shard is for scan; to describe a part, give --start and --count");
  const int threads = available_cores();
  Inputs inputs(settings.input, {}, threads);
  const auto status = [&] { return inputs.had_trouble() ? kTrouble : 0; };
  try {
    inputs.for_each([&](const Recording& recording) {
      const Levels levels = measure_levels(recording, threads);
      print(settings.json ? as_json(recording, levels) : as_text(recording, levels));
    });
  } catch (const ClosedPipe&) {
    return status();
  }
  return status();
}

}  // namespace iqgrep
