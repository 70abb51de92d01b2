#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace iqgrep {

/// A JSON object whose values are held as JSON text, so that those nobody understands pass through whole.
struct JsonMembers {
  std::map<std::string, std::string, std::less<>> json;

  /// A value as JSON text; "null" if it is absent.
  [[nodiscard]] std::string_view json_of(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return json_of(key) != "null"; }
  /// Nothing if the value is absent or of another type.
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::int64_t count(std::string_view key, std::int64_t absent = 0) const;

  void set_text(const std::string& key, std::string_view value);
  /// An absent value sets nothing.
  void set_number(const std::string& key, std::optional<double> value);
  void set_count(const std::string& key, std::int64_t value) { json[key] = std::to_string(value); }

  /// The members without their braces, with `separator` between them.
  [[nodiscard]] std::string joined(std::string_view separator = ",") const;
};

}  // namespace iqgrep
