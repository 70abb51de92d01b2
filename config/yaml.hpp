#pragma once

#include "config/settings.hpp"

namespace iqgrep {

/// The settings in a YAML file, not yet completed. An error gives the file, the line and the key.
Settings load_configuration(const Path& path);

}  // namespace iqgrep
