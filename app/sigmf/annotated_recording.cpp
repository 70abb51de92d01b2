#include "app/sigmf/annotated_recording.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <unordered_set>

#include "app/file.hpp"
#include "app/input/paths.hpp"
#include "app/sigmf/metadata_reader.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// Where the samples lie, if no core field can say so.
constexpr const char* kSamplesFile = "iqgrep:samples_file";

std::string shell_word(const Path& path) {
  std::string word = "'";
  for (const char letter : path.native()) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

bool names_format(const std::string& datatype, SampleFormat format) try {
  return parse_datatype(datatype) == format;
} catch (const Error&) {
  return false;
}

/// Adds what the recording's own metadata has gained since `copy` was made of it.
void catch_up(SigmfMetadata& copy, SigmfMetadata own) {
  own.global.json.erase("core:dataset");
  own.global.json.erase(kSamplesFile);
  copy.global.json.merge(own.global.json);
  for (std::string& extension : own.extensions) {
    if (std::ranges::count(copy.extensions, extension) == 0) copy.extensions.push_back(std::move(extension));
  }
  std::erase_if(copy.annotations,
                [](const Annotation& one) { return one.is_truth; });  // It may have been made anew.
  std::unordered_set<std::string_view> present;
  for (const Annotation& annotation : copy.annotations) present.insert(annotation.json);
  std::erase_if(own.annotations, [&](const Annotation& one) { return present.contains(one.json); });
  std::ranges::move(own.annotations, std::back_inserter(copy.annotations));
}

/// Records a fact that the search used as iqgrep:NAME, unless core:NAME `agrees`. The core field takes it too
/// if it is absent or came from an earlier search, and `may_change`.
void add_fact(JsonMembers& members, const std::string& name, const std::string& json, bool agrees,
              bool may_change = true) {
  const std::string core = "core:" + name;
  const std::string used = "iqgrep:" + name;
  const bool ours = !members.has(core) || members.json_of(core) == members.json_of(used);
  if (agrees) {
    if (!ours) members.json.erase(used);
    return;
  }
  members.json[used] = json;
  if (ours && may_change) members.json[core] = json;
}

void add_number(JsonMembers& members, const std::string& name, std::optional<double> value,
                bool may_change = true) {
  if (value)
    add_fact(members, name, fmt::format("{}", *value), members.number("core:" + name) == value, may_change);
}

}  // namespace

AnnotatedRecording::AnnotatedRecording(Path output, const Recording& recording, const ReadSettings& given)
    : output_(std::move(output)),
      label_(recording.label),
      own_metadata_(recording.metadata_file),
      stored_bytes_(recording.stored_bytes),
      frame_{recording.format, recording.channels},
      rate_hz_(recording.rate_hz),
      captures_(recording.captures),
      given_(given) {
  if (!recording.length()) return;
  if (recording.samples_files.size() != 1 || (!own_metadata_ && !stored_bytes_)) {
    throw OutputError(fmt::format(
        "{}: SigMF cannot point at the samples of {}, as they do not lie in one piece in one file, in a "
        "SigMF datatype; unpack or convert the recording, or keep each hit as SigMF with --cut",
        output_.string(), label_));
  }
  const Path& file = recording.samples_files.front();
  samples_file_ = file == kStandardInput ? canonical(Path("/dev/stdin")) : file;
}

SigmfMetadata AnnotatedRecording::metadata(const std::function<bool(const Annotation&)>& stale) const {
  SigmfMetadata all = held();
  if (all.captures.empty() || (all.captures.front().count("core:sample_start") > 0 &&
                               (captures_.front().center_hz || captures_.front().time))) {
    all.captures.emplace(all.captures.begin())->set_count("core:sample_start", 0);
  }
  if (!all.global.has("core:datatype")) all.global.set_text("core:datatype", datatype_name(frame_.format));
  check_layout(all);
  std::erase_if(all.annotations, stale);
  add_facts(all);
  return all;
}

SigmfMetadata AnnotatedRecording::held() const {
  std::optional<SigmfMetadata> earlier = read_whole_metadata(output_);
  if (!earlier) return begun();
  if (own_metadata_ && same_file(*own_metadata_, output_)) return std::move(*earlier);
  const Path samples = samples_file_.value_or("");
  if (!same_file(dataset_of(earlier->global), samples) &&
      !same_file(beside(earlier->global.text(kSamplesFile).value_or("")), samples)) {
    throw OutputError(
        fmt::format("{}: this is the metadata of another recording than {}; give the output another name, or "
                    "remove that file",
                    output_.string(), label_));
  }
  if (own_metadata_) catch_up(*earlier, read_whole_metadata(*own_metadata_).value_or(SigmfMetadata()));
  return std::move(*earlier);
}

SigmfMetadata AnnotatedRecording::begun() const {
  SigmfMetadata fresh(frame_, {}, {Capture{}});
  if (!samples_file_) {
    fresh.global.json["core:metadata_only"] = "true";
    return fresh;
  }
  if (own_metadata_) {
    fresh = read_whole_metadata(*own_metadata_).value_or(fresh);
  } else {
    const auto trailing = static_cast<std::int64_t>(file_size(*samples_file_)) - stored_bytes_->end;
    if (stored_bytes_->begin > 0) fresh.captures.front().set_count("core:header_bytes", stored_bytes_->begin);
    if (trailing > 0) fresh.global.set_count("core:trailing_bytes", trailing);
  }
  point_at_samples(fresh.global);
  return fresh;
}

void AnnotatedRecording::point_at_samples(JsonMembers& global) const {
  const Path partner = conforming_dataset_of(output_);
  const std::string name = samples_file_->filename().string();
  global.set_text("core:dataset", name);
  const bool may_name = lowercase(samples_file_->extension().string()) != ".sigmf-data" &&
                        global.text("core:dataset") == name && name.find('\\') == std::string::npos;
  if (!may_name || same_file(partner, *samples_file_)) global.json.erase("core:dataset");

  // Viewers open the partner first, whatever core:dataset says.
  for (const Path& opened : {partner, dataset_of(global)}) {
    if (!exists(opened) || same_file(opened, *samples_file_)) continue;
    throw OutputError(fmt::format("{}: this would describe {}, which is not {}; give the output another name",
                                  output_.string(), opened.string(), label_));
  }
  global.json.erase(kSamplesFile);
  if (!exists(dataset_of(global)))
    global.set_text(kSamplesFile, proximate(*samples_file_, beside(".")).string());
}

void AnnotatedRecording::check_layout(const SigmfMetadata& metadata) const {
  const auto require = [&](bool agrees, std::string_view key, const auto& said, const auto& used) {
    if (agrees) return;
    const Path& file = own_metadata_ && !exists(output_) ? *own_metadata_ : output_;
    throw OutputError(fmt::format(
        "{}: {} is {}, but {} is read with {}, so annotations would mark the wrong samples; correct "
        "that field, or write a .jsonl or .csv file",
        file.string(), key, said, label_, used));
  };
  const std::string datatype = metadata.global.text("core:datatype").value_or("");
  require(names_format(datatype, frame_.format), "core:datatype", datatype, datatype_name(frame_.format));
  const std::int64_t channels = metadata.global.count("core:num_channels", 1);
  require(channels == frame_.channels, "core:num_channels", channels, frame_.channels);
  if (!samples_file_) return;
  const std::int64_t said = metadata.captures.front().count("core:header_bytes");
  const std::int64_t skipped = own_metadata_ ? given_.header_bytes.value_or(said) : stored_bytes_->begin;
  require(said == skipped, "core:header_bytes", said, skipped);
}

void AnnotatedRecording::add_facts(SigmfMetadata& metadata) const {
  add_number(metadata.global, "sample_rate", rate_hz_);
  // Edges are counted from the centre that the metadata gives, or from 0, so a new centre would move them.
  const bool may_retune = std::ranges::none_of(metadata.annotations, &Annotation::has_edges);
  for (JsonMembers& capture : metadata.captures) {
    const std::int64_t start = capture.count("core:sample_start");
    const auto used = std::ranges::lower_bound(captures_, start, {}, &Capture::first_sample);
    const bool searched = used != captures_.end() && used->first_sample == start;
    add_number(capture, "frequency", searched ? used->center_hz : given_.center_hz, may_retune);
    if (!searched || !used->time) continue;
    add_fact(capture, "datetime", fmt::format("\"{}\"", format_utc(*used->time)),
             parse_utc(capture.text("core:datetime").value_or("")) == used->time);
  }
}

Path AnnotatedRecording::dataset_of(const JsonMembers& global) const {
  const auto name = global.text("core:dataset");
  return name ? beside(*name) : conforming_dataset_of(output_);
}

void AnnotatedRecording::warn_if_apart(const SigmfMetadata& written) const {
  const Path dataset = dataset_of(written.global);
  if (!samples_file_ || exists(dataset)) return;
  spdlog::warn("{}: SigMF looks for its samples at {}; to open it in a viewer, link them there: ln -sr {} {}",
               output_.string(), dataset.string(), shell_word(*samples_file_), shell_word(dataset));
}

}  // namespace iqgrep
