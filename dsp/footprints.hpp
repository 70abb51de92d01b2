#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "dsp/plan.hpp"

namespace iqgrep {

/// What one template, alone in silence, scores in another's cells. Tables grow with the square of the
/// templates, so a page of rows is made when first needed, and all are forgotten when they outgrow a bound.
class Footprints {
 public:
  Footprints(const SearchPlan& plan, int threads);

  /// The most that `cause` gives a cell of `victim` that lies `lags` later and `offset` higher, with a row
  /// and a quarter of a template to spare for echoes.
  float at(int cause, int victim, std::int64_t lags, double offset);

 private:
  using Key = std::tuple<int, int, std::int64_t>;  // Cause, victim, first row.
  using Page = std::vector<float>;                 // [row][tile]

  const Page& page(Key key);
  [[nodiscard]] Page tabulate(Key key) const;

  const SearchPlan& plan_;
  int threads_;
  int page_rows_;  ///< A power of two: enough to keep the threads busy.
  std::map<Key, Page> pages_;
  std::size_t bytes_ = 0;
};

}  // namespace iqgrep
