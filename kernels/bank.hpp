#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <vector>

#include "kernels/cells.hpp"
#include "kernels/dwells.hpp"
#include "kernels/engine.hpp"

namespace iqgrep {

/// One template at one frequency offset, in cycles per sample.
struct Row {
  int waveform = 0;  ///< Within its bank.
  double offset = 0;
};

/// How a back end computes a bank. It never depends on the block size.
struct Layout {
  Method method = Method::kAuto;
  int points = 0;  ///< The samples that one segment spans, and the size of its FFT.
  int hop = 0;     ///< The lags that one segment scores: a whole number of tiles.
};

/// The rows of a search whose templates have one length, and so share their windows' energies and spectra.
struct Bank {
  int length = 0;
  int tile = 0;
  std::vector<Complex> taps;  ///< [waveform][length], each of unit energy.
  std::vector<Row> rows;
  std::vector<LevelRule> levels;  ///< One per row.
  int dwell_lags = 0;             ///< With integration, the lags of a dwell; otherwise 0.
  Layout layout;
  Dwells most;  ///< The most dwells, repeats and lags that one block can ask for.

  [[nodiscard]] int row_count() const { return static_cast<int>(rows.size()); }

  [[nodiscard]] Layout layout_for(Method method, int points) const {
    return {method, points, round_down(points - length + 1, tile)};
  }

  /// Overlap-save costs least near four times the template, unless a dwell is shorter or memory is at stake.
  [[nodiscard]] Layout fft_layout(int least_points) const {
    int points = std::max(least_points, length * (length > (1 << 16) ? 2 : 4));
    if (dwell_lags > 0) points = std::min(points, length - 1 + round_up(dwell_lags, tile));
    return layout_for(Method::kFft, static_cast<int>(std::bit_ceil(static_cast<unsigned>(points))));
  }
};

/// Tap k of a row's replica: h[k] exp(2 pi j f k).
IQGREP_SHARED Complex replica_tap(const Complex* taps, int length, Row row, int k) {
  const double turns = row.offset * k;
  const auto angle = static_cast<float>(6.283185307179586 * (turns - rint(turns)));
  return taps[static_cast<std::size_t>(row.waveform) * length + k] * Complex{cosf(angle), sinf(angle)};
}

/// How many of a bank's rows fit in `room`: at least one.
inline int rows_within(const Bank& bank, std::size_t room, std::size_t per_row) {
  return static_cast<int>(std::clamp<std::size_t>(room / per_row, 1, bank.rows.size()));
}

}  // namespace iqgrep
