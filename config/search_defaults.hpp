#pragma once

#include <vector>

#include "config/settings.hpp"

namespace iqgrep {

/// Fills what a search for templates leaves open with the defaults of its built-ins. Templates that then need
/// different settings go to different searches, which share its name and its false alarms.
std::vector<SearchSettings> with_waveform_defaults(SearchSettings search);

}  // namespace iqgrep
