#pragma once

#include <optional>
#include <span>

#include "dsp/carriers/track.hpp"
#include "dsp/fourier.hpp"
#include "kernels/carrier_bank.hpp"

namespace iqgrep {

/// The bins around one track in each block of a dwell. Tracks here are as seen from that one.
class Snippet {
 public:
  static constexpr int kReach = kSnippetBins / 2;

  explicit Snippet(std::span<const Complex> values);
  /// The beam of some channels.
  Snippet(std::span<const Snippet> channels, std::span<const std::complex<double>> weights);

  [[nodiscard]] int blocks() const { return static_cast<int>(bins_.size()) / kSnippetBins; }
  /// `bin` runs from -kReach to kReach - 1.
  [[nodiscard]] std::complex<double> at(int block, int bin) const {
    return bins_[block * kSnippetBins + kReach + bin];
  }
  [[nodiscard]] double power(int block, int bin) const { return std::norm(at(block, bin)); }

  /// Takes some tones out of each snippet, block by block, with whatever amplitude and phase they have there.
  /// Where one shares bins with the `kept` tone, each gets its share by power. `level` is the noise's.
  static void subtract(std::span<const Tone> tones, std::optional<Tone> kept, double level,
                       std::span<Snippet> snippets);

 private:
  Signal bins_;
};

}  // namespace iqgrep
