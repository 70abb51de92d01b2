#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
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
  std::optional<Utc> time;                   ///< Of the first sample.
  std::optional<std::int64_t> global_index;  ///< Of the first sample, in the receiver's own stream.
  bool begins_run = false;                   ///< A retune or a gap comes before it.
};

/// Where each fact was found, such as "the file name". Empty for one that is unknown or assumed.
struct Origins {
  std::string_view format;
  std::string_view channels;
  std::string_view rate;
  std::string_view center;
  std::string_view time;
};

/// What a recording says of itself.
struct Facts {
  std::optional<SampleFormat> format;
  int channels = 1;
  std::optional<double> rate_hz;
  std::vector<Capture> captures{Capture{}};  ///< Rising, and the first is at sample 0.
  std::optional<double> stated_channels;     ///< What a header says, whatever overrides it.
  double time_step_s = 1;                    ///< The last place that its times are written to.
  std::optional<Utc> clock_time;             ///< The start, by a clock whose zone is unknown.
  bool packed_24_bits = false;  ///< Each value is stored as the top three bytes of `format`'s four.
  Origins origins;
  std::vector<std::string> warnings;  ///< Not yet given, as a file may be opened more than once.

  /// Names `origin` for each fact that is known and has none.
  void credit(std::string_view origin);
  /// Takes what is still unknown from a weaker witness, which has one capture.
  void fill_in(const Facts& weaker, std::string_view origin);
};

enum class Signature { kNone, kWav, kNumpy };
constexpr std::int64_t kSignatureBytes = 12;

/// Recognises the headers that must not be taken for samples, from a file's first kSignatureBytes.
Signature signature_of(std::string_view head);

/// A header's unsigned field of `width` bytes.
std::int64_t read_little_endian(std::string_view bytes, std::size_t at, std::size_t width);

}  // namespace iqgrep
