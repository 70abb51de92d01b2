#pragma once

#include "kernels/cells.hpp"
#include "kernels/cuda/runtime.hpp"

namespace iqgrep::cuda {

/// What kernels count for the host.
struct Tally {
  unsigned cells = 0;  ///< Those offered to the list, which may be more than it holds.
  unsigned non_finite = 0;
};

struct JudgeJob {
  CellJudge judge;
  Range judged;  ///< Tiles.
  Range owned;
  Range cells;                 ///< Counted through the slice's judged tiles, row by row.
  JudgedCell* list = nullptr;  ///< Pinned, so that the host needs no copy.
  unsigned capacity = 0;
  Tally* tally = nullptr;
  float* highest = nullptr;  ///< The highest owned peak so far in each of the sweep's kNearMissParts.
};

/// Lists the lit cells, and any that is the highest so far.
void judge_cells(const JudgeJob& job, const Stream& stream);

/// Moves the tally to pinned memory, and clears it and the highest peaks for what comes next.
void publish(Tally* tally, float* highest, int count, Tally* on_host, const Stream& stream);

}  // namespace iqgrep::cuda
