#pragma once

#include <vector>

#include "config/settings.hpp"

namespace iqgrep {

/// The paths that a user gave, with each directory replaced by the recordings in it and below it.
struct Listing {
  std::vector<Path> recordings;
  std::vector<Path> skipped;        ///< Not recordings. Those that belong to one are not counted.
  std::vector<std::string> errors;  ///< Of directories that cannot be read.
};

/// `own` are files and folders of the run itself, which are not searched unless they are named.
Listing list_recordings(const InputSettings& input, const std::vector<Path>& own);

}  // namespace iqgrep
