#include "config/offsets.hpp"

#include "config/quantity.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

TypedOffset parse_offset(std::string_view text) {
  constexpr std::string_view kPpm = "ppm";
  text = trimmed(text);
  if (!lowercase(text).ends_with(kPpm)) return {.hertz = parse_hertz(text)};
  return {.ppm = parse_number(text.substr(0, text.size() - kPpm.size()))};
}

bool is_negative(TypedOffset offset) { return offset.hertz < 0 || offset.ppm < 0; }

OffsetRange around(TypedOffset middle, std::string_view reach_text) {
  const TypedOffset reach = parse_offset(reach_text);
  if (is_negative(reach)) {
    fail(
        "a lone value means plus and minus that much, so it cannot be negative; write {0}:{0} for one offset",
        trimmed(reach_text));
  }
  return {{middle.hertz - reach.hertz, middle.ppm - reach.ppm},
          {middle.hertz + reach.hertz, middle.ppm + reach.ppm}};
}

OffsetRange between(const std::vector<std::string_view>& parts) {
  if (parts.size() > 3) fail("expected LOW:HIGH or LOW:HIGH:STEP, such as -5k:5k:250");
  OffsetRange range{parse_offset(parts[0]), parse_offset(parts[1])};
  if (range.low.hertz >= range.high.hertz && range.low.ppm >= range.high.ppm && range.low != range.high) {
    fail("expected the lower end first: {}:{}", parts[1], parts[0]);
  }
  if (parts.size() == 3) {
    range.step = parse_offset(parts[2]);
    if (is_negative(*range.step) || range.step == TypedOffset{}) fail("expected a step above 0");
  }
  return range;
}

}  // namespace

OffsetRange parse_offsets(std::string_view text) {
  text = trimmed(text);
  if (lowercase(text) == "all") return {{.cycles = -0.5}, {.cycles = 0.5}};
  if (const auto parts = split(text, ':'); parts.size() > 1) return between(parts);
  for (const std::string_view sign : {"+-", "+/-", "\u00b1"}) {
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos) continue;
    return around(at == 0 ? TypedOffset{} : parse_offset(text.substr(0, at)), text.substr(at + sign.size()));
  }
  return around({}, text);
}

}  // namespace iqgrep
