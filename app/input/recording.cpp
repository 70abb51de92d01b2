#include "app/input/recording.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/input/captures.hpp"
#include "app/input/conjugate.hpp"
#include "app/input/contents.hpp"
#include "app/input/sources.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

Stretch wanted_samples(const ReadSettings& settings, const Recording& recording) try {
  const std::int64_t start = whole_samples(settings.start, recording.rate_hz, "--start");
  const std::int64_t count =
      settings.count ? whole_samples(*settings.count, recording.rate_hz, "--count") : kLargestCount;
  if (count == 0) fail("--count is less than one sample; give a longer time");
  return {start, start + count};
} catch (const Error& error) {
  fail("{}: {}", recording.label, error.what());
}

/// Spare values are the only sign of a wrong --channels, which would otherwise find nothing in silence.
void check_channels(const std::string& label, std::int64_t payload_bytes, Frame frame, Stretch wanted) {
  const std::int64_t value_bytes = Frame{frame.format}.bytes();
  const std::int64_t length = payload_bytes / frame.bytes();
  const bool reaches_the_end = wanted.begin < length && length < wanted.end;
  if (!reaches_the_end || payload_bytes % value_bytes != 0 || payload_bytes % frame.bytes() == 0) return;
  fail(
      "{}: its {} {} values do not divide among {} channels; give the right --channels, or --count {} if the "
      "recording was cut off",
      label, payload_bytes / value_bytes, datatype_name(frame.format), frame.channels, length - wanted.begin);
}

}  // namespace

const Capture& Recording::capture_at(std::int64_t sample) const {
  return *std::prev(std::ranges::upper_bound(captures, sample, {}, &Capture::first_sample));
}

Tuning Recording::tuning() const {
  Tuning tuning{rate_hz};
  for (const Capture& capture : captures) tuning.center_hz = std::max(tuning.center_hz, capture.center_hz);
  return tuning;
}

Recording recording_of(Contents contents, const ReadSettings& settings) {
  Facts& facts = contents.facts;
  for (const std::string& warning : facts.warnings) spdlog::warn("{}", warning);
  if (settings.start_time) {
    set_start_time(facts, *settings.start_time);
    facts.origins.time = kFromOptions;
  }
  const Frame frame = contents.frame();
  Recording recording{.path = contents.path,
                      .label = contents.label,
                      .samples_files = std::move(contents.samples_files),
                      .format = frame.format,
                      .channels = frame.channels,
                      .rate_hz = facts.rate_hz,
                      .captures = std::move(facts.captures),
                      .states_channels = facts.stated_channels.has_value(),
                      .metadata_file = contents.metadata_file,
                      .stored_bytes = contents.stored_bytes,
                      .origins = facts.origins,
                      .container = contents.container};
  if (facts.origins.time.empty()) recording.clock_time = facts.clock_time;
  const Stretch wanted = wanted_samples(settings, recording);
  recording.start = wanted.begin;

  if (contents.samples) {
    if (contents.doubts_channels) check_channels(recording.label, contents.samples->size, frame, wanted);
    recording.source = stored_source(recording.label, std::move(*contents.samples), frame, wanted);
  } else {
    recording.source = pipe_source(contents.pipe, settings.header_bytes, frame, wanted);
  }
  if (settings.conjugate && frame.format.is_complex)
    recording.source = conjugated(std::move(recording.source), frame);
  return recording;
}

Recording open_recording(const Path& path, const ReadSettings& settings, int threads, Role role) {
  return recording_of(open_contents(path, settings, threads, role), settings);
}

}  // namespace iqgrep
