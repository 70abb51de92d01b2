#pragma once

#include <functional>
#include <vector>

#include "app/input/directory.hpp"
#include "app/input/recording.hpp"

namespace iqgrep {

/// The recordings that a command's paths stand for: files, directories, archives, channel files or parts.
class Inputs {
 public:
  using Visit = std::function<void(const Recording&)>;

  /// Borrows `input`. Lists the directories now, leaving out `own`, and says what it skips.
  Inputs(const InputSettings& input, const OwnFiles& own, int threads);

  [[nodiscard]] const std::vector<Path>& files() const { return files_; }

  /// Opens each in turn. An Error in opening or visiting one is logged, unless it is an OutputError.
  void for_each(const Visit& visit);
  /// Whether an error was logged.
  [[nodiscard]] bool had_trouble() const { return had_trouble_; }

 private:
  void attempt(const std::function<void()>& work);
  void visit_archive(const Path& path, const Visit& visit);

  const InputSettings& input_;
  int threads_;
  std::vector<Path> files_;
  bool had_trouble_ = false;
};

}  // namespace iqgrep
