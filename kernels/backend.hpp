#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/bank.hpp"
#include "kernels/dc.hpp"
#include "kernels/stopwatch.hpp"

namespace iqgrep {

/// Everything that a back end allocates for. The banks stay borrowed for its life.
struct Workload {
  struct Entry {
    int search = 0;
    const Bank* bank = nullptr;
  };

  SampleFormat format;
  std::vector<DcGrid> dc;  ///< One per search.
  std::vector<Entry> banks;
  int slots = 0;                 ///< Blocks in the ring.
  int capacity = 0;              ///< Samples in a block.
  std::int64_t spare_bytes = 0;  ///< What may be spent, beyond least_bytes(), on larger slices of rows.
};

/// One bank over one block. Levels are cut short at a dwell's ends, so the caller asks for more lags than it
/// judges.
struct Sweep {
  int bank = 0;  ///< An index into Workload::banks.
  Dwells dwells;
  ThresholdRule rule;
  Range judged;  ///< The tiles whose lit cells are wanted.
  Range owned;   ///< Those among which the highest cell is wanted, lit or not.

  /// The judge of one slice of this sweep, which is the block's `index`-th. The arrays are CellJudge's.
  [[nodiscard]] CellJudge judge(int index, const Bank& of, int first_row, const CellSummary* cells,
                                const TileEnergy* energies, const LevelRule* levels) const {
    return {cells,
            energies,
            levels,
            rule,
            index,
            first_row,
            of.tile,
            dwells.pieces_per_dwell(of.tile),
            dwells.pieces(of.tile)};
  }
};

/// A stretch of samples and the work to do on it. It needs nothing from any other block.
struct Block {
  int slot = 0;
  const std::byte* resident =
      nullptr;             ///< Its samples, where the back end computes; null if they are in the slot.
  std::int64_t first = 0;  ///< Its place in the stream: a whole number of chunks.
  int samples = 0;
  Range counted;  ///< Where to count samples that are not finite.
  std::vector<Sweep> sweeps;
  /// Optional. Called from collect() with each row's scores, as [dwell][lag].
  std::function<void(int sweep, int row, std::span<const float>)> scores;
};

struct Findings {
  std::vector<JudgedCell> cells;  ///< Every lit cell, each sweep's highest and perhaps others, in no order.
  std::vector<DcView> dc;         ///< One per search.
  std::int64_t non_finite = 0;
};

/// Turns blocks of samples into lit cells. One caller at a time, except for slot_memory().
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Processor processor() const = 0;
  [[nodiscard]] virtual std::string hardware() const = 0;
  [[nodiscard]] virtual int preferred_block_size() const = 0;
  [[nodiscard]] virtual int preferred_slots() const = 0;
  [[nodiscard]] virtual Layout choose_layout(const Bank& bank) const = 0;
  /// The memory that a workload needs when its rows run one at a time.
  [[nodiscard]] virtual std::int64_t least_bytes(const Workload& workload) const = 0;
  /// Called once, before any block.
  virtual void allocate(const Workload& workload) = 0;

  /// Where the host puts a block's samples. It must keep out from submit() until collect() returns.
  virtual std::byte* slot_memory(int slot) = 0;
  /// Queues a block, which stays borrowed until its slot is used again. It may wait for part of the work.
  virtual void submit(const Block& block) = 0;
  /// Waits for a slot's block. The findings last until the next collect() or that slot's next submit().
  virtual const Findings& collect(int slot) = 0;
  /// A collected block's stored samples on the host. Only those that are `needed` are sure to be there.
  virtual const std::byte* stored_samples(int slot, std::span<const Range> needed) = 0;
  /// Waits for all queued blocks and forgets them. The host must keep out of every slot meanwhile.
  virtual void abandon() noexcept = 0;

  /// The time that each stage took since the last call, if the engine asks for that.
  virtual StageTimes take_stage_times() = 0;
};

/// A copy of host memory where `processor` computes, for Block::resident.
std::shared_ptr<const std::byte> make_resident(Processor processor, std::span<const std::byte> bytes);

/// Throws Error if the engine names a back end that cannot run here.
std::unique_ptr<Backend> make_backend(const Engine& engine);

}  // namespace iqgrep
