#pragma once

#include <span>
#include <vector>

#include "dsp/candidate.hpp"
#include "dsp/footprints.hpp"

namespace iqgrep {

/// One burst lights many cells. Of one dwell's lit cells, in any beams, returns those that no stronger cell
/// explains. Reorders `cells`.
std::vector<Candidate> drop_side_peaks(std::span<Candidate> cells, const SearchPlan& plan,
                                       Footprints& footprints);

}  // namespace iqgrep
