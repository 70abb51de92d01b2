#pragma once

#include <functional>
#include <memory>
#include <span>

#include "app/file.hpp"
#include "app/input/container.hpp"

namespace iqgrep {

/// One thread copies from the page cache far more slowly than a GPU searches.
constexpr int kMostReadingThreads = 8;

/// Bytes that can be read from any position, by one caller at a time.
struct Bytes {
  std::int64_t size = 0;
  /// Fills the whole span, which lies within `size`.
  std::function<void(std::int64_t position, std::span<std::byte>)> read;
};

/// A whole file, which is not a pipe. Large reads are shared among up to `threads`.
Bytes bytes_of(std::shared_ptr<const File> file, int threads);

/// The payload within `whole`.
Bytes selected(Bytes whole, Payload payload);

/// Little-endian values of 24 bits, as the top of 32.
Bytes widened_to_32_bits(Bytes packed);

/// Channels that lie one after another, as samples that hold a value of each.
Bytes transposed(Bytes planes, Frame frame);

}  // namespace iqgrep
