#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace iqgrep {

/// A stream of stored samples. The scanner calls it from one thread at a time, which may not be the caller's.
class Source {
 public:
  struct Read {
    std::int64_t samples = 0;
    bool ended = false;  ///< Nothing follows these samples.
  };

  virtual ~Source() = default;

  /// The number of samples, or nothing for a live stream.
  [[nodiscard]] virtual std::optional<std::int64_t> length() const = 0;

  /// Copies up to `count` whole samples, from sample `first` on. Calls only move forwards, and skip samples
  /// only in a stream of known length. A live stream returns what it has, perhaps nothing, within about 50
  /// ms.
  virtual Read read(std::int64_t first, std::int64_t count, std::byte* stored) = 0;
};

/// A whole stream that already lies where the back end computes: GPU memory for CUDA, host memory for the
/// CPU.
struct ResidentSamples {
  const std::byte* stored = nullptr;
  std::int64_t length = 0;
};

}  // namespace iqgrep
