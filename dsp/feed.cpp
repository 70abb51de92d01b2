#include "dsp/feed.hpp"

#include <algorithm>

#include "kernels/stopwatch.hpp"

namespace iqgrep {

ResidentFeed::ResidentFeed(Schedule& schedule, const Workload& workload, const std::byte* stored)
    : schedule_(schedule), sample_bytes_(workload.sample_bytes()), stored_(stored), steps_(workload.slots) {}

Step* ResidentFeed::next(bool /*wait*/) {
  if (schedule_.finished() || taken_ - released_ == steps_.size()) return nullptr;
  const std::size_t slot = taken_++ % steps_.size();
  Step& step = steps_[slot];
  schedule_.advance(schedule_.next_block(), step);
  step.block.slot = static_cast<int>(slot);
  step.block.resident = stored_ + step.block.first * sample_bytes_;
  return &step;
}

ReadingFeed::ReadingFeed(Schedule& schedule, const Workload& workload, Source& source, Backend& backend)
    : schedule_(schedule),
      sample_bytes_(workload.sample_bytes()),
      source_(source),
      backend_(backend),
      steps_(workload.slots),
      reader_([this] {
        std::exception_ptr failure;
        try {
          read_all();
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        failure_ = failure;
        ended_ = true;
        changed_.notify_all();
      }) {}

ReadingFeed::~ReadingFeed() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  reader_.join();
}

Step* ReadingFeed::next(bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) changed_.wait(lock, [this] { return taken_ < filled_ || ended_; });
  if (taken_ < filled_) return &steps_[taken_++ % steps_.size()];
  if (wait && failure_) std::rethrow_exception(failure_);
  return nullptr;
}

void ReadingFeed::release() {
  const std::lock_guard lock(mutex_);
  ++released_;
  changed_.notify_all();
}

void ReadingFeed::read_all() {
  while (!schedule_.finished()) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return filled_ - released_ < steps_.size() || stopping_; });
    const auto slot = static_cast<int>(filled_ % steps_.size());
    lock.unlock();
    if (stopping_) return;
    steps_[slot].block.slot = slot;
    if (!read_block(steps_[slot], backend_.slot_memory(slot))) return;
    lock.lock();
    ++filled_;
    changed_.notify_all();
  }
}

bool ReadingFeed::read_block(Step& step, std::byte* stored) {
  constexpr double kPatienceSeconds = 0.1;  // How long a live stream's samples wait for a full block.
  const bool live = schedule_.length() == kEndless;
  const Stretch wanted = schedule_.next_block();
  const std::int64_t least_end = schedule_.least_end();
  const auto place_of = [&](std::int64_t sample) { return stored + (sample - wanted.begin) * sample_bytes_; };

  std::ranges::copy(overlap_, stored);
  std::int64_t end = wanted.begin + static_cast<std::int64_t>(overlap_.size() / sample_bytes_);
  const Stopwatch waiting;
  while (end < wanted.end) {
    if (live && end >= least_end && waiting.seconds() > kPatienceSeconds) break;
    if (stopping_) return false;
    const Source::Read read = source_.read(end, wanted.end - end, place_of(end));
    end += read.samples;
    if (read.ended) {
      schedule_.end_at(end);
      break;
    }
  }
  schedule_.advance({wanted.begin, end}, step);
  if (!schedule_.finished())
    overlap_.assign(place_of(std::min(schedule_.next_block().begin, end)), place_of(end));
  return true;
}

}  // namespace iqgrep
