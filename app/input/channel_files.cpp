#include "app/input/channel_files.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/input/contents.hpp"
#include "app/input/interleaver.hpp"
#include "app/input/paths.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// The channels that a file says it has, if it does.
std::optional<int> stated_channels(const Path& path, ReadSettings settings) try {
  if (is_pipe(path)) return {};
  settings.channels.reset();
  const Facts facts = open_contents(path, settings).facts;
  return facts.stated_channels ? std::optional(facts.channels) : std::nullopt;
} catch (const Error&) {
  return {};  // Reported when it is opened to be searched.
}

Recording open_channel(const Path& path, const ReadSettings& settings) {
  if (is_pipe(path)) {
    fail("{}: a pipe cannot be a channel file; interleave the channels in one pipe, and give --channels N",
         path == kStandardInput ? "standard input" : path.string());
  }
  Recording file = open_recording(path, settings);
  if (file.channels > 1) {
    fail("{}: this has {} channels, but a channel file has one; search it without --channel-files",
         file.label, file.channels);
  }
  return file;
}

void check_alike(const Recording& first, const Recording& other) {
  const auto require_same = [&](std::string_view facts, const auto& ours, const auto& theirs, auto text_of,
                                std::string_view remedy) {
    if (ours == theirs) return;
    fail("the channel files have unequal {}: {} in {}, and {} in {}; {}", facts, text_of(ours), first.label,
         text_of(theirs), other.label, remedy);
  };
  require_same("datatypes", first.format, other.format, datatype_name,
               "convert one, or give --format if both are stored alike");
  require_same("sample rates", first.rate_hz, other.rate_hz, hertz_text,
               "resample one, or give --rate if both have the same");
  for (const Recording* file : {&first, &other}) {
    for (const Capture& capture : file->captures) {
      require_same("centre frequencies", first.capture_at(capture.first_sample).center_hz,
                   other.capture_at(capture.first_sample).center_hz, hertz_text,
                   "give --center if both were tuned alike");
    }
  }
}

/// A gap in any channel is a gap in all.
void take_gaps(std::vector<Capture>& captures, const Recording& other) {
  std::vector<Capture> gaps;
  std::ranges::copy_if(other.captures, std::back_inserter(gaps), &Capture::begins_run);
  std::vector<Capture> merged;
  merged.reserve(captures.size() + gaps.size());
  std::ranges::merge(captures, gaps, std::back_inserter(merged), {}, &Capture::first_sample,
                     &Capture::first_sample);
  captures.clear();
  for (const Capture& capture : merged) {
    if (captures.empty() || captures.back().first_sample < capture.first_sample) captures.push_back(capture);
    captures.back().begins_run |= capture.begins_run;
  }
}

void check_lengths(const std::vector<Recording>& files) {
  const auto length = [](const Recording& file) { return file.source->length().value(); };
  const auto [shortest, longest] = std::ranges::minmax_element(files, {}, length);
  if (length(*shortest) == length(*longest)) return;
  fail(
      "the channel files have unequal lengths: {} samples to search in {}, and {} in {}; if they begin "
      "together, give --count {}",
      length(*shortest), shortest->label, length(*longest), longest->label, length(*shortest));
}

}  // namespace

bool implies_channel_files(const InputSettings& input) {
  if (input.channel_files || input.paths.size() < 2) return input.channel_files;
  if (input.join || std::ranges::any_of(input.paths, is_folder)) return false;
  const auto each_has_one = [&](int if_unstated) {
    return std::ranges::all_of(input.paths, [&](const Path& path) {
      return stated_channels(path, input.read).value_or(if_unstated) == 1;
    });
  };
  if (!input.read.channels) return each_has_one(1);
  const int channels = *input.read.channels;
  if (channels != std::ssize(input.paths)) return channels == 1;
  if (each_has_one(channels)) return true;
  spdlog::warn("each file is read as {} interleaved channels; if each holds one, add --channel-files",
               channels);
  return false;
}

Recording open_channel_files(const std::vector<Path>& paths, ReadSettings settings, int threads) {
  if (settings.channels != 1) settings.channels.reset();  // It counts the files.
  std::vector<Recording> files;
  std::vector<Path> samples_files;
  for (const Path& path : paths) {
    const Recording& file = files.emplace_back(open_channel(path, settings));
    for (std::size_t earlier = 0; earlier < samples_files.size(); ++earlier) {
      std::error_code gone;
      if (!equivalent(samples_files[earlier], file.samples_files.front(), gone)) continue;
      fail("the channel files {} and {} are the same file; name each channel once", files[earlier].label,
           file.label);
    }
    samples_files.push_back(file.samples_files.front());
    check_alike(files.front(), file);
  }
  check_lengths(files);

  std::vector<std::unique_ptr<Source>> sources;
  sources.reserve(files.size());
  for (Recording& file : files) sources.push_back(std::move(file.source));
  Recording whole = std::move(files.front());
  for (const Recording& other : std::span(files).subspan(1)) take_gaps(whole.captures, other);
  whole.stored_bytes.reset();
  whole.origins.channels = "the count of files";
  whole.samples_files = std::move(samples_files);
  whole.channels = static_cast<int>(paths.size());
  whole.source = interleaved(std::move(sources), whole.format, threads);
  return whole;
}

}  // namespace iqgrep
