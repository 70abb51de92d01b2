#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "app/file.hpp"

namespace iqgrep {

/// An output that is written aside, and takes its name only when committed. Its errors are OutputErrors.
class PendingFile {
 public:
  explicit PendingFile(const Path& path);
  PendingFile(const PendingFile&) = delete;
  ~PendingFile();

  /// Bytes that are skipped read as 0.
  void write_at(std::int64_t position, std::span<const std::byte> bytes);
  void append(std::span<const std::byte> bytes) { write_at(size_, bytes); }
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  void resize(std::int64_t size);
  void commit();

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const File& file() const { return file_; }

 private:
  void check(bool succeeded) const;

  Path target_;
  Path aside_;
  File file_;
  std::int64_t size_ = 0;
};

/// Makes Ctrl-C and the like remove the pending files, and a closed pipe or a size limit fail a write.
void install_signal_handlers();

}  // namespace iqgrep
