#pragma once

#include <memory>

#include "app/file.hpp"
#include "app/input/bytes.hpp"
#include "app/input/container.hpp"
#include "dsp/source.hpp"

// Both sources present only the samples in `wanted`, counted from its beginning. Both throw if there are
// none, and warn of a last sample that is cut short.

namespace iqgrep {

/// Reads samples in any order. `name` is for messages.
std::unique_ptr<Source> stored_source(const std::string& name, Bytes samples, Frame frame, Stretch wanted);

/// Reads a pipe as its bytes arrive. Unless `header_bytes` is given, a known header is an error.
std::unique_ptr<Source> pipe_source(std::shared_ptr<const File> pipe,
                                    std::optional<std::int64_t> header_bytes, Frame frame, Stretch wanted);

}  // namespace iqgrep
