#include "dsp/carriers/snippet.hpp"

#include <Eigen/Cholesky>
#include <array>

namespace iqgrep {
namespace {

constexpr int kModelSamples = 256;  // Per block: enough for a tone up to kFarthest away.
constexpr double kFarthest = 96;
constexpr double kWander = 0.005;  // How much of a tone's power may lie in its change over one block.

using Shapes = Eigen::Matrix<std::complex<double>, kSnippetBins, Eigen::Dynamic>;

/// Appends a tone's bins in one block, and those of its change: a fade, or a slightly different frequency.
/// Each is scaled to the amplitude that it is expected to have.
void add_shapes(const Tone& tone, double start_time, bool may_change, Shapes& shapes) {
  static const auto kTaper = [] {
    std::array<double, kModelSamples> taper{};
    for (int n = 0; n < kModelSamples; ++n)
      taper[n] = taper_at(1.0 * n / kModelSamples) / (kTaperMean * kModelSamples);
    return taper;
  }();
  Signal samples = chirp(tone.track.at(start_time), tone.track.sweep, kModelSamples);
  for (int n = 0; n < kModelSamples; ++n) samples[n] *= std::sqrt(tone.power) * kTaper[n];

  const auto append = [&] {
    const Signal spectrum = spectrum_of(samples, kModelSamples);
    shapes.conservativeResize(Eigen::NoChange, shapes.cols() + 1);
    for (int i = 0; i < kSnippetBins; ++i)
      shapes(i, shapes.cols() - 1) = spectrum[(i - Snippet::kReach + kModelSamples) % kModelSamples];
  };
  append();
  if (!may_change) return;
  for (int n = 0; n < kModelSamples; ++n)
    samples[n] *= std::sqrt(12 * kWander) * (1.0 * n / kModelSamples - 0.5);
  append();
}

}  // namespace

Snippet::Snippet(std::span<const Complex> values) : bins_(values.size()) {
  std::ranges::transform(values, bins_.begin(), [](Complex value) {
    value = finite_or_zero(value);
    return std::complex<double>(value.re, value.im);
  });
}

Snippet::Snippet(std::span<const Snippet> channels, std::span<const std::complex<double>> weights)
    : bins_(channels[0].bins_.size()) {
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    for (std::size_t i = 0; i < bins_.size(); ++i) bins_[i] += weights[channel] * channels[channel].bins_[i];
  }
}

void Snippet::subtract(std::span<const Tone> tones, std::optional<Tone> kept, double level,
                       std::span<Snippet> snippets) {
  const int blocks = snippets[0].blocks();
  for (int block = 0; block < blocks; ++block) {
    const Interval<double> times = times_of({block, block + 1}, blocks);
    Shapes shapes;
    for (const Tone& tone : tones) {
      if (std::max(std::abs(tone.track.at(times.begin)), std::abs(tone.track.at(times.end))) < kFarthest)
        add_shapes(tone, times.begin, true, shapes);
    }
    const Eigen::Index taken = shapes.cols();
    if (taken == 0) continue;
    if (kept) add_shapes(*kept, times.begin, false, shapes);
    Eigen::MatrixXcd overlaps = shapes.adjoint().lazyProduct(shapes);
    overlaps.diagonal().array() += level;
    const Eigen::LLT<Eigen::MatrixXcd> solver(overlaps);
    for (Snippet& snippet : snippets) {
      Eigen::Map<Eigen::Matrix<std::complex<double>, kSnippetBins, 1>> bins(
          &snippet.bins_[block * kSnippetBins]);
      const Eigen::VectorXcd amounts = solver.solve(shapes.adjoint().lazyProduct(bins).eval());
      bins -= shapes.leftCols(taken).lazyProduct(amounts.head(taken));
    }
  }
}

}  // namespace iqgrep
