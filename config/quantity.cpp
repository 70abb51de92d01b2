#include "config/quantity.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <span>

#include "config/text.hpp"

namespace iqgrep {
namespace {

// Scaling in long double makes 433.92M the same double as 433920000.
struct Scale {
  std::string_view name;
  long double factor;
};

// A small m is absent: people type it for mega as often as for milli.
constexpr Scale kPrefixes[] = {{"", 1},         {"k", 1e3L},     {"K", 1e3L},    {"M", 1e6L},
                               {"G", 1e9L},     {"g", 1e9L},     {"T", 1e12L},   {"Ki", 0x1p10L},
                               {"Mi", 0x1p20L}, {"Gi", 0x1p30L}, {"Ti", 0x1p40L}};
constexpr Scale kTimes[] = {{"ns", 1e-9L}, {"us", 1e-6L},  {"\u00b5s", 1e-6L}, {"\u03bcs", 1e-6L},
                            {"ms", 1e-3L}, {"s", 1},       {"sec", 1},         {"second", 1},
                            {"min", 60},   {"minute", 60}, {"h", 3600},        {"hour", 3600},
                            {"d", 86400},  {"day", 86400}};
constexpr Scale kDistances[] = {{"", 1}, {"m", 1}, {"cm", 1e-2L}, {"mm", 1e-3L}};
constexpr Scale kUnscaled[] = {{"", 1}};

struct Typed {
  long double number = 0;
  std::string_view suffix;
};

std::optional<Typed> split_number(std::string_view text) {
  if (text.find(',') != std::string_view::npos) {
    fail("a comma may mark decimals or thousands, so write neither with one: 2.4 or 2400");
  }
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Typed typed;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), typed.number);
  constexpr long double kLargest = 1e100L;  // Still finite after any scaling.
  if (error != std::errc{} || !(std::abs(typed.number) < kLargest)) return {};
  typed.suffix = trimmed(text.substr(end - text.data()));
  return typed;
}

/// The value of a number that one of `scales` follows, and then one of `units` in any letter case.
std::optional<double> scaled(std::string_view text, std::span<const Scale> scales,
                             std::initializer_list<std::string_view> units) {
  const auto typed = split_number(text);
  if (!typed) return {};
  for (const Scale& scale : scales) {
    if (!typed->suffix.starts_with(scale.name)) continue;
    const std::string unit = lowercase(trimmed(typed->suffix.substr(scale.name.size())));
    if (std::ranges::find(units, unit) != units.end())
      return static_cast<double>(typed->number * scale.factor);
  }
  return {};
}

std::optional<double> samples_in(std::string_view text) {
  return scaled(text, kPrefixes, {"", "sample", "samples"});
}

std::int64_t whole(std::optional<double> value, std::int64_t least, std::int64_t most,
                   std::string_view examples) {
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least)) {
    fail("expected a whole number{}, at least {}", examples, least);
  }
  if (*value > static_cast<double>(most)) fail("the limit is {}", most);
  return static_cast<std::int64_t>(*value);
}

}  // namespace

double parse_number(std::string_view text) {
  const auto typed = split_number(text);
  if (!typed || !typed->suffix.empty()) fail("expected a plain number, such as 0.45 or 1e-3");
  return static_cast<double>(typed->number);
}

double parse_hertz(std::string_view text) {
  const auto hertz = scaled(text, kPrefixes, {"", "hz"});
  if (!hertz) fail("expected a frequency, such as 500, 5k or 433.92 MHz (mega is a capital M)");
  return *hertz;
}

double parse_rate(std::string_view text) {
  const auto rate = scaled(text, kPrefixes, {"", "hz", "sps", "s/s", "sa/s", "samples/s"});
  if (!rate || !std::isnormal(*rate) || *rate < 0) {
    fail("expected a sample rate above 0, such as 2.4M, 2.4e6 or 2400 kS/s (mega is a capital M)");
  }
  return *rate;
}

double parse_baud(std::string_view text) {
  const auto baud = scaled(text, kPrefixes, {"", "hz", "bd", "baud", "bps", "b/s", "bit/s", "cps", "chip/s"});
  if (!baud) fail("expected bits or chips per second, such as 9600 or 38.4k (mega is a capital M)");
  return *baud;
}

double parse_seconds(std::string_view text) {
  const auto seconds = scaled(text, kTimes, {""});
  if (!seconds) fail("expected a time with its unit, such as 50us, 1ms or 2s");
  return *seconds;
}

double parse_drift(std::string_view text) {
  const auto drift = scaled(text, kPrefixes, {"", "hz/s", "hz/sec"});
  if (!drift) fail("expected a drift in Hz/s, such as 200 or 2 kHz/s");
  return *drift;
}

double parse_metres(std::string_view text) {
  const auto metres = scaled(text, kDistances, {""});
  if (!metres) fail("expected metres, such as 0.13, 13cm or 130mm");
  return *metres;
}

double parse_degrees(std::string_view text) {
  const auto degrees = scaled(text, kUnscaled, {"", "deg", "\u00b0"});
  if (!degrees) fail("expected degrees, such as -60 or 22.5");
  return *degrees;
}

double parse_decibels(std::string_view text) {
  const auto decibels = scaled(text, kUnscaled, {"", "db"});
  if (!decibels) fail("expected decibels, such as -1.5");
  return *decibels;
}

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most) {
  return whole(samples_in(text), least, most, "");
}

std::int64_t parse_bytes(std::string_view text, std::int64_t least) {
  return whole(scaled(text, kPrefixes, {"", "b", "bytes"}), least, kLargestCount,
               " of bytes, such as 44, 500MB or 1GiB");
}

Duration parse_duration(std::string_view text) {
  const auto samples = samples_in(text);
  const auto value = samples ? samples : scaled(text, kTimes, {""});
  if (!value || *value < 0) {
    fail("expected samples, such as 4000 or 1M, or a time, such as 1ms, 2s or 5min; not negative");
  }
  return {*value, !samples};
}

Duration parse_whole_duration(std::string_view text) {
  const Duration duration = parse_duration(text);
  if (!duration.in_seconds) whole(duration.value, 0, kLargestCount, " of samples, or a time such as 1.5s");
  return duration;
}

Incidence parse_incidence(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() == 2 && !parts[1].empty()) {
    const Incidence incidence{
        parse_number(parts[0]),
        parse_duration(fmt::format("{}{}", split_number(parts[1]) ? "" : "1 ", parts[1]))};
    if (incidence.count > 0 && incidence.per.value > 0) return incidence;
  }
  fail("expected a number above 0 and then /s, /min, /h, /day or /sample, such as 1/h");
}

bool parse_switch(std::string_view text) {
  return parse_choice(text, {"true", "false", "yes", "no", "on", "off"}) % 2 == 0;
}

}  // namespace iqgrep
