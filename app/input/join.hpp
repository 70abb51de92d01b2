#pragma once

#include <functional>
#include <vector>

#include "app/input/contents.hpp"

namespace iqgrep {

using OpenPart = std::function<Contents(const Path&)>;

/// Opens the parts of a recording, in name order, as one stream with the first one's name. Each is opened
/// again when it is read, so few are open at a time.
Recording open_joined(const std::vector<Path>& paths, const ReadSettings& settings, const OpenPart& open);

}  // namespace iqgrep
