#pragma once

#include <vector>

#include "dsp/fourier.hpp"
#include "dsp/search.hpp"

namespace iqgrep {

/// The step between a template's rows: the user's, or half a turn per template. A template with gaps matches
/// at wrong offsets almost as well as at the right one; its step is halved, up to 3 times, until a match
/// midway between rows still beats those.
double row_step(const Signal& taps, const Span& offsets);

/// It may be far too many to list.
double row_count(const Span& offsets, double step);

/// A given step counts from the low end. Default rows are centred on the range.
std::vector<double> row_offsets(const Span& offsets, double step);

}  // namespace iqgrep
