#pragma once

#include <map>
#include <string>

#include "app/input/recording.hpp"
#include "app/report/haul.hpp"
#include "app/report/overview.hpp"

namespace iqgrep {

/// What the page shows of each recording. Their spectrograms share one budget, and past a limit the
/// recordings with the least to show are dropped.
class Sheets {
 public:
  /// At least `expected` recordings will come.
  explicit Sheets(std::size_t expected) : expected_(expected) {}

  /// How many have been added, which is also the next one's number.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool has(int recording) const { return sheets_.contains(recording); }
  /// What the next one's spectrogram may take.
  [[nodiscard]] std::int64_t pixels() const;

  /// Returns whether any was dropped.
  bool add(const Recording& recording, const Overview& overview, const HitTally& tally);
  [[nodiscard]] std::string json() const;

 private:
  struct Sheet {
    std::string facts;  ///< Members of a JSON object.
    std::pair<bool, double> rank;
    Picture picture;
  };

  void drop_dullest();

  std::size_t expected_;
  int count_ = 0;
  std::int64_t shrunk_to_ = 0;
  std::map<int, Sheet> sheets_;
};

}  // namespace iqgrep
