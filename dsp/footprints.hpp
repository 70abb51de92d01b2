#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "dsp/plan.hpp"

namespace iqgrep {

/// What one template, alone in silence, scores in another's cells. Tables grow with the square of the templates, so
/// each row is made when first needed, and all are forgotten when they outgrow a bound.
class Footprints {
 public:
  Footprints(const SearchPlan& plan, int threads) : plan_(plan), threads_(threads) {}

  /// The most that `cause` gives a cell of `victim` that lies `lags` later and `offset` higher, with a row and a
  /// quarter of a template to spare for echoes.
  float at(int cause, int victim, std::int64_t lags, double offset);

 private:
  using Key = std::tuple<int, int, std::int64_t>;  // Cause, victim, row.
  using Peaks = std::vector<float>;                // By tile.

  /// Makes the rows around `row` that are missing.
  void tabulate(int cause, int victim, std::int64_t row);

  const SearchPlan& plan_;
  int threads_;
  std::map<Key, Peaks> rows_;
  std::size_t bytes_ = 0;
};

}  // namespace iqgrep
