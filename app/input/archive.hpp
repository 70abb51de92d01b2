#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "app/input/bytes.hpp"

namespace iqgrep {

/// By its name: .sigmf, or that with .gz, .xz or .zip.
bool is_sigmf_archive(const Path& path);

/// A SigMF archive, read where it lies. Its members are named as if it were a folder, as in
/// a.sigmf/b.sigmf-meta.
class Archive {
 public:
  /// Passes through it once, and keeps the metadata. Throws if it holds no recording.
  explicit Archive(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }
  /// The metadata members, in the archive's order.
  [[nodiscard]] const std::vector<Path>& recordings() const { return recordings_; }
  [[nodiscard]] const std::string& metadata(const Path& name) const { return member(name).text; }
  /// Compressed members share one pass, which starts again to go backwards.
  [[nodiscard]] Bytes bytes(const Path& name, int threads) const;

 private:
  class Reader;
  struct Member {
    std::int64_t index = 0;
    std::int64_t size = 0;
    std::optional<std::int64_t> offset;  ///< In the file, if it lies there as it is.
    std::string text;                    ///< Of metadata.
  };

  [[nodiscard]] const Member& member(const Path& name) const;

  Path path_;
  std::shared_ptr<const File> file_;
  std::shared_ptr<Reader> reader_;
  std::map<Path, Member> members_;
  std::vector<Path> recordings_;
};

}  // namespace iqgrep
