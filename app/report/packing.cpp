#include "app/report/packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "app/output/json_text.hpp"

namespace iqgrep {
namespace {

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int kDigitBits = 6;
constexpr double kMostSteps = 0x1p52;  // JavaScript counts exactly to twice this.
constexpr std::size_t kLongestName = 240;

std::string shortened(std::string_view name) {
  if (name.size() <= kLongestName) return std::string(name);
  const auto character_at = [&](std::size_t at) {
    while (at < name.size() && (name[at] & 0xC0) == 0x80) ++at;
    return at;
  };
  const std::size_t head = std::min(character_at(kLongestName / 4), kLongestName / 2);
  return fmt::format("{}...{}", name.substr(0, head),
                     name.substr(character_at(name.size() - kLongestName / 2)));
}

}  // namespace

std::string packed_column(std::span<const double> values, double step) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  bool complete = true;
  for (const double value : values) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
    } else {
      complete = false;
    }
  }
  if (low > high || (low == high && complete)) return fmt::format(R"({{"all":{}}})", page_number(low));

  step = std::max(step, high / kMostSteps - low / kMostSteps);
  const auto code_of = [&](double value) -> std::uint64_t {
    return std::isfinite(value) ? 1 + std::llround((value - low) / step) : 0;
  };
  const int width = (static_cast<int>(std::bit_width(code_of(high))) + kDigitBits - 1) / kDigitBits;
  std::string json = fmt::format(R"({{"low":{},"step":{},"width":{},"digits":")", low, step, width);
  json.reserve(json.size() + values.size() * width + 2);
  for (const double value : values) {
    const std::uint64_t code = code_of(value);
    for (int place = width - 1; place >= 0; --place)
      json += kDigits[(code >> (place * kDigitBits)) % kDigits.size()];
  }
  return json + "\"}";
}

void append_item(std::string& items, std::string_view item) {
  items.append(items.empty() ? "" : ",\n").append(item);
}

std::string page_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{}", *value) : "null";
}

std::string page_name(std::string_view name) {
  std::string json;
  for (const char character : json_string(shortened(name))) {
    json += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return json;
}

}  // namespace iqgrep
