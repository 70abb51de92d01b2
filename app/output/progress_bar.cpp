#include "app/output/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace iqgrep {

bool can_show_progress() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

void ProgressBar::begin(std::string label, std::optional<Stretch> samples) {
  label_ = std::move(label);
  samples_ = samples;
  recording_.lap();
  read_ = 0;
}

void ProgressBar::advance(Stretch fresh) {
  constexpr int kWidth = 20;
  constexpr double kRedrawSeconds = 0.1;
  read_ += fresh.size();
  if (!enabled_ || read_ == 0 || (run_.seconds() < next_seconds_)) return;
  next_seconds_ = run_.seconds() + kRedrawSeconds;
  const double rate = static_cast<double>(read_) / recording_.seconds();
  std::string line = fmt::format("{:.1f} M samples", static_cast<double>(read_) / 1e6);
  if (samples_ && !samples_->empty()) {
    const auto left =
        static_cast<double>(std::clamp<std::int64_t>(samples_->end - fresh.end, 0, samples_->size()));
    const double done = 1 - left / static_cast<double>(samples_->size());
    line = fmt::format("[{:<{}}] {:3.0f}%  {:.0f} s left", std::string(static_cast<int>(done * kWidth), '#'),
                       kWidth, 100 * done, left / rate);
  }
  // With wrapping off, a long name cannot leave lines behind.
  std::fputs(
      fmt::format("{}\x1b[?7l{}  {:.1f} MS/s  {}\x1b[?7h\r", kEraseLine, line, rate / 1e6, label_).c_str(),
      stderr);
  shown_ = true;
}

void ProgressBar::hide() {
  if (std::exchange(shown_, false)) std::fputs(kEraseLine, stderr);
}

}  // namespace iqgrep
