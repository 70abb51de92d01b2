#include "app/input/wav.hpp"

#include <algorithm>
#include <cctype>

#include "app/input/auxi.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

constexpr std::int64_t kChunkHeaderBytes = 8;
constexpr std::int64_t kLongestAuxi = 1 << 16;
constexpr std::int64_t kUnknownSize = 0xFFFFFFFF;

struct Chunk {
  std::string id;
  Stretch body;
  bool size_is_wrong = false;  ///< Then `body` is the rest of the file.

  /// Chunks are padded to an even size.
  [[nodiscard]] std::int64_t next() const { return body.end + body.size() % 2; }
};

/// Visits a file's chunks in order, remembering only where it stands.
class ChunkWalker {
 public:
  ChunkWalker(std::shared_ptr<const File> file, std::int64_t size) : file_(std::move(file)), size_(size) {}

  std::optional<Chunk> next() {
    std::optional<Chunk> chunk = chunk_at(position_);
    if (!chunk) return {};
    if (chunk->id == "ds64" && chunk->body.size() >= 16 && chunk->body.end <= size_) {
      const std::int64_t bytes = read_little_endian(file_->text_at(chunk->body.begin + 8, 8), 0, 8);
      long_data_bytes_ = std::clamp<std::int64_t>(bytes, 0, size_);
    }
    if (chunk->id == "data") settle_size(*chunk);
    position_ = chunk->next();
    return chunk;
  }

  /// What lies past the last chunk visited.
  [[nodiscard]] std::int64_t bytes_left() const { return size_ - position_; }

 private:
  /// Nothing where the bytes do not look like a chunk's header, as samples seldom do.
  [[nodiscard]] std::optional<Chunk> chunk_at(std::int64_t position) const {
    constexpr std::int64_t kLargestCutMetadata = 1 << 20;
    const std::int64_t begin = position + kChunkHeaderBytes;
    if (begin > size_) return {};
    const std::string header = file_->text_at(position, kChunkHeaderBytes);
    Chunk chunk{header.substr(0, 4), {begin, begin + read_little_endian(header, 4, 4)}};
    const bool named = std::ranges::all_of(chunk.id, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == ' ' || letter == '_';
    });
    const bool sized = chunk.id == "data" || chunk.body.end <= size_ + kLargestCutMetadata;
    if (!named || !sized) return {};
    return chunk;
  }

  /// Recorders leave 0, 0xFFFFFFFF or a size that wrapped at 4 GiB. A true size leads to a chunk, or to the
  /// end.
  void settle_size(Chunk& data) const {
    if (data.body.size() == kUnknownSize && long_data_bytes_)
      data.body.end = data.body.begin + *long_data_bytes_;
    const bool is_last = data.next() + kChunkHeaderBytes > size_;
    data.size_is_wrong = data.body.end > size_ || !(is_last || chunk_at(data.next()));
    if (data.size_is_wrong) data.body.end = size_;
  }

  std::shared_ptr<const File> file_;
  std::int64_t size_;
  std::int64_t position_ = kSignatureBytes;
  std::optional<std::int64_t> long_data_bytes_;  ///< From RF64's ds64 chunk.
};

/// A Payload::locate that walks from one data chunk to the next, as there may be millions.
class DataCursor {
 public:
  DataCursor(const ChunkWalker& from_start, std::string name)
      : from_start_(from_start), walker_(from_start), name_(std::move(name)) {}

  Stretch operator()(std::int64_t byte) {
    if (byte < passed_) *this = {from_start_, name_};
    while (byte >= passed_ + data_.size()) {
      const std::optional<Chunk> chunk = walker_.next();
      if (!chunk) fail("{}: the file changed while it was read; search it again once it is complete", name_);
      if (chunk->id == "data") passed_ += std::exchange(data_, chunk->body).size();
    }
    return {data_.begin + byte - passed_, data_.end};
  }

 private:
  ChunkWalker from_start_;
  ChunkWalker walker_;
  std::string name_;
  Stretch data_;
  std::int64_t passed_ = 0;  ///< Payload bytes before `data_`.
};

std::optional<Component> component_of(std::int64_t tag, std::int64_t bits) {
  constexpr int kPcm = 1;
  constexpr int kFloat = 3;
  if (tag == kPcm && bits == 8) return Component::kU8;
  if (tag == kPcm && bits == 16) return Component::kI16;
  if (tag == kPcm && (bits == 24 || bits == 32)) return Component::kI32;
  if (tag == kFloat && bits == 32) return Component::kF32;
  if (tag == kFloat && bits == 64) return Component::kF64;
  return {};
}

Facts read_format(const File& file, Stretch body) {
  constexpr int kExtensible = 0xFFFE;
  const std::string fields = file.text_at(body.begin, std::min<std::int64_t>(body.size(), 26));
  const bool extensible = fields.size() == 26 && read_little_endian(fields, 0, 2) == kExtensible;
  const std::int64_t tag = read_little_endian(fields, extensible ? 24 : 0, 2);
  const std::int64_t channels = read_little_endian(fields, 2, 2);
  const std::int64_t rate = read_little_endian(fields, 4, 4);
  const std::int64_t bits = round_up(read_little_endian(fields, 14, 2), 8);  // 12 bits lie at the top of 16.

  if (channels != 1 && (channels == 0 || channels % 2 != 0)) {
    fail("{}: this WAV has {} channels; expected I and Q for each receiver, so an even number, or 1 (real)",
         file.name(), channels);
  }
  if (channels > 2 * kMaxChannels) {
    fail("{}: this WAV has {} channels, over the limit of {} pairs of I and Q", file.name(), channels,
         kMaxChannels);
  }
  const std::optional<Component> component = component_of(tag, bits);
  if (!component) {
    fail("{}: this WAV has {}-bit samples in encoding {}; convert it to 8 to 32-bit PCM, or to float",
         file.name(), bits, tag);
  }
  Facts facts{.format = SampleFormat{*component, channels > 1},
              .channels = static_cast<int>((channels + 1) / 2)};
  facts.stated_channels = facts.channels;
  facts.packed_24_bits = bits == 24;
  if (rate > 0) facts.rate_hz = static_cast<double>(rate);
  facts.credit("the WAV header");
  return facts;
}

}  // namespace

Wav read_wav(const std::shared_ptr<const File>& file, std::int64_t size) {
  ChunkWalker walker(file, size);
  Wav wav{.payload = {.locate = DataCursor(walker, file->name())}};
  Facts auxiliary;
  std::vector<std::string> warnings;
  while (const std::optional<Chunk> chunk = walker.next()) {
    if (chunk->id == "auxi" && chunk->body.end <= size) {
      auxiliary = read_auxi(file->text_at(chunk->body.begin, std::min(chunk->body.size(), kLongestAuxi)));
    }
    if (chunk->id == "fmt " && chunk->body.size() >= 16 && chunk->body.end <= size) {
      wav.facts = read_format(*file, chunk->body);
    }
    if (chunk->id == "data") wav.payload.bytes += chunk->body.size();
    if (chunk->size_is_wrong) {
      warnings.push_back(fmt::format(
          "{}: the size of the WAV data at byte {} does not fit the file, so it is read to the file's end",
          file->name(), chunk->body.begin));
    }
  }
  if (!wav.facts.format) {
    fail(
        "{}: this WAV's header is cut short or damaged, as it has no whole 'fmt ' chunk; to read what "
        "follows it, give --format, --rate and --header-bytes",
        file->name());
  }
  if (walker.bytes_left() >= kChunkHeaderBytes) {
    warnings.push_back(fmt::format("{}: the last {} bytes are not a WAV chunk, and are left out",
                                   file->name(), walker.bytes_left()));
  }
  wav.facts.fill_in(auxiliary, "the WAV's auxi chunk");
  wav.facts.warnings = std::move(warnings);
  return wav;
}

}  // namespace iqgrep
