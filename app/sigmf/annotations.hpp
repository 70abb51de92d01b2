#pragma once

#include <memory>

#include "app/output/output.hpp"

namespace iqgrep {

/// SigMF metadata with an annotation for each hit. It borrows the settings.
std::unique_ptr<Output> make_annotations(const Path& path, const Settings& settings);

}  // namespace iqgrep
