#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/portable.hpp"
#include "kernels/stopwatch.hpp"

namespace iqgrep {

/// Clears a terminal's line from the cursor on.
constexpr const char* kEraseLine = "\x1b[K";

/// Whether standard error is a terminal that can redraw a line.
bool can_show_progress();

/// How far a recording has been searched, on standard error, once the run has taken a while. The cursor stays
/// at the line's start, so that a message which begins with kEraseLine takes its place.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() { hide(); }

  /// `samples` are those to be searched, if their end is known.
  void begin(std::string label, std::optional<Stretch> samples);
  void advance(Stretch fresh);
  /// Until it next advances.
  void hide();

 private:
  bool enabled_ = can_show_progress();
  bool shown_ = false;
  Stopwatch run_;
  double next_seconds_ = 0.5;
  std::string label_;
  std::optional<Stretch> samples_;
  Stopwatch recording_;
  std::int64_t read_ = 0;
};

}  // namespace iqgrep
