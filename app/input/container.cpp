#include "app/input/container.hpp"

#include <algorithm>

namespace iqgrep {

Payload payload_of(const std::vector<Stretch>& pieces) {
  std::vector<std::int64_t> ends;  // Of each piece, within the payload.
  ends.reserve(pieces.size());
  std::int64_t total = 0;
  for (const Stretch& piece : pieces) ends.push_back(total += piece.empty() ? 0 : piece.size());
  return {total, [pieces, ends](std::int64_t byte) {
            const auto index = std::ranges::upper_bound(ends, byte) - ends.begin();
            return Stretch{pieces[index].end - (ends[index] - byte), pieces[index].end};
          }};
}

void Facts::credit(std::string_view origin) {
  const auto note = [&](std::string_view& noted, bool known) {
    if (known && noted.empty()) noted = origin;
  };
  note(origins.format, format.has_value());
  note(origins.channels, stated_channels.has_value());
  note(origins.rate, rate_hz.has_value());
  for (const Capture& capture : captures) {
    note(origins.center, capture.center_hz.has_value());
    note(origins.time, capture.time.has_value());
  }
}

void Facts::fill_in(const Facts& weaker, std::string_view origin) {
  if (!format) format = weaker.format;
  if (!rate_hz) rate_hz = weaker.rate_hz;
  if (!clock_time) clock_time = weaker.clock_time;
  if (origins.center.empty()) {
    for (Capture& capture : captures) capture.center_hz = weaker.captures.front().center_hz;
  }
  if (origins.time.empty()) captures.front().time = weaker.captures.front().time;
  credit(origin);
}

Signature signature_of(std::string_view head) {
  if (head.starts_with("\x93NUMPY")) return Signature::kNumpy;
  const bool riff = head.starts_with("RIFF") || head.starts_with("RF64") || head.starts_with("BW64");
  return riff && head.size() >= kSignatureBytes && head.substr(8, 4) == "WAVE" ? Signature::kWav
                                                                               : Signature::kNone;
}

std::int64_t read_little_endian(std::string_view bytes, std::size_t at, std::size_t width) {
  std::uint64_t value = 0;
  for (std::size_t i = width; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
  return static_cast<std::int64_t>(value);
}

}  // namespace iqgrep
