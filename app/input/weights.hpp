#pragma once

#include <complex>
#include <vector>

#include "config/settings.hpp"

namespace iqgrep {

/// [beam][channel], from a NumPy file or a raw one whose extension gives its type.
std::vector<std::vector<std::complex<double>>> read_weights(const Path& path, int channels);

}  // namespace iqgrep
