#pragma once

#include <memory>

#include "app/input/container.hpp"
#include "dsp/source.hpp"

namespace iqgrep {

/// The same complex samples in the same datatype, with each Q negated.
std::unique_ptr<Source> conjugated(std::unique_ptr<Source> source, Frame frame);

}  // namespace iqgrep
