#include "config/offsets.hpp"

#include "config/quantity.hpp"
#include "config/range.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

TypedOffset parse_offset(std::string_view text) {
  constexpr std::string_view kPpm = "ppm";
  text = trimmed(text);
  if (!lowercase(text).ends_with(kPpm)) return {.hertz = parse_hertz(text)};
  return {.ppm = parse_number(text.substr(0, text.size() - kPpm.size()))};
}

}  // namespace

OffsetRange parse_offsets(std::string_view text) {
  if (lowercase(trimmed(text)) == "all") return {{.cycles = -0.5}, {.cycles = 0.5}};
  return parse_range<OffsetRange>(text, parse_offset, "-5k:5k:250");
}

}  // namespace iqgrep
