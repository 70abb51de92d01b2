#pragma once

#include <string>

namespace iqgrep {

/// `iqgrep waveforms`: the built-in waveforms and their parameters.
std::string describe_waveforms();

}  // namespace iqgrep
