#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "app/report/picture.hpp"
#include "app/report/probed_levels.hpp"

namespace iqgrep {

/// The spectrogram and levels of a whole recording's first channel, at a cost that hardly grows with its
/// length. Each column has a few slots. Short probes find the loudest place in each, and only that is
/// transformed, so a burst shows even where most samples are never looked at.
class Overview {
 public:
  /// Where more samples come than `expected`, as from a pipe, its columns widen.
  Overview(SampleFormat format, std::optional<std::int64_t> expected, std::int64_t pixels);

  void add(const SampleHistory& history, Stretch fresh);
  /// Makes sure that a hit at this sample shows, unless its column has a few already.
  void show(const SampleHistory& history, std::int64_t sample);

  [[nodiscard]] Stretch seen() const { return seen_; }
  [[nodiscard]] const ProbedLevels& levels() const { return levels_; }
  [[nodiscard]] Picture picture() const;

 private:
  struct Column {
    std::vector<float> sums;
    std::vector<float> peaks;
    int spectra = 0;
    int hits = 0;
  };
  struct Probe {
    std::int64_t middle = 0;
    double power = -1;
  };

  Probe loudest_in(const SampleHistory& history, Stretch piece, std::int64_t stride);
  void transform(const SampleHistory& history, std::int64_t middle, Column& column) const;
  Column& column_at(std::int64_t sample);
  void widen();

  Periodogram periodogram_;
  std::int64_t most_columns_;
  std::int64_t width_;  ///< Of a column, in samples.
  Stretch seen_;
  std::vector<Column> columns_;
  double slot_power_ = -1;  ///< Of the loudest probe so far in the latest slot.
  ProbedLevels levels_;
};

}  // namespace iqgrep
