#pragma once

#include <cstdint>
#include <string_view>

// Numbers as people type them. Each parser throws an Error that says what would work; its caller adds the
// name.

namespace iqgrep {

/// A length of stream, which a sample rate turns into samples.
struct Duration {
  double value = 0;
  bool in_seconds = false;  ///< Otherwise in samples.
};

/// How often something happens: `count` times in `per`.
struct Incidence {
  double count = 0;
  Duration per;
};

/// The largest count that a double holds exactly.
constexpr std::int64_t kLargestCount = std::int64_t{1} << 53;

/// `0.45`, `1e-3`.
double parse_number(std::string_view text);
/// `-108k`, `433.92 MHz`.
double parse_hertz(std::string_view text);
/// `2.4M`, `2.4e6`, `2.4 MHz`, `2400 kS/s`, `2.4Msps`; above 0.
double parse_rate(std::string_view text);
/// `9600`, `38.4 kbaud`, `1Mbps`, `100 kchip/s`.
double parse_baud(std::string_view text);
/// `1ms`, `2 min`; never a bare number.
double parse_seconds(std::string_view text);
/// `-200`, `2 kHz/s`.
double parse_drift(std::string_view text);
/// `0.13`, `13cm`, `130 mm`.
double parse_metres(std::string_view text);
/// `-60`, `45 deg`.
double parse_degrees(std::string_view text);
/// `-1.5`, `3 dB`.
double parse_decibels(std::string_view text);
/// `48M`, `64Ki`; a whole number from `least` to `most`.
std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most = kLargestCount);
inline int parse_int(std::string_view text, int least, int most) {
  return static_cast<int>(parse_count(text, least, most));
}
/// `44`, `500MB`, `1GiB`.
std::int64_t parse_bytes(std::string_view text, std::int64_t least);
/// `4000.5`, `1M` and `16 samples` in samples; `1ms` and `2 min` in seconds. Not negative.
Duration parse_duration(std::string_view text);
/// The same, but a number of samples is whole.
Duration parse_whole_duration(std::string_view text);
/// `1/h`, `0.1/s`, `1/10min`, `1/1e9 samples`.
Incidence parse_incidence(std::string_view text);
/// `true`, `no`, `on` and the like.
bool parse_switch(std::string_view text);

}  // namespace iqgrep
