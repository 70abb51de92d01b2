#pragma once

#include <span>
#include <vector>

#include "app/input/container.hpp"

namespace iqgrep {

/// The latest samples of one run of a recording, as they were searched. When a hit is written, it holds all
/// of that hit and the kMargin samples before it, as far as the run has those.
class SampleHistory {
 public:
  static constexpr std::int64_t kMargin = 1 << 16;

  explicit SampleHistory(Frame frame = {}) : frame_(frame) {}

  /// Adds the samples from `first` on, and forgets those that no hit from `settled_to` on needs.
  void add(std::int64_t first, std::span<const std::byte> stored, std::int64_t settled_to);
  /// The next samples begin a new run.
  void restart() { held_ = {}; }

  [[nodiscard]] Frame frame() const { return frame_; }
  [[nodiscard]] Stretch held() const { return held_; }
  /// `samples` must lie within those held.
  [[nodiscard]] std::span<const std::byte> stored(Stretch samples) const;
  /// The same of one channel, decoded, with anything that is not finite as 0.
  [[nodiscard]] std::vector<Complex> decoded(Stretch samples, int channel = 0) const;

 private:
  Frame frame_;
  Stretch held_;
  std::vector<std::byte> bytes_;
};

}  // namespace iqgrep
