#include "app/sigmf/json_members.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "app/output/json_text.hpp"
#include "config/quantity.hpp"

namespace iqgrep {

std::string_view JsonMembers::json_of(std::string_view key) const {
  const auto found = json.find(key);
  return found == json.end() ? std::string_view("null") : found->second;
}

std::optional<std::string> JsonMembers::text(std::string_view key) const {
  const std::string_view value = json_of(key);
  if (!value.starts_with('"')) return {};
  return nlohmann::json::parse(value).get<std::string>();
}

std::optional<double> JsonMembers::number(std::string_view key) const {
  const std::string_view value = json_of(key);
  double parsed = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), parsed).ec != std::errc()) return {};
  return parsed;
}

std::int64_t JsonMembers::count(std::string_view key, std::int64_t absent) const {
  const std::optional<double> value = number(key);
  return value ? static_cast<std::int64_t>(std::clamp<double>(*value, 0, kLargestCount)) : absent;
}

void JsonMembers::set_text(const std::string& key, std::string_view value) { json[key] = json_string(value); }

void JsonMembers::set_number(const std::string& key, std::optional<double> value) {
  if (value) json[key] = fmt::format("{}", *value);
}

std::string JsonMembers::joined(std::string_view separator) const {
  std::string all;
  for (const auto& [key, value] : json) {
    if (!all.empty()) all += separator;
    all.append(json_string(key)).append(":").append(value);
  }
  return all;
}

}  // namespace iqgrep
