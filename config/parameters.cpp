#include "config/parameters.hpp"

#include <algorithm>
#include <string>

#include "config/text.hpp"

namespace iqgrep {

std::vector<TypedParameter> parse_parameters(std::string_view text,
                                             const std::vector<std::string_view>& keys) {
  const auto choose = [&](std::string_view typed) {
    std::string key(typed);
    std::ranges::replace(key, '-', '_');
    return parse_choice(key, keys);
  };
  std::vector<TypedParameter> parameters;
  for (const std::string_view part : split(text, ',')) {
    if (const std::size_t equals = part.find('='); equals != std::string_view::npos) {
      parameters.push_back(
          {parse_named("a parameter", part.substr(0, equals), choose), trimmed(part.substr(equals + 1))});
    } else if (parameters.empty() || parameters.back().value.empty() || part.empty()) {
      fail("expected KEY=VALUE in place of '{}'", part);
    } else {
      parameters.back().value = {parameters.back().value.begin(), part.end()};
    }
  }
  return parameters;
}

std::string_view parse_name(std::string_view text) {
  if (text.empty()) fail("expected a name");
  return text;
}

}  // namespace iqgrep
