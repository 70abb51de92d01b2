#pragma once

#include <memory>

#include "app/output/output.hpp"

namespace iqgrep {

/// One self-contained HTML page. It borrows the settings.
std::unique_ptr<Output> make_report(const Path& path, const Settings& settings);

}  // namespace iqgrep
