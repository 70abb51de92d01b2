#include "dsp/push_scan.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "kernels/error.hpp"

namespace iqgrep {

/// A live source that a ring of the caller's bytes feeds, and the thread that scans it.
class PushScan::Relay : public Source {
 public:
  explicit Relay(Scanner& scanner)
      : format_(scanner.receiver().format),
        sample_bytes_(format_.bytes() * scanner.receiver().channels),
        ring_(round_up(kRingBytes, sample_bytes_)),
        thread_([this, &scanner] { scan(scanner); }) {}

  ~Relay() override {
    change([this] { abandoned_ = true; });
    thread_.join();
  }

  [[nodiscard]] SampleFormat format() const { return format_; }
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] std::optional<std::int64_t> length() const override { return {}; }

  Read read(std::int64_t /*first*/, std::int64_t count, std::byte* stored) override {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(50),
                      [this] { return written_ - read_ >= sample_bytes_ || ended_ || abandoned_; });
    if (abandoned_) throw Error("the stream was abandoned");
    const std::size_t place = read_ % ring_.size();
    const std::size_t bytes = std::min({round_down(written_ - read_, sample_bytes_), ring_.size() - place,
                                        static_cast<std::size_t>(count) * sample_bytes_});
    const bool ended = ended_ && bytes == 0;
    lock.unlock();
    std::copy_n(&ring_[place], bytes, stored);
    change([&] { read_ += bytes; });
    return {static_cast<std::int64_t>(bytes / sample_bytes_), ended};
  }

  std::vector<Detection> push(std::span<const std::byte> stored) {
    std::unique_lock lock(mutex_);
    if (ended_) throw Error("this stream is finished; push further samples into a new PushScan");
    while (!stored.empty() && !stopped_) {
      changed_.wait(lock, [this] { return written_ - read_ < ring_.size() || stopped_; });
      const std::size_t place = written_ % ring_.size();
      const std::size_t bytes =
          std::min({stored.size(), ring_.size() - (written_ - read_), ring_.size() - place, kRingBytes / 4});
      lock.unlock();
      std::copy_n(stored.data(), bytes, &ring_[place]);
      stored = stored.subspan(bytes);
      lock.lock();
      written_ += bytes;
      changed_.notify_all();
    }
    return take_detections();
  }

  std::vector<Detection> finish() {
    change([this] { ended_ = true; });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_; });
    return take_detections();
  }

 private:
  static constexpr std::size_t kRingBytes = 4 << 20;

  template <class Change>
  void change(Change apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  void scan(Scanner& scanner) {
    const Sink sink{[this](std::span<const Detection> more) {
      change([&] { detections_.insert(detections_.end(), more.begin(), more.end()); });
    }};
    std::exception_ptr failure;
    try {
      report_ = scanner.scan(*this, sink);
    } catch (...) {
      failure = std::current_exception();
    }
    change([&] {
      failure_ = failure;
      stopped_ = true;
    });
  }

  /// With the lock held.
  std::vector<Detection> take_detections() {
    if (failure_) std::rethrow_exception(failure_);
    return std::exchange(detections_, {});
  }

  SampleFormat format_;
  std::size_t sample_bytes_;
  std::vector<std::byte> ring_;  ///< Whole samples, so that none is split by its end.
  Report report_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t written_ = 0;
  std::size_t read_ = 0;
  bool ended_ = false;
  bool abandoned_ = false;
  bool stopped_ = false;
  std::vector<Detection> detections_;
  std::exception_ptr failure_;
  std::thread thread_;
};

PushScan::PushScan(Scanner& scanner) : relay_(std::make_unique<Relay>(scanner)) {}
PushScan::~PushScan() = default;

std::vector<Detection> PushScan::push(std::span<const std::byte> stored) { return relay_->push(stored); }

std::vector<Detection> PushScan::push(std::span<const std::complex<float>> samples) {
  if (!relay_->format().is_native())
    throw Error("this scanner's receiver is not cf32; push its samples as bytes");
  return push(std::as_bytes(samples));
}

std::vector<Detection> PushScan::finish() { return relay_->finish(); }
const Report& PushScan::report() const { return relay_->report(); }

}  // namespace iqgrep
