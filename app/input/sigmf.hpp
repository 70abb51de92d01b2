#pragma once

#include <vector>

#include "app/input/container.hpp"
#include "config/settings.hpp"

namespace iqgrep {

constexpr std::int64_t kMaxMetadataBytes = 256 << 20;

/// The fields of a .sigmf-meta file that a search uses.
struct Sigmf {
  Facts facts;
  Path dataset;
  bool metadata_only = false;
  bool is_cut = false;                        ///< iqgrep cut it from another recording.
  bool is_copy = false;                       ///< iqgrep wrote it for samples that lie elsewhere.
  bool borrowed_times = false;                ///< iqgrep wrote them in, from a file's name or an option.
  std::vector<std::int64_t> header_bytes{0};  ///< Before each of the captures in `facts`.
  std::int64_t trailing_bytes = 0;

  [[nodiscard]] Payload payload(std::int64_t dataset_size) const;
};

/// The metadata file of a path that ends in .sigmf-meta or .sigmf-data; nothing for any other.
std::optional<Path> sigmf_metadata_of(const Path& path);

/// A format or channel count in `settings` overrides the metadata's, which may then be absent or wrong.
Sigmf read_sigmf(const Path& metadata, const ReadSettings& settings);
/// The same of metadata that is already in memory.
Sigmf parse_sigmf(const Path& metadata, std::string text, const ReadSettings& settings);

}  // namespace iqgrep
