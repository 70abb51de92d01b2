#pragma once

#include <optional>

#include "app/sigmf/metadata.hpp"

namespace iqgrep {

/// Everything in a .sigmf-meta file, so that it can be written again. Nothing if the file is absent or empty.
/// Its errors are OutputErrors.
std::optional<SigmfMetadata> read_whole_metadata(const Path& path);

}  // namespace iqgrep
