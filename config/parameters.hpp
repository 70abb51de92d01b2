#pragma once

#include <string_view>
#include <vector>

namespace iqgrep {

/// One of the parameters that follow a template's colon.
struct TypedParameter {
  std::size_t key = 0;  ///< Its position among the keys allowed.
  std::string_view value;
};

/// `KEY=VALUE,...`. A value may itself hold commas, as `prn=1,5` does.
std::vector<TypedParameter> parse_parameters(std::string_view text,
                                             const std::vector<std::string_view>& keys);

/// Any text but none.
std::string_view parse_name(std::string_view text);

}  // namespace iqgrep
