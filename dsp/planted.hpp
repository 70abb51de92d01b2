#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dsp/scanner.hpp"

namespace iqgrep {

/// White noise with random-phase templates planted in it: one per million samples, 6 dB under the noise.
/// The same sizes always give the same samples.
struct PlantedRecording {
  struct Occurrence {
    std::int64_t sample = 0;
    int waveform = 0;
  };

  /// Throws Error for sizes that cannot be searched.
  PlantedRecording(std::int64_t count, int templates, int length);

  /// How many of the occurrences are among the detections.
  [[nodiscard]] int found_in(std::span<const Detection> detections) const;

  Search search;
  std::vector<std::complex<float>> samples;
  std::vector<Occurrence> truth;
};

/// Copies of some samples where a processor computes: enough that each has left the cache before its next
/// turn.
class ColdCopies {
 public:
  ColdCopies(std::span<const std::complex<float>> samples, Processor processor);

  ResidentSamples next() { return {copies_[turn_++ % copies_.size()].get(), length_}; }

 private:
  std::vector<std::shared_ptr<const std::byte>> copies_;
  std::int64_t length_;
  std::size_t turn_ = 0;
};

}  // namespace iqgrep
