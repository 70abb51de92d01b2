#include "app/input/captures.hpp"

#include <cmath>

namespace iqgrep {
namespace {

using Seconds = std::chrono::duration<double>;

/// Times centuries apart would overflow as nanoseconds.
double seconds_between(Utc earlier, Utc later) {
  return Seconds(later.time_since_epoch()).count() - Seconds(earlier.time_since_epoch()).count();
}

/// Nothing past the clock's range.
std::optional<Utc> after(Utc time, long double nanoseconds) {
  const long double count = static_cast<long double>(time.time_since_epoch().count()) + nanoseconds;
  if (std::abs(count) > 8e18L) return {};
  return Utc(std::chrono::nanoseconds(std::llround(count)));
}

}  // namespace

std::optional<Utc> time_within(const Capture& capture, long double samples, std::optional<double> rate_hz) {
  if (samples == 0) return capture.time;
  if (!capture.time || !rate_hz) return {};
  // A double would lose nanoseconds after some weeks of recording.
  return after(*capture.time, samples / *rate_hz * 1e9L);
}

bool time_jumps(const Capture& earlier, const Capture& later, std::optional<double> rate_hz, double step_s) {
  constexpr double kJitterSeconds = 0.005;  // A host stamps samples when it gets them.
  constexpr double kClockError = 100e-6;    // A cheap receiver's crystal against the host's clock.
  if (!earlier.time || !later.time || !rate_hz) return false;
  const double counted_s = static_cast<double>(later.first_sample - earlier.first_sample) / *rate_hz;
  return std::abs(seconds_between(*earlier.time, *later.time) - counted_s) >
         step_s + kJitterSeconds + kClockError * counted_s;
}

std::optional<std::int64_t> samples_lost_before(const Capture& capture) {
  if (!capture.global_index) return {};
  return *capture.global_index - capture.first_sample;
}

void mark_runs(Facts& facts, bool center_given) {
  Capture known = facts.captures.front();  // The run's last capture that has a time, if any does.
  std::optional<double> center_hz = known.center_hz;
  std::int64_t lost = samples_lost_before(known).value_or(0);
  for (Capture& capture : facts.captures) {
    const bool excused = center_given && (!center_hz || !capture.center_hz);
    const std::int64_t now_lost = samples_lost_before(capture).value_or(lost);
    capture.begins_run = (capture.center_hz != center_hz && !excused) || now_lost != lost ||
                         time_jumps(known, capture, facts.rate_hz, facts.time_step_s);
    if (capture.time || capture.begins_run) known = capture;
    if (capture.center_hz || !center_given) center_hz = capture.center_hz;
    lost = now_lost;
  }
}

void set_start_time(Facts& facts, Utc start) {
  std::vector<Capture>& captures = facts.captures;
  const auto count_of = [](Utc time) { return static_cast<long double>(time.time_since_epoch().count()); };
  const long double shift = count_of(start) - count_of(captures.front().time.value_or(start));
  captures.front().time = start;
  std::int64_t lost = samples_lost_before(captures.front()).value_or(0);
  for (std::size_t i = 1; i < captures.size(); ++i) {
    Capture& capture = captures[i];
    const Capture& before = captures[i - 1];
    const std::int64_t now_lost = samples_lost_before(capture).value_or(lost);
    if (capture.time) {
      capture.time = after(*capture.time, shift);
    } else {
      const long double samples =
          static_cast<long double>(capture.first_sample - before.first_sample) + now_lost - lost;
      capture.time = time_within(before, samples, facts.rate_hz);
    }
    lost = now_lost;
  }
}

}  // namespace iqgrep
