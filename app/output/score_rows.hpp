#pragma once

#include <cstdint>
#include <vector>

#include "app/input/recording.hpp"
#include "app/output/scores_file.hpp"
#include "config/settings.hpp"
#include "dsp/scanner.hpp"

namespace iqgrep {

/// Where each search's rows begin among the rows of all.
std::vector<std::int64_t> first_score_rows(const Settings& settings, const Scanner& scanner);

/// Every search's rows, in the scanner's order, for a recording of `length` samples.
std::vector<ScoreRow> score_rows(const Settings& settings, const Scanner& scanner, const Recording& recording,
                                 std::int64_t length);

}  // namespace iqgrep
