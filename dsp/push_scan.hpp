#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "dsp/scanner.hpp"

namespace iqgrep {

/// One stream that the caller pushes through a scanner, in pieces of any size. The search runs on threads of
/// its own, so detections come some time after their samples. One caller at a time.
class PushScan {
 public:
  /// The scanner must outlast this, have been made for streams of any length, and do nothing else meanwhile.
  explicit PushScan(Scanner& scanner);
  /// Without finish(), the detections still to come are dropped.
  ~PushScan();

  /// Copies the next samples, in the receiver's format, and waits only while the search is behind. Returns
  /// the detections since the last call, in `sample` order. Throws what the search threw.
  std::vector<Detection> push(std::span<const std::byte> stored);
  /// The same for a receiver of cf32 samples.
  std::vector<Detection> push(std::span<const std::complex<float>> samples);
  /// Ends the stream, and returns the remaining detections.
  std::vector<Detection> finish();
  /// After finish().
  [[nodiscard]] const Report& report() const;

 private:
  class Relay;
  std::unique_ptr<Relay> relay_;
};

}  // namespace iqgrep
