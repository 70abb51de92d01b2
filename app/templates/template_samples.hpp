#pragma once

#include "app/input/recording.hpp"
#include "config/settings.hpp"
#include "dsp/fourier.hpp"

namespace iqgrep {

/// Reads one channel of a template's file: all of it, or its cut less the recording's DC.
Signal template_samples(const Recording& file, const TemplateSettings& settings);

}  // namespace iqgrep
