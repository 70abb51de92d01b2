#include "app/input/interleaver.hpp"

#include <algorithm>
#include <cstring>

#include "app/input/sources.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

/// Copies `count` values to places `stride` bytes apart. With the size fixed, each copy is one move.
template <std::size_t kValueBytes>
void scatter(const std::byte* values, std::int64_t count, std::byte* places, std::int64_t stride) {
  for (std::int64_t i = 0; i < count; ++i)
    std::memcpy(places + i * stride, values + i * kValueBytes, kValueBytes);
}

auto scatter_for(SampleFormat format) {
  return with_component_type(format.component, [&](auto component) {
    return format.is_complex ? &scatter<2 * sizeof component> : &scatter<sizeof component>;
  });
}

/// Reads a batch of every channel, a thread to a channel, and then weaves them, a thread to a piece.
class Interleaver : public Source {
 public:
  Interleaver(std::vector<std::unique_ptr<Source>> channels, SampleFormat format, int threads)
      : channels_(std::move(channels)),
        frame_{format, static_cast<int>(channels_.size())},
        threads_(std::min(threads, kMostReadingThreads)),
        batch_(kBatchBytes / frame_.bytes()),
        planes_(kBatchBytes) {}

  [[nodiscard]] std::optional<std::int64_t> length() const override { return channels_.front()->length(); }

  Read read(std::int64_t first, std::int64_t count, std::byte* stored) override {
    const std::int64_t left = length().value() - first;
    count = std::clamp<std::int64_t>(left, 0, count);
    for (std::int64_t done = 0; done < count; done += batch_) {
      const std::int64_t samples = std::min(batch_, count - done);
      parallel_for(channels_.size(), threads_, [&](std::size_t channel, int) {
        channels_[channel]->read(first + done, samples, plane(channel));
      });
      weave(samples, stored + done * frame_.bytes());
    }
    return {count, count >= left};
  }

 private:
  static constexpr std::int64_t kBatchBytes = 2 << 20;   // Still in the cache when it is woven.
  static constexpr std::int64_t kPieceBytes = 16 << 10;  // Stays in the first level for every channel's pass.

  void weave(std::int64_t samples, std::byte* stored) {
    const std::int64_t piece = kPieceBytes / frame_.bytes();
    const std::size_t value_bytes = frame_.format.bytes();
    const auto copy = scatter_for(frame_.format);
    parallel_for(divide_up(samples, piece), threads_, [&](std::size_t index, int) {
      const std::int64_t at = static_cast<std::int64_t>(index) * piece;
      for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
        copy(plane(channel) + at * value_bytes, std::min(piece, samples - at),
             stored + at * frame_.bytes() + channel * value_bytes, frame_.bytes());
      }
    });
  }

  std::byte* plane(std::size_t channel) { return &planes_[channel * batch_ * frame_.format.bytes()]; }

  std::vector<std::unique_ptr<Source>> channels_;
  Frame frame_;
  int threads_;
  std::int64_t batch_;             ///< In samples.
  std::vector<std::byte> planes_;  ///< [channel][sample of the batch]
};

}  // namespace

std::unique_ptr<Source> interleaved(std::vector<std::unique_ptr<Source>> channels, SampleFormat format,
                                    int threads) {
  return std::make_unique<Interleaver>(std::move(channels), format, threads);
}

}  // namespace iqgrep
