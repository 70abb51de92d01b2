#include "app/summary.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace iqgrep {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void log_stages(const StageTimes& stages) {
  for (const auto& [stage, seconds] : stages) spdlog::debug("stage {:<24} {:10.3f} ms", stage, seconds * 1e3);
}

Summary::Summary(const std::vector<SearchSettings>& searches)
    : searches_(searches), outcomes_(searches.size()) {}

void Summary::add_scanner(const Scanner& scanner) {
  hardware_ = scanner.hardware();
  std::int64_t rows = 0;
  for (int search = 0; search < std::ssize(searches_); ++search) {
    for (int waveform = 0; waveform < std::ssize(searches_[search].templates); ++waveform) {
      const TemplateSummary summary = scanner.summary(search, waveform);
      rows += std::ssize(summary.rows);
      methods_.insert(name_of(summary.method));
    }
  }
  rows_ = std::max(rows_, rows);
}

void Summary::add_hit(const Detection& detection) {
  Found& found = outcomes_[detection.search].found[detection.waveform];
  ++found.hits;
  found.best_score = std::max(found.best_score, detection.score);
}

void Summary::add_near_miss(int search, const Hit& miss) {
  Outcome& outcome = outcomes_[search];
  const double closeness = miss.score / miss.threshold;
  if (closeness <= outcome.miss_closeness) return;
  outcome.miss_closeness = closeness;
  outcome.miss =
      fmt::format("{} at sample {} of {}, offset {:.1f} Hz: score {:.4g}, threshold {:.4g}", miss.waveform,
                  miss.sample, miss.recording, miss.offset_hz, miss.score, miss.threshold);
}

void Summary::add_recording(const Report& report, std::optional<double> rate_hz) {
  ++recordings_;
  samples_ += report.samples;
  if (!rate_hz) duration_s_.reset();
  if (duration_s_) *duration_s_ += static_cast<double>(report.samples) / *rate_hz;
  for (const auto& [stage, seconds] : report.stages) add_time(stages_, stage, seconds);
}

bool Summary::found_any() const {
  return std::ranges::any_of(outcomes_, [](const Outcome& outcome) { return !outcome.found.empty(); });
}

void Summary::log() const {
  log_stages(stages_);

  std::int64_t templates = 0;
  for (const SearchSettings& search : searches_) templates += std::ssize(search.templates);
  spdlog::info("searched {}{} of {} for {} in {} ({}; method {}) in {:.2f} s", counted(samples_, "sample"),
               duration_s_ ? fmt::format(" ({:.6g} s)", *duration_s_) : "", counted(recordings_, "recording"),
               counted(templates, "template"), counted(rows_, "row"), hardware_, fmt::join(methods_, " and "),
               stopwatch_.seconds());
  for (std::size_t search = 0; search < searches_.size(); ++search)
    log_outcome(searches_[search], outcomes_[search]);
}

void Summary::log_outcome(const SearchSettings& search, const Outcome& outcome) const {
  const std::string prefix = searches_.size() > 1 ? search.name + ": " : "";
  for (const auto& [waveform, found] : outcome.found) {
    spdlog::info("{}{}: {}, best score {:.4g}", prefix, search.templates[waveform].name,
                 counted(found.hits, "hit"), found.best_score);
  }
  if (outcome.found.empty()) {
    spdlog::info("{}nothing found{}{}", prefix, outcome.miss.empty() ? "" : "; the best near miss is ",
                 outcome.miss);
  }
}

}  // namespace iqgrep
