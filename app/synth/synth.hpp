#pragma once

#include "config/options.hpp"

namespace iqgrep {

struct SynthSettings {};

Options<SynthSettings> synth_options();

/// `iqgrep synth`: writes a recording with planted signals, and returns the exit status.
int run_synth(const SynthSettings& settings);

}  // namespace iqgrep
