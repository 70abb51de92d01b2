#pragma once

#include <span>
#include <vector>

#include "dsp/candidate.hpp"
#include "dsp/plan.hpp"

namespace iqgrep {

/// How far, each way, other hits can decide whether the guard hides a hit. Dwells are guarded alone, so 0 for
/// them.
std::int64_t guard_reach(const SearchPlan& plan);

/// The hits that no stronger hit of their template hides: strongest-first picking, in a bounded number of
/// rounds.
std::vector<Measurement> apply_guard(std::span<const Measurement> hits, const SearchPlan& plan);

/// Applies the guard to a stream's hits as they come, holding each back until its fate is certain.
class StreamingGuard {
 public:
  explicit StreamingGuard(const SearchPlan& plan) : plan_(&plan) {}

  /// Takes further hits; no later one starts before `complete_to`. Appends those that are now certain.
  void push(std::span<const Measurement> hits, std::int64_t complete_to, std::vector<Detection>& detections);
  /// No later detection starts before this sample.
  [[nodiscard]] std::int64_t settled_to() const { return settled_to_; }

 private:
  const SearchPlan* plan_;
  std::vector<Measurement> recent_;
  std::int64_t settled_to_ = 0;
};

}  // namespace iqgrep
