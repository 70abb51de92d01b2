#pragma once

#include <fmt/format.h>

#include <string>

#include "app/output/hit.hpp"

namespace iqgrep {

/// Calls `visit.name(field, text)` or `visit.value(field, optional value, format)` for each field, in order.
template <class Visitor>
void for_each_field(const Aim& aim, Visitor& visit) {
  visit.value("channel", aim.channel, "{}");
  visit.value("beam", aim.beam, "{}");
  visit.value("azimuth_deg", aim.azimuth_deg, "{}");
}

template <class Visitor>
void for_each_field(const Hit& hit, Visitor& visit) {
  // A bare {} prints the fewest digits that give the same double back.
  visit.name("recording", hit.recording);
  visit.name("search", hit.search);
  visit.name("template", hit.waveform);
  visit.value("sample", std::optional(hit.sample), "{}");
  visit.value("length", std::optional(hit.length), "{}");
  visit.value("time_s", hit.time_s, "{}");
  visit.value("utc", hit.utc ? std::optional(format_utc(*hit.utc)) : std::nullopt, R"("{}")");
  visit.value("offset_hz", std::optional(hit.offset_hz), "{}");
  visit.value("frequency_hz", hit.frequency_hz, "{}");
  visit.value("score", std::optional(hit.score), "{}");
  visit.value("threshold", std::optional(hit.threshold), "{}");
  visit.value("snr_db", std::optional(hit.snr_db), "{:.2f}");
  visit.value("cn0_dbhz", hit.cn0_dbhz, "{:.2f}");
  visit.value("power_dbfs", std::optional(hit.power_dbfs), "{:.2f}");
  visit.value("phase_rad", std::optional(hit.phase_rad), "{:.4f}");
  visit.value("drift_hz_per_s", hit.drift_hz_per_s, "{}");
  for_each_field(hit.aim, visit);
}

}  // namespace iqgrep
