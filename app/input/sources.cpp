#include "app/input/sources.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// Judges a stream once its size is known, and returns its whole samples.
std::int64_t checked_length(const std::string& name, std::int64_t payload_bytes, Frame frame,
                            Stretch wanted) {
  const std::int64_t length = payload_bytes / frame.bytes();
  const std::string type =
      (frame.channels > 1 ? fmt::format("{}-channel ", frame.channels) : "") + datatype_name(frame.format);
  if (length <= 0) {
    fail("{}: empty of samples; expected at least one {} sample, of {} bytes, after any header", name, type,
         frame.bytes());
  }
  if (wanted.begin >= length) {
    fail("{}: --start is sample {}, but there are only {}; give an earlier start", name, wanted.begin,
         length);
  }
  if (const std::int64_t spare = payload_bytes % frame.bytes(); spare > 0) {
    spdlog::warn(
        "{}: truncated within a sample, so its last {} byte(s) are left out; if it is complete, then it is "
        "not {} or it has a header (see --format, --channels and --header-bytes, or a template's :format= "
        "and :header_bytes=)",
        name, spare, type);
  }
  return length;
}

class StoredSource : public Source {
 public:
  StoredSource(const std::string& name, Bytes samples, Frame frame, Stretch wanted)
      : samples_(std::move(samples)),
        sample_bytes_(frame.bytes()),
        wanted_{wanted.begin, std::min(wanted.end, checked_length(name, samples_.size, frame, wanted))} {}

  [[nodiscard]] std::optional<std::int64_t> length() const override { return wanted_.size(); }

  Read read(std::int64_t first, std::int64_t count, std::byte* stored) override {
    count = std::clamp<std::int64_t>(wanted_.size() - first, 0, count);
    if (count > 0)
      samples_.read((wanted_.begin + first) * sample_bytes_, std::span(stored, count * sample_bytes_));
    return {count, first + count >= wanted_.size()};
  }

 private:
  Bytes samples_;
  std::int64_t sample_bytes_;
  Stretch wanted_;
};

class PipeSource : public Source {
 public:
  PipeSource(std::shared_ptr<const File> pipe, std::optional<std::int64_t> header_bytes, Frame frame,
             Stretch wanted)
      : pipe_(std::move(pipe)), header_bytes_(header_bytes), frame_(frame), wanted_(wanted) {
    // A roomier pipe rides out a receiver's bursts. Any size works, so a refusal does not matter.
    fcntl(pipe_->descriptor(), F_SETPIPE_SZ, 1 << 20);
  }

  [[nodiscard]] std::optional<std::int64_t> length() const override { return {}; }

  Read read(std::int64_t first, std::int64_t count, std::byte* stored) override {
    const std::int64_t sample_bytes = frame_.bytes();
    const std::int64_t room = std::min(count, wanted_.size() - first) * sample_bytes;
    if (room == 0) return {0, first == wanted_.size()};

    const std::int64_t skipped = header_bytes_.value_or(0) + wanted_.begin * sample_bytes;
    if (received_ < skipped) {
      receive(std::span(stored, std::min(count * sample_bytes, skipped - received_)));
      return {0, ended_};
    }
    auto filled = static_cast<std::int64_t>(partial_sample_.size());
    std::ranges::copy(partial_sample_, stored);
    filled += receive(std::span(stored + filled, room - filled));
    const std::int64_t samples = filled / sample_bytes;
    partial_sample_.assign(stored + samples * sample_bytes, stored + filled);
    return {samples, ended_ || first + samples == wanted_.size()};
  }

 private:
  static constexpr int kPatienceMs = 50;

  /// Waits a little for the first bytes, and then takes only those that are ready.
  std::int64_t receive(std::span<std::byte> bytes) {
    std::size_t filled = 0;
    while (!ended_ && filled < bytes.size() && ready_within(filled == 0 ? kPatienceMs : 0)) {
      const ssize_t got = ::read(pipe_->descriptor(), &bytes[filled], bytes.size() - filled);
      if (got < 0 && (errno == EINTR || errno == EAGAIN)) break;
      if (got < 0) fail("{}: cannot read: {}", pipe_->name(), system_error_text());
      refuse_header(bytes.subspan(filled, got));
      filled += got;
      received_ += got;
      ended_ = got == 0;
      if (ended_) checked_length(pipe_->name(), received_ - header_bytes_.value_or(0), frame_, wanted_);
    }
    return static_cast<std::int64_t>(filled);
  }

  [[nodiscard]] bool ready_within(int milliseconds) const {
    pollfd request{pipe_->descriptor(), POLLIN};
    return poll(&request, 1, milliseconds) > 0;
  }

  void refuse_header(std::span<const std::byte> arrived) {
    if (header_bytes_ || received_ >= kSignatureBytes) return;
    head_.append(reinterpret_cast<const char*>(arrived.data()),
                 std::min<std::size_t>(arrived.size(), kSignatureBytes));
    if (signature_of(head_) != Signature::kNone) {
      fail(
          "{}: begins with a WAV or NumPy header, but a pipe carries bare samples; name the file itself, or "
          "skip the header with --header-bytes",
          pipe_->name());
    }
  }

  std::shared_ptr<const File> pipe_;
  std::optional<std::int64_t> header_bytes_;
  Frame frame_;
  Stretch wanted_;
  std::int64_t received_ = 0;  ///< Bytes, from the header's first.
  bool ended_ = false;
  std::string head_;
  std::vector<std::byte> partial_sample_;
};

}  // namespace

std::unique_ptr<Source> stored_source(const std::string& name, Bytes samples, Frame frame, Stretch wanted) {
  return std::make_unique<StoredSource>(name, std::move(samples), frame, wanted);
}

std::unique_ptr<Source> pipe_source(std::shared_ptr<const File> pipe,
                                    std::optional<std::int64_t> header_bytes, Frame frame, Stretch wanted) {
  return std::make_unique<PipeSource>(std::move(pipe), header_bytes, frame, wanted);
}

}  // namespace iqgrep
