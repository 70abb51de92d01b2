#pragma once

#include <vector>

#include "kernels/cuda/runtime.hpp"
#include "kernels/stopwatch.hpp"

namespace iqgrep::cuda {

/// Times the stages on one stream with events. Does nothing unless enabled.
class StageTimer {
 public:
  StageTimer(const Stream& stream, bool enabled) : stream_(stream), enabled_(enabled) {}

  void start() { end_stage(nullptr); }

  /// Charges what was queued since the last mark to `stage`.
  void end_stage(const char* stage) {
    if (!enabled_) return;
    if (stages_.size() == events_.size()) events_.emplace_back();
    events_[stages_.size()].record(stream_);
    stages_.push_back(stage);
  }

  /// Adds up the marks and forgets them. The stream must be idle.
  void add_to(StageTimes& times) {
    for (std::size_t i = 1; i < stages_.size(); ++i) {
      if (stages_[i] != nullptr) add_time(times, stages_[i], events_[i].seconds_since(events_[i - 1]));
    }
    stages_.clear();
  }

 private:
  const Stream& stream_;
  bool enabled_;
  std::vector<Event> events_;
  std::vector<const char*> stages_;
};

}  // namespace iqgrep::cuda
