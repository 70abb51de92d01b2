#include "app/output/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/output/json_text.hpp"

namespace iqgrep {

std::string printable(std::string_view name) {
  std::string text;
  for (const char letter : valid_utf8(name)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_high_control = text.ends_with('\xC2') && byte < 0xA0;
    if (is_high_control) text.pop_back();
    text += byte < 0x20 || byte == 0x7F || is_high_control ? '?' : letter;
  }
  return text;
}

Table::Table(const std::vector<SearchSettings>& searches)
    : has_searches_(searches.front().name != searches.back().name),
      search_width_(std::string_view("search").size()),
      template_width_(std::string_view("template").size()) {
  for (const SearchSettings& search : searches) {
    has_drifts_ = has_drifts_ || search.carrier.has_value();
    search_width_ = std::max(search_width_, search.name.size());
    for (int waveform = 0; waveform < search.waveforms(); ++waveform)
      template_width_ = std::max(template_width_, search.waveform_name(waveform).size());
  }
}

std::string_view Table::format(std::span<const Hit> hits) {
  text_.clear();
  for (const Hit& hit : hits) {
    if (recording_ != hit.recording) {
      text_ += fmt::format("{}{}\n", recording_ ? "\n" : "",
                           hit.recording == kStandardInput ? "standard input" : printable(hit.recording));
      recording_ = hit.recording;
      first_ = hit;
      add_line(nullptr);
    }
    add_line(&hit);
  }
  return text_;
}

void Table::add_line(const Hit* row) {
  const Hit& hit = row != nullptr ? *row : first_;
  const auto out = std::back_inserter(text_);
  const auto name = [&](std::string_view heading, std::size_t width, std::string_view given) {
    fmt::format_to(out, "{:<{}} ", row != nullptr ? std::string_view(names_.of(given)) : heading, width);
  };
  const auto number = [&](std::string_view heading, int width, std::string_view format, auto given) {
    const std::string cell = given ? fmt::format(fmt::runtime(format), *given) : "";
    fmt::format_to(out, " {:>{}}", row != nullptr ? cell : heading, width);
  };
  if (has_searches_) name("search", search_width_, hit.search);
  name("template", template_width_, hit.waveform);
  number("sample", 11, "{}", &hit.sample);
  if (first_.time_s) number("time_s", 12, "{:.6f}", hit.time_s);
  if (first_.frequency_hz) number("frequency_hz", 13, "{:.1f}", hit.frequency_hz);
  if (first_.time_s) number("offset_hz", 11, "{:.1f}", &hit.offset_hz);
  if (has_drifts_) number("drift_hz_per_s", 15, "{:.5g}", hit.drift_hz_per_s);
  if (first_.aim.channel) number("channel", 8, "{}", hit.aim.channel);
  if (first_.aim.beam) number("beam", 5, "{}", hit.aim.beam);
  if (first_.aim.azimuth_deg) number("azimuth_deg", 12, "{:.1f}", hit.aim.azimuth_deg);
  number("snr_db", 7, "{:.1f}", &hit.snr_db);
  number("score", 9, "{:.4g}", &hit.score);
  number("threshold", 10, "{:.4g}", &hit.threshold);
  text_ += '\n';
}

}  // namespace iqgrep
