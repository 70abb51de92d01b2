#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/portable.hpp"

namespace iqgrep {

enum class Component : std::uint8_t { kI8, kU8, kI16, kU16, kI32, kU32, kF32, kF64 };

/// Calls `visit` with a value of the type that stores `component`.
template <class Visitor>
constexpr auto with_component_type(Component component, Visitor visit) {
  switch (component) {
    case Component::kI8:
      return visit(std::int8_t{});
    case Component::kU8:
      return visit(std::uint8_t{});
    case Component::kI16:
      return visit(std::int16_t{});
    case Component::kU16:
      return visit(std::uint16_t{});
    case Component::kI32:
      return visit(std::int32_t{});
    case Component::kU32:
      return visit(std::uint32_t{});
    case Component::kF32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

/// How samples are stored: one of SigMF's 28 datatypes. The default is cf32_le.
struct SampleFormat {
  Component component = Component::kF32;
  bool is_complex = true;
  bool big_endian = false;

  /// The size of one sample.
  [[nodiscard]] constexpr std::size_t bytes() const {
    return with_component_type(component, [](auto value) { return sizeof value; }) * (is_complex ? 2 : 1);
  }
  bool operator==(const SampleFormat&) const = default;
  /// Whether stored samples are already an array of Complex.
  [[nodiscard]] constexpr bool is_native() const { return *this == SampleFormat{}; }
};

/// One stored value, with an integer's full scale mapped to +-1. An unsigned zero is the range's midpoint.
template <class Stored>
IQGREP_SHARED float decode_component(Stored value, bool big_endian) {
  if (big_endian) {
    unsigned char stored[sizeof value];
    unsigned char swapped[sizeof value];
    memcpy(stored, &value, sizeof value);
    for (std::size_t i = 0; i < sizeof value; ++i) swapped[i] = stored[sizeof value - 1 - i];
    memcpy(&value, swapped, sizeof value);
  }
  if constexpr (std::is_floating_point_v<Stored>) {
    return static_cast<float>(value);
  } else {
    constexpr std::uint32_t kHalf = 1U << (8 * sizeof value - 1);
    constexpr float kUnit = 1.0F / kHalf;
    if constexpr (std::is_signed_v<Stored>) return static_cast<float>(value) * kUnit;
    return (static_cast<float>(static_cast<std::int32_t>(value - kHalf)) + 0.5F) * kUnit;
  }
}

/// Sample `index` of an array of `Stored` components.
template <class Stored>
IQGREP_SHARED Complex decode_sample(const Stored* values, std::size_t index, SampleFormat format) {
  if (!format.is_complex) return {decode_component(values[index], format.big_endian), 0};
  return {decode_component(values[2 * index], format.big_endian),
          decode_component(values[2 * index + 1], format.big_endian)};
}

IQGREP_SHARED bool is_finite(Complex sample) {
  constexpr float kLargest = 3.402823466e38F;
  return static_cast<int>(fabsf(sample.re) <= kLargest) + static_cast<int>(fabsf(sample.im) <= kLargest) == 2;
}

/// A NaN or an infinity would void its whole FFT segment, so it counts as 0.
IQGREP_SHARED Complex finite_or_zero(Complex sample) {
  const bool finite = is_finite(sample);
  return {finite ? sample.re : 0, finite ? sample.im : 0};
}

/// Decodes `count` samples on the host, NaN and infinity as they are. `stored` is aligned for its components.
void decode_samples(const std::byte* stored, SampleFormat format, std::size_t count, Complex* samples);

}  // namespace iqgrep
