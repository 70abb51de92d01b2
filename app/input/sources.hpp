#pragma once

#include <memory>

#include "app/file.hpp"
#include "app/input/container.hpp"
#include "dsp/source.hpp"

// Both sources present only the samples in `wanted`, counted from its beginning. Both throw if there are
// none, and warn of a last sample that is cut short.

namespace iqgrep {

/// One thread copies from the page cache far more slowly than a GPU searches.
constexpr int kMostReadingThreads = 8;

/// Reads a file in any order. Large reads are shared among up to `threads`.
std::unique_ptr<Source> file_source(std::shared_ptr<const File> file, Payload payload, Frame frame,
                                    Stretch wanted, int threads);

/// Reads a pipe as its bytes arrive. Unless `header_bytes` is given, a known header is an error.
std::unique_ptr<Source> pipe_source(std::shared_ptr<const File> pipe,
                                    std::optional<std::int64_t> header_bytes, Frame frame, Stretch wanted);

}  // namespace iqgrep
