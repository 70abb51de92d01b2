#include "app/input/recording.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/file.hpp"
#include "app/input/sigmf.hpp"
#include "app/input/sources.hpp"
#include "app/input/wav.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

struct Contents {
  Path path;
  std::shared_ptr<const File> file;
  Facts facts;
  std::optional<Payload> payload;  ///< Nothing for a pipe.
};

/// Even with --format, such a file's bytes are not its samples.
void refuse_archive(const Path& path) {
  constexpr std::string_view kArchives[] = {".sigmf", ".tar", ".tgz", ".gz", ".xz",
                                            ".bz2",   ".zst", ".zip", ".7z", ".coco"};
  const std::string extension = lowercase(path.extension().string());
  if (std::ranges::count(kArchives, extension) > 0) {
    fail("{}: this is an archive or a compressed file; unpack it, and name the recording inside",
         path.string());
  }
  if (extension == ".sigmf-collection") {
    fail("{}: this is a SigMF collection; name its .sigmf-meta files", path.string());
  }
}

Contents open_sigmf(const Path& metadata, const ReadSettings& settings) {
  Sigmf sigmf = read_sigmf(metadata, settings);
  if (settings.header_bytes) sigmf.header_bytes.front() = *settings.header_bytes;
  auto file = std::make_shared<const File>(File::open(sigmf.dataset));
  const auto size = file->size();
  if (!size) fail("{}: SigMF samples must lie in a file; give a pipe as - with --format", file->name());
  return {sigmf.dataset, file, sigmf.facts, sigmf.payload(*size)};
}

/// Anything but SigMF: WAV by its signature, and otherwise bare samples.
Contents open_single_file(const Path& path, const ReadSettings& settings) {
  Contents contents{path,
                    std::make_shared<const File>(File::open(path)),
                    {.format = datatype_of_extension(path.extension().string())}};
  const File& file = *contents.file;
  const auto size = file.size();
  if (!size) return contents;
  if (*size == 0) fail("{}: the file is empty; expected samples", file.name());

  const bool described = settings.format && settings.header_bytes;
  const Signature signature = signature_of(file.text_at(0, std::min(*size, kSignatureBytes)));
  if (signature == Signature::kNumpy && (!described || *settings.header_bytes == 0)) {
    fail("{}: this is a NumPy file; save bare samples, with array.astype('complex64').tofile('{}.cf32')",
         file.name(), path.stem().string());
  }
  if (signature == Signature::kWav && !(described && settings.rate_hz)) {
    Wav wav = read_wav(contents.file, *size);
    contents.facts = std::move(wav.facts);
    if (!settings.header_bytes) contents.payload = std::move(wav.payload);
  } else if (lowercase(path.extension().string()) == ".wav" && !settings.format) {
    fail("{}: this does not begin with a whole WAV header; if it holds bare samples, give --format",
         file.name());
  }
  if (!contents.payload) contents.payload = payload_of({{settings.header_bytes.value_or(0), *size}});
  return contents;
}

Contents open_contents(const Path& path, const ReadSettings& settings) {
  refuse_archive(path);
  const std::optional<Path> metadata = sigmf_metadata_of(path);
  std::error_code unreadable;  // Opening the file will report it.
  if (metadata && (metadata == path || exists(*metadata, unreadable))) return open_sigmf(*metadata, settings);
  Contents contents = open_single_file(path, settings);
  if (metadata && !settings.format) {
    fail("{}: its metadata, {}, is missing; restore that, or give --format", path.string(),
         metadata->string());
  }
  return contents;
}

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

const Capture* Recording::first_retune() const {
  const std::optional<double> center_hz = capture_at(start).center_hz;
  const Stretch searched{start, start + source->length().value_or(kLargestCount)};
  const auto found = std::ranges::find_if(captures, [&](const Capture& capture) {
    return searched.contains(capture.first_sample) && capture.center_hz != center_hz;
  });
  return found == captures.end() ? nullptr : &*found;
}

Recording open_recording(const Path& path, const ReadSettings& settings, int threads, Role role) {
  Contents contents = open_contents(path, settings);
  const std::string label = path == kStandardInput ? contents.file->name() : path.string();
  const std::optional<SampleFormat> format = settings.format ? settings.format : contents.facts.format;
  if (!format) {
    fail(
        "{}: nothing says how its samples are stored; give {}TYPE, where TYPE is cu8 (RTL-SDR), ci8 "
        "(HackRF), ci16_le (UHD), cf32_le (GNU Radio) or another SigMF datatype",
        label,
        role == Role::kRecording ? "--format " : "a template its own --format as " + label + ":format=");
  }
  Recording recording{path,
                      label,
                      {contents.path},
                      *format,
                      settings.channels.value_or(contents.facts.channels),
                      settings.rate_hz ? settings.rate_hz : contents.facts.rate_hz,
                      std::move(contents.facts.captures)};
  recording.states_channels = contents.facts.stated_channels.has_value();
  if (contents.facts.stated_channels.value_or(recording.channels) != recording.channels) {
    spdlog::warn(
        "{}: it says that it has {} channel(s), but is read as {}; leave out --channels unless it is wrong",
        label, *contents.facts.stated_channels, recording.channels);
  }
  const Frame frame{*format, recording.channels};
  if (contents.payload) {
    const std::int64_t length = contents.payload->bytes / frame.bytes();
    std::erase_if(recording.captures, [&](const Capture& capture) { return capture.first_sample >= length; });
  }
  if (settings.center_hz) {
    for (Capture& capture : recording.captures) capture.center_hz = settings.center_hz;
  }

  const Stretch wanted = wanted_samples(settings, recording);
  recording.start = wanted.begin;
  if (const auto metadata = sigmf_metadata_of(path); metadata && exists(*metadata))
    recording.metadata_file = metadata;
  if (contents.payload && contents.payload->bytes > 0 &&
      contents.payload->locate(0).size() == contents.payload->bytes)
    recording.stored_bytes = contents.payload->locate(0);
  if (contents.payload && frame.channels != contents.facts.channels) {
    check_channels(label, contents.payload->bytes, frame, wanted);
  }
  recording.source = contents.payload
                         ? file_source(contents.file, std::move(*contents.payload), frame, wanted, threads)
                         : pipe_source(contents.file, settings.header_bytes, frame, wanted);
  return recording;
}

}  // namespace iqgrep
