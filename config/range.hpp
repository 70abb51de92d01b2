#pragma once

#include <string_view>

#include "config/text.hpp"

namespace iqgrep {

/// `LOW:HIGH[:STEP]`, `MIDDLE+-REACH`, or a lone `REACH` around 0. `parse` reads each value, and `example`
/// shows the first form.
template <class Range, class Value>
Range parse_range(std::string_view text, Value (*parse)(std::string_view), std::string_view example) {
  if (const auto parts = split(text, ':'); parts.size() > 1) {
    if (parts.size() > 3) fail("expected LOW:HIGH or LOW:HIGH:STEP, such as {}", example);
    Range range{parse(parts[0]), parse(parts[1])};
    if (range.high < range.low) fail("expected the lower end first, as in {}", example);
    if (parts.size() == 3) {
      range.step = parse(parts[2]);
      if (!(Value{} < *range.step)) fail("expected a step above 0");
    }
    return range;
  }
  text = trimmed(text);
  Value middle{};
  for (const std::string_view sign : {"+-", "+/-", "\u00b1"}) {
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos) continue;
    if (at > 0) middle = parse(text.substr(0, at));
    text = trimmed(text.substr(at + sign.size()));
    break;
  }
  const Value reach = parse(text);
  if (reach < Value{}) {
    fail("a lone value means plus and minus that much, so it cannot be negative; write {0}:{0} for it alone",
         text);
  }
  return {middle - reach, middle + reach};
}

}  // namespace iqgrep
