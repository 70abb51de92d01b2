#pragma once

#include <memory>
#include <vector>

#include "dsp/search.hpp"
#include "dsp/source.hpp"

// What a CUDA programmer would write by hand for the same job. The peers do less than iqgrep: a fixed
// threshold, no DC removal, no guard against loud neighbours, and crossings in place of measured detections.

namespace iqgrep::peers {

class Peer {
 public:
  virtual ~Peer() = default;
  /// Takes cf32 samples on the card, and returns each score over the threshold, on the host and in `sample`
  /// order.
  virtual std::vector<Detection> scan(ResidentSamples samples) = 0;
};

/// Overlap-save with 4096 points, on `batch` segments at a time, for templates of 1024 samples. It reads up
/// to one batch past the samples' end, and reports nothing there.
std::unique_ptr<Peer> make_cufft_peer(const std::vector<Template>& templates, float threshold, int batch);
constexpr int kCufftHop = 3072;

/// One thread per output, straight from global memory.
std::unique_ptr<Peer> make_naive_peer(const std::vector<Template>& templates, float threshold);

}  // namespace iqgrep::peers
