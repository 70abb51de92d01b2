#pragma once

#include <string>

#include "app/input/container.hpp"

namespace iqgrep {

/// The centre and the time in the body of a WAV's `auxi` chunk, binary or XML, as far as it has them.
Facts read_auxi(const std::string& body);

}  // namespace iqgrep
