#include "app/input/bytes.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

/// Bytes that `make(first, count, out)` can give only in whole units, and best a few at a time.
template <class Make>
Bytes in_units(std::int64_t units, std::int64_t unit_bytes, Make make) {
  constexpr std::int64_t kBatchBytes = 1 << 20;
  return {units * unit_bytes,
          [=, batch = std::vector<std::byte>()](std::int64_t position, std::span<std::byte> bytes) mutable {
            while (!bytes.empty()) {
              const std::int64_t skipped = position % unit_bytes;
              const std::int64_t size = std::min(std::ssize(bytes), kBatchBytes);
              batch.resize(round_up(skipped + size, unit_bytes));
              make(position / unit_bytes, std::ssize(batch) / unit_bytes, batch.data());
              std::memcpy(bytes.data(), &batch[skipped], size);
              position += size;
              bytes = bytes.subspan(size);
            }
          }};
}

}  // namespace

Bytes bytes_of(std::shared_ptr<const File> file, int threads) {
  constexpr std::size_t kSliceBytes = 1 << 20;
  const std::int64_t size = file->size().value();
  return {size, [=, file = std::move(file)](std::int64_t position, std::span<std::byte> bytes) {
            parallel_for(divide_up(bytes.size(), kSliceBytes), std::min(threads, kMostReadingThreads),
                         [&](std::size_t slice, int) {
                           const std::size_t at = slice * kSliceBytes;
                           const std::size_t left = bytes.size() - at;
                           file->read_at(position + static_cast<std::int64_t>(at),
                                         bytes.subspan(at, lesser(kSliceBytes, left)));
                         });
          }};
}

Bytes selected(Bytes whole, Payload payload) {
  return {payload.bytes, [whole = std::move(whole), locate = std::move(payload.locate)](
                             std::int64_t position, std::span<std::byte> bytes) {
            while (!bytes.empty()) {
              const Stretch piece = locate(position);
              const std::int64_t size = std::min(piece.size(), std::ssize(bytes));
              whole.read(piece.begin, bytes.first(size));
              position += size;
              bytes = bytes.subspan(size);
            }
          }};
}

Bytes widened_to_32_bits(Bytes packed) {
  const std::int64_t values = packed.size / 3;
  return in_units(values, 4,
                  [packed = std::move(packed), read = std::vector<std::byte>()](
                      std::int64_t first, std::int64_t count, std::byte* out) mutable {
                    read.resize(3 * count);
                    packed.read(3 * first, read);
                    for (std::int64_t i = 0; i < count; ++i) {
                      out[4 * i] = std::byte{0};
                      std::memcpy(out + 4 * i + 1, &read[3 * i], 3);
                    }
                  });
}

Bytes transposed(Bytes planes, Frame frame) {
  const std::int64_t length = planes.size / frame.bytes();
  const std::int64_t width = Frame{frame.format}.bytes();
  return in_units(length, frame.bytes(),
                  [=, planes = std::move(planes), read = std::vector<std::byte>()](
                      std::int64_t first, std::int64_t count, std::byte* out) mutable {
                    read.resize(count * width);
                    for (int channel = 0; channel < frame.channels; ++channel) {
                      planes.read((channel * length + first) * width, read);
                      for (std::int64_t i = 0; i < count; ++i)
                        std::memcpy(out + (i * frame.channels + channel) * width, &read[i * width], width);
                    }
                  });
}

}  // namespace iqgrep
