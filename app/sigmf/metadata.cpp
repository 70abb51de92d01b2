#include "app/sigmf/metadata.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/file.hpp"
#include "app/input/paths.hpp"
#include "app/input/sigmf.hpp"
#include "config/datatype.hpp"

namespace iqgrep {
namespace {

constexpr std::string_view kSigmfVersion = "1.2.5";
constexpr const char* kExtension = R"({"name":"iqgrep","optional":true,"version":"1.0.0"})";

/// A list of the top level, with one item to a line.
template <class Items, class JsonOf>
void append_list(std::string& text, std::string_view name, const Items& items, JsonOf json_of) {
  text += fmt::format(",\n  \"{}\":[", name);
  for (const char* separator = "\n    "; const auto& item : items)
    text.append(std::exchange(separator, ",\n    ")).append(json_of(item));
  text += "\n  ]";
}

}  // namespace

SigmfMetadata::SigmfMetadata(Frame frame, std::optional<double> rate_hz, const std::vector<Capture>& parts) {
  global.set_text("core:datatype", datatype_name(frame.format));
  global.set_number("core:sample_rate", rate_hz);
  if (frame.channels > 1) global.set_count("core:num_channels", frame.channels);
  for (const Capture& part : parts) {
    JsonMembers& capture = captures.emplace_back();
    capture.set_count("core:sample_start", part.first_sample);
    capture.set_number("core:frequency", part.center_hz);
    if (part.time) capture.set_text("core:datetime", format_utc(*part.time));
  }
}

std::string SigmfMetadata::text(const Path& path) const {
  JsonMembers whole_global = global;
  if (!global.has("core:version")) whole_global.set_text("core:version", kSigmfVersion);
  std::vector<std::string> declared = extensions;
  declared.emplace_back(kExtension);
  whole_global.json["core:extensions"] = fmt::format("[{}]", fmt::join(declared, ","));

  std::vector<const Annotation*> sorted;
  sorted.reserve(annotations.size());
  for (const Annotation& annotation : annotations) sorted.push_back(&annotation);
  std::ranges::stable_sort(sorted, {}, [](const Annotation* one) { return one->samples.begin; });

  std::string all = fmt::format("{{\n  \"global\":{{\n    {}\n  }}", whole_global.joined(",\n    "));
  append_list(all, "captures", captures, [](const JsonMembers& one) { return '{' + one.joined() + '}'; });
  append_list(all, "annotations", sorted, [](const Annotation* one) { return std::string_view(one->json); });
  if (!other_sections.json.empty()) all += ",\n  " + other_sections.joined(",\n  ");
  all += "\n}\n";
  check_metadata_size(path, all.size());
  return all;
}

void check_metadata_size(const Path& path, std::size_t bytes) {
  if (bytes <= kMaxMetadataBytes) return;
  throw OutputError(fmt::format(
      "{}: these annotations would pass the limit of 256 MiB for SigMF metadata; ask for fewer, or "
      "write hits to a .jsonl or .csv file",
      path.string()));
}

Path conforming_dataset_of(const Path& metadata) { return partner_of(metadata, ".sigmf-data"); }

}  // namespace iqgrep
