#pragma once

#include <vector>

#include "app/input/recording.hpp"
#include "config/settings.hpp"

namespace iqgrep {

/// For a search with beams: whether there are several recordings, and none has channels of its own to
/// combine.
bool implies_channel_files(const InputSettings& input);

/// Opens files of one channel each as one recording, with the first one's name and times.
Recording open_channel_files(const std::vector<Path>& paths, ReadSettings settings, int threads = 1);

}  // namespace iqgrep
