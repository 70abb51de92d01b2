#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/output/hit.hpp"
#include "app/output/pending_file.hpp"
#include "kernels/portable.hpp"

namespace iqgrep {

/// What one row of the scores holds.
struct ScoreRow {
  std::string_view search;
  std::string_view waveform;
  double value = 0;  ///< The offset in Hz, or for carriers the drift in Hz/s.
  Stretch columns;   ///< As the scanner counts them. The first lies in the file's column 0.
  bool of_carriers = false;
  Aim aim;
};

/// Every score of one recording as a NumPy array, and beside it the JSON that names its rows.
class ScoresFile {
 public:
  static Path rows_path(Path scores) { return scores.replace_extension(".rows.json"); }

  explicit ScoresFile(const Path& path) : path_(path), array_(path), rows_file_(rows_path(path)) {}

  /// Fixes the shape, once. `first_start` is the recording's index of the scanner's sample 0.
  void lay_out(std::span<const ScoreRow> rows, std::int64_t first_start);

  /// Takes scores in any order. Before the shape is known, as from a pipe, they wait on disk.
  void write(std::int64_t row, std::int64_t first_column, std::span<const float> scores);

  void commit();

 private:
  void write_waiting_scores(const PendingFile& waiting);

  Path path_;
  PendingFile array_;
  PendingFile rows_file_;
  std::optional<PendingFile> waiting_;
  std::vector<Stretch> columns_;  ///< Of each row.
  std::int64_t width_ = 0;
};

}  // namespace iqgrep
