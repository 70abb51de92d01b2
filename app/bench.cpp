#include "app/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "app/output/json_text.hpp"
#include "app/summary.hpp"
#include "dsp/planted.hpp"

namespace iqgrep {

int run_bench(const BenchSettings& settings) {
  constexpr int kWarmUps = 2;
  const PlantedRecording recording(settings.samples, settings.rows, settings.length);
  Scanner scanner({recording.search}, Receiver{}, settings.engine, settings.samples);
  ColdCopies copies(recording.samples, scanner.processor());

  std::vector<Detection> detections;
  const Sink sink{[&](std::span<const Detection> more) {
    detections.insert(detections.end(), more.begin(), more.end());
  }};
  std::vector<double> times_us;
  Report report;
  for (int run = -kWarmUps; run < settings.runs; ++run) {
    detections.clear();
    const Stopwatch stopwatch;
    report = scanner.scan(copies.next(), sink);
    if (run >= 0) times_us.push_back(stopwatch.seconds() * 1e6);
  }
  std::ranges::sort(times_us);
  log_stages(report.stages);

  const double median_us = (times_us[(times_us.size() - 1) / 2] + times_us[times_us.size() / 2]) / 2;
  const int found = recording.found_in(detections);
  fmt::print(
      fmt::runtime(
          settings.json
              ? R"({{"samples":{},"rows":{},"length":{},"hardware":{},"method":"{}","runs":{},)"
                R"("median_us":{:.1f},"min_us":{:.1f},"max_us":{:.1f},"planted":{},"found":{},"extra":{}}})"
                "\n"
              : "{} samples x {} rows of length {} on {} by {}, {} runs\n"
                "median_us {:.1f}  min_us {:.1f}  max_us {:.1f}  planted {}  found {}  extra {}\n"),
      settings.samples, settings.rows, settings.length,
      settings.json ? json_string(scanner.hardware()) : scanner.hardware(),
      name_of(scanner.summary(0, 0).method), settings.runs, median_us, times_us.front(), times_us.back(),
      recording.truth.size(), found, std::ssize(detections) - found);
  return 0;
}

}  // namespace iqgrep
