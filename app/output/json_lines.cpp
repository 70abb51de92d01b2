#include "app/output/json_lines.hpp"

#include <fmt/format.h>

#include "app/output/json_text.hpp"

namespace iqgrep {

void append_json(std::string& text, const Aim& aim) {
  const auto out = std::back_inserter(text);
  if (aim.channel) fmt::format_to(out, R"(,"channel":{})", *aim.channel);
  if (aim.beam) fmt::format_to(out, R"(,"beam":{})", *aim.beam);
  if (aim.azimuth_deg) fmt::format_to(out, R"(,"azimuth_deg":{})", *aim.azimuth_deg);
}

std::string_view JsonLines::format(std::span<const Hit> hits) {
  text_.clear();
  const auto out = std::back_inserter(text_);
  // A bare {} prints the fewest digits that give the same double back.
  for (const Hit& hit : hits) {
    fmt::format_to(out, R"({{"recording":{},"search":{},"template":{},"sample":{},"length":{})",
                   quoted(hit.recording), quoted(hit.search), quoted(hit.waveform), hit.sample, hit.length);
    if (hit.time_s) fmt::format_to(out, R"(,"time_s":{})", *hit.time_s);
    if (hit.utc) fmt::format_to(out, R"(,"utc":"{}")", format_utc(*hit.utc));
    fmt::format_to(out, R"(,"offset_hz":{})", hit.offset_hz);
    if (hit.frequency_hz) fmt::format_to(out, R"(,"frequency_hz":{})", *hit.frequency_hz);
    fmt::format_to(out, R"(,"score":{},"threshold":{},"snr_db":{:.2f})", hit.score, hit.threshold,
                   hit.snr_db);
    if (hit.cn0_dbhz) fmt::format_to(out, R"(,"cn0_dbhz":{:.2f})", *hit.cn0_dbhz);
    fmt::format_to(out, R"(,"power_dbfs":{:.2f},"phase_rad":{:.4f})", hit.power_dbfs, hit.phase_rad);
    if (hit.drift_hz_per_s) fmt::format_to(out, R"(,"drift_hz_per_s":{})", *hit.drift_hz_per_s);
    append_json(text_, hit.aim);
    text_ += "}\n";
  }
  return text_;
}

const std::string& JsonLines::quoted(std::string_view name) {
  const auto found = quoted_.find(name);
  return (found != quoted_.end() ? found : quoted_.emplace(name, json_string(name)).first)->second;
}

}  // namespace iqgrep
