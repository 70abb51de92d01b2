#pragma once

#include <string>
#include <string_view>

namespace iqgrep {

/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

/// A JSON string, with its quotes, of the same text.
std::string json_string(std::string_view text);

}  // namespace iqgrep
