#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace iqgrep {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// Reads the time and starts again.
  double lap() {
    const double elapsed = seconds();
    start_ = Clock::now();
    return elapsed;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

struct StageTime {
  std::string stage;
  double seconds = 0;
};

/// In the order in which the stages first ran.
using StageTimes = std::vector<StageTime>;

inline void add_time(StageTimes& times, std::string_view stage, double seconds) {
  const auto found =
      std::find_if(times.begin(), times.end(), [&](const StageTime& time) { return time.stage == stage; });
  (found != times.end() ? *found : times.emplace_back(StageTime{std::string(stage)})).seconds += seconds;
}

}  // namespace iqgrep
