#pragma once

#include <list>
#include <optional>
#include <span>
#include <vector>

#include "app/output/hit.hpp"
#include "app/output/json_lines.hpp"
#include "app/output/pending_file.hpp"
#include "app/output/scores_file.hpp"
#include "config/settings.hpp"

namespace iqgrep {

/// Nobody reads the detections any more, as after `| head`.
struct ClosedPipe : std::exception {};

/// Everywhere that results go: standard output and the files asked for. Its errors are OutputErrors.
class Outputs {
 public:
  explicit Outputs(const OutputSettings& settings);

  /// Throws if an output would replace this input.
  void protect(const Path& input) const;

  /// Throws ClosedPipe if standard output is closed and there is no file left to finish.
  void write(std::span<const Hit> hits);

  /// The hits since the last call make up a whole recording.
  void keep_recording();
  /// They do not, so they are taken back out of the files.
  void discard_recording();

  /// Gives the files their names.
  void commit();

  /// Null unless asked for.
  [[nodiscard]] ScoresFile* scores() { return scores_ ? &*scores_ : nullptr; }

 private:
  void print(std::string_view text);

  std::vector<Path> paths_;
  std::list<PendingFile> files_;
  std::optional<ScoresFile> scores_;
  JsonLines lines_;
  std::int64_t kept_bytes_ = 0;
  bool printing_ = true;
};

}  // namespace iqgrep
