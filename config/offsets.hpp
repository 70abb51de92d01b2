#pragma once

#include <optional>
#include <string_view>

namespace iqgrep {

/// A frequency offset as typed: the sum of these terms, whose units a recording reconciles.
struct TypedOffset {
  double hertz = 0;
  double ppm = 0;     ///< Of the centre frequency.
  double cycles = 0;  ///< Per sample.

  bool operator==(const TypedOffset&) const = default;
  /// True only if it holds for every recording.
  bool operator<(const TypedOffset& other) const {
    return hertz <= other.hertz && ppm <= other.ppm && cycles <= other.cycles && *this != other;
  }
  TypedOffset operator+(const TypedOffset& other) const {
    return {hertz + other.hertz, ppm + other.ppm, cycles + other.cycles};
  }
  TypedOffset operator-(const TypedOffset& other) const {
    return {hertz - other.hertz, ppm - other.ppm, cycles - other.cycles};
  }
};

struct OffsetRange {
  TypedOffset low;
  TypedOffset high;
  std::optional<TypedOffset> step;
};

/// `LOW:HIGH[:STEP]`, `5k`, `20ppm`, `-108k+-2k` or `all`.
OffsetRange parse_offsets(std::string_view text);

}  // namespace iqgrep
