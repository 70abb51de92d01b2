#include "app/input/sigmf.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/file.hpp"
#include "app/input/encoding.hpp"
#include "app/input/paths.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"
#include "config/yaml_limits.hpp"

namespace iqgrep {
namespace {

using Json = nlohmann::json;

/// The worth of the last decimal of a time.
double time_step_of(std::string_view time) {
  const std::size_t point = time.find('.');
  if (point == std::string_view::npos) return 1;
  const std::size_t decimals = time.find_first_not_of("0123456789", point + 1) - point - 1;
  return std::pow(10.0, -static_cast<double>(decimals));
}

/// The typed fields of one JSON object. A null counts as absent.
class Fields {
 public:
  Fields(const Json& object, std::string name) : object_(object), name_(std::move(name)) {
    if (!object.is_object()) fail("expected {} to be a JSON object", name_);
  }

  [[nodiscard]] const Json* find(const char* key, bool (Json::*is_right)() const,
                                 const char* expected) const {
    const auto found = object_.find(key);
    if (found == object_.end() || found->is_null()) return nullptr;
    if (!((*found).*is_right)()) refuse(key, expected);
    return &*found;
  }

  [[nodiscard]] std::optional<std::string> text(const char* key) const {
    const Json* value = find(key, &Json::is_string, "text in quotes");
    return value ? std::optional(value->get<std::string>()) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> number(const char* key) const {
    const Json* value = find(key, &Json::is_number, "a number, without quotes");
    return value ? std::optional(value->get<double>()) : std::nullopt;
  }

  [[nodiscard]] std::optional<bool> flag(const char* key) const {
    const Json* value = find(key, &Json::is_boolean, "true or false");
    return value ? std::optional(value->get<bool>()) : std::nullopt;
  }

  [[nodiscard]] std::int64_t count(const char* key, double absent = 0) const {
    const double value = number(key).value_or(absent);
    if (value < 0 || value > kLargestCount || value != std::floor(value)) {
      refuse(key, "a whole number, not negative");
    }
    return static_cast<std::int64_t>(value);
  }

  /// Of a number that is there. It is exact even past 2^53, as a receiver's count since 1970 may be.
  [[nodiscard]] std::int64_t whole(const char* key) const { return object_.at(key).get<std::int64_t>(); }

  [[noreturn]] void refuse(const char* key, std::string_view expected) const {
    fail("{} in {} is {:.60}; expected {}", key, name_, object_.at(key).dump(), expected);
  }

 private:
  const Json& object_;
  std::string name_;
};

class MetadataReader {
 public:
  MetadataReader(Path path, const ReadSettings& settings)
      : path_(std::move(path)), channels_(settings.channels) {
    sigmf_.facts.format = settings.format;
  }

  Sigmf read(const std::string& text) {
    const Json root = Json::parse(text, [this](int depth, Json::parse_event_t event, Json& value) {
      return keep(depth, event, value);
    });
    const Fields sections(root, "the metadata");
    const Json* global = sections.find("global", &Json::is_object, "an object");
    if (global == nullptr) fail("there is no \"global\" object, so this is not SigMF metadata");
    const Json* unread = sections.find("captures", &Json::is_array, "a list of objects");
    if (unread != nullptr && !unread->empty()) sections.refuse("captures", "a list of objects");

    read_global({*global, "global"});
    if (bad_time_) {
      sigmf_.facts.warnings.push_back(fmt::format(
          "{}: core:datetime is '{}', so utc is left out; expected a time such as 2025-11-15T17:34:32.2Z",
          path_.string(), *bad_time_));
    }
    sigmf_.facts.credit("the SigMF metadata");
    return std::move(sigmf_);
  }

 private:
  /// Takes each capture as it is parsed and drops it, with each annotation: there may be millions of both.
  bool keep(int depth, Json::parse_event_t event, const Json& value) {
    const bool opens =
        event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
    if (opens && depth >= kMaxNesting) fail("the JSON is nested past the limit of {} levels", kMaxNesting);
    if (depth == 1 && event == Json::parse_event_t::key) section_ = value.get<std::string>();
    if (depth != 2 || event != Json::parse_event_t::object_end || section_ == "global") return true;
    if (section_ == "captures") read_capture({value, fmt::format("captures[{}]", captures_read_++)});
    return false;
  }

  void read_capture(const Fields& fields) {
    Capture capture{fields.count("core:sample_start"), fields.number("core:frequency")};
    if (const auto time = fields.text("core:datetime")) {
      capture.time = parse_utc(*time);
      if (time == fields.text("iqgrep:datetime")) {
        sigmf_.borrowed_times = true;
      } else if (capture.time) {
        // The finest counts for all, as some writers leave off zeros.
        sigmf_.facts.time_step_s = std::min(sigmf_.facts.time_step_s, time_step_of(*time));
      } else {
        bad_time_ = time;
      }
    }
    if (const auto index = fields.number("core:global_index"); index && std::abs(*index) < 0x1p62) {
      capture.global_index = fields.whole("core:global_index");
    }
    std::vector<Capture>& captures = sigmf_.facts.captures;
    if (capture.first_sample < captures.back().first_sample) {
      fail("the captures are out of order at sample {}; sort them by core:sample_start",
           capture.first_sample);
    }
    if (capture.first_sample > captures.back().first_sample) {
      captures.emplace_back();
      sigmf_.header_bytes.push_back(0);
    }
    captures.back() = capture;
    sigmf_.header_bytes.back() =
        std::min(sigmf_.header_bytes.back() + fields.count("core:header_bytes"), kLargestCount);
  }

  void read_global(const Fields& global) {
    sigmf_.metadata_only = global.flag("core:metadata_only").value_or(false);
    sigmf_.is_cut = global.number("iqgrep:source_start").has_value();
    sigmf_.is_copy = global.text("iqgrep:samples_file").has_value();
    Facts& facts = sigmf_.facts;
    const std::int64_t channels = channels_ ? *channels_ : global.count("core:num_channels", 1);
    if (channels < 1 || channels > kMaxChannels) {
      global.refuse("core:num_channels", fmt::format("from 1 to the limit of {}", kMaxChannels));
    }
    facts.channels = static_cast<int>(channels);
    facts.stated_channels = global.number("core:num_channels");
    if (!facts.format) {
      const auto datatype = global.text("core:datatype");
      if (!datatype) fail("global has no core:datatype; add it, or give --format");
      facts.format = parse_named("core:datatype", *datatype, parse_datatype);
    }
    facts.rate_hz = global.number("core:sample_rate");
    if (facts.rate_hz && *facts.rate_hz <= 0)
      global.refuse("core:sample_rate", "a rate above 0, or no such field");

    const auto dataset = global.text("core:dataset");
    if (dataset && (dataset->empty() || dataset->find_first_of("/\\") != std::string::npos)) {
      global.refuse("core:dataset", "the name of a file in the same folder");
    }
    sigmf_.dataset = dataset ? Path(path_).replace_filename(*dataset) : partner_of(path_, ".sigmf-data");
    if (sigmf_.dataset == kStandardInput) sigmf_.dataset = "." / sigmf_.dataset;
    sigmf_.trailing_bytes = global.count("core:trailing_bytes");

    if (const Json* extensions = global.find("core:extensions", &Json::is_structured, "a list")) {
      for (const Json& extension : *extensions) {
        if (extension.is_object()) warn_if_required({extension, "core:extensions"});
      }
    }
  }

  void warn_if_required(const Fields& extension) {
    if (extension.flag("optional").value_or(true)) return;
    sigmf_.facts.warnings.push_back(
        fmt::format("{}: the SigMF extension '{}' is marked as required, but only core fields are read",
                    path_.string(), extension.text("name").value_or("")));
  }

  Path path_;
  std::optional<int> channels_;
  Sigmf sigmf_;
  std::string section_;  ///< The top-level key being parsed.
  int captures_read_ = 0;
  std::optional<std::string> bad_time_;
};

}  // namespace

Payload Sigmf::payload(std::int64_t dataset_size) const {
  const std::int64_t frame_bytes = Frame{facts.format.value(), facts.channels}.bytes();
  const std::int64_t end = dataset_size - trailing_bytes;
  const std::vector<Capture>& captures = facts.captures;
  std::vector<Stretch> pieces;
  for (std::int64_t position = 0; pieces.size() < captures.size() && position < end;) {
    const std::size_t index = pieces.size();
    const std::int64_t begin = position + header_bytes[index];
    const std::int64_t until = index + 1 < captures.size() ? captures[index + 1].first_sample : kLargestCount;
    const std::int64_t samples = std::min(until - captures[index].first_sample, end / frame_bytes + 1);
    position = begin + samples * frame_bytes;
    pieces.push_back({begin, std::min(position, end)});
  }
  return payload_of(pieces);
}

std::optional<Path> sigmf_metadata_of(const Path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".sigmf-meta") return path;
  if (extension == ".sigmf-data") return partner_of(path, ".sigmf-meta");
  return {};
}

Sigmf read_sigmf(const Path& metadata, const ReadSettings& settings) {
  const File file = File::open(metadata);
  const std::int64_t size = file.size().value_or(0);
  if (size == 0) fail("{}: the file is empty; expected SigMF metadata", file.name());
  if (size > kMaxMetadataBytes) fail("{}: larger than the limit of 256 MiB for SigMF metadata", file.name());
  return parse_sigmf(metadata, file.text_at(0, size), settings);
}

Sigmf parse_sigmf(const Path& metadata, std::string text, const ReadSettings& settings) try {
  return MetadataReader(metadata, settings).read(as_utf8(std::move(text)));
} catch (const Json::exception& error) {
  const std::string_view what = error.what();  // Begins with the library's own "[code] ".
  fail("{}: expected SigMF metadata, which is JSON in UTF-8 or UTF-16: {:.300}", metadata.string(),
       what.substr(what.find(' ') + 1));
} catch (const Error& error) {
  fail("{}: {}", metadata.string(), error.what());
}

}  // namespace iqgrep
