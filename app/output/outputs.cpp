#include "app/output/outputs.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

namespace iqgrep {

Outputs::Outputs(const OutputSettings& settings) : paths_(settings.files) {
  for (const Path& path : settings.files) files_.emplace_back(path);
  if (settings.scores) {
    scores_.emplace(*settings.scores);
    paths_.insert(paths_.end(), {*settings.scores, ScoresFile::rows_path(*settings.scores)});
  }
}

void Outputs::protect(const Path& input) const {
  for (const Path& output : paths_) {
    std::error_code absent;
    if (equivalent(output, input == kStandardInput ? "/dev/stdin" : input, absent)) {
      throw OutputError(fmt::format("{}: this output would replace the input {}; give it another name",
                                    output.string(), input.string()));
    }
  }
}

void Outputs::write(std::span<const Hit> hits) {
  const std::string_view text = lines_.format(hits);
  for (PendingFile& file : files_) file.append(text);
  if (printing_) print(text);
  if (!printing_ && paths_.empty()) throw ClosedPipe();
}

void Outputs::print(std::string_view text) {
  printing_ = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!printing_ && errno != EPIPE)
    throw OutputError("standard output: cannot write: " + system_error_text());
}

void Outputs::keep_recording() {
  if (!files_.empty()) kept_bytes_ = files_.front().size();
}

void Outputs::discard_recording() {
  for (PendingFile& file : files_) file.resize(kept_bytes_);
}

void Outputs::commit() {
  for (PendingFile& file : files_) file.commit();
  if (scores_) scores_->commit();
}

}  // namespace iqgrep
