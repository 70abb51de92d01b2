#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "dsp/schedule.hpp"
#include "dsp/source.hpp"

namespace iqgrep {

/// Hands out a stream's steps in order, each in the next slot of the ring.
class Feed {
 public:
  virtual ~Feed() = default;

  /// The next step, or null: at the stream's end, or if none is ready and `wait` is false. Waiting needs a
  /// free slot.
  virtual Step* next(bool wait) = 0;
  /// Frees the oldest step's slot.
  virtual void release() = 0;
};

/// Blocks that point into samples which are already in place.
class ResidentFeed : public Feed {
 public:
  ResidentFeed(Schedule& schedule, const Workload& workload, const std::byte* stored);

  Step* next(bool wait) override;
  void release() override { ++released_; }

 private:
  Schedule& schedule_;
  std::size_t sample_bytes_;
  const std::byte* stored_;
  std::vector<Step> steps_;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
};

/// Reads a source into the back end's slots on a thread of its own, which has the schedule to itself. It
/// touches a slot only between that slot's release and its next step, as managed memory on a Jetson demands.
class ReadingFeed : public Feed {
 public:
  ReadingFeed(Schedule& schedule, const Workload& workload, Source& source, Backend& backend);
  ~ReadingFeed() override;

  /// Rethrows what the source threw, once the steps before it are done.
  Step* next(bool wait) override;
  void release() override;

 private:
  void read_all();
  /// Returns false if the feed is being destroyed.
  bool read_block(Step& step, std::byte* stored);

  Schedule& schedule_;
  std::size_t sample_bytes_;
  Source& source_;
  Backend& backend_;
  std::vector<Step> steps_;
  std::vector<std::byte> overlap_;  ///< The samples already read with which the next block begins.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  bool ended_ = false;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::thread reader_;
};

}  // namespace iqgrep
