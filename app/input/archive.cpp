#include "app/input/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>

#include "app/input/paths.hpp"
#include "app/input/sigmf.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

constexpr std::int64_t kBlockBytes = 1 << 16;

/// libarchive gives names in the thread's locale, and in the C locale it loses those that are not ASCII.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(kUtf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  locale_t before_;
};

/// Names differ by no more than the letter case of their extensions.
Path key_of(const Path& name) { return name.lexically_normal().replace_extension(extension_of(name)); }

}  // namespace

/// One pass through the members.
class Archive::Reader {
 public:
  explicit Reader(Path path) : path_(std::move(path)) { restart(); }

  /// Null at the end.
  archive_entry* next() {
    const Utf8Names names;
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(handle_.get(), &entry);
    check(result >= ARCHIVE_WARN);
    ++index_;
    position_ = 0;
    return result == ARCHIVE_EOF ? nullptr : entry;
  }

  /// Of the entry that next() just gave.
  [[nodiscard]] Member member_of(archive_entry* entry) const {
    Member member{index_, archive_entry_size(entry)};
    const bool is_tar = (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (is_tar && archive_filter_code(handle_.get(), 0) == ARCHIVE_FILTER_NONE &&
        archive_entry_sparse_count(entry) == 0) {
      member.offset = archive_filter_bytes(handle_.get(), 0);
    }
    return member;
  }

  void read(const Member& member, std::int64_t position, std::span<std::byte> bytes) {
    if (!handle_ || std::pair(member.index, position) < std::pair(index_, position_)) restart();
    while (index_ < member.index) check(next() != nullptr);
    while (position_ < position) take(std::span(skipped_).first(std::min(position - position_, kBlockBytes)));
    take(bytes);
    // Reading past the end makes libarchive compare the checksum.
    if (position_ == member.size) check(archive_read_data(handle_.get(), skipped_.data(), 1) == 0);
  }

 private:
  void restart() {
    handle_.reset(archive_read_new());
    archive_read_support_filter_gzip(handle_.get());
    archive_read_support_filter_xz(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip_seekable(handle_.get());
    check(archive_read_open_filename(handle_.get(), path_.c_str(), kBlockBytes) == ARCHIVE_OK);
    index_ = -1;
  }

  void take(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      const la_ssize_t got = archive_read_data(handle_.get(), bytes.data(), bytes.size());
      check(got > 0);
      position_ += got;
      bytes = bytes.subspan(got);
    }
  }

  void check(bool succeeded) {
    if (succeeded) return;
    const char* text = archive_error_string(handle_.get());
    const std::string cause(text != nullptr ? trimmed(text) : "it is cut short");
    handle_.reset();
    fail("{}: cannot read this archive: {}; expected a whole tar, tar.gz, tar.xz or zip file", path_.string(),
         cause);
  }

  Path path_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{nullptr, archive_read_free};
  std::int64_t index_ = -1;    ///< Of the member being read.
  std::int64_t position_ = 0;  ///< Within it.
  std::vector<std::byte> skipped_ = std::vector<std::byte>(kBlockBytes);
};

bool is_sigmf_archive(const Path& path) {
  const std::string extension = extension_of(path);
  const bool compressed = extension == ".gz" || extension == ".xz" || extension == ".zip";
  return (compressed ? extension_of(path.stem()) : extension) == ".sigmf";
}

Archive::Archive(const Path& path) : path_(path) {
  if (is_pipe(path)) fail("{}: an archive must be a file, not a pipe; save it first", path.string());
  file_ = std::make_shared<const File>(File::open(path));
  reader_ = std::make_shared<Reader>(path);
  const Utf8Names names;
  std::int64_t metadata_bytes = 0;
  while (archive_entry* entry = reader_->next()) {
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_pathname(entry) == nullptr) continue;
    const Path name = path / Path(archive_entry_pathname(entry)).relative_path().lexically_normal();
    Member member = reader_->member_of(entry);
    if (extension_of(name) == ".sigmf-meta" &&
        !name.filename().native().starts_with("._")) {  // Those are macOS's.
      if (member.size > kMaxMetadataBytes - metadata_bytes) {
        fail("{}: its SigMF metadata passes the limit of 256 MiB; unpack it", path.string());
      }
      metadata_bytes += member.size;
      member.text.resize(member.size);
      reader_->read(member, 0, std::as_writable_bytes(std::span(member.text)));
      if (!members_.contains(key_of(name))) recordings_.push_back(name);
    }
    members_[key_of(name)] = std::move(member);  // As in unpacking, the last of a name counts.
  }
  if (recordings_.empty()) fail("{}: this archive holds no .sigmf-meta file, so no recording", path.string());
}

Bytes Archive::bytes(const Path& name, int threads) const {
  const Member& found = member(name);
  if (found.offset)
    return selected(bytes_of(file_, threads), payload_of({{*found.offset, *found.offset + found.size}}));
  return {found.size, [reader = reader_, found](std::int64_t position, std::span<std::byte> out) {
            reader->read(found, position, out);
          }};
}

const Archive::Member& Archive::member(const Path& name) const {
  const auto found = members_.find(key_of(name));
  if (found == members_.end()) {
    fail("{}: the archive holds no such file; its first recording is {}", name.string(),
         recordings_.front().string());
  }
  return found->second;
}

}  // namespace iqgrep
