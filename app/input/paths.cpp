#include "app/input/paths.hpp"

#include <algorithm>
#include <cctype>

#include "config/text.hpp"

namespace iqgrep {
namespace {

/// Sorts as text. Each number is led by its count of digits, so the longer is the greater.
std::string sort_key(const Path& path) {
  std::string name = lowercase(path.native());
  std::ranges::replace(name, '/', '\0');  // A folder's files stay together.
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    if (end == at) {
      key += name[at] == '.' ? '\1' : name[at];  // So a.wav comes before a-2.wav.
      ++at;
      continue;
    }
    const std::size_t begin = std::min(name.find_first_not_of('0', at), end);
    key += {'0', static_cast<char>(end - begin)};
    key.append(name, begin, end - begin);
    at = end;
  }
  return key;
}

std::filesystem::file_status status_of(const Path& path) {
  std::error_code unreachable;  // Opening the file will report it.
  return status(path, unreachable);
}

}  // namespace

std::string extension_of(const Path& path) { return lowercase(path.extension().string()); }

bool same_file(const Path& one, const Path& other) {
  std::error_code absent;
  return equivalent(one, other, absent);
}

Path partner_of(const Path& path, std::string_view extension) {
  const std::string own = path.extension().string();
  std::string alike(extension);
  std::string capitals(extension);
  for (std::size_t i = 0; i < extension.size(); ++i) {
    capitals[i] = static_cast<char>(std::toupper(extension[i]));
    if (i < own.size() && std::isupper(static_cast<unsigned char>(own[i])) != 0) alike[i] = capitals[i];
  }
  for (const std::string& spelling : {alike, std::string(extension), capitals}) {
    Path partner = Path(path).replace_extension(spelling);
    if (exists(status_of(partner))) return partner;
  }
  return Path(path).replace_extension(alike);
}

bool in_name_order(const Path& first, const Path& second) {
  const int order = sort_key(first).compare(sort_key(second));
  return order != 0 ? order < 0 : first < second;
}

bool is_pipe(const Path& path) { return path == kStandardInput || is_other(status_of(path)); }
bool is_folder(const Path& path) { return path != kStandardInput && is_directory(status_of(path)); }
bool is_plain_file(const Path& path) { return is_regular_file(status_of(path)); }

}  // namespace iqgrep
