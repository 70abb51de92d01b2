#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace iqgrep {

/// What a script saw in a page, by name.
struct Seen {
  std::map<std::string, std::string> text;

  [[nodiscard]] const std::string& operator[](const std::string& name) const { return text.at(name); }
  [[nodiscard]] double number(const std::string& name) const { return std::stod(text.at(name)); }
};

bool has_browser();

/// Opens a page in headless Chromium, and runs `script`, which uses visitor.js and notes things in `seen`.
/// Throws if the page or the script has an error.
Seen browse(const std::filesystem::path& page, const std::string& script, int width = 1400);

}  // namespace iqgrep
