#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace iqgrep {

using Utc = std::chrono::sys_time<std::chrono::nanoseconds>;

/// `2025-11-15T17:34:32.232Z`, with any number of decimals, or with a zone such as `+01:00`.
/// Nothing for other text, or outside 1700 to 2200.
std::optional<Utc> parse_utc(const std::string& text);

/// The reading of a calendar and a clock, taken as UTC. Nothing if there is no such time from 1700 to 2200.
std::optional<Utc> utc_of(int year, unsigned month, unsigned day, unsigned hour, unsigned minute,
                          unsigned second);

/// The form that parse_utc() reads, with nine decimals.
std::string format_utc(Utc time);

}  // namespace iqgrep
