#pragma once

#include "app/input/container.hpp"
#include "config/settings.hpp"

namespace iqgrep {

/// What recorders put in a file's name, apart from its extension. It warns only of a centre in doubt.
Facts facts_in_name(const Path& path);

/// What the .TXT file beside a PortaPack's recording says; nothing for other files.
Facts facts_in_sidecar(const Path& path);

/// SDR# and HDSDR save what they demodulate beside the IQ.
bool is_named_as_audio(const Path& path);

}  // namespace iqgrep
