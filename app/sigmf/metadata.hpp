#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/input/container.hpp"
#include "app/sigmf/annotation.hpp"
#include "app/sigmf/json_members.hpp"

namespace iqgrep {

/// All that a .sigmf-meta file holds, for writing.
struct SigmfMetadata {
  SigmfMetadata() = default;
  /// Of a new recording.
  SigmfMetadata(Frame frame, std::optional<double> rate_hz, const std::vector<Capture>& parts);

  /// The file's text, with the annotations sorted and iqgrep's extension declared. Throws an OutputError for
  /// `path` if it would be too large to read again.
  [[nodiscard]] std::string text(const Path& path) const;

  JsonMembers global;                   ///< Without core:extensions.
  std::vector<std::string> extensions;  ///< As JSON, without iqgrep's.
  std::vector<JsonMembers> captures;
  std::vector<Annotation> annotations;
  JsonMembers other_sections;
};

/// Throws an OutputError if metadata of this size is past the limit.
void check_metadata_size(const Path& path, std::size_t bytes);

/// NAME.sigmf-data for NAME.sigmf-meta.
Path conforming_dataset_of(const Path& metadata);

}  // namespace iqgrep
