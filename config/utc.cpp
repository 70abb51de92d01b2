#include "config/utc.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <string_view>

namespace iqgrep {
namespace {

namespace chrono = std::chrono;

/// `Z`, `+05:30` or `-0700`.
std::optional<chrono::minutes> zone_offset(std::string zone) {
  if (zone == "Z" || zone == "z") return chrono::minutes(0);
  std::erase(zone, ':');
  const bool is_signed = zone.starts_with('+') || zone.starts_with('-');
  if (!is_signed || zone.size() != 5 || zone.find_first_not_of("0123456789", 1) != std::string::npos)
    return {};
  const int hhmm = std::stoi(zone);
  return chrono::hours(hhmm / 100) + chrono::minutes(hhmm % 100);
}

}  // namespace

std::optional<Utc> utc_of(int year, unsigned month, unsigned day, unsigned hour, unsigned minute,
                          unsigned second) {
  if (year < 1700 || year > 2200 || month > 12 || day > 31 || hour > 23 || minute > 59 || second > 60)
    return {};
  const auto date = chrono::year(year) / chrono::month(month) / chrono::day(day);
  if (!date.ok()) return {};
  return chrono::sys_days(date) + chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second);
}

std::optional<Utc> parse_utc(const std::string& text) {
  int year = 0;
  unsigned month = 0, day = 0, hour = 0, minute = 0, second = 0;
  int used = 0;
  if (std::sscanf(text.c_str(), "%4d-%2u-%2u%*1[Tt ]%2u:%2u:%2u%n", &year, &month, &day, &hour, &minute,
                  &second, &used) != 6) {
    return {};
  }
  const std::optional<Utc> whole = utc_of(year, month, day, hour, minute, second);
  if (!whole) return {};
  Utc time = *whole;

  std::string_view rest = std::string_view(text).substr(used);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    chrono::nanoseconds place = chrono::seconds(1);
    for (; !rest.empty() && '0' <= rest[0] && rest[0] <= '9'; rest.remove_prefix(1)) {
      place /= 10;
      time += (rest[0] - '0') * place;
    }
  }
  const auto ahead = zone_offset(std::string(rest));
  if (!ahead) return {};
  return time - *ahead;
}

std::string format_utc(Utc time) {
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:09}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

}  // namespace iqgrep
