#include "app/sigmf/metadata_reader.hpp"

#include <nlohmann/json.hpp>

#include "app/file.hpp"
#include "app/input/encoding.hpp"
#include "app/input/sigmf.hpp"
#include "config/text.hpp"
#include "config/yaml_limits.hpp"

namespace iqgrep {
namespace {

using Json = nlohmann::json;

JsonMembers members_of(const Json& object) {
  JsonMembers members;
  for (const auto& item : object.items()) members.json.emplace(item.key(), item.value().dump());
  return members;
}

std::vector<std::string> others_extensions(const Json& declared) {
  std::vector<std::string> all;
  for (const auto& item : declared.items()) {
    // Before SigMF 1.0 they were one object, of names and versions.
    const Json extension = declared.is_object()
                               ? Json{{"name", item.key()}, {"version", item.value()}, {"optional", true}}
                               : item.value();
    if (!extension.contains("name") || extension.at("name") != "iqgrep") all.push_back(extension.dump());
  }
  return all;
}

SigmfMetadata parse_metadata(const std::string& text) {
  SigmfMetadata metadata;
  std::string section;
  // Captures and annotations are taken as they are parsed, as a tree of millions would fill the memory.
  Json root = Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMaxNesting) fail("the JSON is nested past the limit of {} levels", kMaxNesting);
    if (depth == 1 && event == Json::parse_event_t::key) section = value.get<std::string>();
    if (depth != 2 || event != Json::parse_event_t::object_end) return true;
    if (section == "captures") metadata.captures.push_back(members_of(value));
    if (section == "annotations") metadata.annotations.emplace_back(members_of(value));
    return section != "captures" && section != "annotations";
  });
  if (!root.contains("global") || !root["global"].is_object()) fail("there is no \"global\" object");
  for (const char* list : {"captures", "annotations"}) {
    if (!root[list].empty()) fail("\"{}\" is not a list of objects", list);
    root.erase(list);
  }
  Json& global = root["global"];
  metadata.extensions = others_extensions(global["core:extensions"]);
  global.erase("core:extensions");
  metadata.global = members_of(global);
  root.erase("global");
  metadata.other_sections = members_of(root);
  return metadata;
}

}  // namespace

std::optional<SigmfMetadata> read_whole_metadata(const Path& path) try {
  if (!exists(path) || file_size(path) == 0) return {};
  const File file = File::open(path);
  const std::int64_t size = file.size().value_or(0);
  if (size > kMaxMetadataBytes) fail("it is larger than the limit of 256 MiB");
  return parse_metadata(as_utf8(file.text_at(0, size)));
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  throw OutputError(fmt::format(
      "{}: cannot read this as SigMF metadata, so what it holds would be lost: {:.300}; repair it, or "
      "give the output another name",
      path.string(), error.what()));
}

}  // namespace iqgrep
