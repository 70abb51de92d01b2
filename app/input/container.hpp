#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "config/utc.hpp"
#include "kernels/portable.hpp"
#include "kernels/sample_format.hpp"

namespace iqgrep {

/// How one sample is stored: a value of each channel, side by side.
struct Frame {
  SampleFormat format;
  int channels = 1;

  [[nodiscard]] std::int64_t bytes() const { return static_cast<std::int64_t>(format.bytes()) * channels; }
};

/// Where a file keeps its samples. Their bytes, joined, are its payload.
struct Payload {
  std::int64_t bytes = 0;
  /// The file's bytes that hold the payload from the given byte on, as far as they are contiguous.
  std::function<Stretch(std::int64_t)> locate;
};

/// The payload is these stretches of the file, in turn.
Payload payload_of(const std::vector<Stretch>& pieces);

/// What holds from one sample on, until the next capture.
struct Capture {
  std::int64_t first_sample = 0;
  std::optional<double> center_hz;
  std::optional<Utc> time;  ///< Of the first sample.
};

/// What a recording says of itself.
struct Facts {
  std::optional<SampleFormat> format;
  int channels = 1;
  std::optional<double> rate_hz;
  std::vector<Capture> captures{Capture{}};  ///< Rising, and the first is at sample 0.
  std::optional<double> stated_channels;     ///< What a header says, whatever overrides it.
};

enum class Signature { kNone, kWav, kNumpy };
constexpr std::int64_t kSignatureBytes = 12;

/// Recognises the headers that must not be taken for samples, from a file's first kSignatureBytes.
Signature signature_of(std::string_view head);

/// A header's unsigned field of `width` bytes.
std::int64_t read_little_endian(std::string_view bytes, std::size_t at, std::size_t width);

}  // namespace iqgrep
