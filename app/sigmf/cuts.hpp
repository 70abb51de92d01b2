#pragma once

#include <memory>

#include "app/output/output.hpp"

namespace iqgrep {

/// The samples around each hit, as SigMF recordings in a folder. It borrows the settings.
std::unique_ptr<Output> make_cuts(const Path& folder, const Settings& settings);

}  // namespace iqgrep
