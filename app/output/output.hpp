#pragma once

#include <span>

#include "app/output/hit.hpp"
#include "app/output/sample_history.hpp"

namespace iqgrep {

/// One place that results go. Its errors are OutputErrors. Samples are counted as a hit's `sample` is.
class Output {
 public:
  virtual ~Output() = default;

  /// Throws if it would replace this input.
  virtual void protect(const Path& input) const = 0;
  [[nodiscard]] virtual bool wants_samples() const { return false; }

  /// The recording lasts until end_recording(). It may be searched in several runs, with retunes or gaps
  /// between.
  virtual void begin_recording(const Recording& /*recording*/) {}
  /// If it wants them: the next samples read, before the hits that they decide. A run or a shard may skip
  /// some.
  virtual void add_samples(const SampleHistory& /*history*/, Stretch /*fresh*/) {}
  /// The next hits, in `sample` order. Their names last as long as the recording.
  virtual void write(std::span<const Hit> hits) = 0;
  /// One of the higher scores that did not pass, in no order. Its strengths are not measured.
  virtual void add_near_miss(const Hit& /*miss*/) {}
  /// A recording that is not `whole` failed part way, and is left out.
  virtual void end_recording(bool whole) = 0;

  /// Gives its files their names. Without this call it leaves nothing behind.
  virtual void commit() = 0;
};

/// Throws an OutputError if the two are one file.
void refuse_replacing(const Path& output, const Path& input);

}  // namespace iqgrep
