#pragma once

#include <array>

#include "dsp/carriers/snippet.hpp"

namespace iqgrep {

/// What lies around a snippet's track in some of its blocks: a background too narrow or too brief to show in
/// the wide level.
class Background {
 public:
  Background(const Snippet& snippet, Range blocks);

  struct Level {
    double power = 0;
    int bins = 0;  ///< Those that it rests on; 0 for the wide level.
  };

  /// The mean of the bins on one side or on both, if that is surely higher than `wide`; otherwise `wide`.
  [[nodiscard]] Level level(double wide) const;
  /// For one block: the level of a modulated signal that the track lies in, too narrow to fill a side.
  /// Otherwise `level`.
  [[nodiscard]] double body(double level) const;
  /// Whether the track is a narrow line on top of the bins next to it.
  [[nodiscard]] bool is_narrow_line(double level, double threshold) const;
  [[nodiscard]] double loudest() const { return std::ranges::max(powers_); }

 private:
  [[nodiscard]] double at(int bin) const { return powers_[bin + Snippet::kReach]; }
  [[nodiscard]] double own() const { return std::max({at(-1), at(0), at(1)}); }
  /// The mean of one side, without the track's own skirt and without other carriers.
  [[nodiscard]] Level side(int direction) const;

  int blocks_;
  std::array<double, kSnippetBins> powers_{};
};

}  // namespace iqgrep
