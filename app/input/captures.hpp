#pragma once

#include "app/input/container.hpp"

namespace iqgrep {

/// The time this many samples into a capture. Nothing where its own time or the rate is unknown.
std::optional<Utc> time_within(const Capture& capture, long double samples, std::optional<double> rate_hz);

/// Whether the later of two captures has a time that the samples between them do not explain. The times are
/// written to `step_s`. False where a time or the rate is unknown.
bool time_jumps(const Capture& earlier, const Capture& later, std::optional<double> rate_hz, double step_s);

/// The receiver's samples before a capture that the recording lacks. Nothing unless the capture says.
std::optional<std::int64_t> samples_lost_before(const Capture& capture);

/// Sets each capture's `begins_run`. With `center_given`, a capture that names no centre is no retune.
void mark_runs(Facts& facts, bool center_given);

/// Moves the recording's times so that it begins at `start`, and counts on through captures that have none.
void set_start_time(Facts& facts, Utc start);

}  // namespace iqgrep
