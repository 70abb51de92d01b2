#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "app/output/sample_history.hpp"
#include "app/report/shortlist.hpp"

namespace iqgrep {

/// Pictures of the samples around a bounded number of hits: each template's best, the strongest of all, and
/// an even spread, which is every hit while they are few.
class CloseViews {
 public:
  /// Making views may take a small share of the time that these samples take.
  void earn(std::int64_t samples);
  void consider(const Listed& hit, const SampleHistory& history);

  /// A JSON object of the views, by their hits' serials.
  [[nodiscard]] std::string json() const;
  /// A JSON object that gives the serial of each of `rows` that has a view.
  [[nodiscard]] std::string index_json(std::span<const Listed> rows) const;

 private:
  struct View {
    std::int64_t serial;
    double margin;
    std::string json;
  };
  using Shared = std::shared_ptr<const View>;

  [[nodiscard]] std::map<std::int64_t, const View*> by_serial() const;

  std::map<int, Shared> best_of_waveform_;
  std::multimap<double, Shared> strongest_;  ///< By margin.
  std::map<std::int64_t, Shared> spread_;    ///< By the count of hits before it.
  std::int64_t considered_ = 0;
  std::int64_t stride_ = 1;
  std::int64_t allowance_ = 1 << 26;  ///< In points of FFT.
};

}  // namespace iqgrep
