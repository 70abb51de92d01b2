#pragma once

#include <memory>

#include "app/file.hpp"
#include "app/input/container.hpp"

namespace iqgrep {

struct Wav {
  Facts facts;
  Payload payload;  ///< Serves one caller at a time.
};

/// Walks the chunks of a file that has a WAV signature and `size` bytes.
Wav read_wav(const std::shared_ptr<const File>& file, std::int64_t size);

}  // namespace iqgrep
