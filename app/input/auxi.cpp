#include "app/input/auxi.hpp"

#include <cstdlib>

#include "app/input/encoding.hpp"

namespace iqgrep {
namespace {

/// 0 if it is absent.
double attribute(const std::string& xml, const std::string& name) {
  const std::size_t at = xml.find(name + '=');
  const std::size_t value = at + name.size() + 2;  // Past the quote.
  return at == std::string::npos || value > xml.size() ? 0 : std::strtod(&xml[value], nullptr);
}

/// SDR Console's.
Facts read_xml(const std::string& xml) {
  constexpr double kHighestHz = 1e15;
  constexpr double kLatestSecond = 7e9;
  Facts facts;
  Capture& capture = facts.captures.front();
  if (const double hertz = attribute(xml, "RadioCenterFreq"); hertz > 0 && hertz < kHighestHz)
    capture.center_hz = hertz;
  if (const double seconds = attribute(xml, "UTCSeconds"); seconds > 0 && seconds < kLatestSecond) {
    capture.time = Utc(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
  }
  return facts;
}

/// SpectraVue's, which HDSDR and SDRuno follow: a Windows SYSTEMTIME of the start, one of the end, and the
/// centre.
Facts read_binary(const std::string& body) {
  constexpr std::size_t kCenterAt = 32;
  Facts facts;
  if (body.size() < kCenterAt + 4) return facts;
  const auto field = [&](std::size_t index) {
    return static_cast<int>(read_little_endian(body, 2 * index, 2));
  };
  facts.clock_time = utc_of(field(0), field(1), field(3), field(4), field(5), field(6));
  if (facts.clock_time) *facts.clock_time += std::chrono::milliseconds(field(7));
  if (const std::int64_t hertz = read_little_endian(body, kCenterAt, 4); hertz > 0) {
    facts.captures.front().center_hz = static_cast<double>(hertz);
  }
  return facts;
}

}  // namespace

Facts read_auxi(const std::string& body) {
  const std::string text = as_utf8(body);
  return text.starts_with('<') ? read_xml(text) : read_binary(body);
}

}  // namespace iqgrep
