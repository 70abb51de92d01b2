#include "app/input/contents.hpp"

#include <algorithm>

#include "app/input/captures.hpp"
#include "app/input/names.hpp"
#include "app/input/npy.hpp"
#include "app/input/paths.hpp"
#include "app/input/sigmf.hpp"
#include "app/input/wav.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// Even with --format, such a file's bytes are not its samples.
void refuse_packed(const Path& path) {
  constexpr std::string_view kPacked[] = {".tar", ".tgz", ".gz", ".xz",   ".bz2",
                                          ".zst", ".zip", ".7z", ".coco", ".npz"};
  const std::string extension = extension_of(path);
  if (std::ranges::count(kPacked, extension) > 0) {
    fail(
        "{}: this is a compressed file, or an archive that is not SigMF's; unpack it, and name the recording "
        "inside",
        path.string());
  }
  if (extension == ".sigmf-collection") {
    fail("{}: this is a SigMF collection; name its .sigmf-meta files", path.string());
  }
}

void set_samples(Contents& contents, Bytes whole, Payload payload) {
  if (payload.bytes > 0 && payload.locate(0).size() == payload.bytes)
    contents.stored_bytes = payload.locate(0);
  contents.samples = selected(std::move(whole), std::move(payload));
}

/// For samples that are not the file's bytes as they lie.
void convert_samples(Contents& contents, Bytes converted) {
  contents.samples = std::move(converted);
  contents.stored_bytes.reset();
}

/// `open` gives the bytes of the dataset.
template <class Open>
Contents sigmf_contents(const Path& metadata, Sigmf sigmf, const ReadSettings& settings, Open open) {
  if (sigmf.metadata_only) fail("{}: core:metadata_only is true, so there are no samples", metadata.string());
  if (settings.header_bytes) sigmf.header_bytes.front() = *settings.header_bytes;
  Contents contents{
      .container = "SigMF", .samples_files = {sigmf.dataset}, .has_firm_times = !sigmf.borrowed_times};
  const Bytes dataset = open(sigmf.dataset);
  set_samples(contents, dataset, sigmf.payload(dataset.size));
  contents.facts = std::move(sigmf.facts);
  return contents;
}

Contents open_sigmf(const Path& metadata, const ReadSettings& settings, int threads) {
  Contents contents =
      sigmf_contents(metadata, read_sigmf(metadata, settings), settings, [&](const Path& dataset) {
        if (is_pipe(dataset))
          fail("{}: SigMF samples must lie in a file; give a pipe as - with --format", dataset.string());
        return bytes_of(std::make_shared<const File>(File::open(dataset)), threads);
      });
  contents.metadata_file = metadata;
  return contents;
}

/// Anything but SigMF: WAV or NumPy by its signature, and otherwise bare samples.
Contents open_single_file(const Path& path, const ReadSettings& settings, int threads) {
  Contents contents{.container = "raw samples", .samples_files = {path}};
  const auto file = std::make_shared<const File>(File::open(path));
  const auto size = file->size();
  if (!size) {
    contents.pipe = file;
    return contents;
  }
  if (*size == 0) fail("{}: the file is empty; expected samples", file->name());

  const Bytes whole = bytes_of(file, threads);
  const Payload after_header = payload_of({{settings.header_bytes.value_or(0), *size}});
  const bool described = settings.format && settings.header_bytes;
  const Signature signature = signature_of(file->text_at(0, std::min(*size, kSignatureBytes)));
  if (signature == Signature::kNumpy && (!described || *settings.header_bytes == 0)) {
    NpyRecording array = read_npy_recording(*file, *size);
    contents.container = "NumPy";
    contents.facts = std::move(array.facts);
    set_samples(contents, whole, payload_of({array.values}));
    if (array.planar) convert_samples(contents, transposed(contents.samples.value(), contents.frame()));
  } else if (signature == Signature::kWav && !(described && settings.rate_hz)) {
    Wav wav = read_wav(file, *size);
    contents.container = wav.facts.packed_24_bits ? "24-bit WAV" : "WAV";
    contents.facts = std::move(wav.facts);
    set_samples(contents, whole, settings.header_bytes ? after_header : wav.payload);
    if (contents.facts.packed_24_bits)
      convert_samples(contents, widened_to_32_bits(contents.samples.value()));
  } else if (const std::string extension = extension_of(path);
             (extension == ".wav" || extension == ".npy") && !settings.format) {
    fail("{}: this does not begin with a whole {} header; if it holds bare samples, give --format",
         file->name(), extension == ".wav" ? "WAV" : "NumPy");
  } else {
    contents.has_header = settings.header_bytes.value_or(0) > 0;
    set_samples(contents, whole, after_header);
  }
  return contents;
}

void take_from_name(Facts& facts, const Path& path, const ReadSettings& settings) {
  const Facts named = facts_in_name(path);
  // Zones differ by a quarter of an hour or more, so a header's time that is near a name's UTC is UTC too.
  const std::optional<Utc>& named_time = named.captures.front().time;
  if (facts.clock_time && named_time && *facts.clock_time > *named_time - std::chrono::minutes(5) &&
      *facts.clock_time < *named_time + std::chrono::minutes(5)) {
    facts.captures.front().time = facts.clock_time;
    facts.credit("the WAV's auxi chunk");
  }
  // The 32 bits of an auxi chunk wrap at 4.29 GHz.
  const std::optional<double>& named_hz = named.captures.front().center_hz;
  if (facts.clock_time && named_hz > 0x1p32) facts.origins.center = {};

  facts.fill_in({.format = datatype_of_extension(path.extension().string())}, "the extension");
  facts.fill_in(named, kFromName);
  if (facts.origins.center.empty() && !settings.center_hz) {
    facts.warnings.insert(facts.warnings.end(), named.warnings.begin(), named.warnings.end());
  }
  if (is_named_as_audio(path)) {
    facts.warnings.push_back(fmt::format(
        "{}: _AF marks demodulated audio; the IQ is in a file ending in _IQ or _RF", path.string()));
  }
}

void take_from_options(Contents& contents, const ReadSettings& settings) {
  Facts& facts = contents.facts;
  const auto take = [](const auto& given, auto& fact, std::string_view& origin) {
    if (!given) return;
    const auto value = *given;
    fact = value;
    origin = kFromOptions;
  };
  contents.doubts_channels = settings.channels.value_or(facts.channels) != facts.channels;
  take(settings.format, facts.format, facts.origins.format);
  take(settings.channels, facts.channels, facts.origins.channels);
  take(settings.rate_hz, facts.rate_hz, facts.origins.rate);
  mark_runs(facts, settings.center_hz.has_value());  // A retune is one whatever the centre is said to be.
  for (Capture& capture : facts.captures) take(settings.center_hz, capture.center_hz, facts.origins.center);
  if (facts.stated_channels.value_or(facts.channels) != facts.channels) {
    facts.warnings.push_back(fmt::format(
        "{}: it says that it has {} channel(s), but is read as {}; leave out --channels unless it is wrong",
        contents.label, *facts.stated_channels, facts.channels));
  }
}

Contents completed(Contents contents, const Path& path, const ReadSettings& settings, Role role) {
  contents.path = path;
  contents.label = path == kStandardInput ? "standard input" : path.string();
  Facts& facts = contents.facts;
  const Path& samples_file = contents.samples_files.front();
  if (!settings.rate_hz || !settings.center_hz)
    facts.fill_in(facts_in_sidecar(samples_file), "the .TXT file");
  take_from_name(facts, samples_file, settings);
  take_from_options(contents, settings);
  if (!facts.format) {
    fail(
        "{}: nothing says how its samples are stored; give {}TYPE, where TYPE is cu8 (RTL-SDR), ci8 "
        "(HackRF), ci16_le (UHD), cf32_le (GNU Radio) or another SigMF datatype",
        contents.label,
        role == Role::kRecording ? "--format "
                                 : "a template its own --format as " + contents.label + ":format=");
  }
  if (contents.samples) {
    const std::int64_t length = std::max<std::int64_t>(contents.samples->size / contents.frame().bytes(), 1);
    std::erase_if(facts.captures, [&](const Capture& capture) { return capture.first_sample >= length; });
  }
  return contents;
}

/// The archive that a path such as a.sigmf/b.sigmf-meta leads into.
std::optional<Path> archive_above(Path path) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (is_sigmf_archive(path) && is_plain_file(path)) return path;
  }
  return {};
}

}  // namespace

Contents open_member(const Archive& archive, const Path& metadata, const ReadSettings& settings,
                     int threads) {
  Contents contents =
      sigmf_contents(metadata, parse_sigmf(metadata, archive.metadata(metadata), settings), settings,
                     [&](const Path& dataset) { return archive.bytes(dataset, threads); });
  contents = completed(std::move(contents), archive.recordings().size() == 1 ? archive.path() : metadata,
                       settings, Role::kRecording);
  contents.container = "SigMF archive";
  contents.samples_files = {archive.path()};
  contents.stored_bytes.reset();
  return contents;
}

Contents open_contents(const Path& path, const ReadSettings& settings, int threads, Role role) {
  if (is_sigmf_archive(path)) {
    const Archive archive(path);
    const std::vector<Path>& recordings = archive.recordings();
    if (recordings.size() > 1) {
      fail("{}: this archive holds {} recordings; name one, such as {}", path.string(), recordings.size(),
           recordings.front().string());
    }
    return open_member(archive, recordings.front(), settings, threads);
  }
  refuse_packed(path);
  const std::optional<Path> metadata = sigmf_metadata_of(path);
  if (!metadata) return completed(open_single_file(path, settings, threads), path, settings, role);
  if (const auto archive = archive_above(path))
    return open_member(Archive(*archive), *metadata, settings, threads);
  if (metadata == path || is_plain_file(*metadata))
    return completed(open_sigmf(*metadata, settings, threads), path, settings, role);
  Contents contents = open_single_file(path, settings, threads);
  if (!settings.format) {
    fail("{}: its metadata, {}, is missing; restore that, or give --format", path.string(),
         metadata->string());
  }
  return completed(std::move(contents), path, settings, role);
}

}  // namespace iqgrep
