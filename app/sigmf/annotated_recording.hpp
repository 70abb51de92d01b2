#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/input/recording.hpp"
#include "app/sigmf/metadata.hpp"

namespace iqgrep {

/// What a file of annotations must say of its recording, whose facts this copies. Its errors are
/// OutputErrors.
class AnnotatedRecording {
 public:
  /// Throws if SigMF cannot describe the recording where it lies.
  AnnotatedRecording(Path output, const Recording& recording, const ReadSettings& given);

  /// What the output and the recording's metadata hold now, less the `stale` annotations, with the facts that
  /// they lack. Throws if the output is another recording's, or describes the samples otherwise.
  [[nodiscard]] SigmfMetadata metadata(const std::function<bool(const Annotation&)>& stale) const;

  /// Says how to bring the samples to the output, if SigMF cannot point from one to the other.
  void warn_if_apart(const SigmfMetadata& written) const;

 private:
  [[nodiscard]] SigmfMetadata held() const;
  [[nodiscard]] SigmfMetadata begun() const;
  void point_at_samples(JsonMembers& global) const;
  void check_layout(const SigmfMetadata& metadata) const;
  void add_facts(SigmfMetadata& metadata) const;
  [[nodiscard]] Path dataset_of(const JsonMembers& global) const;
  [[nodiscard]] Path beside(const Path& name) const { return output_.parent_path() / name; }

  Path output_;
  std::string label_;
  std::optional<Path> samples_file_;  ///< Nothing for a pipe.
  std::optional<Path> own_metadata_;
  std::optional<Stretch> stored_bytes_;
  Frame frame_;
  std::optional<double> rate_hz_;
  std::vector<Capture> captures_;
  ReadSettings given_;
};

}  // namespace iqgrep
